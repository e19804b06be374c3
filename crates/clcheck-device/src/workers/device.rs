//! A device that a driver has listed.

use clcheck_profile::Profile;

/// A live device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// What it reports. Its id is unique in the listing.
    pub profile: Profile,
    /// Its extension string, byte for byte.
    pub extension_bytes: Option<Vec<u8>>,
    /// Its index in [`Listing::platforms`](super::Listing::platforms).
    pub platform: usize,
    /// Where a worker finds it: the indices of the driver, the platform and the device.
    pub(super) address: (usize, usize, usize),
}
