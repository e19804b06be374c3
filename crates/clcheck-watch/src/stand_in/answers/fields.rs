//! The answers that follow from a profile's own fields, such as its name, lists and limits.

use std::collections::BTreeSet;

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_profile::answers::{Answers, LIMITS, TYPE_NAMES, name_versions};
use clcheck_profile::{Profile, Support};
use clcheck_program::Version;

use crate::stand_in::lists;

/// Platforms whose vendor is not that of their devices, by a part of their name.
const PLATFORM_VENDORS: [(&str, &str); 6] = [
    ("Apple", "Apple"),
    ("Portable Computing Language", "The pocl project"),
    ("rusticl", "Mesa/X.org"),
    ("Clover", "Mesa"),
    ("clvk", "clvk"),
    ("AMD Accelerated", "Advanced Micro Devices, Inc."),
];

pub(super) fn types(wanted: &Profile) -> Option<u64> {
    let own = TYPE_NAMES.into_iter().filter(|(_, name)| wanted.types.iter().any(|own| own == name));
    own.map(|(bit, _)| bit).reduce(|all, bit| all | bit)
}

pub(super) fn answers(wanted: &Profile, real: &Profile) -> Answers {
    let mut answers = Answers::default();
    identity(&mut answers, wanted, real);
    let queries = [CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION];
    extensions(&mut answers, queries, &lists::extensions(wanted, real), wanted);
    languages(&mut answers, wanted, real);
    limits(&mut answers, wanted);
    platform(&mut answers, wanted, real);
    answers
}

/// Whether the fields give only a part of this answer, so that the rest of it is made up.
pub(super) fn is_partial(query: Query, wanted: &Profile) -> bool {
    let partial = [
        (CL_DEVICE_EXTENSIONS, wanted.extensions.is_none() || wanted.extensions_cut_off),
        (CL_PLATFORM_EXTENSIONS, wanted.platform_extensions.is_none()),
        (CL_DEVICE_OPENCL_C_FEATURES, wanted.features.is_none()),
        (CL_DEVICE_OPENCL_C_ALL_VERSIONS, wanted.languages.is_none()),
    ];
    let is_text_of_version = query.name.ends_with("VERSION")
        && query.answer != AnswerType::Uint
        && query != CL_DRIVER_VERSION;
    let usually = is_text_of_version || (query.is_of_platform() && query != CL_PLATFORM_NAME);
    partial.iter().find(|(own, _)| *own == query).map_or(usually, |(_, is_partial)| *is_partial)
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    Some(Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(" "))
}

fn identity(answers: &mut Answers, wanted: &Profile, real: &Profile) {
    let ((board, name), version) = (wanted.board_and_device_names(), lists::version(wanted, real));
    answers.set(CL_DEVICE_NAME, Some(name));
    answers.set(CL_DEVICE_BOARD_NAME_AMD, Some(board));
    answers.set(CL_DEVICE_VENDOR, wanted.vendor.as_ref());
    answers.set(CL_DRIVER_VERSION, wanted.driver.as_ref());
    answers.set(CL_DEVICE_TYPE, types(wanted));
    answers.set(CL_DEVICE_PROFILE, profile_name(wanted));
    answers.set(CL_DEVICE_VERSION, Some(format!("OpenCL {version} ")));
    answers.set(CL_DEVICE_NUMERIC_VERSION, Some(version.pack()));
    answers.set(CL_DEVICE_COMPILER_AVAILABLE, wanted.compiler.map(u64::from));
    answers.set(CL_DEVICE_ENDIAN_LITTLE, wanted.little_endian.map(u64::from));
    answers.set(CL_DEVICE_ADDRESS_BITS, wanted.address_bits);
}

/// A list of extensions, as text and with versions.
fn extensions(
    answers: &mut Answers,
    [plain, versioned]: [Query; 2],
    list: &BTreeSet<String>,
    wanted: &Profile,
) {
    let known = wanted.host.answers.text(versioned).and_then(name_versions).unwrap_or_default();
    let with_version = |name: &String| {
        let version =
            known.iter().find(|(own, _)| own == name).map_or(Version::V1_0.pack(), |own| own.1);
        format!("{name}:{version}")
    };
    answers.set(plain, joined(list));
    answers.set(versioned, joined(list.iter().map(with_version)));
}

fn languages(answers: &mut Answers, wanted: &Profile, real: &Profile) {
    let highest = lists::c_version(wanted);
    answers.set(CL_DEVICE_OPENCL_C_VERSION, highest.map(|version| format!("OpenCL C {version} ")));
    answers.set(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, highest.map(Version::pack));
    let known = wanted.known_languages().into_iter().map(|own| format!("OpenCL C:{}", own.pack()));
    answers.set(CL_DEVICE_OPENCL_C_ALL_VERSIONS, joined(known).filter(|all| !all.is_empty()));
    let features = lists::features(wanted, real).into_iter();
    answers.set(
        CL_DEVICE_OPENCL_C_FEATURES,
        joined(features.map(|name| format!("{name}:{}", Version::V3_0.pack()))),
    );
}

fn limits(answers: &mut Answers, wanted: &Profile) {
    // A baseline holds the limits that it would have if it were given images.
    let has_images = wanted.support("__opencl_c_images") != Support::No;
    let limit = |limit: Limit| wanted.limits.get(&limit).copied();
    for (query, own) in LIMITS {
        answers.set(query, limit(own).filter(|_| has_images || !own.is_about_images()));
    }
    answers.set(CL_DEVICE_MAX_WORK_GROUP_SIZE, wanted.stated_work_group_size());
    answers.set(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, limit(Limit::WorkGroupSize));
    let sizes = [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ].map(limit);
    if let Some(sizes) = sizes.into_iter().collect::<Option<Vec<_>>>() {
        answers.set(CL_DEVICE_MAX_WORK_ITEM_SIZES, joined(sizes));
        // Applications size their array by this, and a profile holds three sizes.
        answers.set(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, Some(3));
    }
    answers.set(CL_DEVICE_SUB_GROUP_SIZES_INTEL, wanted.sub_group_sizes.as_ref().and_then(joined));
}

fn platform(answers: &mut Answers, wanted: &Profile, real: &Profile) {
    let (name, version) = (wanted.platform.as_deref(), lists::version(wanted, real));
    let own_vendor =
        PLATFORM_VENDORS.iter().find(|(part, _)| name.is_some_and(|name| name.contains(part)));
    let listed = wanted.platform_extensions.as_ref().or(real.platform_extensions.as_ref());
    let mut listed = listed.cloned().unwrap_or_default();
    listed.retain(|name| wanted.corrections.get(name) != Some(&false));
    if wanted.platform_extensions.is_none() {
        listed.retain(|name| wanted.support(name) != Support::No);
    }
    answers.set(CL_PLATFORM_NAME, name);
    answers.set(
        CL_PLATFORM_VENDOR,
        own_vendor.map(|(_, vendor)| *vendor).or(wanted.vendor.as_deref()),
    );
    answers.set(CL_PLATFORM_PROFILE, profile_name(wanted));
    answers.set(CL_PLATFORM_VERSION, Some(format!("OpenCL {version} ")));
    let own_version = wanted.host.answers.text(CL_PLATFORM_VERSION).and_then(Version::find);
    answers.set(CL_PLATFORM_NUMERIC_VERSION, Some(own_version.unwrap_or(version).pack()));
    extensions(
        answers,
        [CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION],
        &listed,
        wanted,
    );
}

fn profile_name(wanted: &Profile) -> Option<&'static str> {
    wanted.embedded.map(|embedded| if embedded { "EMBEDDED_PROFILE" } else { "FULL_PROFILE" })
}
