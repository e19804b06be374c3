//! Collects the programs of a workspace's selected packages.

use std::path::Path;
use std::process::Command;

use cargo_metadata::{DependencyKind, Package};
use clcheck_build::scan::{self, Configuration};
use clcheck_judge::Finding;
use clcheck_program::Record;
use clcheck_runner::{Batch, open_record, settings_finding};
use clcheck_settings::{Manifest, Settings};
use clcheck_text::words;

use super::{Project, Workspace, cargo_check, features};
use crate::args::{Arguments, Cargo, Format};
use crate::error::CommandError;

/// The folder of a package's manifest.
fn folder_of(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
}

fn has_helper(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| {
        dependency.name == "clcheck-build" && dependency.kind == DependencyKind::Build
    })
}

pub(super) fn collect(
    workspace: Workspace,
    arguments: &Arguments,
    settings: &Settings,
) -> Result<Project, CommandError> {
    let features = features::resolve(&workspace, &arguments.cargo)?;
    let mut project = Project::default();
    // An editor that runs this as its check command still wants the compiler's messages.
    let needs_records = workspace.selected.iter().any(has_helper);
    let checked = if needs_records || arguments.format() == Format::CargoJson {
        cargo_check::run(&workspace, arguments)?
    } else {
        cargo_check::Checked::default()
    };
    let mut configuration = None;
    for package in &workspace.selected {
        let manifest = Manifest::load(folder_of(package))?;
        project.problems.extend(manifest.errors.iter().cloned().map(settings_finding));
        let out_dir = checked.out_dirs.get(&package.id).cloned().unwrap_or_default();
        let recorded = checked.out_dirs.get(&package.id).and_then(|out_dir| {
            std::fs::read_to_string(out_dir.join(clcheck_build::RECORD_FILE)).ok()
        });
        let text = match recorded {
            Some(text) => text,
            None => {
                if configuration.is_none() {
                    configuration = Some(compiler_configuration(&arguments.cargo)?);
                }
                let own = features.get(package.name.as_str()).into_iter().flatten();
                scan_package(package, &manifest, configuration.clone().unwrap_or_default(), own)
            }
        };
        match open_record(&text, &package.name, folder_of(package), &out_dir, &workspace.root()) {
            Ok(Record { programs, skipped, .. })
                if programs.is_empty() && (skipped.is_empty() || !uses_clcheck(package)) => {}
            Ok(record) => {
                let settings = settings.clone().over(manifest.settings);
                project.batches.push(Batch {
                    package: Some(package.name.to_string()),
                    settings,
                    record,
                });
            }
            Err(finding) => project.problems.push(*finding),
        }
    }
    project.problems = words::distinct(project.problems);
    project.problems.extend(checked.failure.clone().filter(|_| needs_records));
    if project.batches.is_empty() && project.problems.is_empty() {
        let names = words::list(
            workspace.selected.iter().map(|package| format!("`{}`", package.name)),
            "or",
        );
        let help = "declare one with `clcheck::cl_kernel!` (`cargo clcheck init` sets a package up), or name a .cl file";
        project
            .problems
            .push(Finding::cannot_check(format!("no kernels found in {names}")).help(help));
    }
    Ok(Project {
        workspace: Some(workspace),
        cargo_messages: checked.messages,
        has_rust_errors: checked.failure.is_some(),
        ..project
    })
}

fn uses_clcheck(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| dependency.name.starts_with("clcheck"))
}

/// The record that the build helper would write, found without compiling.
fn scan_package<'a>(
    package: &Package,
    manifest: &Manifest,
    mut configuration: Configuration,
    features: impl Iterator<Item = &'a String>,
) -> String {
    features.for_each(|feature| configuration.set(&format!("feature={feature}")));
    configuration.is_open = package.targets.iter().any(cargo_metadata::Target::is_custom_build);
    let folder = folder_of(package);
    let variables = [
        ("CARGO_MANIFEST_DIR", folder.to_string_lossy().into_owned()),
        ("CARGO_PKG_NAME", package.name.to_string()),
        ("CARGO_PKG_VERSION", package.version.to_string()),
    ];
    let variables = variables.map(|(name, value)| (name.to_owned(), value)).into();
    let package = scan::Package {
        folder: folder.to_owned(),
        roots: manifest.roots.clone(),
        configuration,
        variables,
        inherits_environment: false,
    };
    scan::scan(&package).record.to_toml(&str::to_owned)
}

/// The `cfg`s of the Rust target, with any that `RUSTFLAGS` adds.
fn compiler_configuration(cargo: &Cargo) -> Result<Configuration, CommandError> {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc
        .args(["--print", "cfg"])
        .args(std::env::var("RUSTFLAGS").unwrap_or_default().split_whitespace());
    rustc.args(cargo.target.iter().flat_map(|target| ["--target", target]));
    let output = rustc.output().map_err(|error| format!("cannot run rustc: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "rustc failed: {}",
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()
        )
        .into());
    }
    let mut configuration = Configuration::default();
    String::from_utf8_lossy(&output.stdout).lines().for_each(|cfg| configuration.set(cfg));
    Ok(configuration)
}
