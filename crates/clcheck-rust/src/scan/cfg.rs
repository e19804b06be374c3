//! Evaluates `cfg` predicates, some of which a build script cannot decide.

use std::collections::BTreeSet;

use clcheck_profile::Support;

use super::predicate::Predicate;

/// The `cfg`s and features of a build.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    set: BTreeSet<(String, Option<String>)>,
    /// Names of which every value that is not set is off.
    closed: BTreeSet<String>,
    /// Whether a build script may set further `cfg`s.
    pub is_open: bool,
    /// Why the features are not known, if they are not.
    pub unknown_features: Option<String>,
    /// Why the compiler's `cfg`s are not known, if they are not.
    pub unknown_cfgs: Option<String>,
}

/// Whether code is part of the build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum CfgStatus {
    On,
    /// The scan cannot tell, or cannot evaluate the code, for this reason.
    Unknown(String),
    /// The code is left out. The text says which flag would include it.
    Off(String),
}

/// Set by tools, and never in a build that ships.
const TOOL_CFGS: [&str; 7] =
    ["doc", "doctest", "docsrs", "miri", "clippy", "rustfmt", "rust_analyzer"];
/// Set by the compiler or cargo, which says so when they are on.
const COMPILER_CFGS: [&str; 6] =
    ["feature", "unix", "windows", "debug_assertions", "panic", "proc_macro"];
/// The first cargo that tells build scripts of `debug_assertions` is 1.93.
const FIRST_MINOR_WITH_DEBUG_ASSERTIONS: u32 = 93;

fn cargo_reports_debug_assertions() -> bool {
    let minor = || {
        let output = std::process::Command::new(std::env::var_os("CARGO")?).arg("-V").output();
        String::from_utf8(output.ok()?.stdout).ok()?.split('.').nth(1)?.parse::<u32>().ok()
    };
    minor().is_some_and(|minor| minor >= FIRST_MINOR_WITH_DEBUG_ASSERTIONS)
}

impl Configuration {
    /// What cargo tells a build script.
    pub fn of_build_script() -> Self {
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
        // A build script inherits this setting from the profile that it builds for.
        if cfg!(debug_assertions)
            && !configuration.closed.contains("debug_assertions")
            && !cargo_reports_debug_assertions()
        {
            configuration.set("debug_assertions");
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

    /// Whether all the conditions hold, in a normal build or in a build of the tests.
    pub(super) fn holds(&self, conditions: &[Predicate], in_tests: bool) -> Support {
        conditions.iter().map(|each| self.evaluate(each, in_tests)).min().unwrap_or(Support::Yes)
    }

    fn evaluate(&self, predicate: &Predicate, in_tests: bool) -> Support {
        match predicate {
            Predicate::Option(name, value) => match name.as_str() {
                "test" => Support::from(in_tests),
                "true" | "false" => Support::from(name == "true"),
                _ if self.set.contains(&(name.clone(), value.clone())) => Support::Yes,
                _ if self.why_unknown(name).is_some() => Support::Unknown,
                _ => Support::No,
            },
            Predicate::All(operands) => self.holds(operands, in_tests),
            Predicate::Any(operands) => {
                let each = operands.iter().map(|operand| self.evaluate(operand, in_tests));
                each.max().unwrap_or(Support::No)
            }
            Predicate::Not(operand) => match self.evaluate(operand, in_tests) {
                Support::Unknown => Support::Unknown,
                known => Support::from(known == Support::No),
            },
            Predicate::Unknown => Support::Unknown,
        }
    }

    /// Why a name may be on although it is not set.
    fn why_unknown(&self, name: &str) -> Option<&str> {
        let is_compilers = name.starts_with("target_") || COMPILER_CFGS.contains(&name);
        match name {
            "feature" => self.unknown_features.as_deref(),
            "test" | "true" | "false" => None,
            _ if self.closed.contains(name) || TOOL_CFGS.contains(&name) => None,
            _ if self.unknown_cfgs.is_some() => self.unknown_cfgs.as_deref(),
            _ => (self.is_open && !is_compilers).then_some(
                "it depends on a `cfg` that only the build script knows; supply that with `Recorder::cfg`",
            ),
        }
    }

    /// Whether code under all these conditions is part of the build.
    pub(super) fn status(&self, conditions: &[Predicate]) -> CfgStatus {
        let with_tests = self.set.contains(&("test".to_owned(), None));
        let without_tests = !with_tests && self.closed.contains("test");
        let in_tests = if without_tests { Support::No } else { self.holds(conditions, true) };
        match (self.holds(conditions, false), in_tests) {
            (Support::Yes, _) => CfgStatus::On,
            (_, Support::Yes) if with_tests => CfgStatus::On,
            (Support::No, Support::No) => CfgStatus::Off(self.switch_for(conditions)),
            (Support::No, _) if !with_tests => CfgStatus::Unknown(
                "it exists only in tests; `Recorder::cfg(\"test\")` in build.rs includes it".into(),
            ),
            _ => {
                let mut options = conditions.iter().flat_map(Predicate::options);
                let doubt = options.find_map(|(name, _)| self.why_unknown(name));
                CfgStatus::Unknown(
                    doubt.unwrap_or("it depends on a `cfg` that clcheck cannot read").into(),
                )
            }
        }
    }

    /// The conditions that fail, and the flag that meets them.
    fn switch_for(&self, conditions: &[Predicate]) -> String {
        let mut failing = conditions.to_vec();
        failing.retain(|each| self.evaluate(each, false) == Support::No);
        let wanted = Predicate::all(failing);
        let options = wanted.options();
        let features: Vec<&str> = options
            .iter()
            .filter_map(|(name, value)| value.filter(|_| *name == "feature"))
            .collect();
        let is_enough = |features: &&[&str]| {
            let mut with = self.clone();
            features.iter().for_each(|feature| with.set(&format!("feature={feature}")));
            with.holds(conditions, false).max(with.holds(conditions, true)) != Support::No
        };
        let is_platform =
            |name: &str| name.starts_with("target_") || ["unix", "windows"].contains(&name);
        match features.chunks(1).chain([&features[..]]).find(is_enough) {
            Some(enough) if !enough.is_empty() => format!("`--features {}`", enough.join(",")),
            _ if options.iter().any(|(name, _)| is_platform(name)) => {
                format!("a `--target` with `cfg({wanted})`")
            }
            _ => format!("a build with `cfg({wanted})`"),
        }
    }
}
