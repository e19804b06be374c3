//! Assembled text with its source map.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::file::{floor_boundary, line_starts};
use crate::{Place, SourceFile};

/// The bytes that a driver sees, each traceable to the place where the user wrote it.
#[derive(Clone, Debug, Default)]
pub struct SourceText {
    text: String,
    pieces: Vec<Piece>,
    line_starts: OnceLock<Vec<usize>>,
}

/// A run of text with one origin. It ends where the next piece starts.
#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    origin: Place,
    /// Whether the text is the origin's own. An escape or a generated line is not.
    verbatim: bool,
}

impl SourceText {
    /// All of a file.
    pub fn of_file(file: &Arc<SourceFile>) -> Self {
        let mut text = Self::default();
        text.push(Place::whole(file));
        text
    }

    /// Build options that no file holds.
    pub fn of_options(options: &str) -> Self {
        Self::of_file(&SourceFile::exact(SourceFile::OPTIONS, options))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Appends the text at a place.
    pub fn push(&mut self, origin: Place) {
        self.push_piece(origin.clone().text(), origin, true);
    }

    /// Appends text that stands for a place, as a newline does for `\n`.
    pub fn push_for(&mut self, text: &str, origin: Place) {
        self.push_piece(text, origin, false);
    }

    fn push_piece(&mut self, text: &str, origin: Place, verbatim: bool) {
        if !text.is_empty() {
            self.pieces.push(Piece { start: self.text.len(), origin, verbatim });
            self.text.push_str(text);
            self.line_starts.take();
        }
    }

    /// Appends text that nobody wrote, such as a separator. It maps to the end of what precedes it.
    pub fn push_glue(&mut self, text: &str) {
        if let Some(Piece { origin, .. }) = self.pieces.last() {
            let end = origin.range().end;
            self.push_for(text, Place::new(origin.file(), end..end));
        }
    }

    /// Ends the last line, so that what follows is no part of it, even after a `\`.
    pub fn end_line(&mut self) {
        if !self.text.ends_with('\n') {
            self.push_glue("\n");
        }
        if self.text.trim_end_matches(['\n', '\r']).ends_with('\\') {
            self.push_glue("\n");
        }
    }

    /// Appends all of another text.
    pub fn append(&mut self, other: &Self) {
        self.append_range(other, 0..other.text.len());
    }

    /// Appends part of another text.
    pub fn append_range(&mut self, other: &Self, range: Range<usize>) {
        for index in other.piece_at(range.start)..other.pieces.len() {
            let piece = &other.pieces[index];
            if piece.start >= range.end {
                break;
            }
            let part = piece.start.max(range.start)..other.piece_end(index).min(range.end);
            self.push_piece(&other.text[part.clone()], piece.place(part), piece.verbatim);
        }
    }

    fn piece_at(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= offset).saturating_sub(1)
    }

    fn piece_end(&self, index: usize) -> usize {
        self.pieces.get(index + 1).map_or(self.text.len(), |next| next.start)
    }

    /// Where the user wrote a range of this text.
    ///
    /// A range that runs on into another file is cut at the end of the first.
    pub fn place(&self, range: Range<usize>) -> Option<Place> {
        let start = floor_boundary(&self.text, range.start);
        let end = range.end.clamp(start, self.text.len());
        let index = self.piece_at(start);
        let first = self.pieces.get(index)?.place(start..end.min(self.piece_end(index)));
        if end <= self.piece_end(index) {
            return Some(first);
        }
        let piece = &self.pieces[self.piece_at(end - 1)];
        let last = piece.place(piece.start..end);
        let joins = Arc::ptr_eq(first.file(), last.file()) && first.range().end <= last.range().end;
        Some(match joins {
            true => Place::new(first.file(), first.range().start..last.range().end),
            false => first,
        })
    }

    /// Each piece's origin, with its text where that differs from the origin's.
    pub fn pieces(&self) -> impl Iterator<Item = (&Place, Option<&str>)> {
        self.pieces.iter().enumerate().map(|(index, piece)| {
            let text = &self.text[piece.start..self.piece_end(index)];
            (&piece.origin, (!piece.verbatim).then_some(text))
        })
    }

    /// Where each line of the assembled text starts.
    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| line_starts(&self.text))
    }

    /// The line of the assembled text that holds an offset, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }
}

impl Piece {
    fn place(&self, part: Range<usize>) -> Place {
        if !self.verbatim {
            return self.origin.clone();
        }
        let shift = |offset: usize| self.origin.range().start + offset - self.start;
        Place::new(self.origin.file(), shift(part.start)..shift(part.end))
    }
}
