//! Lexes a passage once for all the programs that contain it, such as a common header.
//!
//! A passage is found by its text, so an edited file cannot be mistaken for its old self. Its
//! symbols are numbered again for each program, in the order that they first occur, so the result
//! is exactly that of plain lexing whatever was lexed before.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use clcheck_text::limits::PROGRAM_TOKENS;

use super::scan::Lexer;
use super::{Sym, Symbols, Token};

/// A shorter passage is lexed faster than it is looked up and renumbered.
const SHORTEST_PASSAGE: usize = 2 << 10;
/// How much text is kept. Its tokens usually take four times as much again.
const MOST_BYTES: usize = 6 << 20;
const MOST_PASSAGES: usize = 128;
/// This many tokens are still in the processor's cache when they are renumbered.
const TOKENS_AT_ONCE: usize = 512;

/// Whole lines that start with a token.
struct Passage {
    text: Box<str>,
    /// Lexed by the first thread that needs the tokens, while other threads wait.
    lexed: OnceLock<(Vec<Token>, Symbols)>,
}

/// The most recently used is first.
static PASSAGES: Mutex<VecDeque<Arc<Passage>>> = Mutex::new(VecDeque::new());

impl Passage {
    fn find_or_add(text: &str) -> Arc<Self> {
        let mut passages = PASSAGES.lock().unwrap_or_else(PoisonError::into_inner);
        let index = passages.iter().position(|passage| *passage.text == *text);
        let passage = index
            .and_then(|index| passages.remove(index))
            .unwrap_or_else(|| Arc::new(Self { text: text.into(), lexed: OnceLock::new() }));
        passages.push_front(Arc::clone(&passage));
        passages.truncate(MOST_PASSAGES);
        let mut bytes = 0;
        passages.retain(|passage| {
            bytes += passage.text.len();
            bytes <= MOST_BYTES
        });
        passage
    }

    fn lexed(&self) -> &(Vec<Token>, Symbols) {
        self.lexed.get_or_init(|| {
            let mut symbols = Symbols::new();
            // Even a byte-order mark is a token here, since this is not the start of a file.
            let mut lexer = Lexer { at: 0, ..Lexer::new(&self.text, 0) };
            lexer.run_to(self.text.len(), &mut symbols);
            (lexer.tokens, symbols)
        })
    }
}

impl Lexer<'_> {
    /// Lexes to about the end of a range that other programs are likely to have too.
    pub(super) fn run_shared(&mut self, range: Range<usize>, symbols: &mut Symbols) {
        if !(SHORTEST_PASSAGE..=MOST_BYTES).contains(&range.len()) {
            return;
        }
        self.run_to(range.start, symbols);
        // No token spans lines, so what follows whole lines cannot change their tokens.
        let rest = self.text.get(self.at..range.end).unwrap_or_default();
        let Some(newline) = rest.rfind('\n') else { return };
        let passage = Passage::find_or_add(&rest[..=newline]);
        let (tokens, own_symbols) = passage.lexed();
        if tokens.len() < 2 || self.tokens.len() + tokens.len() > PROGRAM_TOKENS {
            return;
        }
        let numbers: Vec<Sym> = (0..own_symbols.len() as Sym)
            .map(|sym| symbols.intern(own_symbols.text(sym)))
            .collect();
        // The last token is lexed again, since a comment may open after it and outlast the passage.
        let (first, last) = (self.tokens.len(), tokens.len() - 1);
        self.tokens.reserve(tokens.len());
        for block in tokens[..last].chunks(TOKENS_AT_ONCE) {
            let start = self.tokens.len();
            self.tokens.extend_from_slice(block);
            renumber(&mut self.tokens[start..], &numbers, self.base + self.at as u32);
        }
        self.tokens[first].flags = self.flags;
        self.at += tokens[last].at as usize;
        self.flags = tokens[last].flags;
    }
}

fn renumber(mut tokens: &mut [Token], numbers: &[Sym], offset: u32) {
    while let [token, rest @ ..] = tokens {
        token.sym = numbers[token.sym as usize];
        token.at += offset;
        tokens = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lex::tokenize;

    #[test]
    fn sharing_gives_the_tokens_of_plain_lexing() {
        let filler = "float4 f(int n) { return n * 1.5e+3f; } // note\n".repeat(60);
        let edges =
            ["", "a", "\n", " # ", "/*", "*/ b", "// c", "\"", "..", "\u{feff}", "\n/* d\n"];
        for before in edges {
            for opening in edges {
                for closing in edges {
                    let header = format!("{opening}{filler}{closing}");
                    let text = format!("int x;{before}{header}. y */ z\n");
                    let start = "int x;".len() + before.len();
                    let (mut plain, mut shared) = (Symbols::new(), Symbols::new());
                    let (expected, error) = tokenize(&text, 7, &mut plain);
                    let mut lexer = Lexer::new(&text, 7);
                    lexer.run_shared(start..start + header.len(), &mut shared);
                    lexer.run_to(text.len(), &mut shared);
                    let case = (before, opening, closing);
                    assert_eq!(format!("{:?}", lexer.tokens), format!("{expected:?}"), "{case:?}");
                    assert_eq!(lexer.error.map(|(_, at)| at), error.map(|(_, at)| at), "{case:?}");
                    assert_eq!(shared.len(), plain.len(), "{case:?}");
                }
            }
        }
    }
}
