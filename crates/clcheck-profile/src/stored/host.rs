//! The `[host]` table of a saved profile.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_opencl::{CHANNEL_ORDERS, CHANNEL_TYPES, Constants, Query, image_format_names};
use clcheck_text::words;
use serde::{Deserialize, Serialize};

use super::text::{AsText, Spelled};
use crate::HostValues;
use crate::answers::{REFUSED, encode};

/// The values for the host, as they are written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct SavedHost {
    image_formats: Option<BTreeSet<AsText<(u32, u32)>>>,
    values: SavedAnswers,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<AsText<Query>, toml::Value>")]
struct SavedAnswers(BTreeMap<AsText<Query>, toml::Value>);

fn text_of(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl TryFrom<BTreeMap<AsText<Query>, toml::Value>> for SavedAnswers {
    type Error = String;

    fn try_from(values: BTreeMap<AsText<Query>, toml::Value>) -> Result<Self, String> {
        for (AsText(query), value) in &values {
            let text = text_of(value);
            if text != REFUSED && encode(&text, query.answer).is_none() {
                return Err(format!("{value} is no answer that `{}` can have", query.key()));
            }
        }
        Ok(Self(values))
    }
}

impl SavedHost {
    pub(super) fn is_empty(&self) -> bool {
        self.values.0.is_empty() && self.image_formats.is_none()
    }
}

impl From<HostValues> for SavedHost {
    fn from(host: HostValues) -> Self {
        let save = |(query, text): (Query, &str)| {
            // A number that TOML's signed integers cannot hold stays text.
            let number = query.answer.width().and_then(|_| text.parse::<i64>().ok());
            (AsText(query), number.map_or_else(|| text.into(), toml::Value::from))
        };
        Self {
            values: SavedAnswers(host.answers.iter().map(save).collect()),
            image_formats: host.image_formats.map(|all| all.into_iter().map(AsText).collect()),
        }
    }
}

impl From<SavedHost> for HostValues {
    fn from(saved: SavedHost) -> Self {
        Self {
            answers: saved.values.0.iter().map(|(key, value)| (key.0, text_of(value))).collect(),
            image_formats: saved.image_formats.map(|all| all.iter().map(|own| own.0).collect()),
        }
    }
}

impl Spelled for Query {
    fn spell(&self) -> String {
        self.key()
    }

    fn parse(key: &str) -> Result<Self, String> {
        let kept = || Self::all().filter(|query| query.is_kept());
        if let Some(query) = kept().find(|query| query.name.eq_ignore_ascii_case(key)) {
            return Ok(query);
        }
        let keys: Vec<String> = kept().map(Self::key).collect();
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
