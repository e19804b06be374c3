//! Saved profiles.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_frontend::Limit;
use clcheck_program::Version;
use clcheck_program::versioned::{FormatError, read_versioned};
use clcheck_text::words;
use serde::{Deserialize, Serialize};

use super::host::SavedHost;
use super::text::{AsText, Spelled};
use crate::Profile;
use crate::clinfo::{self, Import};

/// The version of the format of saved profiles.
pub const PROFILE_FORMAT: u32 = 3;

/// The file as it is written. It is apart from [`Profile`] so that the two can change separately.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct SavedProfile {
    format: u32,
    id: Option<String>,
    name: String,
    source: Option<String>,
    vendor: Option<String>,
    platform: Option<String>,
    driver: Option<String>,
    #[serde(default)]
    types: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    baseline: bool,
    version: Option<AsText<Version>>,
    c_version: Option<AsText<Version>>,
    languages: Option<Vec<AsText<Version>>>,
    taken_languages: Option<Vec<AsText<Version>>>,
    embedded: Option<bool>,
    compiler: Option<bool>,
    address_bits: Option<u64>,
    little_endian: Option<bool>,
    extensions: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    extensions_cut_off: bool,
    features: Option<BTreeSet<String>>,
    platform_extensions: Option<BTreeSet<String>>,
    sub_group_sizes: Option<Vec<u64>>,
    #[serde(default)]
    limits: BTreeMap<AsText<Limit>, u64>,
    #[serde(default, skip_serializing_if = "SavedHost::is_empty")]
    host: SavedHost,
    #[serde(default)]
    queries: BTreeMap<String, bool>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    macros: BTreeMap<AsText<Version>, SavedMacros>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SavedMacros {
    undefined: Vec<String>,
    defined: BTreeMap<String, i64>,
}

impl Spelled for Version {
    fn spell(&self) -> String {
        self.to_string()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let version = Self::find(text).filter(|version| version.to_string() == text);
        version.ok_or_else(|| format!("`{text}` is not a version such as \"1.2\""))
    }
}

impl Spelled for Limit {
    fn spell(&self) -> String {
        self.key().to_owned()
    }

    fn parse(key: &str) -> Result<Self, String> {
        let suggestion = || words::suggest(key, &Self::ALL.map(Self::key));
        Self::from_key(key).ok_or_else(|| format!("unknown limit `{key}`; {}", suggestion()))
    }
}

/// A profile as TOML. Corrections belong to the settings and are left out.
pub fn profile_to_toml(profile: &Profile) -> String {
    let profile = profile.clone();
    let split = |seen: BTreeMap<String, Option<i64>>| SavedMacros {
        undefined: seen
            .iter()
            .filter(|(_, value)| value.is_none())
            .map(|(name, _)| name.clone())
            .collect(),
        defined: seen.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
    };
    // TOML's integers are signed.
    let fit = |amount: u64| amount.min(i64::MAX as u64);
    let saved = SavedProfile {
        format: PROFILE_FORMAT,
        id: Some(profile.id),
        name: profile.name,
        source: profile.source,
        vendor: profile.vendor,
        platform: profile.platform,
        driver: profile.driver,
        types: profile.types,
        baseline: profile.is_baseline,
        version: profile.version.map(AsText),
        c_version: profile.c_version.map(AsText),
        languages: profile.languages.map(|languages| languages.into_iter().map(AsText).collect()),
        taken_languages: profile
            .taken_languages
            .map(|taken| taken.into_iter().map(AsText).collect()),
        embedded: profile.embedded,
        compiler: profile.compiler,
        address_bits: profile.address_bits.map(fit),
        little_endian: profile.little_endian,
        extensions: profile.extensions,
        extensions_cut_off: profile.extensions_cut_off,
        features: profile.features,
        platform_extensions: profile.platform_extensions,
        sub_group_sizes: profile.sub_group_sizes.map(|sizes| sizes.into_iter().map(fit).collect()),
        limits: profile
            .limits
            .into_iter()
            .map(|(limit, amount)| (AsText(limit), fit(amount)))
            .collect(),
        host: profile.host.into(),
        queries: profile.queries,
        macros: profile
            .macros
            .into_iter()
            .map(|(language, seen)| (AsText(language), split(seen)))
            .collect(),
    };
    let body = toml::to_string_pretty(&saved).expect("every key is a string and every number fits");
    format!("# A clcheck device profile. What is left out is unknown.\n{body}")
}

pub(super) fn read_saved(text: &str) -> Result<Profile, FormatError> {
    let saved: SavedProfile = read_versioned(text, "profile", PROFILE_FORMAT)?;
    let join = |macros: SavedMacros| {
        let undefined = macros.undefined.into_iter().map(|name| (name, None));
        undefined
            .chain(macros.defined.into_iter().map(|(name, value)| (name, Some(value))))
            .collect()
    };
    let mut profile = Profile {
        id: String::new(),
        name: saved.name,
        source: saved.source,
        vendor: saved.vendor,
        platform: saved.platform,
        driver: saved.driver,
        types: saved.types,
        is_baseline: saved.baseline,
        version: saved.version.map(|version| version.0),
        c_version: saved.c_version.map(|version| version.0),
        languages: saved
            .languages
            .map(|languages| languages.into_iter().map(|language| language.0).collect()),
        taken_languages: saved
            .taken_languages
            .map(|taken| taken.into_iter().map(|language| language.0).collect()),
        embedded: saved.embedded,
        compiler: saved.compiler,
        address_bits: saved.address_bits,
        little_endian: saved.little_endian,
        extensions: saved.extensions,
        extensions_cut_off: saved.extensions_cut_off,
        features: saved.features,
        platform_extensions: saved.platform_extensions,
        sub_group_sizes: saved.sub_group_sizes,
        limits: saved.limits.into_iter().map(|(key, amount)| (key.0, amount)).collect(),
        host: saved.host.into(),
        queries: saved.queries,
        macros: saved
            .macros
            .into_iter()
            .map(|(language, macros)| (language.0, join(macros)))
            .collect(),
        corrections: BTreeMap::new(),
    };
    profile.id = saved.id.unwrap_or_else(|| profile.default_id());
    Ok(profile)
}

/// Reads a saved profile or any form of clinfo's output.
///
/// # Errors
/// If it is neither, or a profile with a mistake or of a newer format.
pub fn read_profiles(text: &str) -> Result<Import, FormatError> {
    if text.trim().is_empty() {
        return Err(String::from("it is empty").into());
    }
    let sets = |key: &str| {
        text.split(['\n', '\r']).any(|line| {
            line.trim_start()
                .strip_prefix(key)
                .is_some_and(|rest| rest.trim_start().starts_with('='))
        })
    };
    if sets("format") || sets("name") {
        // TOML has no line ending of a lone CR. Either is one byte, so places stay as they are.
        let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        return Ok(Import { profiles: vec![read_saved(&text)?], notes: Vec::new() });
    }
    Ok(clinfo::import(text)?)
}
