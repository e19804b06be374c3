//! A change to the user's text that cures a finding.

use crate::Place;

/// Edits that belong together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does, as a command: ``write `0.5f` ``.
    pub message: String,
    /// Each place with its new text. They lie in one file, in its order, and do not overlap.
    pub edits: Vec<(Place, String)>,
    /// Whether it cannot change a result, so that `--fix` makes it.
    pub is_safe: bool,
}

impl Fix {
    /// Replaces a token, which may change a result.
    pub fn replacing(place: Place, text: String) -> Self {
        Self { message: format!("write `{text}`"), edits: vec![(place, text)], is_safe: false }
    }

    /// The place of its first edit.
    pub fn place(&self) -> &Place {
        &self.edits[0].0
    }
}
