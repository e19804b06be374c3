//! The least that the specification allows.

use std::collections::BTreeSet;

use clcheck_frontend::Limit;
use clcheck_program::Version;
use clcheck_program::names::CORRECTLY_ROUNDED;

use super::answers::IMAGE_3D;
use super::{HostValues, Profile, Support, canonical, implied_by};

impl Profile {
    /// A device of this version with nothing optional.
    ///
    /// The specification leaves byte order and address width open. A baseline is little-endian like
    /// every known device, and has 64-bit addresses, or 32-bit addresses if embedded.
    pub fn baseline(version: Version, embedded: bool) -> Self {
        let accepted = |language: &Version| {
            *language <= version && (*language != Version::V2_0 || version < Version::V3_0)
        };
        let profile = if embedded { "embedded" } else { "full" };
        // `Profile::limit` derives the later limits.
        let limits = Limit::ALL.into_iter().filter(|limit| *limit < Limit::SubGroupSize);
        Self {
            id: format!("baseline-{}{version}", if embedded { "embedded-" } else { "" }),
            source: Some("the minimums of the OpenCL specification".into()),
            is_baseline: true,
            name: format!("OpenCL {version} {profile} profile minimum"),
            version: Some(version),
            languages: Some(Version::LANGUAGES.into_iter().filter(accepted).collect()),
            embedded: Some(embedded),
            compiler: Some(true),
            address_bits: Some(if embedded { 32 } else { 64 }),
            little_endian: Some(true),
            extensions: Some(BTreeSet::new()),
            platform_extensions: Some(BTreeSet::new()),
            features: Some(BTreeSet::new()),
            queries: [CORRECTLY_ROUNDED, IMAGE_3D].map(|name| (name.to_owned(), false)).into(),
            limits: limits.map(|limit| (limit, limit.minimum(version, embedded))).collect(),
            host: HostValues::minimum(version, embedded),
            ..Self::default()
        }
    }

    /// Gives the device a capability, and all that the capability implies.
    pub fn grant(&mut self, capability: &str) {
        if self.support(capability) != Support::Yes {
            self.corrections.insert(canonical(capability).to_owned(), true);
            for implied in implied_by(capability) {
                self.grant(implied);
            }
        }
    }
}
