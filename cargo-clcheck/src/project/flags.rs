//! Checks `--features` and `--target` where cargo is not asked, since that may write `Cargo.lock`.

use std::process::{Command, Stdio};

use cargo_metadata::Package;
use clcheck_text::words;

use super::Workspace;
use crate::args::Cargo;
use crate::error::CommandError;

/// Refuses a feature that no selected package has, and a target that rustc does not know.
pub(super) fn check(workspace: &Workspace, flags: &Cargo) -> Result<(), CommandError> {
    let features = flags.features.iter().flat_map(|list| list.split([',', ' ']));
    for feature in features.filter(|feature| !feature.is_empty()) {
        check_feature(feature, workspace)
            .map_err(|cause| format!("cannot follow `--features`: {cause}"))?;
    }
    // Cargo itself takes `host-tuple` to mean this machine.
    if let Some(target) = flags.target.as_ref().filter(|target| *target != "host-tuple") {
        check_target(target).map_err(|cause| format!("cannot follow `--target`: {cause}"))?;
    }
    Ok(())
}

fn check_feature(written: &str, workspace: &Workspace) -> Result<(), String> {
    let Some((owner, feature)) = written.split_once('/') else {
        return has_feature(workspace.selected.iter(), written);
    };
    let owner = owner.trim_end_matches('?');
    if let Some(package) = workspace.selected.iter().find(|own| own.name.as_str() == owner) {
        return has_feature([package].into_iter(), feature);
    }
    // Only resolving the dependencies would tell their features.
    let mut dependencies = workspace.selected.iter().flat_map(|package| &package.dependencies);
    match dependencies.any(|own| own.rename.as_ref().unwrap_or(&own.name) == owner) {
        true => Ok(()),
        false => Err(format!("`{owner}` is neither a selected package nor a dependency of one")),
    }
}

fn has_feature<'a>(
    packages: impl Iterator<Item = &'a Package>,
    feature: &str,
) -> Result<(), String> {
    let mut known = vec!["default"];
    for package in packages {
        known.extend(package.features.keys().map(String::as_str));
        // Before 1.60, cargo does not list the features of optional dependencies.
        let optional = package.dependencies.iter().filter(|own| own.optional);
        known.extend(optional.map(|own| own.rename.as_deref().unwrap_or(&own.name)));
    }
    if known.contains(&feature) {
        return Ok(());
    }
    Err(format!("there is no feature `{feature}`{}", advice(feature, known)))
}

fn check_target(target: &str) -> Result<(), String> {
    let rustc = |arguments: &[&str]| {
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        rustc.args(arguments).env("RUSTUP_AUTO_INSTALL", "0").stdin(Stdio::null());
        let output = rustc.output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    if rustc(&["--print=cfg", "--target", target]).is_some() {
        return Ok(());
    }
    let known = rustc(&["--print=target-list"]).ok_or("rustc does not run")?;
    Err(format!("rustc knows no target `{target}`{}", advice(target, known.lines())))
}

fn advice<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    words::closest(word, known)
        .map(|meant| format!("; did you mean `{meant}`?"))
        .unwrap_or_default()
}
