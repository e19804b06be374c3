//! Splits a kernel into tokens for changing it. It shares nothing with the lexer under test.

use std::ops::Range;

pub struct Token<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
    pub line: usize,
}

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];

pub fn split(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let text = &rest[..length(rest, first)];
        if !first.is_whitespace() && !text.starts_with("//") && !text.starts_with("/*") {
            tokens.push(Token { text, range: at..at + text.len(), line });
        }
        line += text.matches('\n').count();
        at += text.len();
    }
    tokens
}

/// The length of the token, comment or space that `rest` starts with.
fn length(rest: &str, first: char) -> usize {
    let until = |end: Option<usize>| end.unwrap_or(rest.len());
    if rest.starts_with("//") {
        until(rest.find('\n'))
    } else if let Some(comment) = rest.strip_prefix("/*") {
        until(comment.find("*/").map(|end| end + 4))
    } else if first == '"' || first == '\'' {
        until(rest[1..].find([first, '\n']).map(|end| end + 2))
    } else if first.is_ascii_digit() {
        until(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.'))
    } else if first.is_ascii_alphabetic() || first == '_' {
        until(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
    } else {
        let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
        operator.map_or(first.len_utf8(), |operator| operator.len())
    }
}

/// The index of the bracket that closes the first token.
pub fn closing(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let is_closed = |own: &Token| {
        depth += i32::from(matches!(own.text, "(" | "[" | "{"))
            - i32::from(matches!(own.text, ")" | "]" | "}"));
        depth == 0
    };
    tokens.iter().position(is_closed).unwrap_or(0)
}
