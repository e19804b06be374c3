//! `#pragma pack`.

/// The largest alignment of a member; `None` after a pragma that is not understood.
type Cap = Option<u64>;

const NATURAL: Cap = Some(u64::MAX);

/// How structures are packed along a program.
#[derive(Default, PartialEq)]
pub(crate) struct Packing {
    /// Each change, with how many tokens precede it.
    changes: Vec<(usize, Cap)>,
    pushed: Vec<Cap>,
}

impl Packing {
    /// The cap for a structure that starts at a token.
    pub(crate) fn at(&self, index: usize) -> Cap {
        let passed = self.changes.partition_point(|(from, _)| *from <= index);
        passed.checked_sub(1).map_or(NATURAL, |last| self.changes[last].1)
    }

    /// Obeys what follows the word `pack`.
    pub(super) fn obey(&mut self, index: usize, words: &[&str]) {
        let number = |word: &str| word.parse().ok().filter(|n| [1, 2, 4, 8, 16].contains(n));
        let current = self.at(index);
        let cap = match *words {
            ["(", ")"] => NATURAL,
            ["(", "push", ")"] => return self.pushed.push(current),
            ["(", "push", ",", size, ")"] => {
                self.pushed.push(current);
                number(size)
            }
            ["(", "pop", ")"] => self.pushed.pop().unwrap_or(current),
            ["(", size, ")"] => number(size),
            _ => {
                self.pushed.clear();
                None
            }
        };
        self.changes.push((index, cap));
    }
}
