//! The user's corrections of what devices report.

use clcheck_frontend::Limit;
use clcheck_profile::canonical;
use clcheck_profile::{Profile, Support};
use clcheck_program::Version;
use clcheck_report::Notice;
use clcheck_settings::{Override, Settings};

/// Corrections are for devices that misreport, so a baseline takes one only by its exact id.
fn applies(corrections: &Override, profile: &Profile) -> bool {
    profile.matches(&corrections.pattern)
        && (!profile.is_baseline || profile.id == corrections.pattern)
}

/// The key of a capability or a language among a profile's corrections.
fn key(name: &str) -> String {
    Version::from_std(name).map_or_else(|| canonical(name).to_owned(), |std| format!("CL{std}"))
}

pub(crate) fn corrected(mut profile: Profile, settings: &Settings) -> Profile {
    for corrections in &settings.overrides {
        if !applies(corrections, &profile) {
            continue;
        }
        for (name, has) in &corrections.capabilities {
            profile.corrections.insert(key(&name.text), *has);
        }
        for (name, amount) in &corrections.limits {
            profile.limits.extend(Limit::from_key(&name.text).map(|limit| (limit, *amount)));
        }
    }
    profile
}

/// A notice for each correction that changes none of these corrected profiles.
pub fn without_effect(settings: &Settings, profiles: &[&Profile]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for corrections in &settings.overrides {
        let table = format!("`overrides.{}`", corrections.pattern);
        let mut matched = Vec::new();
        for profile in profiles.iter().filter(|profile| applies(corrections, profile)) {
            let mut reported = Profile::clone(profile);
            reported.corrections.clear();
            matched.push(reported);
        }
        if matched.is_empty() {
            notices.push(format!("{table} has no effect: it matches no target of this run"));
            continue;
        }
        for (name, has) in &corrections.capabilities {
            let is_so_already = |profile: &Profile| match Version::from_std(&name.text) {
                Some(language) if *has => profile.lists_language(language) == Support::Yes,
                Some(language) => profile.accepts(language) == Support::No,
                None => profile.support(&name.text) == Support::from(*has),
            };
            if matched.iter().all(is_so_already) {
                let state = if *has { "have" } else { "lack" };
                let name = &name.text;
                notices.push(format!(
                    "{name} in {table} has no effect: its targets {state} it already"
                ));
            }
        }
    }
    notices.into_iter().map(Notice::Other).collect()
}
