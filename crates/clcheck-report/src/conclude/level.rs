//! When a problem is an error. No other file gives one a level.

use clcheck_program::{Code, LintLevel};

use crate::report::{Caveat, Levelled};
use crate::{Ending, Evidence, Finding, Impact, Level, Problem, Rules, WatchedRun};

/// What bears on a problem's level, beside the problem itself.
#[derive(Clone, Copy)]
pub(super) struct Circumstances<'a> {
    pub(super) rules: &'a Rules,
    /// The runs of a watched command; none in any other check.
    pub(super) runs: &'a [WatchedRun],
    /// The gaps of clcheck's own that may have made those runs fail.
    pub(super) hindrances: &'a [Problem],
    /// For the problem of a build, the targets of its unit.
    pub(super) built_on: Option<&'a [usize]>,
    /// Whether other targets or drivers show that the user can live with the problem.
    pub(super) is_excused: bool,
}

impl<'a> Circumstances<'a> {
    pub(super) fn new(rules: &'a Rules) -> Self {
        Self { rules, runs: &[], hindrances: &[], built_on: None, is_excused: false }
    }

    /// `None` if the user has silenced the problem.
    pub(super) fn level(&self, problem: Problem) -> Option<Levelled> {
        let (mut level, mut caveat) = (self.by_evidence(&problem), None);
        // An application may probe for what a device takes, so a refusal that it survives only warns.
        let is_refusal = self.built_on.is_some() || matches!(problem.evidence, Evidence::Refused);
        let is_survived = !self.runs.is_empty() && !self.has_failed(&problem);
        match problem.evidence {
            Evidence::Circumstantial if is_survived => return None,
            Evidence::Suspected if is_survived => level = Level::Warning,
            _ => {}
        }
        if level == Level::Error && is_refusal && is_survived && problem.code() != Code::CannotCheck
        {
            level = Level::Warning;
            caveat =
                (!self.has_ended(&problem, Ending::Interrupted)).then_some(Caveat::MayBeExpected);
        }
        if matches!(problem.evidence, Evidence::Refused)
            && level == Level::Error
            && !is_survived
            && self.is_failure_hindered(&problem)
        {
            (level, caveat) = (Level::Warning, Some(Caveat::MayNotBeTheCause));
        }
        // A comment says that a refusal is expected, so that it cannot explain a failure.
        let is_expected =
            is_refusal && !self.runs.is_empty() && problem.code() != Code::CannotCheck;
        if is_expected && problem.has_comments_for(problem.code()) {
            return None;
        }
        let may_lower = level < Level::Error || problem.code().is_lint();
        match self.rules.setting(&problem, problem.code()) {
            Some(LintLevel::Allow) if may_lower => return None,
            None if problem.unit.iter().any(|unit| problem.kind.is_off_by_default(unit)) => {
                return None;
            }
            Some(LintLevel::Allow) => caveat = Some(Caveat::CannotBeAllowed),
            Some(LintLevel::Warn) if may_lower => level = level.min(Level::Warning),
            Some(LintLevel::Deny) => (level, caveat) = (Level::Error, None),
            _ => {}
        }
        let problem = if may_lower { problem.without_allowed_places() } else { problem };
        Some(Levelled { problem, level, caveat })
    }

    fn by_evidence(&self, problem: &Problem) -> Level {
        // A driver that takes a wrong argument often crashes on it.
        let has_crashed_on_it = matches!(problem.evidence, Evidence::Tolerated)
            && problem.code() == Code::ArgumentMismatch
            && self.has_failed(problem);
        match problem.impact() {
            _ if has_crashed_on_it => Level::Error,
            Impact::None => Level::Note,
            Impact::Risk | Impact::Unknown => Level::Warning,
            _ if self.is_excused => Level::Warning,
            _ => Level::Error,
        }
    }

    /// Whether one of the problem's tests failed or, if it has none, the command.
    fn has_failed(&self, problem: &Problem) -> bool {
        match &problem.tests[..] {
            [] => self.has_ended(problem, Ending::Failed),
            tests => tests.iter().any(|test| test.has_failed),
        }
    }

    /// Whether the problem is no hindrance itself, and each failure that follows it also follows one.
    pub(super) fn is_failure_hindered(&self, problem: &Problem) -> bool {
        if problem.kind.is_hindrance() {
            return false;
        }
        let shares_target =
            |own: &&Problem| own.targets.iter().any(|target| problem.targets.contains(target));
        let hindrances = || self.hindrances.iter().filter(shares_target);
        match &problem.tests[..] {
            [] => hindrances().any(|own| own.tests.is_empty()),
            tests => tests.iter().filter(|test| test.has_failed).all(|test| {
                hindrances().flat_map(|own| &own.tests).any(|own| own.name == test.name)
            }),
        }
    }

    /// Whether a run on one of the problem's targets ended so.
    fn has_ended(&self, problem: &Problem, ending: Ending) -> bool {
        let targets =
            self.built_on.filter(|_| problem.targets.is_empty()).unwrap_or(&problem.targets);
        let mut runs = self.runs.iter().filter(|run| run.ending == ending);
        runs.any(|run| {
            targets.is_empty() || run.targets.iter().any(|target| targets.contains(target))
        })
    }
}

/// Makes every warning an error. It comes after the grouping, which it must not change.
pub(super) fn deny_warnings(findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| finding.level == Level::Warning) {
        finding.level = Level::Error;
    }
}

impl Rules {
    /// What the user makes of a code in a problem's program. An `allow` beats the settings.
    pub(super) fn setting(&self, problem: &Problem, code: Code) -> Option<LintLevel> {
        let is_allowed = problem.unit.iter().any(|unit| unit.declaration.allow.contains(&code))
            || problem.has_comments_for(code);
        if is_allowed { Some(LintLevel::Allow) } else { self.lints.get(&code).copied() }
    }

    /// What a problem means for a build. A lint that the user has lowered does not break one.
    pub fn impact(&self, problem: &Problem) -> Impact {
        let is_lowered = problem.code().is_lint()
            && matches!(
                self.setting(problem, problem.code()),
                Some(LintLevel::Allow | LintLevel::Warn)
            );
        match problem.impact() {
            Impact::Breaks if is_lowered => Impact::Risk,
            impact => impact,
        }
    }

    /// The greatest impact among the problems of a build.
    pub fn worst(&self, problems: &[Problem]) -> Impact {
        problems.iter().map(|problem| self.impact(problem)).max().unwrap_or(Impact::None)
    }
}
