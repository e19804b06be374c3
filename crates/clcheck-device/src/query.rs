//! Asks a device about itself.

use std::ffi::c_void;
use std::fmt;

use clcheck_profile::Profile;
use clcheck_profile::answers::Answers;
use clcheck_profile::host::{Gate, HostValue, Width};
use clcheck_program::Version;
use opencl3::device::Device;
use opencl3::error_codes::{CL_INVALID_DEVICE, CL_INVALID_VALUE, ClError};
use opencl3::platform::platform::get_platform_data;

/// How an answer is laid out.
#[derive(Clone, Copy)]
enum Shape {
    Text,
    U32,
    U64,
    /// One or more `size_t`.
    Sizes,
    /// An array of `cl_name_version`.
    Named,
}

const ALWAYS: Gate = (Some(Version::V1_0), "");
const FROM_2_0: Gate = (Some(Version::V2_0), "");
const FROM_3_0: Gate = (Some(Version::V3_0), "");
const FLOAT_ATOMICS: Gate = (None, "cl_ext_float_atomics");

const VERSION: u32 = 0x102F;
const EXTENSIONS: u32 = 0x1030;
const PLATFORM: u32 = 0x1031;
pub(crate) const PLATFORM_NAME: u32 = 0x0902;
pub(crate) const PLATFORM_EXTENSIONS: u32 = 0x0904;

/// These are asked besides every [`HostValue`]. None identifies one machine, so a saved profile
/// can be shared.
const QUERIES: &[(&str, u32, Shape, Gate)] = &[
    ("NAME", 0x102B, Shape::Text, ALWAYS),
    ("VENDOR", 0x102C, Shape::Text, ALWAYS),
    ("DRIVER_VERSION", 0x102D, Shape::Text, ALWAYS),
    ("PROFILE", 0x102E, Shape::Text, ALWAYS),
    ("TYPE", 0x1000, Shape::U64, ALWAYS),
    ("COMPILER_AVAILABLE", 0x1028, Shape::U32, ALWAYS),
    ("ADDRESS_BITS", 0x100D, Shape::U32, ALWAYS),
    ("ENDIAN_LITTLE", 0x1026, Shape::U32, ALWAYS),
    ("IMAGE_SUPPORT", 0x1016, Shape::U32, ALWAYS),
    ("MAX_READ_IMAGE_ARGS", 0x100E, Shape::U32, ALWAYS),
    ("MAX_WRITE_IMAGE_ARGS", 0x100F, Shape::U32, ALWAYS),
    ("MAX_SAMPLERS", 0x1018, Shape::U32, ALWAYS),
    ("MAX_CONSTANT_ARGS", 0x1021, Shape::U32, ALWAYS),
    ("LOCAL_MEM_SIZE", 0x1023, Shape::U64, ALWAYS),
    ("MAX_CONSTANT_BUFFER_SIZE", 0x1020, Shape::U64, ALWAYS),
    ("MAX_WORK_ITEM_SIZES", 0x1005, Shape::Sizes, ALWAYS),
    ("MAX_PARAMETER_SIZE", 0x1017, Shape::Sizes, ALWAYS),
    ("OPENCL_C_VERSION", 0x103D, Shape::Text, (Some(Version::V1_1), "")),
    ("MAX_READ_WRITE_IMAGE_ARGS", 0x104C, Shape::U32, FROM_2_0),
    ("OPENCL_C_ALL_VERSIONS", 0x1066, Shape::Named, FROM_3_0),
    ("OPENCL_C_FEATURES", 0x106F, Shape::Named, FROM_3_0),
    ("ATOMIC_MEMORY_CAPABILITIES", 0x1063, Shape::U64, FROM_3_0),
    ("WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", 0x1068, Shape::U32, FROM_3_0),
    ("GENERIC_ADDRESS_SPACE_SUPPORT", 0x1069, Shape::U32, FROM_3_0),
    ("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", 0x1070, Shape::U64, FROM_3_0),
    ("PIPE_SUPPORT", 0x1071, Shape::U32, FROM_3_0),
    (
        "INTEGER_DOT_PRODUCT_CAPABILITIES_KHR",
        0x1073,
        Shape::U64,
        (Some(Version::V3_1), "cl_khr_integer_dot_product"),
    ),
    ("KERNEL_CLOCK_CAPABILITIES_KHR", 0x1076, Shape::U64, (None, "cl_khr_kernel_clock")),
    ("SINGLE_FP_ATOMIC_CAPABILITIES_EXT", 0x4231, Shape::U64, FLOAT_ATOMICS),
    ("DOUBLE_FP_ATOMIC_CAPABILITIES_EXT", 0x4232, Shape::U64, FLOAT_ATOMICS),
    ("HALF_FP_ATOMIC_CAPABILITIES_EXT", 0x4233, Shape::U64, FLOAT_ATOMICS),
    ("SUB_GROUP_SIZES_INTEL", 0x4108, Shape::Sizes, (None, "cl_intel_required_subgroup_size")),
    ("MAX_WORK_GROUP_SIZE_AMD", 0x4031, Shape::Sizes, (None, "cl_amd_device_attribute_query")),
    ("BOARD_NAME_AMD", 0x4038, Shape::Text, (None, "cl_amd_device_attribute_query")),
];

/// A device could not be queried at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryError(i32);

impl QueryError {
    /// The OpenCL error code.
    pub fn code(self) -> i32 {
        self.0
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot query the OpenCL device: {}", describe(self.0))
    }
}

impl std::error::Error for QueryError {}

/// An error code with its name.
pub fn describe(code: i32) -> String {
    format!("{} ({code})", ClError(code))
}

/// Describes a device, in this process. A query that fails leaves its value unknown.
///
/// # Safety
/// `device` must be null, or a `cl_device_id` that is valid throughout the call.
///
/// # Errors
/// If the device answers none of the basic queries.
#[allow(unsafe_code)]
pub unsafe fn query(device: *mut c_void) -> Result<Profile, QueryError> {
    if device.is_null() {
        return Err(QueryError(CL_INVALID_DEVICE));
    }
    // The binding panics on a reply whose size cannot be allocated.
    let answers =
        std::panic::catch_unwind(|| ask(Device::new(device))).unwrap_or(Err(CL_INVALID_VALUE));
    Ok(Answers::from_iter(answers.map_err(QueryError)?).profile())
}

/// Each query that a device answers, as [`Answers`] takes it.
pub(crate) fn ask(device: Device) -> Result<Vec<(String, String)>, i32> {
    let get = |code, shape| {
        device.get_data(code).map_err(|error| error.0).map(|bytes| decode(&bytes, shape))
    };
    let (version, extensions) = (get(VERSION, Shape::Text), get(EXTENSIONS, Shape::Text));
    if let (Err(code), Err(_)) = (&version, &extensions) {
        return Err(*code);
    }
    let (version, extensions) = (version.ok().flatten(), extensions.ok().flatten());
    let number = version.as_deref().and_then(Version::find).unwrap_or(Version::V1_0);
    let lists = |name: &str| {
        extensions.as_deref().is_some_and(|all| all.split_whitespace().any(|listed| listed == name))
    };
    let for_host = HostValue::ALL.iter().map(|value| value.query()).map(|query| {
        let shape = match query.width {
            Width::U32 => Shape::U32,
            Width::U64 => Shape::U64,
            Width::Size => Shape::Sizes,
        };
        (query.name, query.code, shape, query.gate)
    });
    let allowed = QUERIES.iter().copied().chain(for_host).filter(|(.., (from, extension))| {
        from.is_some_and(|from| number >= from) || lists(extension)
    });
    let mut answers: Vec<_> =
        allowed.map(|(name, code, shape, _)| (name, get(code, shape).ok().flatten())).collect();
    answers.extend([("VERSION", version), ("EXTENSIONS", extensions)]);
    let platform = device
        .get_data(PLATFORM)
        .ok()
        .and_then(|bytes| Some(usize::from_ne_bytes(bytes.try_into().ok()?)));
    if let Some(platform) =
        platform.filter(|address| *address != 0).map(std::ptr::with_exposed_provenance_mut)
    {
        answers.push(("PLATFORM_NAME", platform_text(platform, PLATFORM_NAME)));
        answers.push(("PLATFORM_EXTENSIONS", platform_text(platform, PLATFORM_EXTENSIONS)));
    }
    Ok(answers.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
}

/// The extension string exactly as the driver gives it.
#[cfg(feature = "workers")]
pub(crate) fn extension_bytes(device: Device) -> Option<Vec<u8>> {
    device.get_data(EXTENSIONS).ok()
}

/// Each order and type that a context takes for some kind of image and some access.
#[cfg(feature = "workers")]
pub(crate) fn image_formats(
    context: &opencl3::context::Context,
) -> Option<std::collections::BTreeSet<(u32, u32)>> {
    use opencl3::memory::{
        CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE,
        CL_MEM_WRITE_ONLY,
    };
    let mut all = std::collections::BTreeSet::new();
    for kind in CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER {
        for access in [CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE] {
            // A device before OpenCL 1.2 refuses the later kinds.
            let listed = context.get_supported_image_formats(access, kind).unwrap_or_default();
            let pairs =
                listed.iter().map(|own| (own.image_channel_order, own.image_channel_data_type));
            all.extend(pairs);
        }
    }
    (!all.is_empty()).then_some(all)
}

pub(crate) fn platform_text(platform: *mut c_void, code: u32) -> Option<String> {
    decode(&get_platform_data(platform, code).ok()?, Shape::Text)
}

/// A C string, which may lack its NUL or be no UTF-8.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

/// `None` if the reply has a size that its type cannot have.
fn decode(bytes: &[u8], shape: Shape) -> Option<String> {
    const NAME_VERSION_BYTES: usize = 4 + 64;
    let list = |width: usize, item: fn(&[u8]) -> Option<String>| -> Option<String> {
        Some(
            bytes
                .chunks(width)
                .map(|chunk| item(chunk).filter(|_| chunk.len() == width))
                .collect::<Option<Vec<_>>>()?
                .join(" "),
        )
    };
    match shape {
        Shape::Text => (!bytes.is_empty()).then(|| text(bytes)),
        Shape::U32 => Some(u32::from_ne_bytes(bytes.try_into().ok()?).to_string()),
        Shape::U64 => Some(u64::from_ne_bytes(bytes.try_into().ok()?).to_string()),
        Shape::Sizes if bytes.is_empty() => None,
        Shape::Sizes => list(size_of::<usize>(), |size| {
            Some(usize::from_ne_bytes(size.try_into().ok()?).to_string())
        }),
        Shape::Named => list(NAME_VERSION_BYTES, |record| {
            let (version, name) = record.split_first_chunk()?;
            Some(format!("{}:{:#x}", text(name), u32::from_ne_bytes(*version)))
        }),
    }
}
