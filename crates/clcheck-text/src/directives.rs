//! Finds preprocessing directives without preprocessing.

use std::ops::Range;

/// A directive, whether or not its branch is live.
pub struct Directive {
    /// From the `#` to the end of its last line, without the line ending.
    pub range: Range<usize>,
    /// The word after the `#`.
    pub name: String,
    /// The rest, without comments and line splices.
    pub rest: String,
    /// Whether code stands between the previous directive and this one.
    after_code: bool,
}

impl Directive {
    /// Whether it is `#pragma once`.
    pub fn is_pragma_once(&self) -> bool {
        self.name == "pragma" && self.rest == "once"
    }

    /// The identifier that the rest starts with.
    pub fn subject(&self) -> &str {
        leading_word(&self.rest)
    }

    /// The header of an `#include`, and whether it is in quotes.
    pub fn header(&self) -> Option<(&str, bool)> {
        let quoted = self.rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let angled = self.rest.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        Some((quoted.or(angled)?.0, quoted.is_some()))
    }
}

fn leading_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count()]
}

/// The directives of a text.
#[derive(Default)]
pub struct Outline {
    /// In the order of the text.
    pub directives: Vec<Directive>,
    ends_with_code: bool,
}

impl Outline {
    /// Scans a text.
    pub fn of(text: &str) -> Self {
        let mut scanner = Scanner { bytes: text.as_bytes(), at: 0 };
        let mut outline = Self::default();
        while scanner.at < text.len() {
            scanner.skip_blanks();
            let start = scanner.at;
            match scanner.peek() {
                b'\n' | b'\r' => scanner.at += 1,
                b'#' => {
                    scanner.at += 1;
                    let mut line = Vec::new();
                    scanner.rest_of_line(Some(&mut line));
                    let line = String::from_utf8_lossy(&line);
                    let name = leading_word(line.trim_start());
                    outline.directives.push(Directive {
                        range: start..scanner.at,
                        name: name.to_owned(),
                        rest: line.trim_start()[name.len()..].trim().to_owned(),
                        after_code: std::mem::take(&mut outline.ends_with_code),
                    });
                }
                _ => {
                    scanner.rest_of_line(None);
                    outline.ends_with_code = true;
                }
            }
        }
        outline
    }

    /// Whether a condition decides on the text at an offset. The guard of a header, an `#ifndef X`
    /// that `#define X` follows, does not count.
    pub fn is_conditional(&self, offset: usize) -> bool {
        let mut open = Vec::new();
        let before = self.directives.iter().take_while(|own| own.range.start < offset);
        for (index, directive) in before.enumerate() {
            let defines_it =
                |next: &Directive| next.name == "define" && next.rest == directive.subject();
            match directive.name.as_str() {
                "ifndef" => open.push(!self.directives.get(index + 1).is_some_and(defines_it)),
                "if" | "ifdef" => open.push(true),
                "else" | "elif" => open.last_mut().into_iter().for_each(|last| *last = true),
                "endif" => _ = open.pop(),
                _ => {}
            }
        }
        open.contains(&true)
    }

    /// The macro of an `#ifndef X`, `#define X` … `#endif` that encloses the whole text.
    pub fn include_guard(&self) -> Option<&str> {
        let [open, define, body @ .., close] = &self.directives[..] else { return None };
        let tested = match open.name.as_str() {
            "ifndef" => open.subject(),
            "if" => (open.rest.strip_prefix('!')?.trim_start().strip_prefix("defined")?)
                .trim_matches([' ', '\t', '(', ')']),
            _ => return None,
        };
        let mut depth = 0usize;
        for directive in body {
            match directive.name.as_str() {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth = depth.checked_sub(1)?,
                "else" | "elif" if depth == 0 => return None,
                _ => {}
            }
        }
        let encloses = !open.after_code && !self.ends_with_code && close.name == "endif";
        (encloses && define.name == "define" && define.subject() == tested).then_some(tested)
    }
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    /// The next byte after any line splices. The end of the text reads as a newline.
    fn peek(&mut self) -> u8 {
        loop {
            if self.at >= self.bytes.len() {
                return b'\n';
            }
            let byte = self.bytes[self.at];
            if byte != b'\\' {
                return byte;
            }
            let after = &self.bytes[self.at + 1..];
            let blanks = after.iter().take_while(|b| matches!(b, b' ' | b'\t')).count();
            match after[blanks..] {
                [b'\r', b'\n', ..] => self.at += blanks + 3,
                [b'\n' | b'\r', ..] => self.at += blanks + 2,
                _ => return byte,
            }
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' | 0x0b | 0x0c => self.at += 1,
                b'/' if self.skip_comment() => {}
                _ => return,
            }
        }
    }

    /// At a `/`: skips the comment that it opens, if any.
    fn skip_comment(&mut self) -> bool {
        let start = self.at;
        self.at += 1;
        match self.peek() {
            b'/' => {
                while !matches!(self.peek(), b'\n' | b'\r') {
                    self.at += 1;
                }
            }
            b'*' => {
                self.at += 1;
                let mut previous = 0;
                while self.at < self.bytes.len() {
                    let byte = self.peek();
                    self.at = self.bytes.len().min(self.at + 1);
                    if (previous, byte) == (b'*', b'/') {
                        break;
                    }
                    previous = byte;
                }
            }
            _ => self.at = start,
        }
        self.at != start
    }

    fn rest_of_line(&mut self, mut kept: Option<&mut Vec<u8>>) {
        let (mut quote, mut escaped) = (0, false);
        loop {
            let mut byte = self.peek();
            match byte {
                b'\n' | b'\r' => return,
                b'/' if quote == 0 && self.skip_comment() => byte = b' ',
                _ => self.at += 1,
            }
            match byte {
                _ if escaped => escaped = false,
                b'\\' if quote != 0 => escaped = true,
                b'"' | b'\'' if quote == 0 => quote = byte,
                _ if byte == quote => quote = 0,
                _ => {}
            }
            if let Some(kept) = &mut kept {
                kept.push(byte);
            }
        }
    }
}
