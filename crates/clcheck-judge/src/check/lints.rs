//! Findings for hazards, pragmas, faults and gaps.

use clcheck_frontend::{Analysis, Fault, Gap, Hazard, Trigger, library};
use clcheck_program::{Code, Version};
use clcheck_text::words;

use super::{Checker, View, clauses};
use crate::{Finding, Level, Support};

impl Checker {
    /// The lints that hold on a target. An error among them fails there for certain.
    pub(super) fn lints(&self, view: &View<'_>, analysis: &Analysis) -> Vec<Finding> {
        let uses_fp64 = analysis.uses.iter().any(|used| used.rule.id == "fp64");
        let applies = |hazard: &&Hazard| match hazard.code {
            Code::DoubleLiteral => !uses_fp64,
            Code::VariadicMacro => view.language < Version::V3_0,
            Code::RuntimeInclude => self.is_macro(),
            _ => true,
        };
        let mut findings = Vec::new();
        for hazard in analysis.hazards.iter().filter(applies) {
            let level = match hazard.trigger {
                Trigger::Unguarded => continue,
                Trigger::With(_, language) if view.language < language => continue,
                Trigger::With(capability, _)
                    if view.profile.support(capability) == Support::Yes =>
                {
                    Level::Error
                }
                Trigger::Always => Level::Error,
                Trigger::With(..) | Trigger::Sometimes => Level::Warning,
            };
            findings.push(hazard_finding(hazard, level));
        }
        findings.extend(missing_pragmas(view, analysis));
        findings
    }

    /// The lints for what a device with only the needs would meet without a guard.
    pub(super) fn unguarded(&self, view: &View<'_>, analysis: &Analysis) -> Vec<Finding> {
        let names_vendor =
            self.unit.requires().iter().any(|required| {
                required.alternatives.iter().all(|name| name.starts_with("cl_nv_"))
            });
        let assembly = analysis
            .hazards
            .iter()
            .filter(|hazard| hazard.trigger == Trigger::Unguarded && !names_vendor);
        let absent = analysis
            .pragmas
            .iter()
            .filter(|(name, _)| name != "all" && view.profile.support(name) == Support::No);
        let pragmas = absent.map(|(name, site)| {
            let message = format!("{name} is enabled but not needed, and some compilers refuse to enable what a device lacks");
            let help = format!("remove the pragma, or guard it with `#ifdef {name}`");
            Finding::new(Code::UnguardedPragma, Level::Warning, message).at(site.clone()).about(name).help(help)
        });
        assembly.map(|hazard| hazard_finding(hazard, Level::Warning)).chain(pragmas).collect()
    }

    pub(super) fn fault_finding(&self, fault: &Fault) -> Finding {
        let finding = Finding::new(fault.code, Level::Error, &fault.message).at(fault.site.clone());
        match fault.code {
            Code::MissingInclude if self.is_macro() => {
                finding.help("name its folder in `include_dirs`, which embeds it")
            }
            Code::MissingInclude => finding.help("name its folder with `-I`"),
            _ => finding,
        }
    }

    /// One finding for all that was not understood.
    pub(super) fn gap_finding(&self, gaps: &[&Gap]) -> Option<Finding> {
        let (first, rest) = gaps.split_first()?;
        let message = format!("`{}` was not fully analysed: {}", self.unit.title(), first.message);
        let mut finding =
            Finding::new(Code::NotAnalysed, Level::Warning, message).at(first.site.clone());
        if !rest.is_empty() {
            finding
                .notes
                .push(format!("not understood either: {}", words::count(rest.len(), "more place")));
        }
        finding.help = first.name.as_ref().map(|name| {
            match words::closest(name, library::names()).filter(|_| name.len() > 4) {
                Some(builtin) => format!("did you mean `{builtin}`?"),
                None if self.is_macro() => {
                    "if the application defines it, give a `sample_prelude` or `sample_options`"
                        .into()
                }
                None => "if the application defines it, define it for the check with `-D`".into(),
            }
        });
        Some(finding)
    }
}

fn hazard_finding(hazard: &Hazard, level: Level) -> Finding {
    let mut finding =
        Finding::new(hazard.code, level, &hazard.message).at(hazard.site.clone()).help(hazard.help);
    if let Trigger::With(capability, _) = hazard.trigger {
        finding.capability = Some(capability.to_owned());
    }
    if hazard.repeats > 0 {
        finding.notes.push(format!("the same in {}", words::count(hazard.repeats, "more place")));
    }
    finding
}

fn missing_pragmas(view: &View<'_>, analysis: &Analysis) -> Vec<Finding> {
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
