//! The problems of a program as a whole.

use std::sync::Arc;

use clcheck_program::{Code, Skipped, Unit};
use clcheck_report::{CheckedUnit, Context, Impact, Kind, Needs, Problem, Rules, Trial, Words};
use clcheck_text::words;

#[derive(Debug)]
enum ProgramProblem {
    /// Its declaration could not be evaluated, for this reason.
    Skipped(String),
    /// Nobody has confirmed the values of these macros.
    Guessed(Vec<String>),
    NoKernel,
}

impl Kind for ProgramProblem {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Skipped(_) => (Code::NotAnalysed, Impact::Unknown),
            Self::Guessed(_) => (Code::GuessedValue, Impact::Risk),
            Self::NoKernel => (Code::NoKernel, Impact::Risk),
        }
    }

    fn words(&self, context: &Context) -> Words {
        let program = context.program();
        match self {
            Self::Skipped(reason) => Words::new(format!("{program} was not checked: {reason}")),
            Self::Guessed(macros) => {
                let macros = words::list(macros.iter().map(|name| format!("`{name}`")), "and");
                Words::new(format!("{program} was checked only with guessed values for {macros}"))
                    .help("put in the values that the application uses, and then delete `guessed`")
            }
            Self::NoKernel => Words::new(format!("{program} has no kernel"))
                .help("look for a forgotten `kernel`, or a macro that the options should define"),
        }
    }
}

/// What is known, on some targets, of a `cl_kernel!` that could not be evaluated.
pub fn skipped(
    skipped: &Skipped,
    package: Option<&str>,
    rules: &Arc<Rules>,
    targets: impl IntoIterator<Item = usize>,
) -> CheckedUnit {
    let unit = skipped.unit(package);
    let problems = vec![Problem::from(ProgramProblem::Skipped(skipped.reason.clone())).of(&unit)];
    CheckedUnit {
        unit,
        rules: Arc::clone(rules),
        needs: Needs { problems, ..Needs::default() },
        is_skipped: true,
        trials: targets.into_iter().map(|target| Trial { target, ..Trial::default() }).collect(),
    }
}

/// The problem of a unit whose declaration's `guessed` names any macro.
pub(crate) fn guesses(unit: &Unit) -> Option<Problem> {
    let guessed = &unit.declaration.guessed;
    let macros = guessed.iter().map(|(name, _)| name.clone()).collect();
    Some(Problem::new(ProgramProblem::Guessed(macros), guessed.first()?.1.clone()).of(unit))
}

/// The problem of a unit that compiles to nothing that can be launched.
pub fn no_kernel(unit: &Unit) -> Problem {
    let place = unit.declaration.place.clone().or_else(|| unit.source.place(0..0));
    Problem::new(ProgramProblem::NoKernel, place).of(unit)
}
