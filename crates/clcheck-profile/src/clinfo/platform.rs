//! Tells a device's platform from its own strings, for a paste that does not name the platform.

use clcheck_program::Version;

use crate::Profile;

const POCL: &str = "Portable Computing Language";
const AMD: &str = "AMD Accelerated Parallel Processing";

/// What a driver puts right after the number in a device's version, and its platform.
const VERSION_MARKS: [(&str, &str); 8] = [
    ("PoCL", POCL),
    ("pocl", POCL),
    ("CUDA", "NVIDIA CUDA"),
    ("AMD-APP", AMD),
    ("Mesa", "Clover"),
    ("CLVK", "clvk"),
    ("(Oclgrind", "Oclgrind"),
    ("(Build", "Intel(R) OpenCL"),
];

/// The driver's mark that a text starts with, or nothing.
pub(super) fn mark(after_number: &str) -> &'static str {
    let mut marks = VERSION_MARKS.into_iter().map(|(mark, _)| mark);
    marks.find(|mark| after_number.starts_with(mark)).unwrap_or_default()
}

/// The platform, if only one driver writes such strings. A vendor's name does not settle it, since
/// several drivers run on each vendor's devices.
pub(super) fn identify(profile: &Profile, version: &str) -> Option<&'static str> {
    let after_number = version.splitn(3, ' ').nth(2).unwrap_or_default();
    if let Some((_, name)) = VERSION_MARKS.iter().find(|(mark, _)| after_number.starts_with(mark)) {
        return Some(name);
    }
    let vendor = profile.vendor.as_deref().unwrap_or_default();
    let is_from_mesa = vendor.starts_with("Mesa") || profile.name.contains(", DRM ");
    if profile.lists("cl_APPLE_SetMemObjectDestructor") {
        Some("Apple")
    } else if profile.driver.as_ref().is_some_and(|driver| driver.contains("(HSA1.")) {
        Some(AMD)
    } else if is_from_mesa && profile.version >= Some(Version::V3_0) {
        Some("rusticl")
    } else {
        None
    }
}
