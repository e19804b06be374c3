//! What is concluded from a run.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_program::{Code, Unit};
use clcheck_text::{Fix, Home, Place};

use crate::{Needs, Notice, Problem, Reason, RunSummary, Target};

/// How serious a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Information.
    Note,
    /// It may fail somewhere.
    Warning,
    /// It fails.
    Error,
}

impl Level {
    /// `note`, `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Why a problem's level is not the one that the user may expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caveat {
    /// It is allowed, but it is an error that cannot be silenced.
    CannotBeAllowed,
    /// It is a refusal, but the command succeeded.
    MayBeExpected,
    /// It is a refusal, but a gap of clcheck's own may explain the failure.
    MayNotBeTheCause,
}

/// A problem with its level.
#[derive(Clone, Debug)]
pub(crate) struct Levelled {
    pub(crate) problem: Problem,
    pub(crate) level: Level,
    pub(crate) caveat: Option<Caveat>,
}

/// A cause as one unit has it on its targets, or as one call has it.
#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    /// Never empty. The first gives the words.
    pub(crate) problems: Vec<Levelled>,
    /// The first one's sentence without the program's name.
    pub(crate) sentence: String,
    /// For the problems of a build, how many devices of this machine the unit was checked on.
    pub(crate) live_targets: Option<usize>,
}

impl Occurrence {
    pub(crate) fn first(&self) -> &Problem {
        &self.problems[0].problem
    }

    pub(crate) fn level(&self) -> Level {
        self.problems.iter().map(|own| own.level).max().unwrap_or(Level::Note)
    }
}

/// All the problems that have one cause. [`format::Text`](crate::format::Text) has its words.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) level: Level,
    /// Never empty. The first is as serious as any.
    pub(crate) occurrences: Vec<Occurrence>,
    /// Those that only the whole report can give.
    pub(crate) fixes: Vec<Fix>,
}

impl Finding {
    /// How serious it is.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    /// The problem that gives its place and its words.
    pub fn first(&self) -> &Problem {
        self.occurrences[0].first()
    }

    /// What it is about.
    pub fn code(&self) -> Code {
        self.first().code()
    }

    /// The edits to the user's files that cure it, at most one for each of its places.
    pub fn fixes(&self) -> Vec<Fix> {
        let first = self.first();
        let key = |place: &Place| (place.file().path().to_owned(), place.range());
        let mut open: HashSet<_> = first.site.repeats.iter().map(key).collect();
        let folded = first
            .kind
            .folded()
            .into_iter()
            .filter(|(_, site)| site.place.iter().any(|own| open.remove(&key(own))));
        let own = first.kind.fix().into_iter().chain(folded.filter_map(|(kind, _)| kind.fix()));
        own.chain(self.fixes.iter().cloned())
            .filter(|fix| fix.place().file().home() == Home::Disk)
            .collect()
    }

    /// Its problems, in every program and on every target.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.occurrences.iter().flat_map(|own| &own.problems).map(|own| &own.problem)
    }
}

/// Whether a program can run on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// A driver built it.
    Built,
    /// It fits a profile.
    Predicted,
    /// It could not be decided.
    Unknown,
    /// A build error, a crash or a time-out.
    Failed,
    /// The target lacks something.
    Unsupported,
}

impl Verdict {
    /// The verdict as output spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Built => "built",
            Self::Predicted => "predicted",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
            Self::Unsupported => "unsupported",
        }
    }

    /// Whether the program can run there.
    pub fn is_support(self) -> bool {
        self <= Self::Predicted
    }
}

/// A verdict on one target.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Its index in [`Report::targets`].
    pub target: usize,
    /// The verdict.
    pub verdict: Verdict,
    /// Whether the driver's answer came from the cache.
    pub is_cached: bool,
    /// What stands against the program there.
    pub reasons: Vec<Reason>,
}

/// One program, variant or instance.
#[derive(Clone, Debug)]
pub struct ProgramReport {
    /// Its source and options.
    pub unit: Unit,
    /// Whether its declaration could not be evaluated, so that its source is not known.
    pub is_skipped: bool,
    /// What it needs. Its problems are those that the user has not silenced.
    pub needs: Needs,
    /// Its verdict on each target that it was checked on.
    pub outcomes: Vec<Outcome>,
}

impl ProgramReport {
    /// Where it is declared, or starts.
    pub fn place(&self) -> Option<Place> {
        let declaration = &self.unit.declaration;
        declaration.place.clone().or_else(|| declaration.source.place(0..0))
    }

    /// Whether two are variants of one program.
    pub fn is_alternative_to(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.unit.declaration, &other.unit.declaration)
            && self.unit.instance == other.unit.instance
    }
}

/// Everything that a run has to say.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The folder that paths are shown from.
    pub root: PathBuf,
    /// The targets.
    pub targets: Vec<Target>,
    /// The programs, with the variants of each side by side.
    pub programs: Vec<ProgramReport>,
    /// The notices.
    pub notices: Vec<Notice>,
    /// The runs of a watched command.
    pub runs: Vec<RunSummary>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) undecided: Vec<String>,
}

impl Report {
    /// The findings, one for each cause.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What was not wholly checked, although the user counts on that.
    pub fn undecided(&self) -> &[String] {
        &self.undecided
    }

    /// Keeps only the findings that bear on what a command shows.
    pub fn retain(&mut self, is_wanted: impl Fn(&Finding) -> bool) {
        self.findings.retain(is_wanted);
    }

    /// Gives findings the fixes that take more than one problem to work out.
    pub fn add_fixes(&mut self, fix_for: impl Fn(&Problem) -> Option<Fix>) {
        for finding in &mut self.findings {
            finding.fixes = clcheck_text::words::distinct(finding.problems().filter_map(&fix_for));
        }
    }

    /// For a command that shows open verdicts and promises nothing.
    pub fn accept_undecided(&mut self) {
        self.undecided.clear();
    }
}
