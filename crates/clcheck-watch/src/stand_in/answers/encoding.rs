//! Answers to queries, laid out as a driver gives them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use clcheck_opencl::{AnswerType, CL_NAME_VERSION_MAX_NAME_SIZE as NAME_BYTES, Query, Since};
use clcheck_program::Version;

/// Answers by the query's number; `None` for an invalid query. A later answer replaces an earlier.
#[derive(Default)]
pub(super) struct EncodedAnswers(BTreeMap<u32, Option<Vec<u8>>>);

impl EncodedAnswers {
    pub(super) fn has(&self, query: Query) -> bool {
        self.0.contains_key(&query.number)
    }

    /// An unknown value is left to the driver, here and in the other methods.
    pub(super) fn number(&mut self, query: Query, value: impl Into<Option<u64>>) {
        if let Some(value) = value.into() {
            self.numbers(query, &[value]);
        }
    }

    pub(super) fn numbers(&mut self, query: Query, values: &[u64]) {
        let bytes = |&value: &u64| match query.answer {
            AnswerType::Uint => u32::try_from(value).unwrap_or(u32::MAX).to_ne_bytes().to_vec(),
            AnswerType::Ulong => value.to_ne_bytes().to_vec(),
            _ => usize::try_from(value).unwrap_or(usize::MAX).to_ne_bytes().to_vec(),
        };
        self.0.insert(query.number, Some(values.iter().flat_map(bytes).collect()));
    }

    pub(super) fn text<'a>(&mut self, query: Query, text: impl Into<Option<&'a str>>) {
        if let Some(text) = text.into() {
            let bytes = text.bytes().filter(|byte| *byte != 0).chain([0]);
            self.0.insert(query.number, Some(bytes.collect()));
        }
    }

    pub(super) fn version(&mut self, query: Query, version: Option<Version>) {
        self.number(query, version.map(|version| version.pack().into()));
    }

    /// An array of `cl_name_version`.
    pub(super) fn named<'a>(
        &mut self,
        query: Query,
        items: impl Iterator<Item = (&'a str, Version)>,
    ) {
        let mut bytes = Vec::new();
        for (name, version) in items.filter(|(name, _)| name.len() < NAME_BYTES) {
            bytes.extend(version.pack().to_ne_bytes());
            bytes.extend(name.bytes().chain(std::iter::repeat(0)).take(NAME_BYTES));
        }
        self.0.insert(query.number, Some(bytes));
    }

    /// A list of extensions, as text and with versions. Profiles hold no extension's version.
    pub(super) fn extensions(&mut self, [plain, versioned]: [Query; 2], list: &BTreeSet<String>) {
        let names = || list.iter().map(String::as_str);
        self.text(plain, names().collect::<Vec<_>>().join(" ").as_str());
        self.named(versioned, names().map(|name| (name, Version::V1_0)));
    }

    /// Makes the queries invalid that this version and these extensions lack, apart from `kept`.
    pub(super) fn finish(
        mut self,
        later_queries: &[(RangeInclusive<u32>, Since)],
        version: Version,
        extensions: &BTreeSet<String>,
        kept: Option<Query>,
    ) -> Vec<(u32, Option<Vec<u8>>)> {
        for (numbers, since) in later_queries {
            if !since.is_met(version.as_macro(), |name| extensions.contains(name)) {
                let invalid =
                    numbers.clone().filter(|own| kept.is_none_or(|kept| kept.number != *own));
                self.0.extend(invalid.map(|number| (number, None)));
            }
        }
        self.0.into_iter().collect()
    }
}
