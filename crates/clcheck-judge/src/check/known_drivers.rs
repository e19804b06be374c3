//! Corrects a judgement by what the target's driver is known to do.

use clcheck_frontend::{Analysis, Cause, Limit, Question, Use};
use clcheck_profile::behaviour::{Behaviour, Effect};
use clcheck_profile::{Support, is_core_in_2_0};
use clcheck_program::{Code, Unit, Version, options};
use clcheck_report::{Context, DriverFact, Evidence, Impact, Kind, Problem, Words};

use super::clauses::UnmetClause;
use super::diagnostics::problem_for;
use super::view::GENERIC;
use super::{Checker, View, blocks};

/// A kernel with a barrier, on a driver that launches those only in work-groups of one.
#[derive(Debug)]
struct BarrierMayNotLaunch {
    /// Whether some kernel requires a larger work-group.
    requires_group: bool,
}

impl Kind for BarrierMayNotLaunch {
    fn class(&self) -> (Code, Impact) {
        (Code::LimitExceeded, Impact::Risk)
    }

    fn capability(&self) -> Option<&str> {
        Some(Limit::WorkGroupSize.key())
    }

    /// Otherwise the size is the host's choice, which only a watched run involves.
    fn is_off_by_default(&self, unit: &Unit) -> bool {
        !self.requires_group && !unit.declaration.is_captured
    }

    fn words(&self, context: &Context) -> Words {
        Words::new(format!("{} may not launch with its barrier", context.program()))
            .help("take the size from CL_KERNEL_WORK_GROUP_SIZE, or prefer a GPU")
    }
}

impl Checker {
    /// The problem of an unmet clause, once the driver's known leniency is taken into account.
    pub(super) fn allowing_for_leniency(
        &self,
        view: &View<'_>,
        used: &Use,
        clause: &UnmetClause,
        problem: Problem,
    ) -> Problem {
        let profile = view.profile;
        if view.is_live || problem.impact() != Impact::Lacks {
            return problem;
        }
        if let Some(row) = profile.behaviour(Effect::BuildsRule(used.rule.id)) {
            return problem.tolerated(Evidence::known(row, Impact::Risk));
        }
        let by_name = profile
            .behaviours(
                |effect| matches!(effect, Effect::MayBuildName(name) if name == used.spelling),
            )
            .next();
        let row = match clause {
            _ if by_name.is_some() => by_name,
            UnmetClause::Missing(choice) => {
                choice.usable.iter().find_map(|name| profile.leniency(name))
            }
            UnmetClause::Language(_, capability) if self.std.is_none() => {
                let may_have = |name| {
                    profile.support(name) == Support::Yes || profile.leniency(name).is_some()
                };
                profile
                    .behaviour(Effect::MayBuildLaterLanguages)
                    .filter(|_| capability.is_none_or(may_have))
            }
            _ => None,
        };
        let is_unlisted_2_0 =
            view.language == Version::V2_0 && profile.lists_language(Version::V2_0) != Support::Yes;
        match (row, clause) {
            (Some(row), _) => problem.tolerated(Evidence::known(row, Impact::Unknown)),
            (_, UnmetClause::Missing(choice))
                if is_unlisted_2_0 && choice.usable.iter().any(|name| is_core_in_2_0(name)) =>
            {
                let fact = DriverFact {
                    what: "compiles only a part of OpenCL C 2.0",
                    source: None,
                    advice: None,
                };
                problem.tolerated(Evidence::KnownDriver(fact, Impact::Unknown))
            }
            _ => problem,
        }
    }

    /// Applies the rows that are not about one use. A live driver speaks for itself on all but what
    /// happens at a launch.
    pub(super) fn apply_behaviours(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        problems: &mut Vec<Problem>,
    ) {
        let has_flag =
            |flag| options::parse(self.unit.options.as_str()).iter().any(|own| own.value == flag);
        let is_in_force =
            |effect| !matches!(effect, Effect::MayFail(_, Some(flag)) if !has_flag(flag));
        let rows: Vec<_> = view.profile.behaviours(is_in_force).collect();
        for row in rows {
            let may_fail =
                |diagnostic| problem_for(diagnostic).with(Evidence::known(row, Impact::Unknown));
            match row.effect {
                Effect::BarriersNeedGroupsOfOne => {
                    let mut demands = analysis.demands.iter();
                    let requires_group = demands
                        .any(|own| own.limit == Limit::WorkGroupSize && own.amount(None) > 1);
                    let problem = |site| {
                        Problem::new(BarrierMayNotLaunch { requires_group }, site)
                            .with(Evidence::known(row, Impact::Risk))
                    };
                    problems.extend(analysis.first_barrier.clone().map(problem));
                }
                _ if view.is_live => {}
                Effect::Tolerates(code) => {
                    for problem in problems
                        .iter_mut()
                        .filter(|own| (own.code(), own.impact()) == (code, Impact::Breaks))
                    {
                        problem.evidence = Evidence::known(row, Impact::Risk);
                    }
                }
                Effect::DefaultsToGenericPointers if self.std.is_none() => {
                    self.judge_with_generic_pointers(view, row, problems);
                }
                Effect::DropsInlineKernels => {
                    problems.extend(
                        analysis
                            .diagnostics
                            .iter()
                            .filter(|own| own.cause == Cause::InlineKernel)
                            .map(may_fail),
                    );
                }
                Effect::InsistsOnPragma(name) => {
                    let is_it = |own: &&mut Problem| {
                        (own.code(), own.kind.capability()) == (Code::MissingPragma, Some(name))
                    };
                    if let Some(problem) = problems.iter_mut().find(is_it) {
                        problem.evidence = Evidence::known(row, Impact::Breaks);
                    }
                }
                Effect::MayFail(code, _) => {
                    problems.extend(
                        analysis.diagnostics.iter().find(|own| own.code == code).map(may_fail),
                    );
                }
                _ => {}
            }
        }
    }

    /// Reads the program again as a driver does that defaults to OpenCL C 3.0, and corrects its
    /// problems as OpenCL C 1.2 wherever the two readings disagree.
    fn judge_with_generic_pointers(
        &mut self,
        view: &View<'_>,
        row: &Behaviour,
        problems: &mut Vec<Problem>,
    ) {
        // The driver types pointers as generic, but does not define the feature's macro.
        let later = View {
            language: Version::V3_0,
            supposed: vec![(GENERIC.to_owned(), None)],
            reversed: vec![Question::Has(GENERIC)],
            ..view.clone()
        };
        let analysis = self.analyse(&later);
        let (found, _) = self.under_any_answers(&later, &analysis);
        if !found.iter().any(blocks) && analysis.is_understood() {
            // What the options or `requires` rule out does not depend on the language.
            let is_about_source = |own: &&mut Problem| {
                matches!(own.impact(), Impact::Breaks | Impact::Lacks)
                    && own.code() != Code::BuildOption
            };
            for problem in problems.iter_mut().filter(is_about_source) {
                problem.evidence = Evidence::known(row, Impact::Unknown);
            }
        }
        if problems.iter().any(blocks) {
            return;
        }
        let is_strict = view.profile.behaviour(Effect::InsistsOnPrivatePointers).is_some();
        let advice = Some("ask for OpenCL C 1.2, as with `-cl-std=CL1.2`");
        let fact = DriverFact { what: row.what, source: Some(row.source), advice };
        for problem in found.into_iter().filter(blocks) {
            let is_certain = is_strict && problem.code() == Code::PrivatePointer;
            let impact = if is_certain { problem.impact() } else { Impact::Unknown };
            problems.push(problem.with(Evidence::KnownDriver(fact, impact)));
        }
    }
}
