//! The `[host]` table of a saved profile.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_opencl::{CHANNEL_ORDERS, CHANNEL_TYPES, Constants, image_format_names};
use clcheck_text::words;
use serde::{Deserialize, Serialize};

use super::text::{AsText, Spelled};
use crate::{HostValue, HostValues};

/// The values for the host, as they are written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct SavedHost {
    image_formats: Option<BTreeSet<AsText<(u32, u32)>>>,
    values: BTreeMap<AsText<HostValue>, u64>,
}

impl SavedHost {
    pub(super) fn is_empty(&self) -> bool {
        self.values.is_empty() && self.image_formats.is_none()
    }
}

impl From<HostValues> for SavedHost {
    fn from(host: HostValues) -> Self {
        // TOML's integers are signed.
        let fit = |(value, number): (_, u64)| (AsText(value), number.min(i64::MAX as u64));
        Self {
            values: host.numbers.into_iter().map(fit).collect(),
            image_formats: host.image_formats.map(|all| all.into_iter().map(AsText).collect()),
        }
    }
}

impl From<SavedHost> for HostValues {
    fn from(saved: SavedHost) -> Self {
        Self {
            numbers: saved.values.into_iter().map(|(key, number)| (key.0, number)).collect(),
            image_formats: saved.image_formats.map(|all| all.iter().map(|own| own.0).collect()),
        }
    }
}

impl Spelled for HostValue {
    fn spell(&self) -> String {
        self.key()
    }

    fn parse(key: &str) -> Result<Self, String> {
        let is_named = |value: &&Self| value.query().name.eq_ignore_ascii_case(key);
        if let Some(value) = Self::ALL.iter().find(is_named) {
            return Ok(*value);
        }
        let keys: Vec<String> = Self::ALL.iter().map(|value| value.key()).collect();
        Err(match words::closest(key, keys.iter().map(String::as_str)) {
            Some(meant) => format!("unknown value `{key}`; did you mean `{meant}`?"),
            None => format!("unknown value `{key}`"),
        })
    }
}

/// A channel order and a channel type, as in `RGBA UNORM_INT8`. A vendor's own is a number.
impl Spelled for (u32, u32) {
    fn spell(&self) -> String {
        image_format_names(*self).join(" ").replace("CL_", "")
    }

    fn parse(text: &str) -> Result<Self, String> {
        let number = |known: Constants<u32>, name: &str| match name.strip_prefix("0x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok(),
            None => known.value(&format!("CL_{name}")),
        };
        let read = text.split_once(' ').and_then(|(order, channel_type)| {
            number(CHANNEL_ORDERS, order).zip(number(CHANNEL_TYPES, channel_type))
        });
        read.ok_or_else(|| format!("`{text}` is not an image format such as \"RGBA UNORM_INT8\""))
    }
}
