//! What a package's dependencies and features say about its use of OpenCL.

use std::collections::BTreeSet;

use cargo_metadata::{DependencyKind, Package};

fn speaks_of_opencl(name: &str) -> bool {
    name.split(['-', '_'])
        .any(|part| ["ocl", "cl", "cl3"].contains(&part) || part.starts_with("opencl"))
}

/// Whether a dependency may lead to OpenCL: by its name, or as a crate of the project's own.
pub fn may_bind_opencl(package: &Package) -> bool {
    let is_binding = |name: &str| speaks_of_opencl(name) || name.contains("gpu");
    package.dependencies.iter().any(|own| own.path.is_some() || is_binding(&own.name))
        || package.features.keys().any(|feature| is_binding(feature))
}

/// The feature that turns OpenCL on, if the default ones do not.
pub fn opencl_feature(package: &Package) -> Option<String> {
    let bindings = package
        .dependencies
        .iter()
        .filter(|own| own.kind == DependencyKind::Normal && speaks_of_opencl(&own.name));
    let optional: Vec<&str> = bindings
        .filter(|own| own.optional)
        .map(|own| own.rename.as_deref().unwrap_or(&own.name))
        .collect();
    let turns_on = |feature: &str| {
        let implied = implied_by(feature, package);
        if optional.is_empty() {
            implied.iter().any(|own| package.features.contains_key(*own) && speaks_of_opencl(own))
        } else {
            implied.iter().any(|own| optional.contains(own))
        }
    };
    if turns_on("default") {
        return None;
    }
    // Code is seldom behind the feature that cargo makes for the dependency, if there is another.
    let rank = |feature: &&String| {
        (
            optional.contains(&feature.as_str()),
            !speaks_of_opencl(feature),
            implied_by(feature, package).len(),
        )
    };
    package.features.keys().filter(|feature| turns_on(feature)).min_by_key(rank).cloned()
}

/// The features and dependencies that a feature turns on, itself included.
fn implied_by<'a>(feature: &'a str, package: &'a Package) -> BTreeSet<&'a str> {
    let (mut implied, mut open) = (BTreeSet::from([feature]), vec![feature]);
    while let Some(next) = open.pop() {
        for entry in package.features.get(next).into_iter().flatten() {
            let name = entry.trim_start_matches("dep:").split('/').next().unwrap_or_default();
            if implied.insert(name) {
                open.push(name);
            }
        }
    }
    implied
}
