//! Asks a device about itself.

use std::ffi::c_void;
use std::fmt;

use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_profile::answers::Answers;
use clcheck_program::Version;
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::platform::platform::get_platform_data;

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

/// Each query that a device answers, in the form that [`Answers`] takes.
pub(crate) fn ask(device: Device) -> Result<Vec<(String, String)>, i32> {
    let get = |query: Query| {
        let bytes = device.get_data(query.number).map_err(|error| error.0);
        bytes.map(|bytes| decode(&bytes, query.answer))
    };
    let (version, extensions) = (get(CL_DEVICE_VERSION), get(CL_DEVICE_EXTENSIONS));
    if let (Err(code), Err(_)) = (&version, &extensions) {
        return Err(*code);
    }
    let (version, extensions) = (version.ok().flatten(), extensions.ok().flatten());
    let number = version.as_deref().and_then(Version::find).unwrap_or(Version::V1_0);
    let lists = |name: &str| {
        extensions.as_deref().is_some_and(|all| all.split_whitespace().any(|listed| listed == name))
    };
    let valid =
        Answers::device_queries().filter(|query| query.since().is_met(number.as_macro(), lists));
    let mut answers: Vec<_> = valid.map(|query| (query, get(query).ok().flatten())).collect();
    answers.extend([(CL_DEVICE_VERSION, version), (CL_DEVICE_EXTENSIONS, extensions)]);
    let platform = device
        .get_data(CL_DEVICE_PLATFORM.number)
        .ok()
        .and_then(|bytes| Some(usize::from_ne_bytes(bytes.try_into().ok()?)));
    if let Some(platform) =
        platform.filter(|address| *address != 0).map(std::ptr::with_exposed_provenance_mut)
    {
        let queries = [CL_PLATFORM_NAME, CL_PLATFORM_EXTENSIONS];
        answers.extend(queries.map(|query| (query, platform_text(platform, query))));
    }
    Ok(answers
        .into_iter()
        .filter_map(|(query, value)| Some((query.name.to_owned(), value?)))
        .collect())
}

/// The extension string exactly as the driver gives it.
#[cfg(feature = "workers")]
pub(crate) fn extension_bytes(device: Device) -> Option<Vec<u8>> {
    device.get_data(CL_DEVICE_EXTENSIONS.number).ok()
}

/// Each order and type that a context takes for some kind of image and some access.
#[cfg(feature = "workers")]
pub(crate) fn image_formats(
    context: &opencl3::context::Context,
) -> Option<std::collections::BTreeSet<(u32, u32)>> {
    use opencl3::memory::{CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY};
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

pub(crate) fn platform_text(platform: *mut c_void, query: Query) -> Option<String> {
    decode(&get_platform_data(platform, query.number).ok()?, query.answer)
}

/// A C string, which may lack its NUL or be no UTF-8.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

/// `None` if the reply has a size that its type cannot have.
fn decode(bytes: &[u8], answer: AnswerType) -> Option<String> {
    const NAME_VERSION_BYTES: usize = size_of::<u32>() + CL_NAME_VERSION_MAX_NAME_SIZE;
    let list = |width: usize, item: fn(&[u8]) -> Option<String>| -> Option<String> {
        Some(
            bytes
                .chunks(width)
                .map(|chunk| item(chunk).filter(|_| chunk.len() == width))
                .collect::<Option<Vec<_>>>()?
                .join(" "),
        )
    };
    match answer {
        AnswerType::Text => (!bytes.is_empty()).then(|| text(bytes)),
        AnswerType::Uint => Some(u32::from_ne_bytes(bytes.try_into().ok()?).to_string()),
        AnswerType::Ulong => Some(u64::from_ne_bytes(bytes.try_into().ok()?).to_string()),
        AnswerType::Sizes if bytes.is_empty() => None,
        AnswerType::Sizes => list(size_of::<usize>(), |size| {
            Some(usize::from_ne_bytes(size.try_into().ok()?).to_string())
        }),
        AnswerType::NameVersions => list(NAME_VERSION_BYTES, |record| {
            let (version, name) = record.split_first_chunk()?;
            Some(format!("{}:{:#x}", text(name), u32::from_ne_bytes(*version)))
        }),
    }
}
