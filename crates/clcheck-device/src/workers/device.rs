//! A device that a driver has listed.

use clcheck_profile::Profile;

/// A live device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// What the device reports. The id is unique in the listing.
    pub profile: Profile,
    /// The extension string, byte for byte.
    pub extension_bytes: Option<Vec<u8>>,
    /// The platform's index in [`Listing::platforms`](super::Listing::platforms).
    pub platform: usize,
    /// Where a worker finds the device: the indices of the driver, the platform and the device.
    pub(super) address: (usize, usize, usize),
}
