//! The platforms and devices that were found, and why others were not.

use std::collections::BTreeSet;

use clcheck_text::words;

use super::connection::Failure;
use super::device::Device;
use super::os;

/// A platform, with or without devices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Platform {
    /// The platform's name.
    pub name: String,
    /// The platform's extensions.
    pub extensions: Option<BTreeSet<String>>,
}

impl Platform {
    /// Whether the platform normally has no device. Mesa installs its platforms for everyone.
    pub fn is_often_empty(&self) -> bool {
        self.name == "Clover"
            || self.name == "rusticl" && std::env::var_os("RUSTICL_ENABLE").is_none()
    }

    /// What may bring the platform's devices back, where that is known.
    pub fn remedy(&self) -> Option<&'static str> {
        match self.name.as_str() {
            "rusticl" => Some("set `RUSTICL_ENABLE=llvmpipe`"),
            "Portable Computing Language" => Some(
                "make sure that PoCL can write to its cache folder (`POCL_CACHE_DIR`, or else `XDG_CACHE_HOME`)",
            ),
            _ => None,
        }
    }
}

/// Something wrong with a driver, named by its file where that is known.
#[derive(Clone, Debug)]
pub enum ListingError {
    /// The driver died or hung.
    Failed(String, Failure),
    /// The driver answered with an error.
    Refused(String, String),
    /// The driver is installed, but the loader gets no platform from it.
    NoPlatform(String),
    /// The driver loads alone, but the loader does not offer its platform to applications.
    NotOffered(String),
    /// The loader died or hung with all drivers loaded, though none does so alone.
    FailedTogether(Failure),
}

impl ListingError {
    /// Whether sound machines have this error too, as when a driver is for absent hardware.
    pub fn is_common(&self) -> bool {
        matches!(self, Self::NoPlatform(_) | Self::NotOffered(_))
    }
}

/// All that is installed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// The devices.
    pub devices: Vec<Device>,
    /// The platforms.
    pub platforms: Vec<Platform>,
    /// The drivers that could not be listed in full.
    pub errors: Vec<ListingError>,
    pub(super) lacks_loader: bool,
}

impl Listing {
    /// The platforms that have no device.
    pub fn empty_platforms(&self) -> impl Iterator<Item = &Platform> {
        let is_empty = |index| self.devices.iter().all(|device| device.platform != index);
        let numbered = self.platforms.iter().enumerate();
        numbered.filter_map(move |(index, platform)| is_empty(index).then_some(platform))
    }

    /// Why there is no device, and how to get a device.
    pub fn explain_absence(&self) -> String {
        let names: Vec<&str> =
            self.platforms.iter().map(|platform| platform.name.as_str()).collect();
        let reason = match names[..] {
            _ if self.lacks_loader => {
                "the OpenCL loader library is not installed, or cannot be opened".into()
            }
            [] if self.errors.is_empty() => "no OpenCL platform (driver) is installed".into(),
            [] => "no installed driver offers a platform to the OpenCL loader in use".into(),
            [name] => format!("the platform {name} has no device"),
            _ => format!("the platforms {} have no device", words::list(&names, "and")),
        };
        let mut advice = words::distinct(self.platforms.iter().filter_map(Platform::remedy));
        advice.push(os::installation_advice());
        format!("{reason}. To get one, {}", advice.join(", or "))
    }
}
