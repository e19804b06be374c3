//! The front end's errors and warnings, as data.

mod catalogue;
mod fixes;

use std::sync::Arc;

use clcheck_program::Code;
use clcheck_text::{Fix, Place, Site};

pub use self::catalogue::Cause;
pub(crate) use self::fixes::Cure;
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
    /// The edit that cures it at its own place.
    pub fix: Option<Fix>,
    /// The later diagnostics with the same cause, which are reported with this one.
    pub folded: Arc<[Diagnostic]>,
    /// How many more places have the same problem, beyond those in `folded`.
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
            fix: None,
            folded: Arc::default(),
            repeats: 0,
            undeclared: None,
            is_in_dead_branch: false,
            guard: None,
        }
    }

    /// Sets the edit that cures it.
    #[must_use]
    pub fn with_fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }

    /// Makes other diagnostics a part of this one, and their places the repeats of its site.
    #[must_use]
    pub fn folding(mut self, others: impl IntoIterator<Item = Self>) -> Self {
        let mut folded = self.folded.to_vec();
        for other in others {
            self.repeats += other.repeats;
            let inner = Arc::clone(&other.folded);
            folded.push(other);
            folded.extend_from_slice(&inner);
        }
        if !folded.is_empty() {
            self.site.repeat_at(folded.iter().map(|own| &own.site));
            self.folded = folded.into();
        }
        self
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
    pub(crate) cure: Option<Cure>,
    pub(crate) folded: Vec<Unplaced>,
}

/// Further places with one cause are only counted.
pub(crate) const MOST_FOLDED: usize = 2000;

impl Unplaced {
    pub(crate) fn new(diagnostic: Diagnostic, at: TokenId) -> Self {
        Self { diagnostic, at, related: None, cure: None, folded: Vec::new() }
    }

    /// Adds a later place with the same cause.
    pub(crate) fn fold(&mut self, other: impl FnOnce(&Self) -> Self) -> Added<'_> {
        if self.folded.len() == MOST_FOLDED {
            self.diagnostic.repeats += 1;
            return Added(None);
        }
        self.folded.push(other(self));
        Added(self.folded.last_mut())
    }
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
        let new = || {
            let diagnostic = Diagnostic::new(cause, &subjects(), Site::default());
            Unplaced::new(Diagnostic { severity, ..diagnostic }, at)
        };
        if matches!(severity, Severity::Warning | Severity::Unguarded) {
            let is_same = |known: &Unplaced| {
                (known.diagnostic.cause, known.diagnostic.severity) == (cause, severity)
            };
            if let Some(index) = self.list.iter().position(is_same) {
                let known = &mut self.list[index];
                return if known.at == at { Added(None) } else { known.fold(|_| new()) };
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
        self.list.push(new());
        Added(self.list.last_mut())
    }
}

/// The diagnostic that was just added, unless it was dropped.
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

    /// Suggests a name in the place of the token.
    pub(crate) fn nearest(self, name: Option<&str>) -> Self {
        self.help(name.map(|name| format!("did you mean `{name}`?")))
            .cure(name.map(|name| Cure::Rename(name.to_owned())))
    }

    pub(crate) fn cure(self, cure: Option<Cure>) -> Self {
        self.with(|added| added.cure = cure)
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
