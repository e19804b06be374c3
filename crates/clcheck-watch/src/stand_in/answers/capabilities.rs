//! The queries that say whether a device has a capability. They must agree with its lists.

use clcheck_profile::HostValue;
use clcheck_profile::answers::IMAGE_3D;
use clcheck_profile::host::Width::{self, Size, U32, U64};
use clcheck_profile::{Profile, Support};
use clcheck_program::names::CORRECTLY_ROUNDED;

use super::sheet::Sheet;

const IMAGES: &str = "__opencl_c_images";
const ENQUEUE: &str = "__opencl_c_device_enqueue";
const GLOBALS: &str = "__opencl_c_program_scope_global_variables";
const PIPES: &str = "__opencl_c_pipes";
const SUB_GROUPS: &str = "__opencl_c_subgroups";

/// Queries that are zero without a capability, and the least that they are with it.
const AMOUNTS: &[(&str, u32, Width, u64)] = &[
    (IMAGES, 0x1016, U32, 1),                         // IMAGE_SUPPORT
    (IMAGES, 0x100E, U32, 8),                         // MAX_READ_IMAGE_ARGS
    (IMAGES, 0x100F, U32, 1),                         // MAX_WRITE_IMAGE_ARGS
    (IMAGES, 0x1018, U32, 8),                         // MAX_SAMPLERS
    (IMAGES, 0x1011, Size, 2048),                     // IMAGE2D_MAX_WIDTH
    (IMAGES, 0x1012, Size, 2048),                     // IMAGE2D_MAX_HEIGHT
    (IMAGES, 0x1040, Size, 2048),                     // IMAGE_MAX_BUFFER_SIZE
    (IMAGES, 0x1041, Size, 256),                      // IMAGE_MAX_ARRAY_SIZE
    (IMAGE_3D, 0x1013, Size, 2048),                   // IMAGE3D_MAX_WIDTH
    (IMAGE_3D, 0x1014, Size, 2048),                   // IMAGE3D_MAX_HEIGHT
    (IMAGE_3D, 0x1015, Size, 2048),                   // IMAGE3D_MAX_DEPTH
    ("__opencl_c_read_write_images", 0x104C, U32, 8), // MAX_READ_WRITE_IMAGE_ARGS
    ("cl_khr_fp64", 0x1032, U64, 0x3F),               // DOUBLE_FP_CONFIG
    ("cl_khr_fp64", 0x100B, U32, 1),                  // PREFERRED_VECTOR_WIDTH_DOUBLE
    ("cl_khr_fp64", 0x103B, U32, 1),                  // NATIVE_VECTOR_WIDTH_DOUBLE
    ("cl_khr_fp16", 0x1033, U64, 0x6),                // HALF_FP_CONFIG
    ("cl_khr_fp16", 0x1034, U32, 1),                  // PREFERRED_VECTOR_WIDTH_HALF
    ("cl_khr_fp16", 0x103C, U32, 1),                  // NATIVE_VECTOR_WIDTH_HALF
    (GLOBALS, 0x104D, Size, 65536),                   // MAX_GLOBAL_VARIABLE_SIZE
    (GLOBALS, 0x1054, Size, 0),                       // GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE
    (ENQUEUE, 0x1070, U64, 1),                        // DEVICE_ENQUEUE_CAPABILITIES
    (ENQUEUE, 0x104E, U64, 3),                        // QUEUE_ON_DEVICE_PROPERTIES
    (ENQUEUE, 0x104F, U32, 16384),                    // QUEUE_ON_DEVICE_PREFERRED_SIZE
    (ENQUEUE, 0x1050, U32, 65536),                    // QUEUE_ON_DEVICE_MAX_SIZE
    (ENQUEUE, 0x1051, U32, 1),                        // MAX_ON_DEVICE_QUEUES
    (ENQUEUE, 0x1052, U32, 1024),                     // MAX_ON_DEVICE_EVENTS
    (PIPES, 0x1071, U32, 1),                          // PIPE_SUPPORT
    (PIPES, 0x1055, U32, 16),                         // MAX_PIPE_ARGS
    (PIPES, 0x1056, U32, 1),                          // PIPE_MAX_ACTIVE_RESERVATIONS
    (PIPES, 0x1057, U32, 1024),                       // PIPE_MAX_PACKET_SIZE
    (SUB_GROUPS, 0x105C, U32, 1),                     // MAX_NUM_SUB_GROUPS
    (SUB_GROUPS, 0x105D, U32, 0),                     // SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
    ("__opencl_c_work_group_collective_functions", 0x1068, U32, 1),
    ("__opencl_c_generic_address_space", 0x1069, U32, 1),
];

/// The positions of bits, each with its capability.
type Bits = &'static [(u32, &'static str)];

/// Bit fields: the query, the bits that are always set, and the capability of each other bit.
const BIT_FIELDS: &[(u32, u64, Bits)] = &[
    // ATOMIC_MEMORY_CAPABILITIES, with the relaxed order and the scope of a work-group.
    (0x1063, 0x11, ATOMICS),
    // ATOMIC_FENCE_CAPABILITIES, which also has acquire and release.
    (0x1064, 0x13, ATOMICS),
    // INTEGER_DOT_PRODUCT_CAPABILITIES_KHR
    (0x1073, 1, &[(1, "__opencl_c_integer_dot_product_input_4x8bit")]),
    // KERNEL_CLOCK_CAPABILITIES_KHR
    (
        0x1076,
        0,
        &[
            (0, "__opencl_c_kernel_clock_scope_device"),
            (1, "__opencl_c_kernel_clock_scope_work_group"),
            (2, "__opencl_c_kernel_clock_scope_sub_group"),
        ],
    ),
];

const ATOMICS: Bits = &[
    (1, "__opencl_c_atomic_order_acq_rel"),
    (2, "__opencl_c_atomic_order_seq_cst"),
    (5, "__opencl_c_atomic_scope_device"),
    (6, "__opencl_c_atomic_scope_all_devices"),
];

/// Adds these answers to those that the profile holds as numbers.
pub(super) fn answer(sheet: &mut Sheet, wanted: &Profile, real: &Profile) {
    for &(capability, code, width, least) in AMOUNTS {
        // A reported number stays even if it disagrees with the lists, as it does on the device.
        let is_reported = sheet.has(code) && !wanted.corrections.contains_key(capability);
        match support(wanted, capability) {
            _ if is_reported => {}
            Support::No => sheet.number(code, width, 0),
            Support::Yes if support(real, capability) != Support::Yes => {
                sheet.number(code, width, least);
            }
            _ => {}
        }
    }
    // Where the profile does not know, the real device's answer stays.
    let has = |capability: &str| match support(wanted, capability) {
        Support::Unknown => real.support(capability) == Support::Yes,
        known => known == Support::Yes,
    };
    for &(code, always, bits) in BIT_FIELDS {
        let set = bits.iter().filter(|(_, capability)| has(capability));
        sheet.number(code, U64, set.fold(always, |all, (bit, _)| all | 1 << bit));
    }
    for (code, precision) in [(0x4231, 32), (0x4232, 64), (0x4233, 16)] {
        let mut bits = 0;
        for (space, first) in [("global", 0), ("local", 16)] {
            for (bit, operation) in (first..).zip(["load_store", "add", "min_max"]) {
                let feature = format!("__opencl_c_ext_fp{precision}_{space}_atomic_{operation}");
                bits |= u64::from(has(&feature)) << bit;
            }
        }
        sheet.number(code, U64, bits);
    }
    let single = HostValue::SingleConfig;
    if let Some(config) = wanted.host.get(single).or(real.host.get(single)) {
        const ROUNDED: u64 = 1 << 7;
        let rounded = if has(CORRECTLY_ROUNDED) { ROUNDED } else { 0 };
        sheet.number(single.query().code, U64, config & !ROUNDED | rounded);
    }
}

fn support(profile: &Profile, capability: &str) -> Support {
    match capability {
        IMAGE_3D => profile.support(IMAGES).min(profile.support(IMAGE_3D)),
        _ => profile.support(capability),
    }
}
