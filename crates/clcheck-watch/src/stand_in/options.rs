//! The options that make the real compiler build as the wanted device's compiler would.

use clcheck_opencl::*;
use clcheck_profile::{Profile, Support};
use clcheck_program::Version;
use clcheck_program::options::{self, BuildOption, OptionKind};
use clcheck_report::Needs;

use super::StandIn;
use super::prelude::{self, KEEP, LANGUAGE, POSITION, SUB_GROUP_SIZE};

const SINGLE_CONSTANTS: &str = "-cl-single-precision-constant";

pub(super) fn for_real_compiler(
    stand_in: &StandIn,
    given: &str,
    source: &str,
    needs: &Needs,
) -> String {
    let StandIn { wanted, real, position, answers } = stand_in;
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
    if *position > 0 {
        words.push(format!("-D{POSITION}={position}"));
    }
    let uses = |part: &str| {
        needs.capabilities.iter().flat_map(|own| &own.alternatives).any(|name| name.contains(part))
    };
    let flushes = |query| answers.known(query).is_some_and(|bits| bits & CL_FP_DENORM == 0);
    // A CPU's driver then flushes `double` too, which no device does.
    if flushes(CL_DEVICE_SINGLE_FP_CONFIG) && !uses("fp64") {
        words.push("-cl-denorms-are-zero".to_owned());
    }
    if uses("subgroup") && !source.contains("reqd_sub_group_size") {
        words.extend(sub_group_size(stand_in).map(|size| format!("-D{SUB_GROUP_SIZE}={size}")));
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
    words.extend(passed.map(|option| match option.kind {
        // PoCL 3.1 takes quotes for a part of the folder's name.
        OptionKind::Include
            if !option.value.is_empty()
                && !option.value.contains([' ', '\t', '"', '\'', '\\'])
                && given[option.range.clone()].contains('"') =>
        {
            format!("-I{}", option.value)
        }
        _ => given[option.range.clone()].to_owned(),
    }));
    words.join(" ")
}

/// The width of the wanted device's sub-groups, if the real device can be told to have that width.
pub(super) fn sub_group_size(StandIn { wanted, real, answers, .. }: &StandIn) -> Option<u64> {
    let mut width = answers.width()?;
    // Intel's driver prefers a multiple of its sub-groups' sizes.
    if let Some(own) = &wanted.sub_group_sizes {
        width = own.iter().copied().filter(|size| *size <= width).max()?;
    }
    real.sub_group_sizes.as_ref()?.contains(&width).then_some(width)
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
