//! Whether a target meets what one use needs.

use clcheck_frontend::Use;
use clcheck_frontend::builtins::{Alternative, Clause};
use clcheck_program::{Code, Version};
use clcheck_text::words;

use super::{Checker, Objection, View, Weight};
use crate::{Finding, Level};
use clcheck_profile::{Profile, Support};

/// A clause that is not known to be met.
#[derive(Clone, PartialEq)]
pub(super) enum UnmetClause {
    /// A later language would do.
    Language(Version, Option<&'static str>),
    /// One of these is needed.
    Missing(Choice),
    /// The target does not say whether it has one of these.
    Unknown(Choice),
}

/// The capabilities that meet a clause.
#[derive(Clone, PartialEq)]
pub(super) struct Choice {
    /// Those that messages name.
    pub(super) listed: Vec<String>,
    /// Those that work in the language at hand.
    pub(super) usable: Vec<String>,
    /// The language that the first listed one needs, if it is not usable.
    pub(super) first_needs: Option<Version>,
}

impl Choice {
    pub(super) fn of(capabilities: Vec<String>) -> Self {
        Self { listed: capabilities.clone(), usable: capabilities, first_needs: None }
    }
}

/// `a`, or `a or b`.
pub(super) fn any_of(capabilities: &[String]) -> String {
    words::list(capabilities, "or")
}

fn alternatives<'c>(
    used: &Use,
    clause: &'c Clause,
) -> impl Iterator<Item = &'c Alternative> + Clone {
    let is_enabled = |name: &str| used.enabled.iter().any(|enabled| enabled == name);
    clause.iter().filter(move |alternative| {
        !alternative.opt_in || alternative.capability.is_some_and(is_enabled)
    })
}

/// The capabilities that meet a clause in a language; `None` if it is about the language.
pub(super) fn choice(used: &Use, clause: &Clause, language: Version) -> Option<Choice> {
    let named = |all: bool| -> Vec<String> {
        let wanted = alternatives(used, clause)
            .filter(|alternative| all || alternative.language <= language);
        wanted.filter_map(|alternative| Some(alternative.capability?.to_owned())).collect()
    };
    let usable = named(false);
    let first = clause.first().filter(|first| first.capability.is_some() && !usable.is_empty())?;
    // The first alternative is the standard one. Name it even where only a vendor's extension
    // works in this language, since it is what the user most likely wants.
    let first_needs = (first.language > language).then_some(first.language);
    Some(Choice { listed: named(first_needs.is_some()), usable, first_needs })
}

fn unmet_clause(used: &Use, clause: &Clause, view: &View<'_>) -> Option<UnmetClause> {
    let support = |alternative: &Alternative| {
        alternative.capability.map_or(Support::Yes, |name| view.profile.support(name))
    };
    let usable =
        alternatives(used, clause).filter(|alternative| alternative.language <= view.language);
    let best = usable.clone().map(support).max();
    if best == Some(Support::Yes) {
        return None;
    }
    if best == Some(Support::Unknown) {
        let unsure = usable.filter(|alternative| support(alternative) == Support::Unknown);
        return Some(UnmetClause::Unknown(Choice::of(
            unsure.filter_map(|a| Some(a.capability?.to_owned())).collect(),
        )));
    }
    let later = alternatives(used, clause).find(|alternative| support(alternative) == Support::Yes);
    Some(match (later, choice(used, clause, view.language)) {
        (None, Some(choice)) => UnmetClause::Missing(choice),
        (later, _) => {
            let way = later.unwrap_or(&clause[0]);
            UnmetClause::Language(way.language, way.capability)
        }
    })
}

/// What a target lacks for this use. If the language is too old, nothing else matters yet.
pub(super) fn unmet(used: &Use, view: &View<'_>) -> Vec<UnmetClause> {
    let all: Vec<_> =
        used.rule.needs.iter().filter_map(|clause| unmet_clause(used, clause, view)).collect();
    match all.first() {
        Some(UnmetClause::Language(language, None)) => {
            let feature = used.rule.needs.iter().skip(1).find_map(|clause| clause[0].capability);
            vec![UnmetClause::Language(*language, feature)]
        }
        _ => all,
    }
}

/// Whether a capability is among the ways to meet a use's rule.
pub(super) fn mentions(used: &Use, capability: &str) -> bool {
    used.rule.needs.iter().flatten().any(|way| way.capability == Some(capability))
}

/// A note on how to do without what a use needs.
pub(super) fn way_around(used: &Use) -> Option<String> {
    used.rule.instead.map(|instead| format!("to avoid this, {instead}"))
}

pub(super) fn level_of(used: &Use) -> Level {
    if used.rule.advisory { Level::Warning } else { Level::Error }
}

impl Checker {
    /// The finding for a use that needs a later language than the one it is compiled as.
    pub(super) fn language_finding(
        &self,
        used: &Use,
        needed: Version,
        capability: Option<&str>,
        compiled: Version,
    ) -> Finding {
        let subject = format!("`{}`", used.spelling);
        let mut finding = self
            .needs_language(&subject, needed, compiled)
            .at(used.site.clone())
            .label(used.rule.what);
        finding.level = level_of(used);
        if used.rule.instead.is_some() {
            // Each of those is a use of its own.
            finding.site.repeats.clear();
        }
        if used.rule.advisory {
            finding.notes.push("most compilers accept it all the same".into());
        }
        finding.notes.extend(way_around(used));
        finding.capability = capability.map(str::to_owned);
        finding
    }

    pub(super) fn needs_language(
        &self,
        subject: &str,
        needed: Version,
        compiled: Version,
    ) -> Finding {
        let message = format!(
            "{subject} needs OpenCL C {needed}, but `{}` is compiled as {compiled}",
            self.unit.title()
        );
        let mut finding = Finding::new(Code::LanguageVersion, Level::Error, message);
        if self.std.is_none() {
            finding
                .notes
                .push("without `-cl-std`, a device compiles its highest OpenCL C 1.x".into());
        }
        finding.help(match needed {
            Version::V2_0 => format!(
                "use {}, or {} for devices that do not accept 2.0",
                self.spell_language(needed),
                self.spell_language(Version::V3_0)
            ),
            _ if self.std.is_none() && needed <= Version::V1_2 => {
                "guard it with `#if __OPENCL_VERSION__ >= 120`, or do without".into()
            }
            _ => format!("use {}", self.spell_language(needed)),
        })
    }

    /// The objection for a finding of [`Self::needs_language`], with advice that works on the target.
    pub(super) fn language_objection(
        &self,
        finding: Finding,
        needed: Version,
        profile: &Profile,
    ) -> Objection {
        let capability = finding.capability.as_deref();
        let would_do = |language: &Version| {
            *language >= needed
                && profile.accepts(*language) == Support::Yes
                && (*language == Version::V2_0
                    || capability.is_none_or(|name| profile.support(name) == Support::Yes))
        };
        let target_help = match Version::LANGUAGES.into_iter().find(would_do) {
            Some(language) if language == needed => None,
            Some(language) => Some(format!("use {}", self.spell_language(language))),
            None if needed <= Version::V1_2 => None,
            None => Some(format!(
                "no `-cl-std` gives {} that; guard it with `#if __OPENCL_C_VERSION__ >= {}`, or do without",
                profile.id,
                needed.as_macro()
            )),
        };
        Objection { target_help, ..Objection::new(Weight::Lacks, finding) }
    }

    fn spell_language(&self, version: Version) -> String {
        if self.unit.declaration.is_listed() {
            format!("`std = \"CL{version}\"`")
        } else if self.is_macro() {
            format!("`std: \"CL{version}\"`")
        } else {
            format!("`-cl-std=CL{version}`")
        }
    }
}
