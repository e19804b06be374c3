//! Evaluates `cfg` predicates, some of which a build script cannot decide.

use std::collections::BTreeSet;

use clcheck_judge::Support;
use clcheck_macro_input::tokens::{flatten, is_punct, split_commas, string, word};
use proc_macro2::TokenTree;

/// The `cfg`s and features of a build.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    set: BTreeSet<(String, Option<String>)>,
    /// Names of which every value that is not set is off.
    closed: BTreeSet<String>,
    /// Whether a build script may set further ones.
    pub is_open: bool,
}

/// Whether a predicate holds in a normal build, and in a build of the tests.
#[derive(Clone, Copy)]
pub(super) struct Holds([Support; 2]);

impl Holds {
    pub(super) const ALWAYS: Self = Self([Support::Yes; 2]);
    pub(super) const IN_TESTS: Self = Self([Support::No, Support::Yes]);
    const NEVER: Self = Self([Support::No; 2]);
    const UNKNOWN: Self = Self([Support::Unknown; 2]);

    pub(super) fn and(self, other: Self) -> Self {
        Self([0, 1].map(|build| self.0[build].min(other.0[build])))
    }

    pub(super) fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub(super) fn not(self) -> Self {
        Self(self.0.map(|holds| match holds {
            Support::Yes => Support::No,
            Support::No => Support::Yes,
            unknown => unknown,
        }))
    }

    pub(super) fn is_possible(self) -> bool {
        self.0 != Self::NEVER.0
    }

    pub(super) fn in_normal_build(self) -> bool {
        self.0[0] == Support::Yes
    }
}

/// Set by tools, and never in a build that ships.
const TOOL_CFGS: [&str; 7] =
    ["doc", "doctest", "docsrs", "miri", "clippy", "rustfmt", "rust_analyzer"];
/// Set by the compiler or cargo, which says so when they are on.
const COMPILER_CFGS: [&str; 6] =
    ["feature", "unix", "windows", "debug_assertions", "panic", "proc_macro"];

impl Configuration {
    /// What cargo tells a build script.
    pub(crate) fn of_build_script() -> Self {
        let mut configuration = Self { is_open: true, ..Self::default() };
        for (key, values) in std::env::vars_os() {
            let Some(name) =
                key.to_str().and_then(|key| key.strip_prefix("CARGO_CFG_")).map(str::to_lowercase)
            else {
                continue;
            };
            configuration.closed.insert(name.clone());
            for value in values.to_string_lossy().split(',') {
                configuration.set.insert((name.clone(), Some(value.to_owned())));
                configuration.set.extend(value.is_empty().then(|| (name.clone(), None)));
            }
        }
        configuration
    }

    /// Sets `name` or `name="value"`, or with `not(name)` says that a name is off.
    pub fn set(&mut self, cfg: &str) {
        let off = cfg.strip_prefix("not(").and_then(|rest| rest.strip_suffix(')'));
        let (name, value) = off
            .unwrap_or(cfg)
            .split_once('=')
            .map_or((off.unwrap_or(cfg), None), |(name, value)| (name, Some(value)));
        self.closed.insert(name.trim().to_owned());
        if off.is_none() {
            self.set.insert((
                name.trim().to_owned(),
                value.map(|value| value.trim().trim_matches('"').to_owned()),
            ));
        }
    }

    pub(super) fn has_feature(&self, feature: &str) -> bool {
        self.set.contains(&("feature".to_owned(), Some(feature.to_owned())))
    }

    /// Evaluates the predicate of a `cfg`.
    pub(super) fn evaluate(&self, predicate: &[TokenTree], depth: usize) -> Holds {
        let Some(name) =
            predicate.first().and_then(word).filter(|_| depth < clcheck_text::limits::NESTING)
        else {
            return Holds::UNKNOWN;
        };
        match &predicate[1..] {
            [] => self.option(name, None),
            [equals, value] if is_punct(equals, '=') => self.option(name, string(value)),
            [TokenTree::Group(operands)] => {
                let operands = flatten(operands.stream());
                let each = split_commas(&operands).map(|operand| self.evaluate(operand, depth + 1));
                match name.as_str() {
                    "all" => each.fold(Holds::ALWAYS, Holds::and),
                    "any" => each.fold(Holds::NEVER, Holds::or),
                    "not" => each.fold(Holds::NEVER, Holds::or).not(),
                    _ => Holds::UNKNOWN,
                }
            }
            _ => Holds::UNKNOWN,
        }
    }

    fn option(&self, name: String, value: Option<String>) -> Holds {
        let is_known = self.closed.contains(&name)
            || name.starts_with("target_")
            || [&TOOL_CFGS[..], &COMPILER_CFGS].concat().contains(&name.as_str());
        match name.as_str() {
            "test" => Holds::IN_TESTS,
            "true" => Holds::ALWAYS,
            "false" => Holds::NEVER,
            _ if self.set.contains(&(name.clone(), value)) => Holds::ALWAYS,
            _ if is_known || !self.is_open => Holds::NEVER,
            _ => Holds::UNKNOWN,
        }
    }

    /// Whether code under this predicate counts: `None` if not, and otherwise any doubt.
    pub(super) fn admits(&self, holds: Holds) -> Option<Option<String>> {
        let with_tests = self.set.contains(&("test".to_owned(), None));
        let doubt = match holds.0 {
            [Support::Yes, _] => None,
            [_, Support::Yes] if with_tests => None,
            [Support::No, Support::No] => return None,
            [Support::No, _] if !with_tests && self.closed.contains("test") => return None,
            [Support::No, _] if !with_tests => Some(
                "it exists only under `cfg(test)`; `Recorder::cfg(\"test\")` in build.rs includes it",
            ),
            _ => Some(
                "it depends on a `cfg` that only the build script knows; supply that with `Recorder::cfg`",
            ),
        };
        Some(doubt.map(str::to_owned))
    }
}
