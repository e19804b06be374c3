//! What a stand-in answers to `clGetDeviceInfo` and `clGetPlatformInfo`.

mod capabilities;
mod sheet;

use clcheck_frontend::Limit;
use clcheck_profile::HostValue;
use clcheck_profile::host::Width::{self, Size, U32, U64};
use clcheck_profile::{Profile, Support};
use clcheck_program::Version;

use self::sheet::Sheet;
use super::{gates, lists};

/// Each query's number and its answer, or `None` if it is invalid.
type Answers = Vec<(u32, Option<Vec<u8>>)>;

const TYPE: u32 = 0x1000;
const WORK_ITEM_SIZES: u32 = 0x1005;
const ADDRESS_BITS: u32 = 0x100D;
const ENDIAN_LITTLE: u32 = 0x1026;
const COMPILER_AVAILABLE: u32 = 0x1028;
const NAME: u32 = 0x102B;
const VENDOR: u32 = 0x102C;
const DRIVER_VERSION: u32 = 0x102D;
const PROFILE: u32 = 0x102E;
const VERSION: u32 = 0x102F;
const EXTENSIONS: [u32; 2] = [0x1030, 0x1060];
const C_VERSION: u32 = 0x103D;
const IL_VERSION: u32 = 0x105B;
const NUMERIC_VERSION: u32 = 0x105E;
const C_NUMERIC_VERSION: u32 = 0x105F;
const ILS_WITH_VERSION: u32 = 0x1061;
const BUILT_IN_KERNELS_WITH_VERSION: u32 = 0x1062;
const C_ALL_VERSIONS: u32 = 0x1066;
const C_FEATURES: u32 = 0x106F;
const CONFORMANCE_VERSION: u32 = 0x1072;
const WORK_GROUP_SIZE_AMD: u32 = 0x4031;
const BOARD_NAME_AMD: u32 = 0x4038;
const SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

const PLATFORM_PROFILE: u32 = 0x0900;
const PLATFORM_VERSION: u32 = 0x0901;
const PLATFORM_NAME: u32 = 0x0902;
const PLATFORM_VENDOR: u32 = 0x0903;
const PLATFORM_EXTENSIONS: [u32; 2] = [0x0904, 0x0907];
const PLATFORM_TIMER_RESOLUTION: u32 = 0x0905;
const PLATFORM_NUMERIC_VERSION: u32 = 0x0906;

const LIMITS: [(Limit, u32, Width); 10] = [
    (Limit::LocalMemory, 0x1023, U64),
    (Limit::ConstantData, 0x1020, U64),
    (Limit::ConstantArgs, 0x1021, U32),
    (Limit::ParameterBytes, 0x1017, Size),
    (Limit::WorkGroupSize, 0x1004, Size),
    (Limit::WorkGroupSize, WORK_GROUP_SIZE_AMD, Size),
    (Limit::ReadImageArgs, 0x100E, U32),
    (Limit::WriteImageArgs, 0x100F, U32),
    (Limit::ReadWriteImageArgs, 0x104C, U32),
    (Limit::Samplers, 0x1018, U32),
];

/// The least answers to later versions' queries, for a real device that is too old to give any.
const LATER_QUERIES: [(u32, Width, u64); 6] = [
    (0x1053, U64, 0),  // SVM_CAPABILITIES
    (0x1058, U32, 0),  // PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
    (0x1059, U32, 0),  // PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
    (0x105A, U32, 0),  // PREFERRED_LOCAL_ATOMIC_ALIGNMENT
    (0x1065, U32, 0),  // NON_UNIFORM_WORK_GROUP_SUPPORT
    (0x1067, Size, 1), // PREFERRED_WORK_GROUP_SIZE_MULTIPLE
];

const GPU: u64 = 1 << 2;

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
    let known = (1..).zip(["cpu", "gpu", "accelerator", "custom"]);
    let own = known.filter(|(_, name)| wanted.types.iter().any(|own| own == name));
    own.map(|(bit, _)| 1 << bit).reduce(|all, bit| all | bit)
}

/// The types that find it. A profile without one, such as a baseline, is found by any.
pub(super) fn selecting_types(wanted: &Profile) -> u64 {
    types(wanted).unwrap_or(0b1110)
}

pub(super) fn image_formats(wanted: &Profile) -> Option<Vec<(u32, u32)>> {
    if wanted.support("__opencl_c_images") == Support::No {
        return Some(Vec::new());
    }
    Some(wanted.host.image_formats.as_ref()?.iter().copied().collect())
}

pub(super) fn of_device(wanted: &Profile, real: &Profile) -> Answers {
    let (version, extensions) = (lists::version(wanted, real), lists::extensions(wanted, real));
    let mut sheet = Sheet::default();
    if real.version < Some(Version::V3_0) {
        for (code, width, least) in LATER_QUERIES {
            sheet.number(code, width, least);
        }
        sheet.named(BUILT_IN_KERNELS_WITH_VERSION, std::iter::empty());
        sheet.text(CONFORMANCE_VERSION, "v0000-01-01-00");
    }
    let may_take_il = wanted.support("cl_khr_il_program") != Support::No
        || (Version::V2_1..Version::V3_0).contains(&version)
        || version >= Version::V3_1;
    if !may_take_il || real.version < Some(Version::V2_1) {
        sheet.text(IL_VERSION, "");
        sheet.named(ILS_WITH_VERSION, std::iter::empty());
    }
    identity(&mut sheet, wanted);
    sheet.extensions(EXTENSIONS, &extensions);
    let features = lists::features(wanted, real);
    sheet.named(C_FEATURES, features.iter().map(|name| (name.as_str(), Version::V3_0)));
    languages(&mut sheet, wanted);
    amounts(&mut sheet, wanted);
    capabilities::answer(&mut sheet, wanted, real);
    let mut invalid = gates::closed(gates::DEVICE, version, &extensions);
    // NVIDIA's devices of OpenCL 1.0 answer this query of 1.1.
    invalid.retain(|code| *code != C_VERSION || wanted.c_version.is_none());
    sheet.finish(invalid)
}

fn identity(sheet: &mut Sheet, wanted: &Profile) {
    let (board, name) = wanted.board_and_device_names();
    sheet.text(NAME, name);
    sheet.text(BOARD_NAME_AMD, board);
    sheet.text(VENDOR, or_generic(wanted, wanted.vendor.as_deref()));
    sheet.text(DRIVER_VERSION, wanted.driver.as_deref().or(wanted.is_baseline.then_some("1.0")));
    sheet.number(TYPE, U64, types(wanted).unwrap_or(GPU));
    sheet.text(PROFILE, profile_name(wanted));
    sheet.text(VERSION, wanted.version.map(|version| format!("OpenCL {version} ")).as_deref());
    sheet.version(NUMERIC_VERSION, wanted.version);
    sheet.flag(COMPILER_AVAILABLE, wanted.compiler);
    sheet.flag(ENDIAN_LITTLE, wanted.little_endian);
    sheet.number(ADDRESS_BITS, U32, wanted.address_bits);
}

fn languages(sheet: &mut Sheet, wanted: &Profile) {
    let highest = lists::c_version(wanted);
    sheet.text(C_VERSION, highest.map(|version| format!("OpenCL C {version} ")).as_deref());
    sheet.version(C_NUMERIC_VERSION, highest);
    let known = wanted.known_languages();
    if !known.is_empty() {
        sheet.named(C_ALL_VERSIONS, known.into_iter().map(|language| ("OpenCL C", language)));
    }
}

fn amounts(sheet: &mut Sheet, wanted: &Profile) {
    // A baseline holds the limits that it would have if it were given images.
    let has_images = wanted.support("__opencl_c_images") != Support::No;
    let limit = |limit: Limit| wanted.limits.get(&limit).copied();
    for (own, code, width) in LIMITS {
        sheet.number(code, width, limit(own).filter(|_| has_images || !own.is_about_images()));
    }
    for (value, amount) in &wanted.host.numbers {
        if has_images || !value.is_about_images() {
            sheet.number(value.query().code, value.query().width, *amount);
        }
    }
    let sizes = [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ].map(limit);
    if let Some(sizes) = sizes.into_iter().collect::<Option<Vec<_>>>() {
        sheet.numbers(WORK_ITEM_SIZES, Size, &sizes);
        // Applications size their array by this, and a profile holds three sizes.
        sheet.number(HostValue::WorkItemDimensions.query().code, U32, 3);
    }
    if let Some(sizes) = &wanted.sub_group_sizes {
        sheet.numbers(SUB_GROUP_SIZES_INTEL, Size, sizes);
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

    let mut sheet = Sheet::default();
    sheet.text(PLATFORM_NAME, name);
    sheet.text(PLATFORM_VENDOR, or_generic(wanted, vendor));
    sheet.text(PLATFORM_PROFILE, profile_name(wanted));
    sheet.text(PLATFORM_VERSION, format!("OpenCL {version} ").as_str());
    sheet.version(PLATFORM_NUMERIC_VERSION, Some(version));
    sheet.extensions(PLATFORM_EXTENSIONS, &extensions);
    if real.version < Some(Version::V2_1) {
        sheet.number(PLATFORM_TIMER_RESOLUTION, U64, 0);
    }
    sheet.finish(gates::closed(gates::PLATFORM, version, &extensions))
}

fn or_generic<'a>(wanted: &Profile, name: Option<&'a str>) -> Option<&'a str> {
    name.or(wanted.is_baseline.then_some(NO_VENDOR))
}

fn profile_name(wanted: &Profile) -> Option<&'static str> {
    wanted.embedded.map(|embedded| if embedded { "EMBEDDED_PROFILE" } else { "FULL_PROFILE" })
}
