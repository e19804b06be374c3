//! How a program's needs compare with what its `requires` declares.

use clcheck_frontend::{Analysis, Question, builtins};
use clcheck_profile::{canonical, implied_by};
use clcheck_program::names::CORRECTLY_ROUNDED;
use clcheck_program::{Code, Requirement, Unit};
use clcheck_report::{Context, Impact, Kind, Need, Needs, Problem, Words};
use clcheck_text::words;

use super::Checker;

/// A difference between a program's needs and its `requires`, which `--fix` can settle.
#[derive(Debug)]
pub enum RequirementProblem {
    /// A need of the program with this package and name is not declared.
    Undeclared(Box<Need>, Option<String>, String),
    /// An entry is not needed.
    Unused(Requirement),
}

impl Kind for RequirementProblem {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Undeclared(need, ..) if need.is_advisory => {
                (Code::UndeclaredRequirement, Impact::Risk)
            }
            Self::Undeclared(..) => (Code::UndeclaredRequirement, Impact::Breaks),
            Self::Unused(_) => (Code::UnusedRequirement, Impact::Risk),
        }
    }

    fn capability(&self) -> Option<&str> {
        match self {
            Self::Undeclared(need, ..) => Some(&need.alternatives[0]),
            Self::Unused(required) => Some(&required.alternatives[0]),
        }
    }

    /// Programs that share the use still have a `requires` each.
    fn subject(&self) -> Option<String> {
        let Self::Undeclared(_, package, name) = self else { return None };
        Some(format!("{package:?} {name}"))
    }

    fn words(&self, context: &Context) -> Words {
        let program = context.program();
        match self {
            Self::Undeclared(need, ..) => {
                let (names, entry) =
                    (words::list(&need.alternatives, "or"), need.usable.join(" | "));
                let help = if context.is_declared() {
                    format!("add `{entry}` to `requires`, or try `cargo clcheck --fix`")
                } else {
                    format!("add `{entry}` to its requirements")
                };
                Words::new(format!("{program} needs {names}, but does not declare it"))
                    .label(need.what)
                    .help(help)
            }
            Self::Unused(required) => {
                let name = context.unit.map_or("", Unit::name);
                Words::new(format!("`{name}` requires {required}, but does not use it"))
                    .note("a requirement excludes the devices that lack it, even when unused")
                    .help(if context.is_declared() {
                        "remove it, as `cargo clcheck --fix` does"
                    } else {
                        "remove it"
                    })
            }
        }
    }
}

impl Checker {
    /// `readings` are those of the least devices that have the program's needs.
    pub(super) fn requirement_problems(
        &self,
        needs: &Needs,
        required: &[Requirement],
        readings: &[&Analysis],
    ) -> Vec<Problem> {
        let declaration = &self.unit.declaration;
        if !declaration.declares {
            return Vec::new();
        }
        let is_undeclared =
            |need: &&Need| !need.is_declared && need.alternatives != [CORRECTLY_ROUNDED];
        let undeclared = |need: &Need| {
            let (package, name) = (declaration.package.clone(), self.unit.name().to_owned());
            Problem::new(
                RequirementProblem::Undeclared(Box::new(need.clone()), package, name),
                need.site.clone(),
            )
        };
        let mut problems: Vec<_> =
            needs.capabilities.iter().filter(is_undeclared).map(undeclared).collect();
        // The part that was not understood may use any requirement, as may what a sample stands for.
        if !needs.is_complete || declaration.has_samples() {
            return problems;
        }
        let needed: Vec<&str> = needs
            .capabilities
            .iter()
            .flat_map(|need| &need.alternatives)
            .map(String::as_str)
            .collect();
        let ways = readings
            .iter()
            .flat_map(|own| &own.uses)
            .flat_map(|used| used.rule.needs.iter().flatten());
        let used: Vec<&str> =
            ways.filter_map(|way| way.capability).chain(needed.iter().copied()).collect();
        // An extension with no syntax of its own may be needed by the host's code.
        let is_unused = |name: &String| {
            let name = canonical(name);
            builtins::is_inferred(name)
                && !used.contains(&name)
                && !implied_by(name).into_iter().any(|implied| needed.contains(&implied))
                && !readings.iter().any(|analysis| may_matter(name, analysis))
        };
        for required in required.iter().filter(|own| own.alternatives.iter().all(is_unused)) {
            problems.push(Problem::new(
                RequirementProblem::Unused(required.clone()),
                required.place.clone(),
            ));
        }
        problems
    }
}

/// Whether a device without a capability may read the program otherwise than in this analysis.
fn may_matter(capability: &str, analysis: &Analysis) -> bool {
    let capability = canonical(capability);
    let is_asked =
        |asked: &Question| matches!(asked, Question::Has(name) if canonical(name) == capability);
    // Where a target's macro picks the branch, the one that was not read may use anything.
    !analysis.reads.is_empty()
        || analysis.pragmas.iter().any(|(name, _)| canonical(name) == capability)
        || analysis.answers.iter().any(|(asked, _)| is_asked(asked))
        || (capability == "cl_khr_fp64" && analysis.has_double_constant)
        || implied_by(capability).into_iter().any(|implied| may_matter(implied, analysis))
}

/// A requirement that several units of one declaration share is unused only if none of them uses it.
pub fn reconcile<'a>(units: &[Unit], needs: impl Iterator<Item = &'a mut Needs>) {
    let needs: Vec<&mut Needs> = needs.collect();
    let entry = |problem: &Problem| {
        problem.site.place.clone().filter(|_| problem.code() == Code::UnusedRequirement)
    };
    let unused: Vec<_> = needs.iter().flat_map(|needs| &needs.problems).filter_map(entry).collect();
    for needs in needs {
        needs.problems.retain(|problem| {
            let Some(place) = entry(problem) else { return true };
            let has_it =
                |unit: &&Unit| unit.requires().iter().any(|own| own.place.as_ref() == Some(&place));
            unused.iter().filter(|other| **other == place).count()
                == units.iter().filter(has_it).count()
        });
    }
}
