//! `cargo clcheck test` and `cargo clcheck exec`: a command that runs watched.

use std::ffi::OsString;
use std::path::PathBuf;

use clcheck_program::Record;
use clcheck_runner::{Batch, Cache, human, settings_finding};
use clcheck_settings::{Entry, Manifest, Settings};
use clcheck_text::words::printable;
use clcheck_watch::{Watch, Watched};

use super::matrix;
use crate::args::{self, Arguments, Format};
use crate::error::{CommandError, Status};
use crate::project::{Project, Workspace, cargo_program, select_packages};
use crate::{format, terminal};

/// Runs `cargo test` with these arguments.
pub fn test(arguments: &Arguments, flags: &args::Watch, rest: &[OsString]) -> Status {
    let workspace = Workspace::open(&arguments.cargo)?;
    let mut command = vec![cargo_program(), "test".into()];
    command.extend(select_packages(&arguments.cargo));
    command.extend_from_slice(rest);
    run(arguments, flags, command, Some(workspace))
}

/// Runs any program. In a Cargo project, that project's files and settings are used.
pub fn exec(arguments: &Arguments, flags: &args::Watch, command: &[OsString]) -> Status {
    let workspace = match Workspace::open(&arguments.cargo) {
        Err(error) if arguments.cargo.names_packages() => return Err(error),
        found => found.ok(),
    };
    run(arguments, flags, command.to_vec(), workspace)
}

fn run(
    arguments: &Arguments,
    flags: &args::Watch,
    command: Vec<OsString>,
    workspace: Option<Workspace>,
) -> Status {
    let here = std::env::current_dir()
        .map_err(|error| format!("cannot find the current directory: {error}"))?;
    let (root, target): (PathBuf, PathBuf) = match &workspace {
        Some(workspace) => (workspace.root(), workspace.metadata.target_directory.clone().into()),
        None => (here.clone(), here.join("target")),
    };
    let cache = match &workspace {
        _ if arguments.targets.no_cache => None,
        Some(_) => Some(Cache::under_target(&target)),
        None => Cache::of_user(),
    };
    let watch = Watch {
        command,
        settings: settings(arguments, flags, workspace.as_ref())?,
        sanitize: flags.sanitize,
        time_limit: arguments.targets.timeout,
        moves_output: arguments.format() != Format::Human,
        root,
        captured: target.join("clcheck").join("captured"),
        target,
        save: flags.save.clone(),
        cache,
    };
    let announce = |title: &str| terminal::eprint(&format!("clcheck: {}\n", printable(title)));
    let Watched { mut report, programs } = watch.run(&announce).map_err(CommandError)?;
    if arguments.denies_warnings() {
        report.deny_warnings();
    }
    let mut project = Project { workspace, ..Project::default() };
    if arguments.format() != Format::Human {
        return Ok(format::print(arguments.format(), &report, &project));
    }
    terminal::print(&human::brief_report(&report, terminal::stdout_style()));
    if flags.as_devices.is_empty() && !programs.is_empty() {
        let record = Record { programs, ..Record::default() };
        project.batches.push(Batch { package: None, settings: watch.settings, record });
        let offline = project.check_offline(arguments, &["devices"]);
        terminal::print(&matrix::short_form(&offline, matrix::WATCHED_ADVICE));
    }
    Ok(report.exit_status())
}

/// Of the environment and the manifests, only `lints`, `overrides` and `timeout` apply: the
/// application chooses its own device, unless a flag does.
fn settings(
    arguments: &Arguments,
    flags: &args::Watch,
    workspace: Option<&Workspace>,
) -> Result<Settings, CommandError> {
    let mut settings = arguments.settings()?;
    for package in workspace.iter().flat_map(|workspace| &workspace.selected) {
        let Some(folder) = package.manifest_path.parent() else { continue };
        let manifest = Manifest::load(folder.as_std_path())?;
        if !manifest.errors.is_empty() {
            return Err(CommandError(manifest.errors.into_iter().map(settings_finding).collect()));
        }
        settings = settings.over(manifest.settings);
    }
    let entries =
        |texts: &[String]| (!texts.is_empty()).then(|| texts.iter().map(Entry::new).collect());
    Ok(Settings {
        against: entries(&flags.as_devices),
        devices: entries(&arguments.targets.device),
        no_devices: None,
        require_device: None,
        ..settings
    })
}
