//! A target as the front end sees it, perhaps with some of its answers supposed to be otherwise.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use clcheck_frontend::{Question, Target};
use clcheck_profile::macros::{Definition, is_target_macro, named_version};
use clcheck_profile::{Profile, Support, canonical};
use clcheck_program::Version;

pub(super) const GENERIC: &str = "__opencl_c_generic_address_space";

/// A target, the language that it compiles, and any macros that are supposed to be otherwise.
#[derive(Clone)]
pub(super) struct View<'a> {
    pub(super) profile: &'a Profile,
    pub(super) language: Version,
    pub(super) supposed: Vec<(String, Option<i64>)>,
    /// The questions whose answer is supposed to be the other one.
    pub(super) reversed: Vec<Question>,
    /// Whether its driver will be asked, so that there is no need to guess what it lets through.
    pub(super) is_live: bool,
    /// The profile's macros that were asked for, by language. Its other views share them.
    pub(super) definitions: Rc<RefCell<BTreeMap<Version, HashMap<String, Definition>>>>,
}

impl<'a> View<'a> {
    pub(super) fn new(profile: &'a Profile, language: Version) -> Self {
        let (supposed, reversed, definitions) = Default::default();
        Self { profile, language, supposed, reversed, is_live: false, definitions }
    }

    /// A macro as the profile has it. Every reading asks again, and the answer takes long to derive.
    pub(super) fn definition(&self, name: &str) -> Definition {
        let mut all = self.definitions.borrow_mut();
        let known = all.entry(self.language).or_default();
        known.get(name).copied().unwrap_or_else(|| {
            let definition = self.profile.macro_definition(name, self.language);
            known.insert(name.to_owned(), definition);
            definition
        })
    }

    pub(super) fn value(&self, name: &str) -> Option<i64> {
        let supposed = self.supposed.iter().rfind(|(known, _)| known == name);
        supposed.map_or_else(|| self.definition(name).value(), |(_, value)| *value)
    }

    /// The same target with these macros the other way round.
    pub(super) fn flipping<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Self {
        let mut flipped = self.clone();
        for name in names {
            let value = match (name, self.value(name)) {
                ("__OPENCL_VERSION__", version) => {
                    Some(if version >= Some(300) { 120 } else { 310 })
                }
                (_, Some(_)) => None,
                (_, None) => Some(named_version(name).map_or(1, Version::as_macro)),
            };
            flipped.supposed.push((name.to_owned(), value));
        }
        flipped
    }

    /// What the profile says to a question.
    pub(super) fn knowledge(&self, question: Question) -> Support {
        match question {
            // Supposing that a capability's macro is defined supposes the capability too.
            Question::Has(name) => {
                match self.supposed.iter().rfind(|(known, _)| canonical(known) == name) {
                    Some((_, value)) => value.is_some().into(),
                    None if name != GENERIC => self.profile.support(name),
                    None if self.language == Version::V2_0 => Support::Yes,
                    // Such a driver types pointers as if it had the feature.
                    None if self.profile.leniency(name).is_some() => {
                        self.profile.support(name).max(Support::Unknown)
                    }
                    None => self.profile.support(name),
                }
            }
            Question::Defines(name) => self.value(name).is_some().into(),
            Question::WideAddresses => self.profile.address_bits.map(|bits| bits != 32).into(),
            Question::LanguageFrom(language) => (self.language >= language).into(),
        }
    }
}

impl Target for View<'_> {
    fn may_define(&self, name: &str) -> bool {
        is_target_macro(name)
    }

    fn macro_value(&self, name: &str) -> Option<i64> {
        self.value(name)
    }

    fn answer(&self, question: Question) -> bool {
        let usual = match self.knowledge(question) {
            Support::Unknown => question == Question::WideAddresses,
            known => known == Support::Yes,
        };
        usual != self.reversed.contains(&question)
    }
}
