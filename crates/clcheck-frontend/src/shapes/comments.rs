//! The comments that belong to a declaration.

use std::ops::Range;
use std::sync::Arc;

use crate::lex::{Buffer, Token};
use crate::locator::Locator;
use crate::tree::TokenId;

/// A token in the source text. For a token from a macro, it is the outermost macro's name.
#[derive(Clone, Copy)]
pub(super) struct Anchor<'a> {
    buffer: &'a Buffer,
    index: usize,
}

impl<'a> Anchor<'a> {
    pub(super) fn of(locator: &Locator<'a>, at: TokenId) -> Self {
        let token = locator.text.tokens[at.0 as usize];
        let at = locator.text.calls(token).last().map_or(token.at, |(_, call)| call.at);
        Self::at_offset(locator, at)
    }

    pub(super) fn at_offset(locator: &Locator<'a>, at: u32) -> Self {
        let buffer = locator.buffers.at(at);
        let index = buffer.tokens.partition_point(|token| token.at < at);
        Self { buffer, index: index.min(buffer.tokens.len().saturating_sub(1)) }
    }

    fn at(self) -> u32 {
        self.buffer.tokens.get(self.index).map_or(self.buffer.id(), |token| token.at)
    }

    pub(super) fn is(self, other: Self) -> bool {
        self.at() == other.at()
    }

    /// The next token in the source text.
    pub(super) fn following(self) -> Option<Token> {
        self.buffer.tokens.get(self.index + 1).copied()
    }

    pub(super) fn starts_line(self) -> bool {
        self.buffer.tokens.get(self.index).is_some_and(|own| own.flags & Token::STARTS_LINE != 0)
    }

    /// The offsets between a token and the one before it.
    fn gap_before(self, index: usize) -> Range<u32> {
        let (buffer, tokens) = (self.buffer, &self.buffer.tokens);
        let earlier = index.checked_sub(1).and_then(|earlier| tokens.get(earlier));
        let start = earlier.map_or(buffer.id(), |token| buffer.token_end(token.at));
        start..tokens.get(index).map_or(buffer.end(), |token| token.at).max(start)
    }

    /// The comments just before the token, back to an empty line or to the line of an earlier
    /// token.
    pub(super) fn leading(self) -> Vec<&'a str> {
        let gap = self.gap_before(self.index);
        let breaks = |range: Range<u32>| self.buffer.slice(range).matches('\n').count();
        let file = |at: u32| self.buffer.place(at..at).map(|place| Arc::as_ptr(place.file()));
        let (mut found, mut end) = (Vec::new(), gap.end);
        for comment in comments(self.buffer, gap.clone()).into_iter().rev() {
            let ends_earlier_line =
                self.index > 0 && self.starts_line() && breaks(gap.start..comment.start) == 0;
            let is_elsewhere = file(comment.start) != file(gap.end);
            if ends_earlier_line || is_elsewhere || breaks(comment.end..end) > 1 {
                break;
            }
            end = comment.start;
            found.push(self.buffer.slice(comment));
        }
        found.retain(|comment| !points_back(comment));
        found.reverse();
        found
    }

    /// All the comments between the previous token and this token.
    pub(super) fn preceding(self) -> Vec<&'a str> {
        let found = comments(self.buffer, self.gap_before(self.index));
        found.into_iter().map(|comment| self.buffer.slice(comment)).collect()
    }

    /// The comments later on the token's line, unless they belong to a following token there.
    pub(super) fn trailing(self) -> Vec<&'a str> {
        let gap = self.gap_before(self.index + 1);
        let ends_line = self.following().is_none_or(|next| next.flags & Token::STARTS_LINE != 0);
        let on_line = |own: &Range<u32>| !self.buffer.slice(gap.start..own.start).contains('\n');
        let found = comments(self.buffer, gap.clone()).into_iter().take_while(on_line);
        let texts = found.map(|comment| self.buffer.slice(comment));
        texts.filter(|comment| ends_line || points_back(comment)).collect()
    }
}

/// Whether a comment has Doxygen's `<`, which attaches it to the code before it.
fn points_back(comment: &str) -> bool {
    ["///<", "//!<", "/**<", "/*!<"].iter().any(|mark| comment.starts_with(mark))
}

/// The comments in a gap between tokens.
fn comments(buffer: &Buffer, gap: Range<u32>) -> Vec<Range<u32>> {
    let text = buffer.slice(gap.clone());
    let (mut found, mut end) = (Vec::new(), 0);
    while let Some(distance) = text[end..].find('/') {
        let (start, rest) = (end + distance, &text[end + distance..]);
        let length = match rest.strip_prefix("/*") {
            Some(inside) => inside.find("*/").map(|length| length + 4),
            None => rest.find('\n'),
        };
        end = start + length.unwrap_or(rest.len());
        found.push(gap.start + start as u32..gap.start + end as u32);
    }
    found
}

/// The text of some comments, without their markers and rulers.
pub(super) fn text_of(comments: &[&str]) -> String {
    let mut lines = Vec::new();
    for comment in comments {
        let (inside, decoration) = match comment.strip_prefix("/*") {
            Some(block) => (block.trim_end_matches('/').trim_matches('*'), '*'),
            None => (comment.trim_start_matches('/'), '/'),
        };
        let inside = inside.strip_prefix('!').unwrap_or(inside);
        let inside = if points_back(comment) { inside.trim_start_matches('<') } else { inside };
        for line in inside.split('\n') {
            let line = line.trim().trim_start_matches(decoration).trim();
            let is_ruler = line.len() > 3 && line.chars().all(|c| "-=*/#_~+".contains(c));
            lines.push(if is_ruler { "" } else { line });
        }
    }
    lines.join("\n").trim().to_owned()
}
