//! The options that make the real compiler build as the wanted device's compiler would.

use clcheck_profile::{Profile, Support};
use clcheck_program::Version;
use clcheck_program::options::{self, BuildOption, OptionKind};

use super::prelude::{self, KEEP, LANGUAGE};

const SINGLE_CONSTANTS: &str = "-cl-single-precision-constant";

pub(super) fn for_real_compiler(wanted: &Profile, real: &Profile, given: &str) -> String {
    let parsed = options::parse(given);
    let language = match parsed.iter().rfind(|option| option.kind == OptionKind::Std) {
        Some(std) => Version::from_std(&std.value),
        None => Some(wanted.default_language()),
    };
    // Added options come first, where a last `-D` without its argument cannot swallow them.
    let mut words = Vec::new();
    if let Some(language) = language {
        words.push(format!("-cl-std=CL{}", real_language(wanted, real, language)));
    }
    words.push(format!("-D{LANGUAGE}={}", language.map_or(0, Version::as_macro)));
    // Without `double`, `0.5` is a `float`. That decides overloads as well as results.
    if wanted.support("cl_khr_fp64") == Support::No {
        words.push(SINGLE_CONSTANTS.to_owned());
    }
    let set: Vec<&str> = parsed.iter().filter_map(macro_name).collect();
    if !set.is_empty() {
        let redefined = prelude::macros(wanted, real);
        let kept = set.into_iter().filter(|name| redefined.contains(*name));
        words.extend(kept.map(|name| format!("-D{KEEP}{name}")));
    }
    let is_replaced = |option: &BuildOption| match option.kind {
        OptionKind::Std => language.is_some(),
        // The results do not depend on these, and the real compiler may not know them.
        OptionKind::Tuning | OptionKind::UniformGroups | OptionKind::Needs(_) => {
            option.known.is_some_and(|known| {
                wanted.takes_option(known) == Support::Yes
                    && real.takes_option(known) != Support::Yes
            })
        }
        _ => false,
    };
    let passed = parsed.iter().filter(|option| !is_replaced(option));
    words.extend(passed.map(|option| given[option.range.clone()].to_owned()));
    words.join(" ")
}

/// The nearest language that the real compiler takes. `-cl-std` cannot name 1.0.
fn real_language(wanted: &Profile, real: &Profile, language: Version) -> Version {
    let named = Version::LANGUAGES.into_iter().skip(1);
    let taken: Vec<Version> = named.filter(|own| real.accepts(*own) == Support::Yes).collect();
    // Without generic pointers, 3.0 is nearer to 1.2 than to 2.0.
    let has_generic = wanted.support("__opencl_c_generic_address_space") != Support::No;
    let later = taken.iter().find(|own| **own >= language);
    let earlier = taken.iter().rfind(|own| has_generic || **own != Version::V2_0);
    later.or(earlier).copied().unwrap_or(language.max(Version::V1_1))
}

fn macro_name(option: &BuildOption) -> Option<&str> {
    match option.kind {
        OptionKind::Define | OptionKind::Undefine => option.value.split(['=', '(']).next(),
        _ => None,
    }
}
