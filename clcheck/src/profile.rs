//! A device, as applications and tests see it.

use std::fmt;
use std::ops::Deref;

use clcheck_judge::stored;
use clcheck_program::Version;
use clcheck_text::words::printable;

use crate::{Limit, Support};

/// What a device can do: a live one, a saved one or a built-in one.
///
/// ```
/// let apple = clcheck::Profile::built_in("apple-m4-pro").unwrap();
/// assert!(!apple.supports("cl_khr_fp64"));
/// assert_eq!(apple.limit(clcheck::Limit::LocalMemory), Some(32768));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile(pub(crate) clcheck_judge::Profile);

impl Profile {
    /// Describes a device of any binding, from its `cl_device_id`. It builds nothing.
    ///
    /// # Safety
    /// `device` must be null, or a `cl_device_id` that is valid throughout the call.
    ///
    /// # Errors
    /// If the OpenCL library cannot be opened, or the device answers no query.
    #[cfg(feature = "device")]
    #[allow(unsafe_code)]
    pub unsafe fn query(device: *mut std::ffi::c_void) -> Result<Self, crate::QueryError> {
        // SAFETY: the caller makes the same promise.
        unsafe { clcheck_device::query(device) }.map(Self)
    }

    /// The built-in profile with this id, as `cargo clcheck profiles` lists it.
    pub fn built_in(id: &str) -> Option<Self> {
        stored::built_in(id).into_iter().find(|profile| profile.id == id).map(Self)
    }

    /// The devices in a saved profile, or in the output of `clinfo`.
    ///
    /// # Errors
    /// If the text is neither, or is of a newer format.
    pub fn parse(text: &str) -> Result<Vec<Self>, ProfileError> {
        let import = stored::read_profiles(text.trim_start_matches('\u{feff}'))
            .map_err(|error| ProfileError(error.message))?;
        Ok(import.profiles.into_iter().map(Self).collect())
    }

    /// The profile as TOML, which `--against` and [`parse`](Self::parse) read.
    pub fn to_toml(&self) -> String {
        stored::profile_to_toml(&self.0)
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether it is known to have an extension or a feature, under that name or an equivalent one.
    pub fn supports(&self, capability: &str) -> bool {
        self.support(capability) == Support::Yes
    }

    /// Like [`supports`](Self::supports), but tells "no" from "not reported".
    pub fn support(&self, capability: &str) -> Support {
        self.0.support(capability)
    }

    /// Whether it is known to accept a value of `-cl-std`, such as `"CL3.0"`.
    pub fn accepts_std(&self, std: &str) -> bool {
        Version::from_std(std).is_some_and(|language| self.0.accepts(language) == Support::Yes)
    }

    /// A limit, if the device reports it.
    pub fn limit(&self, limit: Limit) -> Option<u64> {
        self.0.limits.get(&limit).copied()
    }
}

/// Lets `Program::check`, which lives below this crate, take a `&Profile`.
#[doc(hidden)]
impl Deref for Profile {
    type Target = clcheck_judge::Profile;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Writes the device and its driver.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.0.title()))
    }
}

/// A text is no profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileError(String);

impl fmt::Display for ProfileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read the profile: {}", printable(&self.0))
    }
}

impl std::error::Error for ProfileError {}
