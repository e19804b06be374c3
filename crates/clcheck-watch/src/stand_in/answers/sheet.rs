//! Answers to queries, laid out as a driver gives them.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_profile::host::Width;
use clcheck_program::Version;

/// The size of the name in a `cl_name_version`, with its NUL.
const NAME_BYTES: usize = 64;

/// Answers by the query's number. A later answer replaces an earlier one.
#[derive(Default)]
pub(super) struct Sheet(BTreeMap<u32, Vec<u8>>);

impl Sheet {
    pub(super) fn has(&self, code: u32) -> bool {
        self.0.contains_key(&code)
    }

    /// An unknown value is left to the driver, here and in the other methods.
    pub(super) fn number(&mut self, code: u32, width: Width, value: impl Into<Option<u64>>) {
        if let Some(value) = value.into() {
            self.numbers(code, width, &[value]);
        }
    }

    pub(super) fn numbers(&mut self, code: u32, width: Width, values: &[u64]) {
        let bytes = |value: &u64| match width {
            Width::U32 => u32::try_from(*value).unwrap_or(u32::MAX).to_ne_bytes().to_vec(),
            Width::U64 => value.to_ne_bytes().to_vec(),
            Width::Size => usize::try_from(*value).unwrap_or(usize::MAX).to_ne_bytes().to_vec(),
        };
        self.0.insert(code, values.iter().flat_map(bytes).collect());
    }

    pub(super) fn flag(&mut self, code: u32, value: Option<bool>) {
        self.number(code, Width::U32, value.map(u64::from));
    }

    pub(super) fn text<'a>(&mut self, code: u32, text: impl Into<Option<&'a str>>) {
        if let Some(text) = text.into() {
            self.0.insert(code, text.bytes().filter(|byte| *byte != 0).chain([0]).collect());
        }
    }

    pub(super) fn version(&mut self, code: u32, version: Option<Version>) {
        self.number(code, Width::U32, version.map(|version| version.pack().into()));
    }

    /// An array of `cl_name_version`.
    pub(super) fn named<'a>(&mut self, code: u32, items: impl Iterator<Item = (&'a str, Version)>) {
        let mut bytes = Vec::new();
        for (name, version) in items.filter(|(name, _)| name.len() < NAME_BYTES) {
            bytes.extend(version.pack().to_ne_bytes());
            bytes.extend(name.bytes().chain(std::iter::repeat(0)).take(NAME_BYTES));
        }
        self.0.insert(code, bytes);
    }

    /// A list of extensions, as text and with versions. Profiles hold no extension's version.
    pub(super) fn extensions(&mut self, [plain, versioned]: [u32; 2], list: &BTreeSet<String>) {
        let names = || list.iter().map(String::as_str);
        self.text(plain, names().collect::<Vec<_>>().join(" ").as_str());
        self.named(versioned, names().map(|name| (name, Version::V1_0)));
    }

    /// The answers, with `None` for each invalid query.
    pub(super) fn finish(self, invalid: BTreeSet<u32>) -> Vec<(u32, Option<Vec<u8>>)> {
        let valid = self.0.into_iter().map(|(code, bytes)| (code, Some(bytes)));
        let mut all: BTreeMap<_, _> = valid.collect();
        all.extend(invalid.into_iter().map(|code| (code, None)));
        all.into_iter().collect()
    }
}
