//! Which queries a device of some version, with some extensions, answers at all.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use clcheck_profile::host::Gate;
use clcheck_program::Version;

/// The numbers of queries, and which devices answer them.
pub(super) type Gated = (RangeInclusive<u32>, Gate);

/// For `clGetDeviceInfo`. Khronos numbers each version's queries in one run.
pub(super) const DEVICE: &[Gated] = &[
    (0x1032..=0x1032, (Some(Version::V1_2), "cl_khr_fp64")),
    (0x1033..=0x1033, (None, "cl_khr_fp16")),
    (0x1034..=0x103D, (Some(Version::V1_1), "")),
    (0x103E..=0x1049, (Some(Version::V1_2), "")),
    (0x104A..=0x104B, (Some(Version::V2_0), "cl_khr_image2d_from_buffer")),
    (0x104C..=0x105A, (Some(Version::V2_0), "")),
    (0x105B..=0x105B, (Some(Version::V2_1), "cl_khr_il_program")),
    (0x105C..=0x105D, (Some(Version::V2_1), "")),
    (0x105E..=0x105E, (Some(Version::V3_0), "cl_khr_extended_versioning")),
    (0x105F..=0x105F, (None, "cl_khr_extended_versioning")),
    (0x1060..=0x1062, (Some(Version::V3_0), "cl_khr_extended_versioning")),
    (0x1063..=0x1069, (Some(Version::V3_0), "")),
    (0x106A..=0x106E, (Some(Version::V3_1), "cl_khr_device_uuid")),
    (0x106F..=0x1072, (Some(Version::V3_0), "")),
    (0x1073..=0x1075, (Some(Version::V3_1), "cl_khr_integer_dot_product")),
    (0x1076..=0x1076, (None, "cl_khr_kernel_clock")),
    (0x12A9..=0x12AA, (None, "cl_khr_command_buffer")),
    (0x4000..=0x400A, (None, "cl_nv_device_attribute_query")),
    (0x4030..=0x4031, (None, "cl_amd_device_attribute_query")),
    (0x4033..=0x404C, (None, "cl_amd_device_attribute_query")),
    (0x40E0..=0x40E0, (None, "cl_khr_spir")),
    (0x4108..=0x4108, (None, "cl_intel_required_subgroup_size")),
    (0x410F..=0x410F, (None, "cl_khr_pci_bus_info")),
    (0x4190..=0x4194, (None, "cl_intel_unified_shared_memory")),
    (0x4231..=0x4233, (None, "cl_ext_float_atomics")),
    (0x4250..=0x4256, (None, "cl_intel_device_attribute_query")),
];

/// For `clGetPlatformInfo`.
pub(super) const PLATFORM: &[Gated] = &[
    (0x0905..=0x0905, (Some(Version::V2_1), "")),
    (0x0906..=0x0907, (Some(Version::V3_0), "cl_khr_extended_versioning")),
];

/// The queries in a table that are invalid for this version and these extensions.
pub(super) fn closed(
    table: &[Gated],
    version: Version,
    extensions: &BTreeSet<String>,
) -> BTreeSet<u32> {
    let is_open = |(from, extension): &Gate| {
        from.is_some_and(|from| version >= from) || extensions.contains(*extension)
    };
    table.iter().filter(|(_, gate)| !is_open(gate)).flat_map(|(codes, _)| codes.clone()).collect()
}
