//! The texts of one program, lexed once and addressed by one run of offsets.

use std::ops::Range;
use std::sync::Arc;

use clcheck_text::{Place, SourceText};

use super::scan::Lexer;
use super::splice::Spliced;
use super::{LexError, Symbols, Token, token_length};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The definitions that the compiler and the build options make.
    Predefined,
    /// What the driver is given.
    Source,
    /// A header that the driver reads from disk.
    Header,
}

pub(crate) struct Buffer {
    pub(crate) role: Role,
    pub(crate) source: Arc<SourceText>,
    pub(crate) tokens: Vec<Token>,
    pub(crate) error: Option<(LexError, u32)>,
    base: u32,
    spliced: Spliced,
}

impl Buffer {
    /// Identifies the buffer among the program's buffers.
    pub(crate) fn id(&self) -> u32 {
        self.base
    }

    /// The offset just past its text.
    pub(crate) fn end(&self) -> u32 {
        self.base + self.text().len() as u32
    }

    fn text(&self) -> &str {
        self.spliced.text.as_deref().unwrap_or(self.source.as_str())
    }

    /// The text of a range of offsets.
    pub(crate) fn slice(&self, range: Range<u32>) -> &str {
        &self.text()[(range.start - self.base) as usize..(range.end - self.base) as usize]
    }

    /// The end of the token that starts at an offset.
    pub(crate) fn token_end(&self, at: u32) -> u32 {
        at + token_length(&self.text()[(at - self.base) as usize..]) as u32
    }

    /// The offset in [`Self::source`].
    pub(crate) fn source_offset(&self, at: u32) -> usize {
        self.spliced.original((at - self.base) as usize)
    }

    pub(crate) fn place(&self, range: Range<u32>) -> Option<Place> {
        let start = self.source_offset(range.start);
        let end = if range.is_empty() { start } else { self.source_offset(range.end - 1) + 1 };
        self.source.place(start..end)
    }
}

pub(crate) struct Buffers {
    pub(crate) symbols: Symbols,
    list: Vec<Arc<Buffer>>,
    size: u32,
}

impl Buffers {
    pub(crate) fn new() -> Self {
        Self { symbols: Symbols::new(), list: Vec::new(), size: 0 }
    }

    /// The bytes of all the texts.
    pub(crate) fn size(&self) -> usize {
        self.size as usize
    }

    /// Lexes a text. `recurs` says that other programs probably include the same files.
    pub(crate) fn add(&mut self, source: &SourceText, role: Role, recurs: bool) -> Arc<Buffer> {
        // A clone, so that the joined text is freed with the buffer and not kept by the program.
        let source = Arc::new(source.clone());
        let spliced = Spliced::of(source.as_str());
        let text = spliced.text.as_deref().unwrap_or(source.as_str());
        let base = self.size;
        let mut lexer = Lexer::new(text, base);
        if recurs {
            let mut start = 0;
            for part in source.parts() {
                let end = start + part.len();
                lexer.run_shared(spliced.spliced(start)..spliced.spliced(end), &mut self.symbols);
                start = end;
            }
        }
        lexer.run_to(text.len(), &mut self.symbols);
        let Lexer { tokens, error, .. } = lexer;
        self.size += text.len() as u32 + 1;
        let buffer = Arc::new(Buffer { role, source, tokens, error, base, spliced });
        self.list.push(Arc::clone(&buffer));
        buffer
    }

    /// The buffer that holds an offset.
    pub(crate) fn at(&self, at: u32) -> &Buffer {
        &self.list[self.list.partition_point(|buffer| buffer.base <= at) - 1]
    }

    /// The place of the token at an offset.
    pub(crate) fn token_place(&self, at: u32) -> Option<Place> {
        let buffer = self.at(at);
        buffer.place(at..buffer.token_end(at))
    }
}
