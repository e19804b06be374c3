//! Interns spellings, so that later stages compare and index by number.

use super::{Kind, Sym, Token, sym};

/// An open-addressed table; the standard map is several times slower when unoptimised.
pub(crate) struct Symbols {
    text: String,
    entries: Vec<Spelling>,
    /// A symbol plus one, or 0 for a free slot. The length is a power of two.
    slots: Box<[u32]>,
}

#[derive(Clone, Copy)]
struct Spelling {
    start: u32,
    end: u32,
    hash: u32,
}

impl Symbols {
    pub(crate) fn new() -> Self {
        let slots = vec![0; 2048].into_boxed_slice();
        let mut symbols = Self { text: String::new(), entries: Vec::new(), slots };
        for spelling in sym::SPELLINGS {
            symbols.intern(spelling);
        }
        symbols
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn text(&self, symbol: Sym) -> &str {
        let entry = self.entries[symbol as usize];
        &self.text[entry.start as usize..entry.end as usize]
    }

    /// The bytes in the spellings of some tokens.
    pub(crate) fn bytes_of(&self, tokens: &[Token]) -> usize {
        let entries = self.entries.as_slice();
        let (mut bytes, mut rest) = (0, tokens);
        while let [token, after @ ..] = rest {
            if !matches!(token.kind, Kind::Parameter) {
                let entry = &entries[token.sym as usize];
                bytes += (entry.end - entry.start) as usize;
            }
            rest = after;
        }
        bytes
    }

    pub(crate) fn intern(&mut self, spelling: &str) -> Sym {
        self.intern_range(spelling, 0, spelling.len())
    }

    pub(crate) fn find(&self, spelling: &str) -> Option<Sym> {
        self.probe(spelling.as_bytes(), 0, spelling.len()).ok()
    }

    /// The symbol of `bytes[start..end]`, or else its hash and the slot for it.
    fn probe(&self, bytes: &[u8], start: usize, end: usize) -> Result<Sym, (u32, usize)> {
        let (mut hash, mut at) = (0x811c_9dc5_u64, start);
        while at < end {
            hash = ((hash ^ bytes[at] as u64) * 0x0100_0193) & 0xffff_ffff;
            at += 1;
        }
        let hash = (hash ^ hash >> 15) as u32;
        let (entries, known) = (self.entries.as_slice(), self.text.as_bytes());
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        while self.slots[slot] != 0 {
            let entry = &entries[self.slots[slot] as usize - 1];
            if entry.hash == hash && (entry.end - entry.start) as usize == end - start {
                let mut same = 0;
                while start + same < end
                    && known[entry.start as usize + same] == bytes[start + same]
                {
                    same += 1;
                }
                if start + same == end {
                    return Ok(self.slots[slot] - 1);
                }
            }
            slot = (slot + 1) & mask;
        }
        Err((hash, slot))
    }

    /// Interns `source[start..end]`.
    pub(crate) fn intern_range(&mut self, source: &str, start: usize, end: usize) -> Sym {
        let (hash, slot) = match self.probe(source.as_bytes(), start, end) {
            Ok(symbol) => return symbol,
            Err(vacancy) => vacancy,
        };
        let first = self.text.len() as u32;
        self.text.push_str(&source[start..end]);
        self.entries.push(Spelling { start: first, end: self.text.len() as u32, hash });
        self.slots[slot] = self.entries.len() as u32;
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        self.entries.len() as Sym - 1
    }

    fn grow(&mut self) {
        self.slots = vec![0; self.slots.len() * 4].into_boxed_slice();
        let mask = self.slots.len() - 1;
        for (index, entry) in self.entries.iter().enumerate() {
            let mut slot = entry.hash as usize & mask;
            while self.slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            self.slots[slot] = index as u32 + 1;
        }
    }
}
