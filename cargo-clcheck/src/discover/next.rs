//! The commands that lead from what was found to a real check.

use cargo_metadata::{Package, Target};
use clcheck_discover::{Found, Kind};
use clcheck_text::{files, words};

use super::discovery::Discovery;
use super::features::opencl_feature;
use super::shell::quoted;
use crate::args::Cargo;
use crate::project::{Workspace, folder_of};

/// A command that can be pasted, and what it is for.
pub struct Step {
    pub command: String,
    /// It reads on from "to".
    pub purpose: String,
    /// A further sentence for the terminal.
    pub remark: Option<&'static str>,
}

impl Step {
    pub fn new(command: String, purpose: impl Into<String>) -> Step {
        Step { command, purpose: purpose.into(), remark: None }
    }

    pub fn with_remark(self, remark: &'static str) -> Step {
        Step { remark: Some(remark), ..self }
    }
}

/// Whether `init --manifest` makes a program of it.
pub fn is_listable(found: &Found) -> bool {
    found.listing.as_ref().is_some_and(|listing| listing.program.is_some())
}

/// Watching for what only the application can complete, and last, listing for the rest.
pub fn steps(discovery: &Discovery, workspace: &Workspace, flags: &Cargo) -> Vec<Step> {
    let shipped: Vec<&Found> =
        discovery.found.iter().filter(|found| discovery.is_shipped(found)).collect();
    let mut steps = watching(discovery, workspace, flags);
    let has_watched_run = !steps.is_empty();
    steps.extend(shipped.iter().find_map(|found| loose_check(found, workspace)));
    let listable = shipped.iter().filter(|found| is_listable(found)).count();
    if listable > 0 {
        let purpose = format!(
            "list {} in Cargo.toml for `cargo clcheck` to check",
            words::count(listable, "program")
        );
        let step = Step::new(command("init --manifest", flags), purpose);
        steps.push(step.with_remark("It adds no dependency."));
    } else if !has_watched_run && shipped.iter().any(|found| found.listing.is_some()) {
        let purpose = "write entries into Cargo.toml for you to complete";
        steps.insert(0, Step::new(command("init --manifest", flags), purpose));
    }
    if steps.is_empty() {
        let purpose =
            "check what an application builds from these, with its command in place of COMMAND";
        steps.push(Step::new("cargo clcheck exec -- COMMAND".into(), purpose));
    }
    steps
}

/// A check of the files of something doubtful, which shows its mistakes in full.
fn loose_check(found: &Found, workspace: &Workspace) -> Option<Step> {
    let listing = found.listing.as_ref().filter(|_| found.kind == Kind::Doubtful)?;
    if !listing.include_dirs.is_empty() || listing.std.is_some() {
        return None;
    }
    let package = workspace.selected.iter().find(|own| own.name.as_str() == found.package)?;
    let here = std::env::current_dir().ok()?;
    let mut command = "cargo clcheck".to_owned();
    for file in &listing.files {
        let path =
            Some(files::tidy(&folder_of(package).join(file))).filter(|path| path.is_file())?;
        command += &format!(" {}", quoted(&files::path_from(&here, &path)));
    }
    if listing.files.len() > 1 {
        command += " --concat";
    }
    Some(Step::new(command, format!("check {} as it stands", found.title)))
}

/// A watched run for each package with source that only the application can complete.
pub fn watching(discovery: &Discovery, workspace: &Workspace, flags: &Cargo) -> Vec<Step> {
    let step = |package: &Package| {
        let mut own = discovery.found.iter().filter(|found| found.package == package.name.as_str());
        own.find(|found| discovery.is_shipped(found) && !is_listable(found))?;
        let mut selection = manifest_flag(flags);
        if workspace.metadata.workspace_members.len() > 1 {
            selection += &format!(" -p {}", package.name);
        }
        let mut features: Vec<String> = opencl_feature(package).into_iter().collect();
        let with = |features: &[String]| {
            if features.is_empty() {
                String::new()
            } else {
                format!(" --features {}", quoted(&features.join(",")))
            }
        };
        let (command, what) = if discovery.tested.contains(package.name.as_str()) {
            (format!("cargo clcheck test{selection}{}", with(&features)), "the tests build")
        } else {
            let mut targets = package.targets.iter();
            let target = targets
                .clone()
                .find(|own| own.is_bin())
                .or_else(|| targets.find(|own| own.is_example() && uses_library(own, package)))?;
            features.extend(target.required_features.iter().cloned());
            let kind = if target.is_bin() { "bin" } else { "example" };
            let run = format!(
                "cargo run{selection}{} --{kind} {}",
                with(&words::distinct(features)),
                quoted(&target.name)
            );
            (
                format!("cargo clcheck exec{} -- {run}", manifest_flag(flags)),
                "the application builds",
            )
        };
        let step = Step::new(command, format!("check the source that {what} at run time"));
        Some(step.with_remark("With `--as NAME`, it runs as if on another device."))
    };
    workspace.selected.iter().filter_map(step).collect()
}

fn uses_library(example: &Target, package: &Package) -> bool {
    let code = std::fs::read_to_string(&example.src_path).unwrap_or_default();
    let mut libraries = package.targets.iter().filter(|target| target.is_lib());
    libraries.any(|library| code.contains(&format!("{}::", library.name.replace('-', "_"))))
}

/// A subcommand for the packages that this command line selects.
pub fn command(subcommand: &str, flags: &Cargo) -> String {
    let mut words = vec!["cargo clcheck".to_owned()];
    words.extend((!subcommand.is_empty()).then(|| subcommand.to_owned()));
    words.extend(flags.package.iter().map(|spec| format!("-p {}", quoted(spec))));
    words.extend(flags.workspace.then(|| "--workspace".into()));
    words.join(" ") + &manifest_flag(flags)
}

fn manifest_flag(flags: &Cargo) -> String {
    let flag =
        |path: &std::path::PathBuf| format!(" --manifest-path {}", quoted(&path.to_string_lossy()));
    flags.manifest_path.as_ref().map(flag).unwrap_or_default()
}
