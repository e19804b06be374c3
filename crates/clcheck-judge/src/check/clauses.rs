//! Whether a target meets what one use needs.

use clcheck_frontend::Use;
use clcheck_frontend::builtins::{Alternative, Clause};
use clcheck_profile::Support;
use clcheck_program::Version;

use super::View;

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
pub(super) fn way_around(instead: Option<&str>) -> Option<String> {
    instead.map(|instead| format!("to avoid this, {instead}"))
}
