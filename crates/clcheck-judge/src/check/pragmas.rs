//! The problems with `#pragma OPENCL EXTENSION`: one that is missing, and one too many.

use clcheck_frontend::{Analysis, Use};
use clcheck_profile::Support;
use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Problem, Words};

use super::{View, clauses};

#[derive(Debug)]
enum PragmaProblem {
    Unguarded(String),
    /// With what is used.
    Missing(String, &'static str),
}

impl Kind for PragmaProblem {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Unguarded(_) => (Code::UnguardedPragma, Impact::Risk),
            Self::Missing(..) => (Code::MissingPragma, Impact::Risk),
        }
    }

    fn capability(&self) -> Option<&str> {
        let (Self::Unguarded(name) | Self::Missing(name, _)) = self;
        Some(name)
    }

    fn words(&self, _: &Context) -> Words {
        match self {
            Self::Unguarded(name) => Words::new(format!(
                "{name} is enabled but not needed, and some compilers refuse to enable what a device lacks"
            ))
            .help(format!("remove the pragma, or guard it with `#ifdef {name}`")),
            Self::Missing(name, what) => {
                Words::new(format!("{name} is used without its pragma, which some compilers insist on"))
                    .label(*what)
                    .help(format!("put `#pragma OPENCL EXTENSION {name} : enable` before it"))
            }
        }
    }
}

/// The pragmas that enable what a target lacks.
pub(super) fn unguarded_pragmas(view: &View<'_>, analysis: &Analysis) -> Vec<Problem> {
    let pragmas = analysis.pragmas.iter();
    let lacked =
        pragmas.filter(|(name, _)| name != "all" && view.profile.support(name) == Support::No);
    lacked
        .map(|(name, site)| Problem::new(PragmaProblem::Unguarded(name.clone()), site.clone()))
        .collect()
}

pub(super) fn missing_pragmas(view: &View<'_>, analysis: &Analysis) -> Vec<Problem> {
    let mut problems = Vec::new();
    let wants_pragma = |used: &&Use| {
        used.rule.pragma_before > Some(view.language) && clauses::unmet(used, view).is_empty()
    };
    // The front end has the errors, for the uses that compilers refuse without the pragma.
    let is_refused = |name| {
        analysis
            .diagnostics
            .iter()
            .any(|own| (own.code, own.capability) == (Code::MissingPragma, Some(name)))
    };
    for used in analysis.uses.iter().filter(wants_pragma) {
        for clause in &used.rule.needs {
            let mut names = clause.iter().filter_map(|alternative| alternative.capability);
            let is_enabled =
                |name: &str| used.enabled.iter().any(|enabled| enabled == name || enabled == "all");
            if let Some(name) =
                clause[0].capability.filter(|name| !names.any(is_enabled) && !is_refused(*name))
            {
                problems.push(Problem::new(
                    PragmaProblem::Missing(name.into(), used.rule.what),
                    used.site.clone(),
                ));
            }
        }
    }
    problems
}
