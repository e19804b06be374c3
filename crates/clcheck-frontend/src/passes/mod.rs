//! The passes over a finished tree, each in a file of its own.

pub(crate) mod calls;
pub(crate) mod capabilities;
pub(crate) mod finite_math;
#[cfg(feature = "flow")]
pub(crate) mod flow;
pub(crate) mod half;
pub(crate) mod limits;
pub(crate) mod lints;
#[cfg(feature = "flow")]
pub(crate) mod patterns;
#[cfg(feature = "flow")]
pub(crate) mod pointees;
pub(crate) mod scan;

use clcheck_text::words;

use crate::diagnostic::{Added, Cause, Diagnostics};
use crate::target::Answers;
use crate::tokens::Tokens;
use crate::tree::{TokenId, Tree};

/// A parsed program, with what a pass needs to ask the target and to report diagnostics.
pub(crate) struct Walk<'a> {
    pub(crate) tokens: Tokens<'a>,
    pub(crate) tree: &'a Tree,
    pub(crate) answers: Answers<'a>,
    pub(crate) diagnostics: Diagnostics,
    /// The remaining budget of steps for work that is not linear in the input.
    pub(crate) steps: usize,
}

impl Walk<'_> {
    /// Reports a cause whose message names at most the token at `at`.
    pub(crate) fn report(&mut self, cause: Cause, at: TokenId) -> Added<'_> {
        let text = self.tokens.text(at);
        self.diagnostics.add(cause, at, || vec![words::shorten(text, 80).into_owned()])
    }
}
