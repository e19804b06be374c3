//! Collects the programs of a workspace's selected packages.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use cargo_metadata::{DependencyKind, Package};
use clcheck_program::{Declaration, Record, Skipped};
use clcheck_report::{CannotCheck, Problem};
use clcheck_runner::{Batch, adopt, open_record, settings_problem};
use clcheck_rust::listed;
use clcheck_rust::scan::{self, Configuration, Found};
use clcheck_settings::{Manifest, Settings};
use clcheck_text::words;

use super::configuration::Answers;
use super::{Project, Workspace, cargo_check, flags};
use crate::args::{Arguments, Cargo, Format};
use crate::error::CommandError;

/// The folder of a package's manifest.
pub fn folder_of(package: &Package) -> &Path {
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
    let mut project = Project::default();
    // An editor that runs this as its check command still wants the compiler's messages.
    let needs_records = workspace.selected.iter().any(has_helper);
    let runs_cargo = needs_records || arguments.format() == Format::CargoJson;
    let checked = if runs_cargo {
        cargo_check::run(&workspace, arguments)?
    } else {
        cargo_check::Checked::default()
    };
    let mut answers = None;
    for package in &workspace.selected {
        let manifest = Manifest::load(folder_of(package))?;
        project.problems.extend(manifest.errors.iter().cloned().map(settings_problem));
        let out_dir = checked.out_dirs.get(&package.id).cloned().unwrap_or_default();
        let recorded = checked
            .out_dirs
            .get(&package.id)
            .map(|out_dir| std::fs::read_to_string(out_dir.join(clcheck_program::RECORD_FILE)));
        let (name, folder) = (package.name.as_str(), folder_of(package));
        let mut record = match recorded {
            Some(Ok(text)) => open_record(&text, name, folder, &out_dir, &workspace.root()),
            Some(Err(error)) if error.kind() != std::io::ErrorKind::NotFound => {
                return Err(format!("cannot read the record of `{name}`: {error}").into());
            }
            _ => Ok(scanned(package, &manifest, &mut answers, &workspace, &arguments.cargo)?),
        };
        if let Ok(record) = &mut record {
            project.problems.extend(replace_listed(record, &manifest, name));
            adopt(record, name, folder);
        }
        match record {
            Ok(record) if !has_kernels_on(&record) && record.off.is_empty() => {}
            Ok(record) => {
                let settings = settings.clone().over(manifest.settings);
                project.batches.push(Batch {
                    package: Some(package.name.to_string()),
                    settings,
                    record,
                });
            }
            Err(reason) => project.problems.push((*reason).into()),
        }
    }
    if !runs_cargo && answers.is_none() {
        flags::check(&workspace, &arguments.cargo)?;
    }
    project.problems.extend(checked.failure.clone().filter(|_| needs_records).map(Problem::from));
    if project.problems.is_empty()
        && !project.batches.iter().any(|batch| has_kernels_on(&batch.record))
    {
        project.declares_nothing = project.batches.is_empty();
        project.problems.push(no_kernels(&workspace, !project.batches.is_empty()).into());
    }
    Ok(Project {
        workspace: Some(workspace),
        cargo_messages: checked.messages,
        has_rust_errors: checked.failure.is_some(),
        ..project
    })
}

/// Puts the manifest's programs into a record, and returns the problems of those that cannot be
/// read. What a build helper recorded of them is not used, since an older one records nothing.
fn replace_listed(record: &mut Record, manifest: &Manifest, package: &str) -> Vec<Problem> {
    let listed = listed::assemble(&manifest.programs);
    record.programs.retain(|program| !program.is_listed());
    record.programs.extend(listed.programs);
    let gist = |skipped: &Skipped| (skipped.name.clone(), skipped.reason.clone());
    let refused: HashSet<_> = listed.refused.iter().map(gist).collect();
    record.skipped.retain(|skipped| !refused.contains(&gist(skipped)));
    let problem = |skipped: &Skipped| {
        let reason =
            CannotCheck::new(format!("`{}` was not checked: {}", skipped.name, skipped.reason));
        Problem::from(reason).of(&skipped.unit(Some(package)))
    };
    listed.refused.iter().map(problem).collect()
}

/// The `cl_kernel!`s of a package that has no record. Asking cargo may write `Cargo.lock`, so that
/// is done once, and never for a package that has nothing to do with the macro.
fn scanned(
    package: &Package,
    manifest: &Manifest,
    answers: &mut Option<Answers>,
    workspace: &Workspace,
    cargo: &Cargo,
) -> Result<Record, CommandError> {
    let found = scan_package(
        package,
        manifest,
        answers.as_ref().unwrap_or(&Answers::none()).configuration(package),
    );
    if !found.has_kernels && !uses_clcheck(package) {
        return Ok(Record::default());
    }
    // A misspelt feature or target is refused even where no kernel depends on it.
    let has_flags = !cargo.features.is_empty() || cargo.target.is_some();
    if answers.is_none() && (has_flags || !found.record.skipped.is_empty()) {
        let answers = answers.insert(Answers::ask(workspace, cargo)?);
        return Ok(scan_package(package, manifest, answers.configuration(package)).record);
    }
    Ok(found.record)
}

/// The programs that the selected packages and their tests declare, found without compiling; none if
/// none of them has an `allow`. Whatever cannot be read is left for a check to report.
pub fn declarations_for_allow(workspace: &Workspace, cargo: &Cargo) -> Vec<Arc<Declaration>> {
    let (mut programs, mut answers) = (Vec::new(), None);
    for package in &workspace.selected {
        let Ok(manifest) = Manifest::load(folder_of(package)) else { continue };
        programs.extend(listed::assemble(&manifest.programs).programs);
        if uses_clcheck(package) {
            let answers = answers.get_or_insert_with(|| {
                Answers::ask(workspace, cargo).unwrap_or_else(|_| Answers::none())
            });
            let mut configuration = answers.configuration(package);
            configuration.set("test");
            programs.extend(scan_package(package, &manifest, configuration).record.programs);
        }
    }
    if programs.iter().all(|own| own.allow.is_empty()) { Vec::new() } else { programs }
}

fn has_kernels_on(record: &Record) -> bool {
    !record.programs.is_empty() || !record.skipped.is_empty()
}

fn no_kernels(workspace: &Workspace, are_some_off: bool) -> CannotCheck {
    let names = workspace.selected.iter().map(|package| format!("`{}`", package.name));
    let message = format!("no kernels found in {}", words::list(names, "or"));
    if are_some_off {
        return CannotCheck::new(message + ", apart from those that are off");
    }
    if workspace.selected.len() < workspace.metadata.workspace_members.len() {
        return CannotCheck::new(message).help("`--workspace` looks in the other packages too");
    }
    CannotCheck::new(message).help(
        "name a file, as in `cargo clcheck kernel.cl`, or watch what the application builds with `cargo clcheck test`",
    )
}

fn uses_clcheck(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| dependency.name.starts_with("clcheck"))
}

/// What the build helper would record, found without compiling.
fn scan_package(package: &Package, manifest: &Manifest, configuration: Configuration) -> Found {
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
    scan::scan(&package)
}
