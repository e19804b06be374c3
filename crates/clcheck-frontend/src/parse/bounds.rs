//! Keeps the parser's stack and time within the limits, whatever the input.

use clcheck_text::limits::{NESTING, SEARCH_STEPS, SEARCH_STEPS_PER_TOKEN};

use super::{Parsed, Parser, Stop};

/// Reading a token again costs about as much as this many steps of a search.
const STEPS_TO_REREAD: usize = 6;

impl Parser<'_> {
    /// Reads something that may contain itself.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    pub(super) fn too_deep<T>(&mut self) -> Parsed<T> {
        self.refuse(self.at, format!("the code nests deeper than the limit of {NESTING}"))
    }

    /// Counts work for the token at `at`.
    pub(super) fn spend(&mut self, at: usize, steps: usize) -> Parsed {
        if steps > self.steps {
            let limit = format!(
                "the limit of {SEARCH_STEPS} steps and {SEARCH_STEPS_PER_TOKEN} for each token"
            );
            return self.refuse(at, format!("analysing the code takes more than {limit}"));
        }
        self.steps -= steps;
        Ok(())
    }

    /// Returns to an earlier token, to read from there again.
    pub(super) fn go_back(&mut self, start: usize) -> Parsed {
        self.spend(start, (self.at - start) * STEPS_TO_REREAD)?;
        self.seek(start);
        Ok(())
    }

    /// Gives up on the rest of the program.
    fn refuse<T>(&mut self, at: usize, message: String) -> Parsed<T> {
        self.seen.refusal.get_or_insert((at, message));
        self.seek(self.tokens.len() - 1);
        Err(Stop)
    }
}
