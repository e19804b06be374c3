//! A device, as applications and tests see it.

use std::fmt;
use std::ops::Deref;

use clcheck_profile::stored;
use clcheck_program::Version;
use clcheck_text::words::printable;

use crate::{Limit, Support};

/// A description of one device: its extensions, features, languages and limits.
///
/// Get one from [`built_in`](Self::built_in), from [`parse`](Self::parse) or, with the feature
/// `device`, from `query`. Ask it questions, or pass it to [`KernelSource::select`] and
/// [`KernelSource::check`]. It is plain data, and holds no handle to the device.
///
/// A value that the device did not report is unknown, which is not the same as absent.
///
/// ```
/// use clcheck::{Limit, Profile};
///
/// let device = Profile::built_in("apple-m4-pro").unwrap();
/// let real = if device.supports("cl_khr_fp64") { "double" } else { "float" };
/// let tile = device.limit(Limit::WorkGroupSize).unwrap_or(1).min(512);
/// assert_eq!(format!("-D REAL={real} -D TILE={tile}"), "-D REAL=float -D TILE=256");
/// ```
///
/// [`KernelSource::select`]: crate::KernelSource::select
/// [`KernelSource::check`]: crate::KernelSource::check
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile(pub(crate) clcheck_profile::Profile);

impl Profile {
    /// Describes a device of this machine, from the `cl_device_id` that any OpenCL crate can give:
    /// `device.id()` in `opencl3`, and `device.as_raw()` in `ocl`.
    ///
    /// The first call opens the OpenCL library. It only asks the driver questions and builds
    /// nothing, so the profile lacks the compiler's macros, which `cargo clcheck devices --save`
    /// also records. It needs the feature `device`.
    ///
    /// ```no_run
    /// use opencl3::device::{CL_DEVICE_TYPE_ALL, get_all_devices};
    ///
    /// for id in get_all_devices(CL_DEVICE_TYPE_ALL)? {
    ///     // SAFETY: the driver has just listed this device.
    ///     let device = unsafe { clcheck::Profile::query(id) }?;
    ///     println!("{device} has double precision: {}", device.supports("cl_khr_fp64"));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    /// The built-in profile with this id, as `cargo clcheck profiles` lists it. It is `None` for an
    /// unknown id, and for the name of a group.
    ///
    /// ```
    /// # use clcheck::Profile;
    /// assert!(Profile::built_in("baseline-1.2").is_some());
    /// assert!(Profile::built_in("apple").is_none());
    /// ```
    pub fn built_in(id: &str) -> Option<Self> {
        stored::built_in(id).into_iter().find(|profile| profile.id == id).map(Self)
    }

    /// Reads a saved profile, which describes one device, or the output of `clinfo`, which may
    /// describe several.
    ///
    /// ```
    /// # use clcheck::Profile;
    /// let saved = r#"
    ///     format = 2
    ///     name = "Our board"
    ///     extensions = ["cl_khr_fp16"]
    /// "#;
    /// let devices = Profile::parse(saved)?;
    /// assert!(devices[0].supports("cl_khr_fp16"));
    /// # Ok::<(), clcheck::ProfileError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is neither, or was saved in a newer format than this version reads.
    pub fn parse(text: &str) -> Result<Vec<Self>, ProfileError> {
        let import = stored::read_profiles(text.trim_start_matches('\u{feff}'))
            .map_err(|error| ProfileError(error.message))?;
        Ok(import.profiles.into_iter().map(Self).collect())
    }

    /// The profile as TOML, which `--against`, `--as` and [`parse`](Self::parse) read. It holds no
    /// serial number or UUID, so an application can attach it to a bug report.
    ///
    /// ```
    /// # use clcheck::Profile;
    /// let text = Profile::built_in("mali-g610").unwrap().to_toml();
    /// assert_eq!(Profile::parse(&text)?[0].to_toml(), text);
    /// # Ok::<(), clcheck::ProfileError>(())
    /// ```
    pub fn to_toml(&self) -> String {
        stored::profile_to_toml(&self.0)
    }

    /// The device's name. `Display` adds its platform and the version of its driver.
    ///
    /// ```
    /// let device = clcheck::Profile::built_in("nvidia-h200").unwrap();
    /// assert_eq!(device.name(), "NVIDIA H200");
    /// assert_eq!(device.to_string(), "NVIDIA H200 (NVIDIA 580.178.04)");
    /// ```
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether the device is known to have an extension or an OpenCL C feature.
    ///
    /// An equivalent name counts, and so does what the device's version of OpenCL guarantees.
    /// `"__opencl_c_images"` asks for image support in every version. The answer is `false` if the
    /// profile does not say.
    ///
    /// ```
    /// let device = clcheck::Profile::built_in("apple-core-i7").unwrap();
    /// assert!(device.supports("cl_khr_fp64") && device.supports("__opencl_c_fp64"));
    /// assert!(!device.supports("cl_khr_fp16"));
    /// ```
    pub fn supports(&self, capability: &str) -> bool {
        self.support(capability) == Support::Yes
    }

    /// Like [`supports`](Self::supports), but distinguishes a device that lacks the capability from
    /// a profile that does not say.
    ///
    /// ```
    /// # use clcheck::{Profile, Support};
    /// let apple = Profile::built_in("apple-m4-pro").unwrap();
    /// assert_eq!(apple.support("cl_khr_fp64"), Support::No);
    ///
    /// let bare = &Profile::parse("format = 2\nname = 'Our board'")?[0];
    /// assert_eq!(bare.support("cl_khr_fp64"), Support::Unknown);
    /// # Ok::<(), clcheck::ProfileError>(())
    /// ```
    pub fn support(&self, capability: &str) -> Support {
        self.0.support(capability)
    }

    /// Whether the device's compiler is known to accept a value of `-cl-std`, either because the
    /// device lists that language or because its driver has been seen to compile it. The answer is
    /// `false` if the profile does not say, and for a text that names no language.
    ///
    /// ```
    /// let device = clcheck::Profile::built_in("apple-m4-pro").unwrap();
    /// assert!(device.accepts_std("CL1.2"));
    /// assert!(!device.accepts_std("CL3.0"));
    /// ```
    pub fn accepts_std(&self, std: &str) -> bool {
        Version::from_std(std).is_some_and(|language| self.0.accepts(language) == Support::Yes)
    }

    /// The value that the device reports for a limit, or `None` if the profile lacks it.
    ///
    /// [`Limit::SubGroupSize`] is a list of sizes and not a maximum, so it gives `None`.
    ///
    /// ```
    /// # use clcheck::{Limit, Profile};
    /// let apple = Profile::built_in("apple-m4-pro").unwrap();
    /// assert_eq!(apple.limit(Limit::LocalMemory), Some(32 * 1024));
    ///
    /// let intel = Profile::built_in("intel-hd-630").unwrap();
    /// assert_eq!(intel.limit(Limit::SubGroupSize), None);
    /// ```
    pub fn limit(&self, limit: Limit) -> Option<u64> {
        self.0.limit(limit)
    }
}

/// Lets `Program::check`, which lives below this crate, take a `&Profile`.
#[doc(hidden)]
impl Deref for Profile {
    type Target = clcheck_profile::Profile;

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

/// The reason why [`Profile::parse`] could not read a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileError(String);

impl fmt::Display for ProfileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read the profile: {}", printable(&self.0))
    }
}

impl std::error::Error for ProfileError {}
