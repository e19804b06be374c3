//! The `[host]` table of a saved profile.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_text::words;
use serde::{Deserialize, Serialize};

use crate::image_format::{Names, ORDERS, TYPES};
use crate::{HostValue, HostValues};

/// The values for the host, as they are written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct SavedHost {
    image_formats: Option<BTreeSet<Format>>,
    values: BTreeMap<ValueKey, u64>,
}

impl SavedHost {
    pub(super) fn is_empty(&self) -> bool {
        self.values.is_empty() && self.image_formats.is_none()
    }
}

impl From<HostValues> for SavedHost {
    fn from(host: HostValues) -> Self {
        // TOML's integers are signed.
        let fit = |(value, number): (_, u64)| (ValueKey(value), number.min(i64::MAX as u64));
        Self {
            values: host.numbers.into_iter().map(fit).collect(),
            image_formats: host.image_formats.map(|all| all.into_iter().map(Format).collect()),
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct ValueKey(HostValue);

impl TryFrom<String> for ValueKey {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        let is_named = |value: &&HostValue| value.query().name.eq_ignore_ascii_case(&key);
        if let Some(value) = HostValue::ALL.iter().find(is_named) {
            return Ok(Self(*value));
        }
        let keys: Vec<String> = HostValue::ALL.iter().map(|value| value.key()).collect();
        Err(match words::closest(&key, keys.iter().map(String::as_str)) {
            Some(meant) => format!("unknown value `{key}`; did you mean `{meant}`?"),
            None => format!("unknown value `{key}`"),
        })
    }
}

impl From<ValueKey> for String {
    fn from(key: ValueKey) -> Self {
        key.0.key()
    }
}

/// A channel order and a channel type, written as in `RGBA UNORM_INT8`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Format((u32, u32));

/// A vendor's own order or type is written as a number.
fn name(names: Names, number: u32) -> String {
    names.name(number).map_or_else(|| format!("{number:#X}"), str::to_owned)
}

fn number(names: Names, name: &str) -> Option<u32> {
    match name.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => names.number(name),
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let read = text.split_once(' ').and_then(|(order, channel_type)| {
            Some(Self((number(ORDERS, order)?, number(TYPES, channel_type)?)))
        });
        read.ok_or_else(|| format!("`{text}` is not an image format such as \"RGBA UNORM_INT8\""))
    }
}

impl From<Format> for String {
    fn from(Format((order, channel_type)): Format) -> Self {
        format!("{} {}", name(ORDERS, order), name(TYPES, channel_type))
    }
}
