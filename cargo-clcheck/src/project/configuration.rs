//! Asks cargo which features and `cfg`s a build would have, without compiling the workspace.

use std::collections::HashMap;
use std::process::Command;

use cargo_metadata::Package;
use clcheck_rust::scan::Configuration;
use toml_edit::DocumentMut;

use super::{Workspace, cargo_check};
use crate::args::Cargo;
use crate::error::CommandError;

/// An empty package, on which cargo shows the flags that it gives the compiler.
const PROBE: &str = "[package]\nname = \"probe\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[profile.dev]\n";

/// Cargo's answers, or why it gave none.
pub(super) struct Answers {
    /// For each selected package, by name.
    features: Result<HashMap<String, Vec<String>>, String>,
    cfgs: Result<String, String>,
}

impl Answers {
    /// For a first scan, which shows whether it is worth asking.
    pub(super) fn none() -> Self {
        Self { features: Err(String::new()), cfgs: Err(String::new()) }
    }

    /// # Errors
    /// If cargo refuses a flag. Other failures only leave the kernels that depend on them unchecked.
    pub(super) fn ask(workspace: &Workspace, cargo: &Cargo) -> Result<Self, CommandError> {
        let answers = Self { features: features(workspace, cargo), cfgs: cfgs(workspace, cargo) };
        match (&answers.features, &answers.cfgs) {
            (_, Err(cause)) if cargo.target.is_some() => {
                Err(format!("cargo cannot follow `--target`: {cause}").into())
            }
            (Err(cause), _) if !cargo.features.is_empty() => {
                Err(format!("cargo cannot follow `--features`: {cause}").into())
            }
            _ => Ok(answers),
        }
    }

    pub(super) fn configuration(&self, package: &Package) -> Configuration {
        let mut configuration = Configuration::default();
        configuration.is_open = package.targets.iter().any(cargo_metadata::Target::is_custom_build);
        match &self.features {
            Ok(features) => {
                for feature in features.get(package.name.as_str()).into_iter().flatten() {
                    configuration.set(&format!("feature={feature}"));
                }
            }
            Err(cause) => {
                configuration.unknown_features = Some(format!(
                    "it depends on a feature, and cargo cannot resolve them: {cause}"
                ));
            }
        }
        match &self.cfgs {
            Ok(cfgs) => cfgs.lines().for_each(|cfg| configuration.set(cfg)),
            Err(cause) => {
                configuration.unknown_cfgs =
                    Some(format!("it depends on a `cfg`, and cargo cannot list them: {cause}"));
            }
        }
        configuration
    }
}

fn features(workspace: &Workspace, cargo: &Cargo) -> Result<HashMap<String, Vec<String>>, String> {
    let mut features: HashMap<String, Vec<String>> = HashMap::new();
    // Resolving takes a lock file, and may take the network.
    if cargo.features.is_empty()
        && workspace.selected.iter().all(|package| package.features.is_empty())
    {
        return Ok(features);
    }
    let mut tree = cargo_check::cargo("tree");
    cargo_check::select(&mut tree, workspace, cargo);
    tree.args(["--depth=0", "--prefix=none", "--no-dedupe", "--format={f} {p}"]);
    tree.arg(if cargo.all_targets { "--edges=normal,build,dev" } else { "--edges=normal,build" });
    for line in output(&mut tree)?.lines() {
        if let [list, name, ..] = line.split(' ').collect::<Vec<_>>()[..] {
            features.entry(name.into()).or_default().extend(list.split(',').map(str::to_owned));
        }
    }
    Ok(features)
}

/// Cargo finds its configuration from the current folder, so the probe gets the workspace's flags.
fn cfgs(workspace: &Workspace, cargo: &Cargo) -> Result<String, String> {
    let write = || {
        let probe = tempfile::tempdir()?;
        std::fs::write(probe.path().join("Cargo.toml"), PROBE.to_owned() + &profile(workspace))?;
        std::fs::write(probe.path().join("lib.rs"), "")?;
        std::io::Result::Ok(probe)
    };
    let probe = write().map_err(|error| format!("cannot write a temporary folder: {error}"))?;
    let mut rustc = cargo_check::cargo("rustc");
    rustc.arg("--manifest-path").arg(probe.path().join("Cargo.toml"));
    rustc.arg("--target-dir").arg(probe.path().join("target"));
    rustc.args(cargo.target.iter().flat_map(|target| ["--target", target]));
    let cfgs = output(rustc.args(["--profile=check", "--", "--print=cfg"]))?;
    match cfgs.lines().filter(|cfg| cfg.starts_with("target_arch=")).count() {
        1 => Ok(cfgs),
        _ => Err("it does not build for exactly one target; choose one with `--target`".into()),
    }
}

/// The settings of the workspace's `dev` profile that are also `cfg`s, as TOML.
fn profile(workspace: &Workspace) -> String {
    let text = std::fs::read_to_string(workspace.root().join("Cargo.toml")).unwrap_or_default();
    let manifest: DocumentMut = text.parse().unwrap_or_default();
    let line =
        |key: &str| Some(format!("{key} = {}\n", manifest.get("profile")?.get("dev")?.get(key)?));
    ["debug-assertions", "panic"].into_iter().filter_map(line).collect()
}

/// What a command prints, or the start of its complaint.
fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let lines = complaint.lines().map(|line| line.trim().trim_start_matches("error: "));
    Err(lines.filter(|line| !line.is_empty()).take(6).collect::<Vec<_>>().join("; "))
}
