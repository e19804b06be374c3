//! What a kind of problem says of itself, and what it may refer to.

use std::path::Path;

use clcheck_program::Unit;
use clcheck_text::Place;

/// How a sentence names its program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    /// With its variant or instance.
    Unit,
    /// Without, since every one of those has the problem.
    Program,
    /// Not at all, so that the sentences of several programs can be compared.
    Anonymous,
}

/// What a problem's words may refer to, beside its own values.
pub struct Context<'a> {
    /// Its program.
    pub unit: Option<&'a Unit>,
    /// The name of its target.
    pub device: &'a str,
    pub(crate) naming: Naming,
    pub(crate) root: &'a Path,
}

impl Context<'_> {
    /// The program's name, in backticks.
    pub fn program(&self) -> String {
        match (self.unit, self.naming) {
            (Some(unit), Naming::Unit) => format!("`{}`", unit.title()),
            (Some(unit), Naming::Program) => format!("`{}`", unit.name()),
            _ => "the program".into(),
        }
    }

    /// The same, if it names a variant or an instance, which a place alone does not show.
    pub fn variant(&self) -> Option<String> {
        self.unit?.variant_name().filter(|_| self.naming == Naming::Unit).map(|_| self.program())
    }

    /// Whether the program is a `cl_kernel!` or in a manifest, so that advice may name its fields.
    pub fn is_declared(&self) -> bool {
        self.unit.is_some_and(|unit| unit.declaration.place.is_some())
    }

    /// `path:line:column`.
    pub fn show(&self, place: &Place) -> String {
        place.shown_from(self.root)
    }
}

/// The words for one problem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    /// One sentence. For a problem of a build it leaves the target out, so that targets share it.
    pub message: String,
    /// What to say after the target's name, such as `has 32768`.
    pub detail: Option<String>,
    /// What to write under the token.
    pub label: String,
    /// Further facts.
    pub notes: Vec<String>,
    /// Further facts that hold for its target alone, and name it.
    pub target_notes: Vec<String>,
    /// What to do.
    pub help: Option<String>,
    /// What to do on its target, where `help` does not work there.
    pub target_help: Option<String>,
}

impl Words {
    /// Only a sentence.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Sets what to say after the target's name.
    #[must_use]
    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// Sets the text under the token.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Adds a fact.
    #[must_use]
    pub fn note(self, note: impl Into<String>) -> Self {
        self.notes([note])
    }

    /// Adds any number of facts.
    #[must_use]
    pub fn notes(mut self, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.notes.extend(notes.into_iter().map(Into::into));
        self
    }

    /// Sets the advice.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
