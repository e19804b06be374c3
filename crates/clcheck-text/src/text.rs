//! Assembled text with its source map.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::file::line_starts;
use crate::{Place, SourceFile};

/// The bytes that a driver sees, each traceable to the place where the user wrote it.
///
/// It only points into its files, so programs that embed the same header share one copy of it.
#[derive(Debug, Default)]
pub struct SourceText {
    pieces: Vec<Piece>,
    length: usize,
    /// The pieces as one string, once [`Self::as_str`] has needed that.
    joined: OnceLock<String>,
    line_starts: OnceLock<Vec<usize>>,
}

/// A run of text with one origin. It is never empty.
#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    origin: Place,
    /// The text, if it is not the origin's own, as for an escape or a generated line.
    replacement: Option<Box<str>>,
}

/// A clone starts without the joined text, so what it joins is freed with it.
impl Clone for SourceText {
    fn clone(&self) -> Self {
        Self { pieces: self.pieces.clone(), length: self.length, ..Self::default() }
    }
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
        Self::of_file(&SourceFile::options(options))
    }

    /// The value of a quoted string, from the range of its spelling that lies between the quotes.
    ///
    /// At each of `marks`, `escape` gets the rest of the range. It returns the character that the
    /// escape stands for, if any, and the escape's length; or `None` if the escape is invalid.
    pub fn unescaped(
        string: &Place,
        Range { mut start, end }: Range<usize>,
        marks: &[char],
        escape: impl Fn(&str) -> Option<(Option<char>, usize)>,
    ) -> Option<Self> {
        let (spelling, base) = (string.text().get(..end)?, string.range().start);
        let place = |from: usize, to: usize| Place::new(string.file(), base + from..base + to);
        // The search for a single character is fast even in an unoptimised macro.
        let mut offsets: Vec<usize> =
            marks.iter().flat_map(|mark| spelling.match_indices(*mark)).map(|(at, _)| at).collect();
        offsets.sort_unstable();
        let mut text = Self::default();
        for at in offsets {
            if at < start {
                continue;
            }
            text.push(place(start, at));
            let (value, length) = escape(&spelling[at..])?;
            start = at + length;
            if let Some(value) = value {
                text.push_for(value.encode_utf8(&mut [0; 4]), place(at, start));
            }
        }
        text.push(place(start, end));
        Some(text)
    }

    /// The text. Several pieces are joined into a copy that is kept; [`Self::to_text`] keeps none.
    pub fn as_str(&self) -> &str {
        match &self.pieces[..] {
            [] => "",
            [only] => only.text(),
            _ => self.joined.get_or_init(|| self.to_text().into_owned()),
        }
    }

    /// The text, for a caller that needs it only for a while.
    pub fn to_text(&self) -> Cow<'_, str> {
        if let [only] = &self.pieces[..] {
            return Cow::Borrowed(only.text());
        }
        let mut text = String::with_capacity(self.length);
        text.extend(self.parts());
        Cow::Owned(text)
    }

    /// The text of each piece.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.pieces.iter().map(Piece::text)
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Appends the text at a place.
    pub fn push(&mut self, origin: Place) {
        self.push_piece(origin, None);
    }

    /// Appends text that stands for a place, as a newline does for `\n`.
    pub fn push_for(&mut self, text: &str, origin: Place) {
        self.push_piece(origin, Some(text.into()));
    }

    fn push_piece(&mut self, origin: Place, replacement: Option<Box<str>>) {
        let piece = Piece { start: self.length, origin, replacement };
        if !piece.text().is_empty() {
            self.length += piece.text().len();
            self.pieces.push(piece);
            self.joined.take();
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
        if !self.parts().next_back().is_some_and(|last| last.ends_with('\n')) {
            self.push_glue("\n");
        }
        let last = self.parts().flat_map(str::chars).rfind(|c| !matches!(c, '\n' | '\r'));
        if last == Some('\\') {
            self.push_glue("\n");
        }
    }

    /// Appends all of another text.
    pub fn append(&mut self, other: &Self) {
        self.append_range(other, 0..other.length);
    }

    /// Appends part of another text.
    pub fn append_range(&mut self, other: &Self, range: Range<usize>) {
        for index in other.piece_at(range.start)..other.pieces.len() {
            let piece = &other.pieces[index];
            if piece.start >= range.end {
                break;
            }
            let part = piece.start.max(range.start)..other.piece_end(index).min(range.end);
            let within = part.start - piece.start..part.end - piece.start;
            let replacement = piece.replacement.as_ref().map(|text| text[within].into());
            self.push_piece(piece.place(part), replacement);
        }
    }

    fn piece_at(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= offset).saturating_sub(1)
    }

    fn piece_end(&self, index: usize) -> usize {
        self.pieces.get(index + 1).map_or(self.length, |next| next.start)
    }

    /// Where the user wrote a range of this text.
    ///
    /// A range that runs on into another file is cut at the end of the first.
    pub fn place(&self, range: Range<usize>) -> Option<Place> {
        let start = range.start.min(self.length);
        let end = range.end.clamp(start, self.length);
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
        self.pieces.iter().map(|piece| (&piece.origin, piece.replacement.as_deref()))
    }

    /// Where in this text a place of the user's first appears.
    pub fn offset_of(&self, place: &Place) -> Option<usize> {
        let at = place.range().start;
        let piece = self.pieces.iter().find(|Piece { origin, replacement, .. }| {
            replacement.is_none()
                && origin.range().contains(&at)
                && origin.file().path() == place.file().path()
        })?;
        Some(piece.start + at - piece.origin.range().start)
    }

    /// Where each line of the assembled text starts.
    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| line_starts(self.as_str()))
    }

    /// The line of the assembled text that holds an offset, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }
}

impl Piece {
    fn text(&self) -> &str {
        self.replacement.as_deref().unwrap_or_else(|| self.origin.text())
    }

    fn place(&self, part: Range<usize>) -> Place {
        if self.replacement.is_some() {
            return self.origin.clone();
        }
        let shift = |offset: usize| self.origin.range().start + offset - self.start;
        Place::new(self.origin.file(), shift(part.start)..shift(part.end))
    }
}
