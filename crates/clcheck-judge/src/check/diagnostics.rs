//! The problems for the front end's diagnostics.

use std::sync::Arc;

use clcheck_frontend::{Analysis, Cause, Diagnostic, Severity};
use clcheck_profile::Support;
use clcheck_program::options::{self, OptionKind};
use clcheck_program::{Code, Unit, Version};
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::{Fix, Site, words};

use super::{Checker, View, clauses, pragmas};

/// Something in the source that is wrong, doubtful or not understood.
#[derive(Debug)]
pub struct SourceProblem {
    /// What the front end says of it.
    pub diagnostic: Diagnostic,
    /// Whether it stands for all that was not understood.
    is_undecided: bool,
}

impl Kind for SourceProblem {
    fn class(&self) -> (Code, Impact) {
        match (self.diagnostic.code, self.diagnostic.severity) {
            _ if self.is_undecided => (Code::NotAnalysed, Impact::Unknown),
            (Code::CannotCheck, _) => (Code::CannotCheck, Impact::Unchecked),
            (code, Severity::Error) => (code, Impact::Breaks),
            (code, _) => (code, Impact::Risk),
        }
    }

    fn capability(&self) -> Option<&str> {
        self.diagnostic.capability
    }

    fn cause(&self) -> Option<Cause> {
        Some(self.diagnostic.cause)
    }

    /// An optimiser inlines the calls, and then nothing is left to link.
    fn is_off_by_default(&self, unit: &Unit) -> bool {
        self.diagnostic.cause == Cause::PlainInline
            && !options::has(unit.options.as_str(), OptionKind::NoOptimiser)
    }

    fn fix(&self) -> Option<Fix> {
        self.diagnostic.fix.clone()
    }

    fn folded(&self) -> Vec<(Arc<dyn Kind>, Site)> {
        let part = |own: &Diagnostic| -> (Arc<dyn Kind>, Site) {
            let mut diagnostic = own.clone();
            diagnostic.folded = Arc::clone(&self.diagnostic.folded);
            diagnostic.repeats = self.diagnostic.repeats;
            (Arc::new(Self { diagnostic, is_undecided: self.is_undecided }), own.site.clone())
        };
        self.diagnostic.folded.iter().map(part).collect()
    }

    fn has_unlisted_places(&self) -> bool {
        self.diagnostic.repeats > 0
    }

    fn words(&self, context: &Context) -> Words {
        let Diagnostic { message, notes, help, repeats, .. } = &self.diagnostic;
        let message = match self.is_undecided {
            true => format!("{} was not fully analysed: {message}", context.program()),
            false => message.clone(),
        };
        let unlisted = (*repeats > 0).then(|| {
            format!("the same in {}, too many to list", words::count(*repeats, "more place"))
        });
        let words = Words::new(message).notes(notes).notes(unlisted);
        Words { help: help.clone().or_else(|| self.advice(context).map(str::to_owned)), ..words }
    }
}

impl SourceProblem {
    /// Advice that depends on how the program was given to clcheck.
    fn advice(&self, context: &Context) -> Option<&'static str> {
        let cause = self.diagnostic.cause;
        let is_name = (is_undeclared_name(cause) || cause == Cause::ForeignName)
            && context.unit.is_some_and(|unit| !unit.declaration.is_captured);
        Some(match (cause, context.is_declared()) {
            (Cause::MissingHeader, true) => "name its folder in `include_dirs`, which embeds it",
            (Cause::MissingHeader, false) => "name its folder with `-I`",
            (_, true) if is_name => {
                "if the application defines it, give a `sample_prelude` or `sample_options`"
            }
            (_, false) if is_name => {
                "if the application defines it, define it for the check with `-D`"
            }
            _ => return None,
        })
    }
}

pub(super) fn problem_for(diagnostic: &Diagnostic) -> Problem {
    problem_with(diagnostic.clone(), false)
}

fn problem_with(diagnostic: Diagnostic, is_undecided: bool) -> Problem {
    let mut site = diagnostic.site.clone();
    site.add_note(diagnostic.guard.clone(), "this guard removes its definition");
    Problem::new(SourceProblem { diagnostic, is_undecided }, site)
}

impl Checker {
    /// The problems for the diagnostics that hold on a target. `is_stopped` says that the build ends
    /// earlier, which may well be the cause of every mistake and of all that was not understood.
    pub(super) fn diagnostic_problems(
        &self,
        view: &View<'_>,
        analysis: &Analysis,
        is_stopped: bool,
    ) -> Vec<Problem> {
        let uses_fp64 = analysis.uses.iter().any(|used| clauses::mentions(used, "cl_khr_fp64"));
        let declaration = &self.unit.declaration;
        let (mut problems, mut undecided) = (Vec::new(), Vec::new());
        for diagnostic in &analysis.diagnostics {
            let applies = match diagnostic.code {
                _ if diagnostic.cause == Cause::NeverDefined => !is_stopped && !declaration.is_part,
                Code::DoubleLiteral => !uses_fp64,
                Code::VariadicMacro => view.language < Version::V3_0,
                Code::RuntimeInclude => declaration.place.is_some(),
                Code::InvalidCode | Code::NotAnalysed => !is_stopped,
                // Without the extension, its absence is the problem.
                Code::MissingPragma => diagnostic
                    .capability
                    .is_some_and(|name| view.profile.support(name) == Support::Yes),
                _ => true,
            };
            // A program that allows `not-analysed` may get its missing names from the application.
            let has_comment = |place| Code::NotAnalysed.allowed_at(place).next().is_some();
            let may_be_given = is_undeclared_name(diagnostic.cause)
                && !declaration.is_captured
                && (self.allows_unknown || diagnostic.site.place.iter().any(has_comment));
            match diagnostic.severity {
                _ if !applies => {}
                _ if may_be_given => undecided.push(diagnostic),
                Severity::Undecided => undecided.push(diagnostic),
                _ if diagnostic.code == Code::MissingPragma => {
                    let fix = diagnostic
                        .capability
                        .and_then(|name| pragmas::fix(declaration, name, &diagnostic.site));
                    problems.push(problem_with(diagnostic.clone().with_fix(fix), false));
                }
                Severity::Error | Severity::Warning => problems.push(problem_for(diagnostic)),
                Severity::Unguarded => {}
            }
        }
        if problems.iter().all(|problem| problem.code() != Code::InvalidCode) {
            let mut undecided = undecided.into_iter().cloned();
            problems
                .extend(undecided.next().map(|first| problem_with(first.folding(undecided), true)));
        }
        problems
    }

    /// The problems of what no guard ties to the compilers that have it.
    pub(super) fn unguarded_problems(&self, analysis: &Analysis) -> Vec<Problem> {
        let is_nvidias = |name: &String| name.starts_with("cl_nv_");
        if self.unit.requires().iter().any(|required| required.alternatives.iter().all(is_nvidias))
        {
            return Vec::new();
        }
        analysis
            .diagnostics
            .iter()
            .filter(|own| own.severity == Severity::Unguarded)
            .map(problem_for)
            .collect()
    }
}

fn is_undeclared_name(cause: Cause) -> bool {
    matches!(cause, Cause::Undeclared | Cause::UndeclaredType)
}
