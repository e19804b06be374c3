//! The queries that say whether a device has a capability. The answers must match its lists.

use clcheck_opencl::*;
use clcheck_profile::answers::{ATOMIC_BITS, CLOCK_BITS, CapabilityBit, DOT_PRODUCT_BITS};
use clcheck_profile::answers::{FP_ATOMIC_QUERIES, IMAGE_3D, fp_atomic_bits};
use clcheck_profile::{HostValue, Profile, Support};
use clcheck_program::names::CORRECTLY_ROUNDED;

use super::encoding::EncodedAnswers;

const IMAGES: &str = "__opencl_c_images";
const ENQUEUE: &str = "__opencl_c_device_enqueue";
const GLOBALS: &str = "__opencl_c_program_scope_global_variables";
const PIPES: &str = "__opencl_c_pipes";
const SUB_GROUPS: &str = "__opencl_c_subgroups";

/// Queries that are zero without a capability, and their least answers with that capability.
const AMOUNTS: &[(&str, Query, u64)] = &[
    (IMAGES, CL_DEVICE_IMAGE_SUPPORT, 1),
    (IMAGES, CL_DEVICE_MAX_READ_IMAGE_ARGS, 8),
    (IMAGES, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 1),
    (IMAGES, CL_DEVICE_MAX_SAMPLERS, 8),
    (IMAGES, CL_DEVICE_IMAGE2D_MAX_WIDTH, 2048),
    (IMAGES, CL_DEVICE_IMAGE2D_MAX_HEIGHT, 2048),
    (IMAGES, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 2048),
    (IMAGES, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 256),
    (IMAGE_3D, CL_DEVICE_IMAGE3D_MAX_WIDTH, 2048),
    (IMAGE_3D, CL_DEVICE_IMAGE3D_MAX_HEIGHT, 2048),
    (IMAGE_3D, CL_DEVICE_IMAGE3D_MAX_DEPTH, 2048),
    ("__opencl_c_read_write_images", CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 8),
    ("cl_khr_fp64", CL_DEVICE_DOUBLE_FP_CONFIG, LEAST_DOUBLE),
    ("cl_khr_fp64", CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 1),
    ("cl_khr_fp64", CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 1),
    ("cl_khr_fp16", CL_DEVICE_HALF_FP_CONFIG, LEAST_HALF),
    ("cl_khr_fp16", CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 1),
    ("cl_khr_fp16", CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 1),
    (GLOBALS, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 65536),
    (GLOBALS, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 0),
    (ENQUEUE, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_QUEUE_SUPPORTED),
    (ENQUEUE, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, LEAST_QUEUE),
    (ENQUEUE, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, 16384),
    (ENQUEUE, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 65536),
    (ENQUEUE, CL_DEVICE_MAX_ON_DEVICE_QUEUES, 1),
    (ENQUEUE, CL_DEVICE_MAX_ON_DEVICE_EVENTS, 1024),
    (PIPES, CL_DEVICE_PIPE_SUPPORT, 1),
    (PIPES, CL_DEVICE_MAX_PIPE_ARGS, 16),
    (PIPES, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 1),
    (PIPES, CL_DEVICE_PIPE_MAX_PACKET_SIZE, 1024),
    (SUB_GROUPS, CL_DEVICE_MAX_NUM_SUB_GROUPS, 1),
    (SUB_GROUPS, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, 0),
    (
        "__opencl_c_work_group_collective_functions",
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
        1,
    ),
    ("__opencl_c_generic_address_space", CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 1),
];

const LEAST_HALF: u64 = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
const LEAST_DOUBLE: u64 =
    LEAST_HALF | CL_FP_DENORM | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
const LEAST_QUEUE: u64 = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
const LEAST_ATOMICS: u64 = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
const LEAST_FENCES: u64 = LEAST_ATOMICS | CL_DEVICE_ATOMIC_ORDER_ACQ_REL;
const LEAST_DOT_PRODUCT: u64 = CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR;

/// Bit fields: the query, the bits that are always set, and the bits that need a capability.
const BIT_FIELDS: [(Query, u64, &[CapabilityBit]); 4] = [
    (CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, LEAST_ATOMICS, ATOMIC_BITS),
    (CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, LEAST_FENCES, ATOMIC_BITS),
    (CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, LEAST_DOT_PRODUCT, DOT_PRODUCT_BITS),
    (CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, 0, CLOCK_BITS),
];

/// Adds these answers to those that the profile holds as numbers.
pub(super) fn answer(answers: &mut EncodedAnswers, wanted: &Profile, real: &Profile) {
    for &(capability, query, least) in AMOUNTS {
        // A reported number stays even if it disagrees with the lists, as it does on the device.
        let is_reported = answers.has(query) && !wanted.corrections.contains_key(capability);
        match support(wanted, capability) {
            _ if is_reported => {}
            Support::No => answers.number(query, 0),
            Support::Yes if support(real, capability) != Support::Yes => {
                answers.number(query, least);
            }
            _ => {}
        }
    }
    // Where the profile does not know, the real device's answer stays.
    let has = |capability: &str| match support(wanted, capability) {
        Support::Unknown => real.support(capability) == Support::Yes,
        known => known == Support::Yes,
    };
    for (query, always, bits) in BIT_FIELDS {
        let set = bits.iter().filter(|(.., capability)| has(capability));
        answers.number(query, set.fold(always, |all, (bit, ..)| all | bit));
    }
    for (query, width) in FP_ATOMIC_QUERIES {
        let set = fp_atomic_bits(width).filter(|(.., feature)| has(feature));
        answers.number(query, set.fold(0, |all, (bit, ..)| all | bit));
    }
    let single = HostValue::SingleConfig;
    if let Some(config) = wanted.host.get(single).or(real.host.get(single)) {
        let bit = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
        answers.number(
            single.query(),
            if has(CORRECTLY_ROUNDED) { config | bit } else { config & !bit },
        );
    }
}

fn support(profile: &Profile, capability: &str) -> Support {
    match capability {
        IMAGE_3D => profile.support(IMAGES).min(profile.support(IMAGE_3D)),
        _ => profile.support(capability),
    }
}
