//! The extensions, features and languages that a stand-in lists.

use std::collections::BTreeSet;

use clcheck_profile::{Profile, Support};
use clcheck_program::{Version, names};

/// The version of OpenCL that the stand-in claims.
pub(super) fn version(wanted: &Profile, real: &Profile) -> Version {
    wanted.version.or(real.version).unwrap_or(Version::V1_2)
}

/// The profile's extensions, with the user's corrections. Where the profile does not know, those
/// of the real device stay, as its macros do.
pub(super) fn extensions(wanted: &Profile, real: &Profile) -> BTreeSet<String> {
    let is_incomplete = wanted.extensions.is_none() || wanted.extensions_cut_off;
    let inherited = real.extensions.iter().flatten().filter(|_| is_incomplete);
    let listed = wanted.extensions.iter().flatten().chain(inherited);
    let mut list: BTreeSet<String> =
        listed.filter(|name| wanted.support(name) != Support::No).cloned().collect();
    let is_extension = |name: &&String| {
        name.starts_with("cl_") || (name.starts_with("cles_") && wanted.embedded == Some(true))
    };
    list.extend(unlisted(wanted).filter(is_extension).cloned());
    list
}

/// Like [`extensions`], for the features of OpenCL C 3.0.
pub(super) fn features(wanted: &Profile, real: &Profile) -> BTreeSet<String> {
    let listed = wanted.features.as_ref().or(real.features.as_ref()).into_iter().flatten();
    let mut list: BTreeSet<String> =
        listed.filter(|name| wanted.support(name) != Support::No).cloned().collect();
    list.extend(unlisted(wanted).filter(|name| names::is_feature(name)).cloned());
    list
}

/// The capabilities that a profile has for another reason than a driver's list.
fn unlisted(wanted: &Profile) -> impl Iterator<Item = &String> {
    let published = names::all().iter().map(|(name, _)| name);
    published.chain(wanted.corrections.keys()).filter(|name| {
        let has_no_list = names::is_feature(name) && wanted.features.is_none();
        let is_corrected = wanted.corrections.contains_key(clcheck_profile::canonical(name));
        (wanted.is_baseline || has_no_list || is_corrected) && wanted.support(name) == Support::Yes
    })
}

/// The highest OpenCL C that is compatible with all earlier versions.
pub(super) fn c_version(wanted: &Profile) -> Option<Version> {
    let known = wanted.known_languages();
    wanted.c_version.or(known.into_iter().rfind(|language| *language < Version::V3_0))
}
