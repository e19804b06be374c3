//! Files as users wrote them, and places in them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::directives::Outline;
use crate::{AllowComment, allow, paths};

/// Where a text lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In a file that the user wrote.
    Disk,
    /// In a copy that a watched run makes of what an application gave its driver.
    Captured,
    /// Only in memory. Its path is a name in angle brackets.
    Memory,
    /// In build options that were given on a command line or at run time.
    Options,
}

/// A file's text, without its byte-order mark.
pub struct SourceFile {
    home: Home,
    path: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    outline: OnceLock<Outline>,
    allow_comments: OnceLock<Vec<AllowComment>>,
}

/// A line and a column, both counted from 1; the column is in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl SourceFile {
    /// Wraps text, dropping a leading byte-order mark.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.drain(..'\u{feff}'.len_utf8());
        }
        Self::exact(path, text)
    }

    /// Wraps text as it is: a string made at run time reaches the driver with its mark.
    pub fn exact(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::at_home(Home::Disk, path, text)
    }

    /// Wraps text that no file holds.
    pub fn in_memory(name: &str, text: impl Into<String>) -> Arc<Self> {
        Self::at_home(Home::Memory, format!("<{name}>"), text)
    }

    /// Wraps build options that no file holds.
    pub fn options(text: &str) -> Arc<Self> {
        Self::at_home(Home::Options, "<options>", text)
    }

    /// Wraps text as it is, wherever it lives.
    pub fn at_home(home: Home, path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            home,
            path: path.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            outline: OnceLock::new(),
            allow_comments: OnceLock::new(),
        })
    }

    /// The path.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path as users read it: relative to `root`, if the file lies under it.
    pub fn path_from(&self, root: &Path) -> Cow<'_, str> {
        match Path::new(&self.path) {
            path if path.is_absolute() && root.is_absolute() => paths::relative(path, root).into(),
            _ => self.path.as_str().into(),
        }
    }

    /// Where the text lives.
    pub fn home(&self) -> Home {
        self.home
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether a file on disk holds this text.
    pub fn is_on_disk(&self) -> bool {
        matches!(self.home, Home::Disk | Home::Captured)
    }

    /// Its directives, which are found once however many programs include it.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    /// Its comments that silence findings, in the order of the lines that they silence.
    pub fn allow_comments(&self) -> &[AllowComment] {
        self.allow_comments.get_or_init(|| allow::find(self))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| line_starts(&self.text))
    }

    /// The position of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        let offset = floor_boundary(&self.text, offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts()[line - 1]..offset].chars().count() + 1;
        Position { line, column }
    }

    /// The bytes of a line, without its line ending.
    pub fn line(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(line.checked_sub(1)?)?;
        let end = self.line_starts().get(line).copied().unwrap_or(self.text.len());
        Some(start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    /// The byte offset of a position, if the text has it.
    pub fn offset(&self, position: Position) -> Option<usize> {
        let line = self.line(position.line)?;
        let starts = self.text[line.clone()].char_indices().map(|(at, _)| line.start + at);
        starts.chain([line.end]).nth(position.column.checked_sub(1)?)
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

/// Where each line starts. Like C compilers, it takes LF, CRLF and a lone CR as line ends.
pub(crate) fn line_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
    let lone = text.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
    let before = starts.len();
    starts.extend(lone.map(|(at, _)| at + 1));
    if starts.len() > before {
        starts.sort_unstable();
    }
    starts
}

pub(crate) fn floor_boundary(text: &str, offset: usize) -> usize {
    let mut offset = offset.min(text.len());
    while !text.is_char_boundary(offset) {
        offset -= 1;
    }
    offset
}

/// A range of a file.
#[derive(Clone)]
pub struct Place {
    file: Arc<SourceFile>,
    range: Range<usize>,
}

impl Place {
    /// A place; a range that does not fit the text is cut to fit.
    pub fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        let start = floor_boundary(&file.text, range.start);
        let end = floor_boundary(&file.text, range.end).max(start);
        Self { file: Arc::clone(file), range: start..end }
    }

    /// All of a file.
    pub fn whole(file: &Arc<SourceFile>) -> Self {
        Self::new(file, 0..file.text.len())
    }

    /// The file.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    /// The bytes of the file.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The text at this place.
    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    /// Whether two places start on one line of one file.
    pub fn is_on_line_of(&self, other: &Self) -> bool {
        let (first, last) =
            (self.range.start.min(other.range.start), self.range.start.max(other.range.start));
        self.file.path == other.file.path
            && self
                .file
                .text
                .as_bytes()
                .get(first..last)
                .is_some_and(|between| !between.iter().any(|byte| matches!(byte, b'\n' | b'\r')))
    }

    /// Where comments name the codes that are silenced on its first line.
    pub fn allowed_codes(&self) -> impl Iterator<Item = Self> {
        let comments = self.file.allow_comments();
        let line = if comments.is_empty() { 0 } else { self.start().line };
        let own = comments[comments.partition_point(|own| own.line < line)..].iter();
        let codes = own.take_while(move |own| own.line == line).flat_map(|own| &own.codes);
        codes.map(|code| Self::new(&self.file, code.clone()))
    }

    /// `path:line:column`, with the path relative to `root`.
    pub fn shown_from(&self, root: &Path) -> String {
        let Position { line, column } = self.start();
        format!("{}:{line}:{column}", self.file.path_from(root))
    }

    /// The position of the first character.
    pub fn start(&self) -> Position {
        self.file.position(self.range.start)
    }

    /// The position after the last character.
    pub fn end(&self) -> Position {
        self.file.position(self.range.end)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range
            && self.file.path == other.file.path
            && (self.file.is_on_disk() || self.file.text == other.file.text)
    }
}

impl Eq for Place {}

/// Writes `path:line:column`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown_from(Path::new("")))
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_after_any_line_ending() {
        let file = SourceFile::new("a.cl", "\u{feff}a\r\né\tb\rc\nd");
        for (needle, line, column) in [("a", 1, 1), ("b", 2, 3), ("c", 3, 1), ("d", 4, 1)] {
            let offset = file.text().find(needle).unwrap();
            assert_eq!(file.position(offset), Position { line, column });
            assert_eq!(file.offset(Position { line, column }), Some(offset));
        }
        assert_eq!(file.offset(Position { line: 1, column: 3 }), None);
    }
}
