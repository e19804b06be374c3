//! The front end's errors and warnings, as data.

mod catalogue;

use clcheck_program::Code;
use clcheck_text::{Place, Site};

pub use self::catalogue::Cause;
use crate::tokens::TokenId;

/// What a diagnostic means for a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The target's compiler refuses the program.
    Error,
    /// Some compilers refuse the code, or it may go wrong when it runs.
    Warning,
    /// A warning that matters only where no guard ties the code to particular targets.
    Unguarded,
    /// Something was not understood, so nothing can be promised.
    Undecided,
}

/// One thing that is wrong with a program, doubtful, or not understood.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its row in the catalogue.
    pub cause: Cause,
    /// The code of its finding.
    pub code: Code,
    /// Its severity on the target that the program was read for.
    pub severity: Severity,
    /// One sentence.
    pub message: String,
    /// What to do.
    pub help: Option<String>,
    /// Further facts.
    pub notes: Vec<String>,
    /// Where.
    pub site: Site,
    /// The capability whose presence makes this an error.
    pub capability: Option<&'static str>,
    /// How many more places have the same problem.
    pub repeats: usize,
    /// The undeclared name, if the diagnostic is about such a name.
    pub undeclared: Option<String>,
    /// Whether that name occurs in a dead branch.
    pub is_in_dead_branch: bool,
    /// The guard of a dead branch that declares that name.
    pub guard: Option<Place>,
}

impl Diagnostic {
    /// Makes the diagnostic for a cause. `{0}`, `{1}` and so on in its row stand for the
    /// `subjects`.
    pub fn new(cause: Cause, subjects: &[String], site: Site) -> Self {
        let row = cause.row();
        Self {
            cause,
            code: row.code,
            severity: row.severity,
            message: fill(row.message, subjects),
            help: if row.help.is_empty() { None } else { Some(fill(row.help, subjects)) },
            notes: Vec::new(),
            site,
            capability: None,
            repeats: 0,
            undeclared: None,
            is_in_dead_branch: false,
            guard: None,
        }
    }
}

/// Fills in a template in one pass, so that a user's `{0}` stays text.
fn fill(template: &str, subjects: &[String]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        filled += before;
        if let [digit @ b'0'..=b'9', b'}', ..] = after.as_bytes() {
            filled += subjects.get(usize::from(digit - b'0')).map_or("", String::as_str);
            rest = &after[2..];
        } else {
            filled.push('{');
            rest = after;
        }
    }
    filled + rest
}

/// A diagnostic whose places are still tokens.
#[derive(Clone)]
pub(crate) struct Unplaced {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) at: TokenId,
    pub(crate) related: Option<(TokenId, &'static str)>,
}

/// More errors than this, or more places that were not understood, tell the user nothing new.
const MOST_OF_A_SEVERITY: usize = 250;

/// Collects the diagnostics of one reading. Warnings with one cause are folded into the first.
#[derive(Clone, Default)]
pub(crate) struct Diagnostics {
    pub(crate) list: Vec<Unplaced>,
    /// How many errors and undecided places there were, including those that are not kept.
    pub(crate) problems: usize,
    errors: usize,
    undecided: usize,
}

impl Diagnostics {
    /// Whether some diagnostics were dropped because there were too many.
    pub(crate) fn has_dropped_any(&self) -> bool {
        self.errors.max(self.undecided) > MOST_OF_A_SEVERITY
    }

    /// Adds a diagnostic with the severity that the catalogue gives it.
    pub(crate) fn add(
        &mut self,
        cause: Cause,
        at: TokenId,
        subjects: impl FnOnce() -> Vec<String>,
    ) -> Added<'_> {
        self.add_as(cause.row().severity, cause, at, subjects)
    }

    pub(crate) fn add_as(
        &mut self,
        severity: Severity,
        cause: Cause,
        at: TokenId,
        subjects: impl FnOnce() -> Vec<String>,
    ) -> Added<'_> {
        if matches!(severity, Severity::Warning | Severity::Unguarded) {
            let is_same = |known: &&mut Unplaced| {
                (known.diagnostic.cause, known.diagnostic.severity) == (cause, severity)
            };
            if let Some(known) = self.list.iter_mut().find(is_same) {
                known.diagnostic.repeats += usize::from(known.at != at);
                return Added(None);
            }
        } else {
            self.problems += 1;
            let count =
                if severity == Severity::Error { &mut self.errors } else { &mut self.undecided };
            *count += 1;
            if *count > MOST_OF_A_SEVERITY && cause.row().code != Code::CannotCheck {
                return Added(None);
            }
        }
        let diagnostic =
            Diagnostic { severity, ..Diagnostic::new(cause, &subjects(), Site::default()) };
        self.list.push(Unplaced { diagnostic, at, related: None });
        Added(self.list.last_mut())
    }
}

/// The diagnostic that was just added, unless it was folded or dropped.
pub(crate) struct Added<'a>(pub(crate) Option<&'a mut Unplaced>);

impl Added<'_> {
    fn with(mut self, change: impl FnOnce(&mut Unplaced)) -> Self {
        if let Some(added) = &mut self.0 {
            change(added);
        }
        self
    }

    /// Replaces the catalogue's advice, where there is better.
    pub(crate) fn help(self, help: Option<String>) -> Self {
        self.with(|added| added.diagnostic.help = help.or(added.diagnostic.help.take()))
    }

    pub(crate) fn notes(self, notes: impl IntoIterator<Item = String>) -> Self {
        self.with(|added| added.diagnostic.notes.extend(notes))
    }

    pub(crate) fn related(self, at: TokenId, label: &'static str) -> Self {
        self.with(|added| added.related = Some((at, label)))
    }

    pub(crate) fn capability(self, capability: &'static str) -> Self {
        self.with(|added| added.diagnostic.capability = Some(capability))
    }

    pub(crate) fn undeclared(self, name: &str) -> Self {
        self.with(|added| added.diagnostic.undeclared = Some(name.to_owned()))
    }
}
