//! Finds the string literals of a Rust or C file.

use std::sync::Arc;

use clcheck_macro_input::string_literal;
use clcheck_text::{Place, SourceFile, SourceText};

use super::pattern::is_word;

/// How far a template may be from its macro's name, as in `write!(self.output, "…")`.
const MACRO_REACH: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Rust,
    C,
}

pub(super) struct Literal {
    pub(super) value: SourceText,
    /// Whether it is the first literal in a macro's brackets, as a template is.
    pub(super) leads_macro: bool,
}

/// The literals in their order. In C, those that stand side by side are one.
pub(super) fn literals(file: &Arc<SourceFile>, language: Language) -> Vec<Literal> {
    let text = file.text();
    let mut found: Vec<Literal> = Vec::new();
    let (mut at, mut last_end) = (0, 0);
    while let Some(offset) = text[at..].find(['"', '\'', '/']) {
        at += offset;
        let rest = &text[at..];
        if !rest.starts_with('"') {
            at += skipped_length(rest, language);
            continue;
        }
        let hashes = raw_hashes(&text[..at]).filter(|_| language == Language::Rust);
        let start = at - hashes.map_or(0, |hashes| hashes + 1);
        let Some(length) = quoted_length(rest, hashes) else { break };
        at += length;
        let between = text.get(last_end..start).unwrap_or_default();
        last_end = at;
        let Some(value) = string_literal(&Place::new(file, start..at)) else { continue };
        match found.last_mut() {
            Some(last) if language == Language::C && between.trim().is_empty() => {
                last.value.append(&value);
            }
            _ => found.push(Literal { value, leads_macro: opens_macro(between) }),
        }
    }
    found
}

/// The length of the comment or character literal that `text` starts with, or else 1.
fn skipped_length(text: &str, language: Language) -> usize {
    if text.starts_with("//") {
        return text.find('\n').unwrap_or(text.len());
    }
    if text.starts_with("/*") {
        return comment_length(text.as_bytes(), language);
    }
    // Only these characters could be taken for the start of something else.
    let characters = [r#"'"'"#, r#"'\"'"#, r"'\''", r"'\\'", "'/'"];
    characters.into_iter().find(|each| text.starts_with(each)).map_or(1, str::len)
}

fn comment_length(bytes: &[u8], language: Language) -> usize {
    let (mut at, mut depth) = (2, 1);
    while at < bytes.len() && depth > 0 {
        match bytes[at..] {
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] if language == Language::Rust => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    at
}

/// How many `#` a raw string has, if the text before a quote opens one.
fn raw_hashes(before: &str) -> Option<usize> {
    let prefixed = before.trim_end_matches('#');
    let prefix = &prefixed[prefixed.trim_end_matches(is_word).len()..];
    matches!(prefix, "r" | "br" | "cr").then_some(before.len() - prefixed.len())
}

/// The length from an opening quote to the end of its literal.
fn quoted_length(text: &str, hashes: Option<usize>) -> Option<usize> {
    if let Some(hashes) = hashes {
        let close = format!("\"{}", "#".repeat(hashes));
        return Some(1 + text[1..].find(&close)? + close.len());
    }
    let mut at = 1;
    loop {
        match text.as_bytes().get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// Whether the code before a literal ends in a macro's call that is still open.
fn opens_macro(code: &str) -> bool {
    let Some((before, after)) = code.rsplit_once('!') else { return false };
    before.ends_with(is_word)
        && after.len() < MACRO_REACH
        && after.trim_start().starts_with(['(', '{'])
        && after.matches(['(', '{']).count() == after.matches([')', '}']).count() + 1
}
