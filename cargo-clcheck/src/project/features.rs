//! Which features are on in each member of a workspace.
//!
//! Asking cargo would resolve every dependency, which takes a lock file and often the network.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::{Dependency, DependencyKind, Package};
use clcheck_text::words;

use super::Workspace;
use crate::args::Cargo;
use crate::error::CommandError;

/// Stands for "the package is built at all".
const BUILT: &str = "";

pub(super) fn resolve(
    workspace: &Workspace,
    cargo: &Cargo,
) -> Result<BTreeMap<String, BTreeSet<String>>, CommandError> {
    let mut pending: Vec<(&Package, String)> = Vec::new();
    for package in &workspace.selected {
        let is_on = |feature: &&String| {
            cargo.all_features || (*feature == "default" && !cargo.no_default_features)
        };
        pending.extend(
            package
                .features
                .keys()
                .filter(is_on)
                .cloned()
                .chain([BUILT.to_owned()])
                .map(|feature| (package, feature)),
        );
    }
    for asked in cargo
        .features
        .iter()
        .flat_map(|list| list.split([',', ' ']))
        .filter(|asked| !asked.is_empty())
    {
        let known = pending.len();
        for package in &workspace.selected {
            let feature = asked
                .strip_prefix(package.name.as_str())
                .and_then(|rest| rest.strip_prefix('/'))
                .unwrap_or(asked);
            if package.features.contains_key(feature)
                || feature
                    .split_once('/')
                    .is_some_and(|(name, _)| dependency(package, name).is_some())
            {
                pending.push((package, feature.to_owned()));
            }
        }
        if pending.len() == known {
            let all = workspace
                .selected
                .iter()
                .flat_map(|package| package.features.keys().map(String::as_str));
            let advice =
                words::closest(asked, all).map(|feature| format!("; did you mean `{feature}`?"));
            return Err(format!(
                "no selected package has the feature `{asked}`{}",
                advice.unwrap_or_default()
            )
            .into());
        }
    }
    let mut enabled: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    while let Some((package, feature)) = pending.pop() {
        if enabled.entry(package.name.to_string()).or_default().insert(feature.clone()) {
            pending.extend(consequences(workspace, package, &feature));
        }
    }
    Ok(enabled)
}

fn dependency<'a>(package: &'a Package, name: &str) -> Option<&'a Dependency> {
    package
        .dependencies
        .iter()
        .find(|dependency| dependency.rename.as_ref().unwrap_or(&dependency.name) == name)
}

/// What turning on one feature turns on, in this member and in others.
fn consequences<'a>(
    workspace: &'a Workspace,
    package: &'a Package,
    feature: &str,
) -> Vec<(&'a Package, String)> {
    let member = |dependency: &Dependency| {
        workspace
            .metadata
            .packages
            .iter()
            .find(|member| dependency.path.is_some() && member.name.as_str() == dependency.name)
    };
    let activate = |dependency: &Dependency| {
        let features = dependency
            .features
            .iter()
            .map(String::as_str)
            .chain(dependency.uses_default_features.then_some("default"))
            .chain([BUILT]);
        member(dependency)
            .map(|member| features.map(|feature| (member, feature.to_owned())).collect::<Vec<_>>())
            .unwrap_or_default()
    };
    if feature == BUILT {
        return package
            .dependencies
            .iter()
            .filter(|dependency| !dependency.optional && dependency.kind == DependencyKind::Normal)
            .flat_map(activate)
            .collect();
    }
    if let Some(name) = feature.strip_prefix("dep:") {
        return dependency(package, name).map(activate).unwrap_or_default();
    }
    let Some((name, theirs)) = feature.split_once('/') else {
        return package
            .features
            .get(feature)
            .into_iter()
            .flatten()
            .map(|next| (package, next.clone()))
            .collect();
    };
    let other = dependency(package, name.trim_end_matches('?'))
        .and_then(member)
        .map(|member| (member, theirs.to_owned()));
    let is_optional = dependency(package, name).is_some_and(|dependency| dependency.optional);
    other
        .into_iter()
        .chain(
            [name.to_owned(), format!("dep:{name}")]
                .into_iter()
                .filter(|_| is_optional)
                .map(|own| (package, own)),
        )
        .collect()
}
