//! The problem that the check itself cannot be made.

use clcheck_program::Code;
use clcheck_text::Site;

use crate::{Context, Impact, Kind, Problem, Words};

/// Why a check cannot be made. The reasons come from the system, from cargo and from the readers of
/// files as text, and nothing is decided by them.
#[derive(Clone, Debug)]
pub struct CannotCheck {
    code: Code,
    reason: Words,
}

impl CannotCheck {
    /// A file, a tool or a device is missing, or cannot be used.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { code: Code::CannotCheck, reason: Words::new(reason) }
    }

    /// The settings have a mistake.
    pub fn in_settings(reason: impl Into<String>) -> Self {
        Self { code: Code::InvalidSettings, ..Self::new(reason) }
    }

    /// Adds a fact.
    #[must_use]
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { reason: self.reason.note(note), ..self }
    }

    /// Sets the advice.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { reason: self.reason.help(help), ..self }
    }

    /// The reason, for a kind of problem that adds to it.
    pub fn reason(self) -> Words {
        self.reason
    }

    /// The problem, with a place.
    pub fn at(self, site: impl Into<Site>) -> Problem {
        Problem::new(self, site)
    }
}

impl Kind for CannotCheck {
    fn class(&self) -> (Code, Impact) {
        (self.code, Impact::Unchecked)
    }

    fn subject(&self) -> Option<String> {
        Some(self.reason.message.clone())
    }

    fn words(&self, _: &Context) -> Words {
        self.reason.clone()
    }
}
