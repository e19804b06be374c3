//! The queries that say whether a device has a capability. The answers must match its lists.

use clcheck_opencl::*;
use clcheck_profile::answers::{ATOMIC_BITS, CLOCK_BITS, CapabilityBit, DOT_PRODUCT_BITS};
use clcheck_profile::answers::{FP_ATOMIC_QUERIES, IMAGE_3D, REFUSED, fp_atomic_bits};
use clcheck_profile::{Profile, Support};
use clcheck_program::names::CORRECTLY_ROUNDED;

use super::AllAnswers;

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

/// Adds these answers where the profile has none, or the user has corrected a capability. A reported
/// answer stays even if it disagrees with the lists, as it does on the device.
pub(super) fn answer(all: &mut AllAnswers, wanted: &Profile, real: &Profile) {
    // Where the profile does not know, the lists are those of the real device.
    let has = |capability: &str| match support(wanted, capability) {
        Support::Unknown => support(real, capability) == Support::Yes,
        known => known == Support::Yes,
    };
    let is_corrected = |capability: &str| {
        wanted.corrections.contains_key(if capability == IMAGE_3D { IMAGES } else { capability })
    };
    for &(capability, query, least) in AMOUNTS {
        let reported = all.answers.number(query);
        // A baseline holds the sizes that it would have if it were given images.
        let stays = reported.is_some() && !is_corrected(capability) && !wanted.is_baseline;
        let of_real = real.host.limit(query).filter(|_| query.fallback == Fallback::StandIn);
        match support(wanted, capability) {
            _ if stays || all.answers.get(query) == Some(REFUSED) => {}
            Support::No => all.answers.set(query, Some(0)),
            Support::Yes if reported > Some(0) => {}
            Support::Yes if query.answer == AnswerType::Bool => all.answers.set(query, Some(least)),
            _ => all.guess(query, if has(capability) { of_real.unwrap_or(least) } else { 0 }),
        }
    }
    let mut set_bits = |query: Query, always: u64, bits: &[(u64, &str)]| {
        let reported = all.answers.number(query);
        let open =
            bits.iter().filter(|(_, capability)| reported.is_none() || is_corrected(capability));
        let value = open.fold(reported.unwrap_or(always), |value, (bit, capability)| {
            if has(capability) { value | bit } else { value & !bit | always & bit }
        });
        match all.answers.get(query) {
            Some(REFUSED) => {}
            Some(_) => all.answers.set(query, Some(value)),
            None => all.guess(query, value),
        }
    };
    for (query, always, bits) in BIT_FIELDS {
        set_bits(query, always, bits);
    }
    for (query, width) in FP_ATOMIC_QUERIES {
        let bits = Vec::from_iter(fp_atomic_bits(width));
        set_bits(
            query,
            0,
            &Vec::from_iter(bits.iter().map(|(bit, feature)| (*bit, feature.as_str()))),
        );
    }
    let rounding = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    let single = real.host.get(CL_DEVICE_SINGLE_FP_CONFIG).unwrap_or(LEAST_HALF) & !rounding;
    set_bits(CL_DEVICE_SINGLE_FP_CONFIG, single, &[(rounding, CORRECTLY_ROUNDED)]);
}

fn support(profile: &Profile, capability: &str) -> Support {
    match capability {
        IMAGE_3D => profile.support(IMAGES).min(profile.support(IMAGE_3D)),
        _ => profile.support(capability),
    }
}
