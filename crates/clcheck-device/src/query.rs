//! Asks a device about itself.

use std::ffi::c_void;
use std::fmt;

use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_profile::answers::{Answers, REFUSED, decode};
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
    let platform = device.get_data(CL_DEVICE_PLATFORM.number).ok();
    let platform = platform.and_then(|bytes| Some(usize::from_ne_bytes(bytes.try_into().ok()?)));
    let platform =
        platform.filter(|address| *address != 0).map(std::ptr::with_exposed_provenance_mut);
    let get = |query: Query| {
        let reply = match platform {
            // Wine crashes if it is asked for the size of this answer.
            _ if query == CL_DEVICE_EXECUTION_CAPABILITIES => device
                .execution_capabilities()
                .map(|bits| bits.to_ne_bytes().into())
                .map_err(|error| error.0),
            _ if !query.is_of_platform() => device.get_data(query.number).map_err(|error| error.0),
            Some(platform) => get_platform_data(platform, query.number),
            None => Err(CL_INVALID_PLATFORM),
        };
        reply.map(|bytes| decode(&bytes, query.answer))
    };
    if let (Err(code), Err(_)) = (get(CL_DEVICE_VERSION), get(CL_DEVICE_EXTENSIONS)) {
        return Err(code);
    }
    // The versions and the extensions come first, since they tell which other queries are valid.
    let first =
        [CL_DEVICE_VERSION, CL_DEVICE_EXTENSIONS, CL_PLATFORM_VERSION, CL_PLATFORM_EXTENSIONS];
    let is_later = |query: &Query| {
        query.is_kept()
            && !first.contains(query)
            && *query != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    };
    let mut answers = Answers::default();
    for query in first.into_iter().chain(Query::all().filter(is_later)) {
        if answers.is_valid(query) {
            let refusal = |code| (code == CL_INVALID_VALUE).then(|| REFUSED.to_owned());
            answers.set(query, get(query).unwrap_or_else(refusal));
        }
    }
    Ok(answers.iter().map(|(query, text)| (query.name.to_owned(), text.to_owned())).collect())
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

#[cfg(feature = "workers")]
pub(crate) fn platform_text(platform: *mut c_void, query: Query) -> Option<String> {
    decode(&get_platform_data(platform, query.number).ok()?, query.answer)
}
