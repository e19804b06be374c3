//! What a device can do, whether it is live, saved, pasted or the specification's minimum.
//!
//! Its interface is internal, apart from what the `clcheck` crate re-exports.

pub mod answers;
mod baseline;
pub mod behaviour;
mod capability;
#[cfg(feature = "stored")]
pub mod clinfo;
pub mod host;
mod limits;
pub mod macros;
mod options;
#[cfg(feature = "stored")]
pub mod stored;

use std::collections::{BTreeMap, BTreeSet};

use clcheck_frontend::Limit;
use clcheck_program::Version;

use self::behaviour::Effect;
pub use self::capability::{canonical, implied_by, is_core_in_2_0};
pub use self::host::HostValues;

/// Whether a device has an extension, a feature or a language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Support {
    /// The device lacks the capability.
    No,
    /// The profile does not say.
    Unknown,
    /// The device has the capability.
    Yes,
}

impl From<bool> for Support {
    fn from(known: bool) -> Self {
        if known { Self::Yes } else { Self::No }
    }
}

impl From<Option<bool>> for Support {
    fn from(reported: Option<bool>) -> Self {
        reported.map_or(Self::Unknown, Self::from)
    }
}

/// A description of a device. `None`, or a missing key, means that the value was not reported.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// A short name, such as `rusticl-llvmpipe`.
    pub id: String,
    /// Where the figures come from.
    pub source: Option<String>,
    /// Whether this is the specification's minimum and no real device.
    pub is_baseline: bool,
    /// The device's name.
    pub name: String,
    /// The device's vendor.
    pub vendor: Option<String>,
    /// The platform's name.
    pub platform: Option<String>,
    /// The driver's version.
    pub driver: Option<String>,
    /// Any of `cpu`, `gpu`, `accelerator` and `custom`.
    pub types: Vec<String>,
    /// The device's version of OpenCL.
    pub version: Option<Version>,
    /// The highest OpenCL C that is compatible with all earlier versions.
    pub c_version: Option<Version>,
    /// Every version of OpenCL C, which devices report from 3.0 on.
    pub languages: Option<BTreeSet<Version>>,
    /// The languages that the compiler was seen to take, when all of them were tried.
    pub taken_languages: Option<BTreeSet<Version>>,
    /// Whether the device has the embedded profile.
    pub embedded: Option<bool>,
    /// Whether the device can build from source.
    pub compiler: Option<bool>,
    /// The width of an address.
    pub address_bits: Option<u64>,
    /// The device's byte order.
    pub little_endian: Option<bool>,
    /// The device's extensions.
    pub extensions: Option<BTreeSet<String>>,
    /// Whether the list of extensions was cut off, so that a missing name proves nothing.
    pub extensions_cut_off: bool,
    /// The platform's extensions.
    pub platform_extensions: Option<BTreeSet<String>>,
    /// The OpenCL C features, which devices report from 3.0 on.
    pub features: Option<BTreeSet<String>>,
    /// What queries other than the lists say of each capability.
    pub queries: BTreeMap<String, bool>,
    /// The device's limits.
    pub limits: BTreeMap<Limit, u64>,
    /// What matters only to the host's calls.
    pub host: HostValues,
    /// The sub-group sizes that a kernel may require.
    pub sub_group_sizes: Option<Vec<u64>>,
    /// For each language, the macros that the compiler was seen to define (or, as `None`, not to).
    pub macros: BTreeMap<Version, BTreeMap<String, Option<i64>>>,
    /// The user's corrections, by [`canonical`] name. They beat all that the device says.
    pub corrections: BTreeMap<String, bool>,
}

impl Profile {
    /// The device and its driver: `llvmpipe (rusticl 22.3.6)`.
    pub fn title(&self) -> String {
        // PoCL names a CPU device after its back end and then, at length, after the processor.
        let mut back_ends = ["pthread", "basic", "cpu-minimal", "cpu"].into_iter();
        if let Some(back_end) = back_ends.find(|back_end| self.name.starts_with(back_end))
            && let (Some("PoCL"), Some(driver)) = (self.platform_word(), &self.driver)
        {
            return format!(
                "{back_end} (PoCL {})",
                driver.split(['+', ' ']).next().unwrap_or(driver)
            );
        }
        let driver = self.driver.as_deref().map(|driver| clcheck_text::words::shorten(driver, 32));
        match (self.platform_word(), driver) {
            (Some(platform), Some(driver)) if driver.starts_with(platform) => {
                format!("{} ({driver})", self.short_name())
            }
            (Some(platform), Some(driver)) => {
                format!("{} ({platform} {driver})", self.short_name())
            }
            (Some(platform), None) => format!("{} ({platform})", self.short_name()),
            _ => self.name.clone(),
        }
    }

    /// The board's name and the `CL_DEVICE_NAME`. They differ on AMD's drivers, whose devices are
    /// called `board (code)` here.
    pub fn board_and_device_names(&self) -> (&str, &str) {
        let parts = self.name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
        let has_board = self.lists("cl_amd_device_attribute_query");
        parts.filter(|_| has_board).unwrap_or((&self.name, &self.name))
    }

    /// The name without the details that Mesa puts in brackets after it.
    fn short_name(&self) -> &str {
        self.name
            .split_once(" (")
            .filter(|(_, details)| details.contains(','))
            .map_or(&self.name, |(name, _)| name)
    }

    /// Whether the platform's name has this text in it.
    pub fn has_platform(&self, part: &str) -> bool {
        self.platform.as_deref().unwrap_or_default().contains(part)
    }

    fn platform_word(&self) -> Option<&str> {
        match self.platform.as_deref()? {
            "Portable Computing Language" => Some("PoCL"),
            platform if platform.contains("VideoCore") => Some("VC4CL"),
            platform => platform.split([' ', '(']).next(),
        }
    }

    /// An id made of the platform's and the device's names.
    pub fn default_id(&self) -> String {
        let text = format!("{} {}", self.platform_word().unwrap_or_default(), self.short_name())
            .to_lowercase();
        let text = text.replace("(r)", "").replace("(tm)", "");
        let mut words: Vec<&str> = text
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        words.dedup();
        let mut id = words[..words.len().min(6)].join("-");
        id.truncate(60);
        if id.is_empty() { "device".into() } else { id }
    }

    /// Whether two profiles describe the same device, whatever they are called.
    pub fn same_apart_from_id(&self, other: &Self) -> bool {
        self.name == other.name && *self == Self { id: self.id.clone(), ..other.clone() }
    }

    /// Whether a pattern is the id, or part of the name, vendor, platform or type, in any case.
    pub fn matches(&self, pattern: &str) -> bool {
        let pattern = pattern.to_lowercase();
        let fields = [
            Some(self.name.as_str()),
            self.vendor.as_deref(),
            self.platform.as_deref(),
            self.platform_word(),
        ];
        let mut fields = fields.into_iter().flatten().chain(self.types.iter().map(String::as_str));
        self.id == pattern || fields.any(|field| field.to_lowercase().contains(&pattern))
    }

    /// Whether the compiler takes `-cl-std` for this language, whether or not the device lists it.
    pub fn accepts(&self, language: Version) -> Support {
        let listed = self.lists_language(language);
        if listed == Support::Yes || self.corrections.contains_key(&format!("CL{language}")) {
            return listed;
        }
        if let Some(taken) = &self.taken_languages {
            return taken.contains(&language).into();
        }
        if self.behaviour(Effect::Takes(language)).is_some() {
            return Support::Yes;
        }
        if self.behaviour(Effect::MayTake(language)).is_some() {
            return Support::Unknown;
        }
        listed
    }

    /// Whether the device reports this language, or the user vouches for it.
    pub fn lists_language(&self, language: Version) -> Support {
        if let Some(corrected) = self.corrections.get(&format!("CL{language}")) {
            return (*corrected).into();
        }
        if let Some(languages) = &self.languages {
            return languages.contains(&language).into();
        }
        match (self.version, self.c_version) {
            (Some(version), highest) if version >= Version::V3_0 => match language {
                Version::V2_0 if highest != Some(Version::V2_0) => Support::Unknown,
                _ => (language <= version).into(),
            },
            (_, Some(highest)) => (language <= highest).into(),
            (Some(version), None) => (language <= version).into(),
            (None, None) => Support::Unknown,
        }
    }

    /// The language that the device compiles without `-cl-std`: its highest 1.x.
    pub fn default_language(&self) -> Version {
        [Version::V1_2, Version::V1_1]
            .into_iter()
            .find(|language| self.lists_language(*language) != Support::No)
            .unwrap_or(Version::V1_0)
    }

    /// The languages that the device reports.
    pub fn known_languages(&self) -> Vec<Version> {
        Version::LANGUAGES
            .into_iter()
            .filter(|language| self.lists_language(*language) == Support::Yes)
            .collect()
    }
}
