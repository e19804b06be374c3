//! Which of a package's features turn OpenCL on.

use std::collections::BTreeSet;

use cargo_metadata::{Dependency, DependencyKind, Package};
use clcheck_text::words;

/// The crates that call OpenCL themselves.
const BINDINGS: [&str; 6] = ["ocl", "ocl-core", "cl-sys", "opencl3", "cl3", "opencl-sys"];
/// A crate with one of these words in its name is taken for a wrapper or a fork of a binding.
const WORDS: [&str; 5] = ["ocl", "opencl", "opencl3", "cl", "cl3"];
/// What packages call the feature that turns OpenCL on.
const FEATURES: [&str; 2] = ["opencl", "ocl"];

/// The features of which any one turns something on. With none, it is always on.
#[derive(Clone, Default)]
pub struct Gate {
    pub features: Vec<String>,
}

impl Gate {
    /// When the package uses OpenCL.
    pub fn of_opencl(package: &Package) -> Self {
        let named = |is_wanted: fn(&str) -> bool| -> Vec<&Dependency> {
            let normal =
                package.dependencies.iter().filter(|own| own.kind == DependencyKind::Normal);
            normal.filter(|own| is_wanted(&own.name)).collect()
        };
        let bindings = named(|name| BINDINGS.contains(&name));
        if !bindings.is_empty() {
            return Self::of(package, &bindings);
        }
        let wrappers = named(|name| name.split(['-', '_']).any(|word| WORDS.contains(&word)));
        let gate = Self::of(package, &wrappers);
        if !gate.is_always_on() {
            return gate;
        }
        // A crate for several kinds of GPU has a feature for each.
        let is_opencl = |name: &str| FEATURES.contains(&name);
        let forwards = |entry: &String| entry.split_once('/').is_some_and(|(_, to)| is_opencl(to));
        let features = package
            .features
            .iter()
            .filter(|(name, entries)| is_opencl(name) || entries.iter().any(forwards));
        Self::fewest(package, features.map(|(name, _)| name.as_str()).collect())
    }

    /// When a package has any of these dependencies.
    pub fn of(package: &Package, dependencies: &[&Dependency]) -> Self {
        if dependencies.iter().any(|dependency| !dependency.optional) {
            return Self::default();
        }
        let keys = dependencies.iter().map(|own| own.rename.as_deref().unwrap_or(&own.name));
        Self::fewest(package, keys.flat_map(|key| switches(package, key)).collect())
    }

    /// Leaves out each feature that turns another of them on.
    fn fewest(package: &Package, mut features: BTreeSet<&str>) -> Self {
        for feature in features.clone() {
            let implied = implied_by(package, feature);
            if features.iter().any(|other| *other != feature && implied.contains(other)) {
                features.remove(feature);
            }
        }
        Self { features: features.into_iter().map(str::to_owned).collect() }
    }

    pub fn is_always_on(&self) -> bool {
        self.features.is_empty()
    }

    /// What goes inside `cfg(…)`.
    pub fn predicate(&self) -> Option<String> {
        join("any", self.features.iter().map(|name| format!("feature = \"{name}\"")).collect())
    }

    /// The flag that a cargo command needs to open the gate, with a blank before it.
    pub fn flag(&self, package: &Package) -> String {
        let by_default = implied_by(package, "default");
        match self.features.first() {
            Some(first) if !self.features.iter().any(|own| by_default.contains(own.as_str())) => {
                format!(" --features {first}")
            }
            _ => String::new(),
        }
    }

    /// Such as "the feature `gpu` or `opencl`".
    pub fn describe(&self) -> String {
        let names = self.features.iter().map(|name| format!("`{name}`"));
        format!("the feature {}", words::list(names, "or"))
    }
}

/// Joins predicates with `any` or `all`.
pub fn join(operator: &str, mut predicates: Vec<String>) -> Option<String> {
    if predicates.len() > 1 {
        return Some(format!("{operator}({})", predicates.join(", ")));
    }
    predicates.pop()
}

/// The features that turn on an optional dependency.
fn switches<'a>(package: &'a Package, key: &'a str) -> Vec<&'a str> {
    let with_entry = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<&'a str> {
        let features = package.features.iter();
        let found = features.filter(|(_, entries)| entries.iter().any(|entry| is_wanted(entry)));
        found.map(|(name, _)| name.as_str()).collect()
    };
    let own_entry = format!("dep:{key}");
    let mut switches = with_entry(&|entry| {
        entry == own_entry || entry.split_once('/').is_some_and(|(crate_key, _)| crate_key == key)
    });
    // Cargo gives an optional dependency a feature of its name. Where only `opencl = ["ocl"]` uses
    // that, `opencl` is the one that people know.
    let is_implicit = package.features.get(key).is_some_and(|entries| *entries == [own_entry]);
    let aliases = with_entry(&|entry| entry == key);
    let has_other = !aliases.is_empty() || switches.len() > 1;
    if is_implicit && has_other && !aliases.contains(&"default") && !source_tests(package, key) {
        switches.retain(|switch| *switch != key);
        switches.extend(aliases);
    }
    switches
}

/// A feature, and all that it turns on.
fn implied_by<'a>(package: &'a Package, feature: &'a str) -> BTreeSet<&'a str> {
    let (mut implied, mut pending) = (BTreeSet::new(), vec![feature]);
    while let Some(feature) = pending.pop() {
        if !implied.insert(feature) {
            continue;
        }
        for entry in package.features.get(feature).into_iter().flatten() {
            match entry.split_once('/') {
                None => pending.push(entry),
                // `ocl/x` turns on the feature `ocl` only if the dependency is optional.
                Some((key, _)) if is_optional(package, key) => pending.push(key),
                Some(_) => {}
            }
        }
    }
    implied
}

fn is_optional(package: &Package, key: &str) -> bool {
    let has_key = |own: &Dependency| own.rename.as_deref().unwrap_or(&own.name) == key;
    package.dependencies.iter().any(|own| own.optional && has_key(own))
}

/// Whether a Rust file of the package has `feature = "NAME"`.
fn source_tests(package: &Package, feature: &str) -> bool {
    let test = format!("feature=\"{feature}\"");
    clcheck_settings::rust_files_under(super::folder_of(package)).any(|path| {
        let bytes = clcheck_text::files::read_bytes(&path).unwrap_or_default();
        String::from_utf8_lossy(&bytes).split_whitespace().collect::<String>().contains(&test)
    })
}
