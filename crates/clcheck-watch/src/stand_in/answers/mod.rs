//! What a stand-in answers to `clGetDeviceInfo` and `clGetPlatformInfo`.

mod capabilities;
mod encoding;

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_profile::answers::{LIMITS, TYPE_NAMES};
use clcheck_profile::{Profile, Support};
use clcheck_program::Version;

use self::encoding::EncodedAnswers;
use super::lists;

/// Each query's number and its answer, or `None` if the query is invalid.
type Answers = Vec<(u32, Option<Vec<u8>>)>;

/// The least answers to later versions' queries, for a real device that is too old to give any.
const LEAST_ANSWERS: [(Query, u64); 6] = [
    (CL_DEVICE_SVM_CAPABILITIES, 0),
    (CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
    (CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
    (CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),
    (CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, 0),
    (CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 1),
];

/// The vendor, platform and driver of a baseline, so that no driver's workaround is chosen.
const NO_VENDOR: &str = "Generic";

/// Platforms whose vendor is not that of their devices, by a part of their name.
const PLATFORM_VENDORS: [(&str, &str); 6] = [
    ("Apple", "Apple"),
    ("Portable Computing Language", "The pocl project"),
    ("rusticl", "Mesa/X.org"),
    ("Clover", "Mesa"),
    ("clvk", "clvk"),
    ("AMD Accelerated", "Advanced Micro Devices, Inc."),
];

fn types(wanted: &Profile) -> Option<u64> {
    let own = TYPE_NAMES.into_iter().filter(|(_, name)| wanted.types.iter().any(|own| own == name));
    own.map(|(bit, _)| bit).reduce(|all, bit| all | bit)
}

/// The device types that select the stand-in. Any type selects a profile that has no type.
pub(super) fn selecting_types(wanted: &Profile) -> u64 {
    types(wanted).unwrap_or(CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)
}

pub(super) fn image_formats(wanted: &Profile) -> Option<Vec<(u32, u32)>> {
    if wanted.support("__opencl_c_images") == Support::No {
        return Some(Vec::new());
    }
    Some(wanted.host.image_formats.as_ref()?.iter().copied().collect())
}

pub(super) fn of_device(wanted: &Profile, real: &Profile) -> Answers {
    let (version, extensions) = (lists::version(wanted, real), lists::extensions(wanted, real));
    let mut answers = EncodedAnswers::default();
    if real.version < Some(Version::V3_0) {
        for (query, least) in LEAST_ANSWERS {
            answers.number(query, least);
        }
        answers.named(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, std::iter::empty());
        answers.text(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00");
    }
    let may_take_il = wanted.support("cl_khr_il_program") != Support::No
        || (Version::V2_1..Version::V3_0).contains(&version)
        || version >= Version::V3_1;
    if !may_take_il || real.version < Some(Version::V2_1) {
        answers.text(CL_DEVICE_IL_VERSION, "");
        answers.named(CL_DEVICE_ILS_WITH_VERSION, std::iter::empty());
    }
    identity(&mut answers, wanted);
    answers.extensions([CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION], &extensions);
    let features = lists::features(wanted, real);
    answers.named(
        CL_DEVICE_OPENCL_C_FEATURES,
        features.iter().map(|name| (name.as_str(), Version::V3_0)),
    );
    languages(&mut answers, wanted);
    amounts(&mut answers, wanted);
    capabilities::answer(&mut answers, wanted, real);
    // NVIDIA's devices of OpenCL 1.0 answer this query of 1.1.
    let kept = wanted.c_version.map(|_| CL_DEVICE_OPENCL_C_VERSION);
    answers.finish(LATER_DEVICE_QUERIES, version, &extensions, kept)
}

fn identity(answers: &mut EncodedAnswers, wanted: &Profile) {
    let (board, name) = wanted.board_and_device_names();
    answers.text(CL_DEVICE_NAME, name);
    answers.text(CL_DEVICE_BOARD_NAME_AMD, board);
    answers.text(CL_DEVICE_VENDOR, or_generic(wanted, wanted.vendor.as_deref()));
    answers
        .text(CL_DRIVER_VERSION, wanted.driver.as_deref().or(wanted.is_baseline.then_some("1.0")));
    answers.number(CL_DEVICE_TYPE, types(wanted).unwrap_or(CL_DEVICE_TYPE_GPU));
    answers.text(CL_DEVICE_PROFILE, profile_name(wanted));
    answers.text(
        CL_DEVICE_VERSION,
        wanted.version.map(|version| format!("OpenCL {version} ")).as_deref(),
    );
    answers.version(CL_DEVICE_NUMERIC_VERSION, wanted.version);
    answers.number(CL_DEVICE_COMPILER_AVAILABLE, wanted.compiler.map(u64::from));
    answers.number(CL_DEVICE_ENDIAN_LITTLE, wanted.little_endian.map(u64::from));
    answers.number(CL_DEVICE_ADDRESS_BITS, wanted.address_bits);
}

fn languages(answers: &mut EncodedAnswers, wanted: &Profile) {
    let highest = lists::c_version(wanted);
    answers.text(
        CL_DEVICE_OPENCL_C_VERSION,
        highest.map(|version| format!("OpenCL C {version} ")).as_deref(),
    );
    answers.version(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, highest);
    let known = wanted.known_languages();
    if !known.is_empty() {
        answers.named(
            CL_DEVICE_OPENCL_C_ALL_VERSIONS,
            known.into_iter().map(|language| ("OpenCL C", language)),
        );
    }
}

fn amounts(answers: &mut EncodedAnswers, wanted: &Profile) {
    // A baseline holds the limits that it would have if it were given images.
    let has_images = wanted.support("__opencl_c_images") != Support::No;
    let limit = |limit: Limit| wanted.limits.get(&limit).copied();
    for (query, own) in
        LIMITS.into_iter().chain([(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, Limit::WorkGroupSize)])
    {
        answers.number(query, limit(own).filter(|_| has_images || !own.is_about_images()));
    }
    for (value, amount) in &wanted.host.numbers {
        if has_images || !value.is_about_images() {
            answers.number(value.query(), *amount);
        }
    }
    let sizes = [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ].map(limit);
    if let Some(sizes) = sizes.into_iter().collect::<Option<Vec<_>>>() {
        answers.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES, &sizes);
        // Applications size their array by this, and a profile holds three sizes.
        answers.number(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3);
    }
    if let Some(sizes) = &wanted.sub_group_sizes {
        answers.numbers(CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizes);
    }
}

pub(super) fn of_platform(wanted: &Profile, real: &Profile) -> Answers {
    let version = lists::version(wanted, real);
    let name = or_generic(wanted, wanted.platform.as_deref());
    let own_vendor =
        PLATFORM_VENDORS.iter().find(|(part, _)| name.is_some_and(|name| name.contains(part)));
    let vendor = own_vendor.map(|(_, vendor)| *vendor).or(wanted.vendor.as_deref());
    let extensions = wanted.platform_extensions.as_ref().or(real.platform_extensions.as_ref());
    let mut extensions = extensions.cloned().unwrap_or_default();
    extensions.retain(|name| wanted.corrections.get(name) != Some(&false));
    if wanted.platform_extensions.is_none() {
        extensions.retain(|name| wanted.support(name) != Support::No);
    }

    let mut answers = EncodedAnswers::default();
    answers.text(CL_PLATFORM_NAME, name);
    answers.text(CL_PLATFORM_VENDOR, or_generic(wanted, vendor));
    answers.text(CL_PLATFORM_PROFILE, profile_name(wanted));
    answers.text(CL_PLATFORM_VERSION, format!("OpenCL {version} ").as_str());
    answers.version(CL_PLATFORM_NUMERIC_VERSION, Some(version));
    answers.extensions([CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION], &extensions);
    if real.version < Some(Version::V2_1) {
        answers.number(CL_PLATFORM_HOST_TIMER_RESOLUTION, 0);
    }
    answers.finish(LATER_PLATFORM_QUERIES, version, &extensions, None)
}

fn or_generic<'a>(wanted: &Profile, name: Option<&'a str>) -> Option<&'a str> {
    name.or(wanted.is_baseline.then_some(NO_VENDOR))
}

fn profile_name(wanted: &Profile) -> Option<&'static str> {
    wanted.embedded.map(|embedded| if embedded { "EMBEDDED_PROFILE" } else { "FULL_PROFILE" })
}
