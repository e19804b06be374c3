//! What one device says of itself.

use std::collections::HashMap;

use clcheck_frontend::Limit;
use clcheck_profile::{Profile, Support};
use clcheck_profile::{canonical, implied_by};
use clcheck_program::names::{self, Kind};
use clcheck_program::{Code, Version};

use super::{Claim, misreport, oddity};

/// They add nothing to OpenCL C, but the conformance suite demands their macros.
const MACRO_ONLY: [&str; 2] = ["cl_khr_gl_depth_images", "cl_khr_subgroup_named_barrier"];

pub(super) fn audit(profile: &Profile, extension_bytes: Option<&[u8]>) -> Vec<Claim> {
    let string = match extension_bytes {
        Some(bytes) => extension_string(bytes, profile),
        None => vec![misreport(Code::ExtensionString, "CL_DEVICE_EXTENSIONS", "the query fails")],
    };
    [string, macros(profile), equivalents(profile), queries(profile), minimums(profile)].concat()
}

fn listed(profile: &Profile) -> impl Iterator<Item = &String> {
    [&profile.extensions, &profile.features].into_iter().flatten().flatten()
}

/// A device without a compiler may leave its list of features empty, whatever it has.
fn lists_features(profile: &Profile) -> bool {
    profile.features.as_ref().is_some_and(|all| !all.is_empty() || profile.compiler != Some(false))
}

fn extension_string(bytes: &[u8], profile: &Profile) -> Vec<Claim> {
    let fault = |name: &str, predicate| misreport(Code::ExtensionString, name, predicate);
    let body = bytes.strip_suffix(&[0]).unwrap_or(bytes);
    let text = String::from_utf8_lossy(body);
    let whole = [
        (body.len() == bytes.len(), "the extension string does not end with a NUL"),
        (text.trim_end_matches('\0').contains('\0'), "the extension string has a NUL inside it"),
        (!body.is_ascii(), "the extension string is not ASCII"),
        (
            text.contains(['\t', '\n', '\r', ',', ';']),
            "the extension string has separators other than spaces",
        ),
    ];
    let mut claims: Vec<Claim> = whole
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, predicate)| fault("CL_DEVICE_EXTENSIONS", predicate))
        .collect();
    let all: Vec<&str> = text
        .split(|c: char| c.is_whitespace() || "\0,;".contains(c))
        .filter(|name| !name.is_empty())
        .collect();
    let mut counts = HashMap::<&str, usize>::new();
    all.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let odd = |name, predicate| oddity(Code::ExtensionString, name, predicate);
    for name in all {
        let Some(count) = counts.remove(name) else { continue };
        if count > 1 {
            claims.push(fault(name, "listed more than once"));
        }
        // Vendors are only encouraged to give their names this form.
        if !names::is_well_formed(name) || names::is_feature(name) {
            claims.push(odd(name, "not of the form cl_<vendor>_<name>"));
        } else if name.starts_with("cles_") && profile.embedded == Some(false) {
            claims.push(fault(name, "meant for the embedded profile, but listed by a full one"));
        } else if name.starts_with("cl_khr_") && names::kind(name).is_none() {
            claims.push(odd(name, "not a Khronos extension that clcheck knows; it may be newer"));
        }
    }
    claims
}

/// Every extension that affects the language, a vendor's too, defines its macro exactly if it is
/// supported.
fn macros(profile: &Profile) -> Vec<Claim> {
    let mut claims = Vec::new();
    // Clang's own extensions are not meant to be listed.
    let has_macro = |(name, kind): &&(String, Kind)| {
        *kind == Kind::Language && !name.starts_with("cl_clang_")
            || MACRO_ONLY.contains(&name.as_str())
    };
    for (name, _) in names::all().iter().filter(has_macro) {
        // Features have macros only from 3.0 on, and some extensions only from 2.0 on.
        let probed = || {
            profile
                .macros
                .iter()
                .filter(|(language, _)| !names::is_feature(name) || **language >= Version::V3_0)
        };
        let is_defined = probed().any(|(_, seen)| matches!(seen.get(name), Some(Some(_))));
        if profile.lists(name) && !is_defined && probed().next().is_some() {
            claims.push(misreport(
                Code::MacroMismatch,
                name,
                "listed, but the compiler defines no such macro",
            ));
        } else if is_defined && !profile.lists(name) {
            claims.push(misreport(
                Code::MacroMismatch,
                name,
                "defined as a macro by the compiler, but not listed",
            ));
        }
    }
    claims
}

/// Features against the extensions that are the same thing, and against what they imply.
fn equivalents(profile: &Profile) -> Vec<Claim> {
    let mut claims = Vec::new();
    let same =
        ["__opencl_c_fp64", "__opencl_c_3d_image_writes"].map(|name| (name, canonical(name)));
    let int64 = (profile.embedded == Some(true)).then_some(("__opencl_c_int64", "cles_khr_int64"));
    let has_both_lists = lists_features(profile) && profile.extensions.is_some();
    for (feature, extension) in same.into_iter().chain(int64).filter(|_| has_both_lists) {
        if profile.lists(feature) != profile.lists(extension) {
            let (present, absent) =
                if profile.lists(feature) { (feature, extension) } else { (extension, feature) };
            claims.push(misreport(
                Code::QueryMismatch,
                absent,
                &format!("not listed, although it is the same as {present}, which is"),
            ));
        }
    }
    for name in listed(profile) {
        let lacked =
            implied_by(name).into_iter().filter(|implied| profile.support(implied) == Support::No);
        claims.extend(lacked.map(|implied| {
            misreport(Code::QueryMismatch, implied, &format!("missing, although {name} needs it"))
        }));
    }
    claims
}

/// The lists against the queries that report the same thing.
fn queries(profile: &Profile) -> Vec<Claim> {
    let has_list = |name: &str| {
        if names::is_feature(name) {
            lists_features(profile)
        } else {
            profile.extensions.is_some() && names::kind(name).is_some()
        }
    };
    let disagreements =
        profile.queries.iter().filter(|(name, has)| has_list(name) && profile.lists(name) != **has);
    let describe = |(name, has): (&String, &bool)| {
        let query = match name.as_str() {
            "cl_khr_fp64" => "CL_DEVICE_DOUBLE_FP_CONFIG",
            "cl_khr_fp16" => "CL_DEVICE_HALF_FP_CONFIG",
            _ => "its capability query",
        };
        let predicate = if *has {
            format!("not listed, although {query} says that the device has it")
        } else {
            format!("listed, although {query} says that the device lacks it")
        };
        misreport(Code::QueryMismatch, name, &predicate)
    };
    disagreements.map(describe).collect()
}

fn minimums(profile: &Profile) -> Vec<Claim> {
    let (Some(version), Some(embedded)) = (profile.version, profile.embedded) else {
        return vec![misreport(
            Code::BelowMinimum,
            "CL_DEVICE_VERSION",
            "the version or the profile is not reported, so the minimums were not checked",
        )];
    };
    if profile.types.iter().any(|kind| kind == "custom") {
        return Vec::new();
    }
    let baseline = Profile::baseline(version, embedded);
    let mut claims = Vec::new();
    for (limit, amount) in &profile.limits {
        let least = limit.minimum(version, embedded);
        let is_optional =
            *limit == Limit::ReadWriteImageArgs && *amount == 0 && version >= Version::V3_0;
        if *amount < least && !is_optional {
            claims.push(misreport(
                Code::BelowMinimum,
                limit.key(),
                &format!("{amount} {}, where OpenCL {version} guarantees {least}", limit.noun()),
            ));
        }
    }
    let required = required_names(profile, version, &baseline);
    let unlisted = required.into_iter().filter(|name| !profile.lists(name));
    claims.extend(unlisted.map(|name| {
        misreport(
            Code::BelowMinimum,
            name,
            &format!("not listed, although OpenCL {version} requires it"),
        )
    }));
    for language in baseline.known_languages().into_iter().filter(|language| {
        profile.compiler == Some(true) && profile.lists_language(*language) == Support::No
    }) {
        claims.push(misreport(
            Code::BelowMinimum,
            &format!("CL{language}"),
            &format!("not accepted, although OpenCL {version} requires it"),
        ));
    }
    if profile.compiler == Some(false) && !embedded {
        claims.push(misreport(
            Code::BelowMinimum,
            "CL_DEVICE_COMPILER_AVAILABLE",
            "no compiler, although the full profile requires one",
        ));
    }
    claims
}

/// The names that the device's lists must hold, as far as it has those lists. The extensions are
/// those of "Required OpenCL Extensions" in the API specification.
fn required_names(profile: &Profile, version: Version, baseline: &Profile) -> Vec<&'static str> {
    // The list is the same for the embedded profile. Its image extensions cannot be meant for a
    // device without images, since they need `__opencl_c_images`.
    let mut full = Profile::baseline(version, false);
    if profile.support("__opencl_c_images") == Support::Yes {
        full.grant("__opencl_c_images");
    }
    let is_required = |name: &&str| match *name {
        _ if name.starts_with("cl_khr_") => {
            profile.extensions.is_some() && full.support(name) == Support::Yes
        }
        _ if !names::is_feature(name) || version < Version::V3_0 || !lists_features(profile) => {
            false
        }
        "__opencl_c_int64" if profile.address_bits == Some(64) => true,
        _ => baseline.support(name) == Support::Yes,
    };
    names::all().iter().map(|(name, _)| name.as_str()).filter(is_required).collect()
}

#[cfg(test)]
mod tests {
    use clcheck_profile::answers::Answers;
    use clcheck_report::Impact;

    use super::*;

    fn device(answers: &[(&str, &str)]) -> Profile {
        let owned = answers.iter().map(|(query, value)| (query.to_string(), value.to_string()));
        Answers::from_iter(owned).profile()
    }

    fn subjects(claims: Vec<Claim>) -> Vec<String> {
        claims.into_iter().map(|claim| claim.capability).collect()
    }

    const SINCE_1_1: &str = "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics \
        cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics \
        cl_khr_local_int32_extended_atomics";

    fn unlisted(version: &str, kind: &str, others: &[(&str, &str)]) -> String {
        let (version, kind) = (format!("OpenCL {version}"), format!("{kind}_PROFILE"));
        let profile = device(&[&[("VERSION", &*version), ("PROFILE", &kind)], others].concat());
        let mut names = subjects(minimums(&profile));
        names.sort();
        names.join(" ")
    }

    #[test]
    fn every_version_must_list_its_required_extensions() {
        let none = [("EXTENSIONS", "cl_khr_icd"), ("IMAGE_SUPPORT", "0")];
        let images = [("EXTENSIONS", SINCE_1_1), ("IMAGE_SUPPORT", "1")];
        let in_2_x = "cl_khr_3d_image_writes cl_khr_depth_images cl_khr_image2d_from_buffer";
        let in_3_1 = "cl_khr_device_uuid cl_khr_extended_bit_ops cl_khr_integer_dot_product \
            cl_khr_spirv_queries cl_khr_subgroup_extended_types cl_khr_subgroup_rotate \
            cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative \
            cl_khr_suggested_local_work_size";
        for kind in ["FULL", "EMBEDDED"] {
            assert_eq!(unlisted("1.0", kind, &none), "");
            for version in ["1.1", "1.2", "2.0", "2.1", "2.2", "3.0"] {
                assert_eq!(unlisted(version, kind, &none), SINCE_1_1, "{version} {kind}");
                let wanted = if version.starts_with('2') { in_2_x } else { "" };
                assert_eq!(unlisted(version, kind, &images), wanted, "{version} {kind}");
            }
            assert_eq!(unlisted("3.1", kind, &images), in_3_1);
        }
    }

    #[test]
    fn a_full_profile_or_wide_addresses_need_64_bit_integers() {
        let lacked =
            [("FULL", "32"), ("EMBEDDED", "64"), ("EMBEDDED", "32")].map(|(kind, bits)| {
                let features = ("OPENCL_C_FEATURES", "__opencl_c_images");
                unlisted(
                    "3.0",
                    kind,
                    &[("EXTENSIONS", SINCE_1_1), features, ("ADDRESS_BITS", bits)],
                )
            });
        assert_eq!(lacked, ["__opencl_c_int64", "__opencl_c_int64", ""]);
    }

    #[test]
    fn only_an_embedded_device_must_list_its_64_bit_integers_as_an_extension() {
        let faults = |kind| {
            let features = ("OPENCL_C_FEATURES", "__opencl_c_int64");
            let version = ("VERSION", "OpenCL 3.0");
            subjects(equivalents(&device(&[
                version,
                ("PROFILE", kind),
                ("EXTENSIONS", SINCE_1_1),
                features,
            ])))
        };
        assert_eq!(faults("EMBEDDED_PROFILE"), ["cles_khr_int64"]);
        assert_eq!(faults("FULL_PROFILE"), [""; 0]);
    }

    #[test]
    fn a_vendors_language_extension_needs_its_macro() {
        let mut profile =
            device(&[("EXTENSIONS", "cl_intel_subgroups cl_nv_device_attribute_query")]);
        profile.set_macros(Version::V1_2, &Default::default());
        assert_eq!(subjects(macros(&profile)), ["cl_intel_subgroups"]);
    }

    #[test]
    fn a_long_extension_string_is_read_to_the_end_and_an_odd_name_is_a_note() {
        let names: String = (0..20_000).map(|number| format!("cl_vendor_n{number} ")).collect();
        let found =
            extension_string(format!("{names}cl_vendor_n1 warp\0").as_bytes(), &device(&[]));
        let found: Vec<_> = found.iter().map(|own| (own.capability.as_str(), own.impact)).collect();
        assert_eq!(found, [("cl_vendor_n1", Impact::Risk), ("warp", Impact::None)]);
    }

    #[test]
    fn half_may_round_to_zero_and_have_nothing_else() {
        let faults = ["8", "6", "0", "2"].map(|config| {
            queries(&device(&[("EXTENSIONS", "cl_khr_fp16"), ("HALF_FP_CONFIG", config)])).len()
        });
        assert_eq!(faults, [0, 0, 1, 1]);
    }

    #[test]
    fn the_macros_that_only_the_conformance_suite_demands_are_checked() {
        let demanded = ["cl_khr_gl_depth_images", "cl_khr_subgroup_named_barrier"];
        let mut profile = device(&[("EXTENSIONS", &(demanded.join(" ") + " cl_khr_icd"))]);
        profile.set_macros(Version::V1_2, &Default::default());
        assert_eq!(subjects(macros(&profile)), demanded);
        profile.set_macros(Version::V1_2, &demanded.map(|name| (name.to_owned(), 1)).into());
        assert_eq!(subjects(macros(&profile)), [""; 0]);
    }

    #[test]
    fn a_device_without_a_compiler_need_list_no_feature() {
        let faults = |compiler| {
            let profile = device(&[
                ("VERSION", "OpenCL 3.0"),
                ("COMPILER_AVAILABLE", compiler),
                ("EXTENSIONS", "cl_khr_fp64"),
                ("OPENCL_C_FEATURES", ""),
                ("IMAGE_SUPPORT", "1"),
            ]);
            subjects([equivalents(&profile), queries(&profile)].concat())
        };
        assert_eq!(faults("0"), [""; 0]);
        assert_eq!(faults("1"), ["__opencl_c_fp64", "__opencl_c_images"]);
    }
}
