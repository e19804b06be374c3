//! The lexer proper, over spliced text.

use clcheck_text::limits::PROGRAM_TOKENS;

use super::{Kind, Sym, Symbols, Token, sym};

/// An error in a text, whichever branches are live.
#[derive(Clone, Copy)]
pub(crate) enum LexError {
    OpenComment,
    Nul,
    TooManyTokens,
}

/// The tokens of a text whose first byte has the offset `base`, and its first error.
pub(crate) fn tokenize(
    text: &str,
    base: u32,
    symbols: &mut Symbols,
) -> (Vec<Token>, Option<(LexError, u32)>) {
    let mut lexer = Lexer::new(text, base);
    lexer.run_to(text.len(), symbols);
    (lexer.tokens, lexer.error)
}

/// A text that is lexed up to some offset.
pub(super) struct Lexer<'a> {
    pub(super) text: &'a str,
    pub(super) base: u32,
    /// Where lexing goes on. This is never inside a token or a comment.
    pub(super) at: usize,
    /// The flags that the next token has so far.
    pub(super) flags: u8,
    pub(super) tokens: Vec<Token>,
    pub(super) error: Option<(LexError, u32)>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, base: u32) -> Self {
        Self {
            text,
            base,
            at: if text.starts_with('\u{feff}') { 3 } else { 0 },
            flags: Token::STARTS_LINE,
            tokens: Vec::with_capacity(text.len() / 4),
            error: text.find('\0').map(|at| (LexError::Nul, base + at as u32)),
        }
    }

    /// Lexes until the next token starts at `stop` or later, or the text ends.
    pub(super) fn run_to(&mut self, stop: usize, symbols: &mut Symbols) {
        let (text, base) = (self.text, self.base);
        let (bytes, length) = (text.as_bytes(), text.len());
        let (mut at, mut flags, mut count) = (self.at, self.flags, self.tokens.len());
        while at < length {
            match bytes[at] {
                b' ' | b'\t' | 0x0b | 0x0c | 0 => (at, flags) = (at + 1, flags | Token::SPACED),
                b'\n' | b'\r' => (at, flags) = (at + 1, Token::STARTS_LINE | Token::SPACED),
                b'/' if at + 1 < length && bytes[at + 1] == b'/' => at = line_end(bytes, at),
                b'/' if at + 1 < length && bytes[at + 1] == b'*' => {
                    let end = comment_end(bytes, at + 2);
                    if end.is_none() && self.error.is_none() {
                        self.error = Some((LexError::OpenComment, base + at as u32));
                    }
                    (at, flags) = (end.unwrap_or(length), flags | Token::SPACED);
                }
                // Compilers read Unicode spaces, which pasted code often has, as blanks.
                0xc2.. if blank_length(text, at) > 0 => {
                    (at, flags) = (at + blank_length(text, at), flags | Token::SPACED)
                }
                _ if at >= stop => break,
                _ if count == PROGRAM_TOKENS => {
                    self.error = Some((LexError::TooManyTokens, base + at as u32));
                    (self.tokens, at) = (Vec::new(), length);
                }
                _ => {
                    let (kind, fixed, end) = scan(text, bytes, at);
                    let sym =
                        if fixed == sym::END { symbols.intern_range(text, at, end) } else { fixed };
                    let token = Token { sym, at: base + at as u32, expansion: 0, kind, flags };
                    self.tokens.push(token);
                    (at, flags, count) = (end, 0, count + 1);
                }
            }
        }
        (self.at, self.flags) = (at, flags);
    }
}

/// The length of the token at the start of `text`.
pub(crate) fn token_length(text: &str) -> usize {
    if text.is_empty() { 0 } else { scan(text, text.as_bytes(), 0).2 }
}

/// The token that `text` spells, if it spells exactly one.
pub(crate) fn single_token(text: &str, symbols: &mut Symbols) -> Option<(Kind, Sym)> {
    let (kind, fixed, end) = scan(text, text.as_bytes(), 0);
    (end == text.len())
        .then(|| (kind, if fixed == sym::END { symbols.intern(text) } else { fixed }))
}

fn blank_length(text: &str, at: usize) -> usize {
    text[at..].chars().next().filter(|c| c.is_whitespace()).map_or(0, char::len_utf8)
}

fn line_end(bytes: &[u8], mut at: usize) -> usize {
    let length = bytes.len();
    while at < length && bytes[at] != b'\n' && bytes[at] != b'\r' {
        at += 1;
    }
    at
}

fn comment_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let length = bytes.len();
    while at + 1 < length {
        if bytes[at + 1] == b'/' && bytes[at] == b'*' {
            return Some(at + 2);
        }
        at += 1;
    }
    None
}

/// The kind of the token at `start`, its symbol if it is a punctuator, and its end.
fn scan(text: &str, bytes: &[u8], start: usize) -> (Kind, Sym, usize) {
    let length = bytes.len();
    let first = bytes[start];
    let second = if start + 1 < length { bytes[start + 1] } else { 0 };
    let (kind, end) = match (first, second) {
        (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => (Kind::Number, number_end(bytes, start)),
        (b'"' | b'\'', _) => quoted(bytes, start),
        (b'L', b'"' | b'\'') => quoted(bytes, start + 1),
        (b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., _) => match word_end(text, bytes, start)
        {
            end if end > start => (Kind::Word, end),
            _ => (Kind::Stray, start + text[start..].chars().next().map_or(1, char::len_utf8)),
        },
        _ => {
            let third = if start + 2 < length { bytes[start + 2] } else { 0 };
            return match punctuator(first, second, third) {
                (sym::HASH, 2) if bytes[start..].starts_with(b"%:%:") => {
                    (Kind::Punct, sym::HASH_HASH, start + 4)
                }
                (sym::END, _) => (Kind::Stray, sym::END, start + 1),
                (symbol, width) => (Kind::Punct, symbol, start + width),
            };
        }
    };
    (kind, sym::END, end)
}

fn word_end(text: &str, bytes: &[u8], mut at: usize) -> usize {
    let length = bytes.len();
    while at < length {
        match bytes[at] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => at += 1,
            0x80.. => match text[at..].chars().next() {
                Some(letter) if letter.is_alphanumeric() => at += letter.len_utf8(),
                _ => break,
            },
            _ => break,
        }
    }
    at
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let (mut at, length) = (start + 1, bytes.len());
    while at < length {
        match bytes[at] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' => at += 1,
            b'+' | b'-' if matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
            _ => break,
        }
    }
    at
}

/// An unclosed quote takes the rest of its line, which is harmless in a dead branch or an `#error`.
fn quoted(bytes: &[u8], open: usize) -> (Kind, usize) {
    let mut at = open + 1;
    while at < bytes.len() && !matches!(bytes[at], b'\n' | b'\r') {
        if bytes[at] == bytes[open] {
            return (if bytes[open] == b'"' { Kind::Text } else { Kind::Char }, at + 1);
        }
        let escapes = bytes[at] == b'\\' && matches!(bytes.get(at + 1), Some(b'\\' | b'"' | b'\''));
        at += 1 + usize::from(escapes);
    }
    (Kind::Stray, at)
}

fn punctuator(first: u8, second: u8, third: u8) -> (Sym, usize) {
    match (first, second, third) {
        (b'.', b'.', b'.') => (sym::ELLIPSIS, 3),
        (b'<', b'<', b'=') => (sym::SHL_ASSIGN, 3),
        (b'>', b'>', b'=') => (sym::SHR_ASSIGN, 3),
        (b'-', b'>', _) => (sym::ARROW, 2),
        (b'#', b'#', _) => (sym::HASH_HASH, 2),
        (b'+', b'+', _) => (sym::INC, 2),
        (b'-', b'-', _) => (sym::DEC, 2),
        (b'<', b'<', _) => (sym::SHL, 2),
        (b'>', b'>', _) => (sym::SHR, 2),
        (b'&', b'&', _) => (sym::AND, 2),
        (b'|', b'|', _) => (sym::OR, 2),
        (b'<', b'=', _) => (sym::LE, 2),
        (b'>', b'=', _) => (sym::GE, 2),
        (b'=', b'=', _) => (sym::EQ, 2),
        (b'!', b'=', _) => (sym::NE, 2),
        (b'*', b'=', _) => (sym::MUL_ASSIGN, 2),
        (b'/', b'=', _) => (sym::DIV_ASSIGN, 2),
        (b'%', b'=', _) => (sym::REM_ASSIGN, 2),
        (b'+', b'=', _) => (sym::ADD_ASSIGN, 2),
        (b'-', b'=', _) => (sym::SUB_ASSIGN, 2),
        (b'&', b'=', _) => (sym::AND_ASSIGN, 2),
        (b'^', b'=', _) => (sym::XOR_ASSIGN, 2),
        (b'|', b'=', _) => (sym::OR_ASSIGN, 2),
        (b'<', b':', _) => (sym::L_BRACKET, 2),
        (b':', b'>', _) => (sym::R_BRACKET, 2),
        (b'<', b'%', _) => (sym::L_BRACE, 2),
        (b'%', b'>', _) => (sym::R_BRACE, 2),
        (b'%', b':', _) => (sym::HASH, 2),
        _ => (single(first), 1),
    }
}

fn single(byte: u8) -> Sym {
    match byte {
        b'(' => sym::L_PAREN,
        b')' => sym::R_PAREN,
        b'[' => sym::L_BRACKET,
        b']' => sym::R_BRACKET,
        b'{' => sym::L_BRACE,
        b'}' => sym::R_BRACE,
        b',' => sym::COMMA,
        b';' => sym::SEMI,
        b':' => sym::COLON,
        b'?' => sym::QUESTION,
        b'.' => sym::DOT,
        b'#' => sym::HASH,
        b'~' => sym::TILDE,
        b'!' => sym::NOT,
        b'*' => sym::STAR,
        b'/' => sym::SLASH,
        b'%' => sym::PERCENT,
        b'+' => sym::PLUS,
        b'-' => sym::MINUS,
        b'<' => sym::LT,
        b'>' => sym::GT,
        b'&' => sym::AMP,
        b'^' => sym::CARET,
        b'|' => sym::BAR,
        b'=' => sym::ASSIGN,
        _ => sym::END,
    }
}
