//! Findings for `#pragma OPENCL EXTENSION`: one that is missing, and one too many.

use clcheck_frontend::Analysis;
use clcheck_program::Code;

use super::{View, clauses};
use crate::{Finding, Level};
use clcheck_profile::Support;

/// The pragmas that enable what a device with only the program's needs lacks.
pub(super) fn unguarded_pragmas(view: &View<'_>, analysis: &Analysis) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, site) in &analysis.pragmas {
        if name != "all" && view.profile.support(name) == Support::No {
            let message = format!(
                "{name} is enabled but not needed, and some compilers refuse to enable what a device lacks"
            );
            let help = format!("remove the pragma, or guard it with `#ifdef {name}`");
            let finding = Finding::new(Code::UnguardedPragma, Level::Warning, message);
            findings.push(finding.at(site.clone()).about(name).help(help));
        }
    }
    findings
}

pub(super) fn missing_pragmas(view: &View<'_>, analysis: &Analysis) -> Vec<Finding> {
    let mut findings = Vec::new();
    let wants_pragma = |used: &&clcheck_frontend::Use| {
        used.rule.pragma_before > Some(view.language) && clauses::unmet(used, view).is_empty()
    };
    for used in analysis.uses.iter().filter(wants_pragma) {
        for clause in &used.rule.needs {
            let mut names = clause.iter().filter_map(|alternative| alternative.capability);
            let is_enabled =
                |name: &str| used.enabled.iter().any(|enabled| enabled == name || enabled == "all");
            let Some(name) = clause[0].capability.filter(|_| !names.any(is_enabled)) else {
                continue;
            };
            // The front end has the errors, for the uses that compilers refuse without it.
            if analysis
                .diagnostics
                .iter()
                .any(|error| (error.code, error.capability) == (Code::MissingPragma, Some(name)))
            {
                continue;
            }
            let message =
                format!("{name} is used without its pragma, which some compilers insist on");
            let help = format!("put `#pragma OPENCL EXTENSION {name} : enable` before it");
            let finding =
                Finding::new(Code::MissingPragma, Level::Warning, message).at(used.site.clone());
            findings.push(finding.label(used.rule.what).about(name).help(help));
        }
    }
    findings
}
