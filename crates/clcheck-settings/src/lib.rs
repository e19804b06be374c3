//! clcheck's settings, which the command, the tests and the build helper read alike.
//!
//! Its interface is internal: depend on `clcheck` instead.

mod environment;
mod manifest;
mod programs;
mod quoted;
mod sources;
mod table;

use std::path::PathBuf;
use std::time::Duration;

use clcheck_program::LintLevels;
use clcheck_text::Place;

pub use manifest::{Manifest, Root};
pub use programs::{ListedProgram, Part};
pub use sources::{rust_files, rust_files_under};

/// An error in the settings.
#[derive(Clone, Debug)]
pub struct SettingsError {
    /// The cause, and what to do.
    pub message: String,
    /// Where it is, unless it is in a flag or a variable.
    pub place: Option<Place>,
}

/// A name that a user wrote.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name.
    pub text: String,
    /// Where it is written.
    pub place: Option<Place>,
    /// The folder that it is relative to, if it is a path.
    pub folder: PathBuf,
}

impl Entry {
    /// A name from a flag or a variable.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), place: None, folder: PathBuf::new() }
    }
}

/// Corrections for the devices that match a pattern.
#[derive(Clone, Debug)]
pub struct Override {
    /// As for `--device`.
    pub pattern: String,
    /// Capabilities and languages such as `CL2.0`, and whether the device really has them.
    pub capabilities: Vec<(Entry, bool)>,
    /// Limits by their keys.
    pub limits: Vec<(Entry, u64)>,
}

/// One layer of settings, or several merged. `None` means not set.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Profiles, groups and files that programs must fit.
    pub against: Option<Vec<Entry>>,
    /// The setting `as`: profiles, groups and files that a watched run stands in for.
    pub as_devices: Option<Vec<Entry>>,
    /// Profiles, groups and files to leave out of those two.
    pub except: Option<Vec<Entry>>,
    /// Patterns that select live devices.
    pub devices: Option<Vec<Entry>>,
    /// Whether to load no driver.
    pub no_devices: Option<bool>,
    /// Whether every selected device must support each program.
    pub require_all: Option<bool>,
    /// Whether it is a failure to find no device.
    pub require_device: Option<bool>,
    /// How long a driver may take over one request.
    pub timeout: Option<Duration>,
    /// The levels of findings.
    pub lints: LintLevels,
    /// Corrections, of which later ones win.
    pub overrides: Vec<Override>,
}

impl Settings {
    /// These settings, with `weaker` ones for what they leave open.
    #[must_use]
    pub fn over(self, mut weaker: Self) -> Self {
        // `no-devices` contradicts naming or requiring a device, so the stronger one cancels the other.
        if self.no_devices == Some(true) {
            (weaker.devices, weaker.require_device) = (None, None);
        }
        if self.devices.is_some() || self.require_device == Some(true) {
            weaker.no_devices = None;
        }
        weaker.lints.extend(self.lints);
        weaker.overrides.extend(self.overrides);
        Self {
            against: self.against.or(weaker.against),
            as_devices: self.as_devices.or(weaker.as_devices),
            except: self.except.or(weaker.except),
            devices: self.devices.or(weaker.devices),
            no_devices: self.no_devices.or(weaker.no_devices),
            require_all: self.require_all.or(weaker.require_all),
            require_device: self.require_device.or(weaker.require_device),
            timeout: self.timeout.or(weaker.timeout),
            ..weaker
        }
    }

    /// The time limit in force.
    pub fn time_limit(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(60))
    }
}

/// Reads a time limit in seconds.
///
/// # Errors
/// If it is not a positive number.
pub fn parse_timeout(seconds: &str) -> Result<Duration, String> {
    const A_YEAR: f64 = 365.0 * 86_400.0;
    let positive = seconds.parse::<f64>().ok().filter(|seconds| *seconds > 0.0);
    positive
        .map(|seconds| Duration::from_secs_f64(seconds.min(A_YEAR)))
        .ok_or_else(|| "expected a number of seconds above 0".into())
}
