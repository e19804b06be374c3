//! The verdict on a unit on each target, and which of its problems still matter then.

use clcheck_program::{Code, LintLevel};
use clcheck_text::words;

use super::level::Circumstances;
use crate::report::Levelled;
use crate::{
    Build, CheckedUnit, Evidence, Impact, Outcome, Problem, ProgramReport, Rules, Target, Trial,
    Verdict, WatchedRun,
};

/// What holds for all the alternatives of one program.
pub(super) struct Program<'a> {
    targets: &'a [Target],
    runs: &'a [WatchedRun],
    /// For each target, the verdict on the best alternative.
    best: Vec<Option<Verdict>>,
}

/// What is concluded of one unit.
pub(super) struct Concluded {
    pub(super) report: ProgramReport,
    /// First those that need no target.
    pub(super) problems: Vec<Levelled>,
    /// Whether a verdict is open that the user counts on.
    pub(super) is_undecided: bool,
}

fn verdict(checked: &CheckedUnit, trial: &Trial) -> Verdict {
    let is_lacking = || trial.problems.iter().any(|problem| problem.impact().is_mismatch());
    match trial.build {
        Build::Built => Verdict::Built,
        Build::Failed if is_lacking() => Verdict::Unsupported,
        Build::Failed => Verdict::Failed,
        Build::NotAsked if !checked.is_skipped => match checked.rules.worst(&trial.problems) {
            Impact::None | Impact::Risk => Verdict::Predicted,
            Impact::Breaks => Verdict::Failed,
            Impact::Lacks | Impact::Excludes => Verdict::Unsupported,
            Impact::Unknown | Impact::Unchecked => Verdict::Unknown,
        },
        _ => Verdict::Unknown,
    }
}

/// The problems that remain of a trial, once any driver has answered.
fn remaining(trial: Trial, verdict: Verdict) -> Vec<Problem> {
    let mut problems = trial.problems;
    problems.retain(|problem| match (trial.build, verdict) {
        // Where a program cannot run, it does not matter what else would go wrong.
        (Build::NotAsked, Verdict::Unsupported) => problem.impact().is_mismatch(),
        (Build::NotAsked, _) => true,
        // The driver's answer settles whatever the analysis could not.
        _ => problem.impact() != Impact::Unknown,
    });
    problems.retain(|problem| problem.code() != Code::NoKernel || verdict.is_support());
    let overrule = |problem: Problem| match verdict {
        Verdict::Built if problem.impact() >= Impact::Breaks => {
            problem.tolerated(Evidence::Tolerated)
        }
        Verdict::Built => {
            let evidence = problem.evidence.clone();
            problem.tolerated(evidence)
        }
        _ => problem,
    };
    problems.into_iter().map(|problem| overrule(problem).on(trial.target)).collect()
}

impl<'a> Program<'a> {
    pub(super) fn new(
        alternatives: &[CheckedUnit],
        targets: &'a [Target],
        runs: &'a [WatchedRun],
    ) -> Self {
        let mut best = vec![None; targets.len()];
        for checked in alternatives {
            for trial in &checked.trials {
                let own = verdict(checked, trial);
                best[trial.target] = best[trial.target].map(|best| own.min(best)).or(Some(own));
            }
        }
        Self { targets, runs, best }
    }

    /// Whether a device of this machine may run the program, so that the others need not.
    fn excuses_devices(&self, rules: &Rules) -> bool {
        let fits = |(target, best): (&Target, &Option<Verdict>)| {
            target.is_live() && best.is_some_and(|best| best != Verdict::Unsupported)
        };
        !rules.requires_every_device && self.targets.iter().zip(&self.best).any(fits)
    }

    pub(super) fn conclude(&self, mut checked: CheckedUnit) -> Concluded {
        let verdicts: Vec<_> = checked.trials.iter().map(|own| verdict(&checked, own)).collect();
        let built_on: Vec<usize> = checked.trials.iter().map(|trial| trial.target).collect();
        let is_answered =
            checked.trials.iter().any(|own| matches!(own.build, Build::Built | Build::Failed));
        let rules = &*checked.rules;
        let usual = Circumstances {
            runs: self.runs,
            built_on: Some(&built_on),
            ..Circumstances::new(rules)
        };

        let (mut outcomes, mut on_targets, mut is_undecided) = (Vec::new(), Vec::new(), false);
        for (trial, &verdict) in checked.trials.drain(..).zip(&verdicts) {
            let (target, is_cached) = (trial.target, trial.is_cached);
            let (is_live, best) = (self.targets[target].is_live(), self.best[target]);
            let problems = remaining(trial, verdict);
            let decides = |problem: &&Problem| match rules.impact(problem) {
                Impact::Breaks => verdict == Verdict::Failed,
                Impact::Risk => {
                    let setting = rules.setting(problem, problem.code());
                    verdict == Verdict::Failed && setting == Some(LintLevel::Deny)
                }
                impact => impact.is_mismatch(),
            };
            let reasons =
                words::distinct(problems.iter().filter(decides).map(|own| own.kind.reason()));
            outcomes.push(Outcome { target, verdict, is_cached, reasons });

            let is_unsupported = verdict == Verdict::Unsupported;
            for problem in problems {
                let is_crash = matches!(problem.code(), Code::DriverCrash | Code::DriverTimeout);
                // Another variant makes up for this one, unless trying it ends the application.
                if is_unsupported && best != Some(verdict) && problem.code() != Code::DriverCrash {
                    continue;
                }
                let is_excused =
                    is_unsupported && is_live && (is_crash || self.excuses_devices(rules));
                let Some(levelled) = Circumstances { is_excused, ..usual }.level(problem) else {
                    continue;
                };
                is_undecided |= !is_live
                    && best == Some(Verdict::Unknown)
                    && levelled.problem.impact() == Impact::Unknown
                    && rules.setting(&levelled.problem, Code::NotAnalysed)
                        != Some(LintLevel::Allow);
                on_targets.push(levelled);
            }
        }

        let runs_somewhere = verdicts.iter().any(|verdict| verdict.is_support());
        let mut problems = Vec::new();
        for problem in std::mem::take(&mut checked.needs.problems) {
            if is_answered
                && problem.code() == Code::NotAnalysed
                && problem.impact() == Impact::Unknown
            {
                continue;
            }
            // What one target builds does not fail on every target. Those that fail have their own errors.
            let is_about_builds =
                !matches!(problem.code(), Code::UndeclaredRequirement | Code::CannotCheck);
            let is_excused =
                is_about_builds && (runs_somewhere || is_known_to_build(&problem, &on_targets));
            problems.extend(Circumstances { is_excused, ..usual }.level(problem));
        }
        is_undecided |= checked.is_skipped && rules.requires_whole_check && !problems.is_empty();
        checked.needs.problems = problems.iter().map(|own| own.problem.clone()).collect();
        problems.append(&mut on_targets);
        let CheckedUnit { unit, is_skipped, needs, .. } = checked;
        Concluded {
            report: ProgramReport { unit, is_skipped, needs, outcomes },
            problems,
            is_undecided,
        }
    }
}

/// Whether some targets have a problem, and the driver of each is known to let it through.
fn is_known_to_build(problem: &Problem, on_targets: &[Levelled]) -> bool {
    let same = on_targets.iter().map(|own| &own.problem).filter(|own| own.is_same_as(problem));
    let mut is_let_through = same.map(
        |own| matches!(own.evidence, Evidence::KnownDriver(_, impact) if impact < Impact::Breaks),
    );
    is_let_through.next() == Some(true) && is_let_through.all(|is_so| is_so)
}
