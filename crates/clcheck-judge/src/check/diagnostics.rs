//! The problems for the front end's diagnostics.

use clcheck_frontend::{Analysis, Cause, Diagnostic, Severity};
use clcheck_profile::Support;
use clcheck_program::options::{self, OptionKind};
use clcheck_program::{Code, Unit, Version};
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::words;

use super::{Checker, View, clauses};

/// Something in the source that is wrong, doubtful or not understood.
#[derive(Debug)]
pub struct SourceProblem {
    /// What the front end says of it.
    pub diagnostic: Diagnostic,
    /// If it is the first place that was not understood, how many more there are.
    more_undecided: Option<usize>,
}

impl Kind for SourceProblem {
    fn class(&self) -> (Code, Impact) {
        match (self.diagnostic.code, self.diagnostic.severity) {
            _ if self.more_undecided.is_some() => (Code::NotAnalysed, Impact::Unknown),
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

    fn words(&self, context: &Context) -> Words {
        let Diagnostic { message, notes, help, repeats, .. } = &self.diagnostic;
        let more = |lead: &str, count: usize| {
            (count > 0).then(|| format!("{lead} {}", words::count(count, "more place")))
        };
        let message = match self.more_undecided {
            Some(_) => format!("{} was not fully analysed: {message}", context.program()),
            None => message.clone(),
        };
        let words = Words::new(message)
            .notes(notes)
            .notes(more("the same in", *repeats))
            .notes(more("not understood either:", self.more_undecided.unwrap_or(0)));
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
    problem_with(diagnostic, None)
}

fn problem_with(diagnostic: &Diagnostic, more_undecided: Option<usize>) -> Problem {
    let mut site = diagnostic.site.clone();
    site.add_note(diagnostic.guard.clone(), "this guard removes its definition");
    Problem::new(SourceProblem { diagnostic: diagnostic.clone(), more_undecided }, site)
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
            let may_be_given = self.allows_unknown
                && !declaration.is_captured
                && is_undeclared_name(diagnostic.cause);
            match diagnostic.severity {
                _ if !applies => {}
                _ if may_be_given => undecided.push(diagnostic),
                Severity::Undecided => undecided.push(diagnostic),
                Severity::Error | Severity::Warning => problems.push(problem_for(diagnostic)),
                Severity::Unguarded => {}
            }
        }
        if problems.iter().all(|problem| problem.code() != Code::InvalidCode) {
            problems.extend(
                undecided.first().map(|first| problem_with(first, Some(undecided.len() - 1))),
            );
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
