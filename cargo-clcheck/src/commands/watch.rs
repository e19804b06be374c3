//! `cargo clcheck test` and `cargo clcheck exec`: a command that runs watched.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use clcheck_program::Record;
use clcheck_report::format::{self, terminal as human};
use clcheck_report::{CannotCheck, Notice, Results};
use clcheck_runner::{Batch, Cache, settings_problem};
use clcheck_settings::{Entry, Manifest, Settings};
use clcheck_text::words::{self, printable};
use clcheck_watch::{Watch, Watched};

use super::matrix;
use crate::args::{self, Arguments, Format};
use crate::error::{CommandError, Status};
use crate::project::{
    Project, Workspace, cargo_program, current_manifest, declarations_for_allow, select_packages,
};
use crate::{output, terminal};

/// Runs `cargo test` or `cargo nextest run` with these arguments.
pub fn test(
    arguments: &Arguments,
    flags: &args::Watch,
    uses_nextest: bool,
    rest: &[OsString],
) -> Status {
    let workspace = Workspace::open(&arguments.cargo)?;
    let mut command = vec![cargo_program()];
    if uses_nextest {
        let version = Command::new(cargo_program()).args(["nextest", "--version"]).output();
        if !version.is_ok_and(|output| output.status.success()) {
            let reason = CannotCheck::new("`--nextest` needs cargo-nextest, which does not run")
                .help("install it with `cargo install --locked cargo-nextest`");
            return Err(CommandError(vec![reason.into()]));
        }
        command.extend(["nextest".into(), "run".into()]);
    } else {
        command.push("test".into());
    }
    command.extend(select_packages(&arguments.cargo));
    command.extend_from_slice(rest);
    run(arguments, flags, command, Some(workspace), Vec::new())
}

/// Runs any program. In a Cargo project, that project's files and settings are used.
pub fn exec(arguments: &Arguments, flags: &args::Watch, command: &[OsString]) -> Status {
    let cargo = &arguments.cargo;
    let mut notices = Vec::from_iter(ignored(
        "`exec`, so give cargo's flags to the command itself",
        [
            ("--features", !cargo.features.is_empty()),
            ("--all-features", cargo.all_features),
            ("--no-default-features", cargo.no_default_features),
            ("--target", cargo.target.is_some()),
        ],
    ));
    let is_in_project = cargo.names_packages() || current_manifest(None).is_some();
    let workspace = match is_in_project.then(|| Workspace::open(cargo)).transpose() {
        Ok(workspace) => workspace,
        Err(error) if cargo.names_packages() => return Err(error),
        Err(CommandError(causes)) => {
            let unread = |cause| format!("the settings in Cargo.toml do not apply: {cause}");
            notices.extend(causes.iter().map(|cause| unread(format::words_of(cause, "").message)));
            None
        }
    };
    run(arguments, flags, command.to_vec(), workspace, notices)
}

fn run(
    arguments: &Arguments,
    flags: &args::Watch,
    command: Vec<OsString>,
    workspace: Option<Workspace>,
    mut notices: Vec<String>,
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
    let given = given_settings(arguments, workspace.as_ref())?;
    notices.extend(ignored_settings(arguments, &given));
    let watch = Watch {
        command,
        settings: applied_settings(arguments, flags, given),
        sanitize: flags.sanitize,
        time_limit: arguments.targets.timeout,
        stop_after: flags.stop_after,
        declarations: workspace
            .as_ref()
            .map(|own| declarations_for_allow(own, &arguments.cargo))
            .unwrap_or_default(),
        moves_output: arguments.format() != Format::Human,
        root,
        captured: target.join("clcheck").join("captured"),
        target,
        save: flags.save.clone(),
        cache,
    };
    let announce = |title: &str| terminal::eprint(&format!("clcheck: {}\n", printable(title)));
    let Watched { mut results, programs } = watch.run(&announce).map_err(CommandError)?;
    results.notices.extend(notices.into_iter().map(Notice::Other));
    let report = clcheck_report::conclude(Results {
        denies_warnings: arguments.denies_warnings(),
        ..results
    });
    let mut project = Project { workspace, ..Project::default() };
    if arguments.format() != Format::Human {
        return Ok(output::print(arguments, &report, &project));
    }
    terminal::print(&human::brief_report(&report, terminal::stdout_style()));
    if watch.settings.against.is_none() && !programs.is_empty() {
        let record = Record { programs, ..Record::default() };
        project.batches.push(Batch { package: None, settings: watch.settings, record });
        let offline = project.check_offline(arguments, &["devices"]);
        terminal::print(&matrix::short_form(&offline, matrix::WATCHED_ADVICE));
    }
    Ok(report.exit_status())
}

/// The flags, over the environment, over the manifests.
fn given_settings(
    arguments: &Arguments,
    workspace: Option<&Workspace>,
) -> Result<Settings, CommandError> {
    let mut settings = arguments.settings()?;
    for package in workspace.iter().flat_map(|workspace| &workspace.selected) {
        let Some(folder) = package.manifest_path.parent() else { continue };
        let manifest = Manifest::load(folder.as_std_path())?;
        if !manifest.errors.is_empty() {
            return Err(CommandError(manifest.errors.into_iter().map(settings_problem).collect()));
        }
        settings = settings.over(manifest.settings);
    }
    Ok(settings)
}

/// The application chooses its own device, unless a flag does. `require-device` needs no code,
/// since a run that builds no program fails anyway.
fn applied_settings(arguments: &Arguments, flags: &args::Watch, given: Settings) -> Settings {
    let entries =
        |texts: &[String]| (!texts.is_empty()).then(|| texts.iter().map(Entry::new).collect());
    Settings {
        against: entries(&flags.as_devices)
            .or(given.as_devices.clone().filter(|own| !own.is_empty())),
        devices: entries(&arguments.targets.device),
        no_devices: None,
        require_device: None,
        ..given
    }
}

/// A notice for each setting, variable or flag that was given and that a watched run leaves aside.
fn ignored_settings(arguments: &Arguments, given: &Settings) -> Vec<String> {
    // The pattern names every field, so a new setting cannot be ignored without a word.
    let Settings {
        against,
        devices,
        no_devices,
        require_all,
        timeout,
        as_devices,
        except: _,
        require_device: _,
        lints: _,
        overrides: _,
    } = given;
    let (cargo, targets) = (&arguments.cargo, &arguments.targets);
    // With both settings, each is plainly meant for its own kind of run.
    let has_against =
        against.as_ref().is_some_and(|names| !names.is_empty()) && as_devices.is_none();
    let notices = [
        ignored(
            "a watched run, which takes its profiles from `--as`",
            [(origin("against", "CLCHECK_AGAINST"), has_against)],
        ),
        ignored(
            "a watched run, whose devices are chosen by the application or by `--device`",
            [
                (
                    origin("devices", "CLCHECK_DEVICE"),
                    devices.is_some() && targets.device.is_empty(),
                ),
                (origin("no-devices", "CLCHECK_NO_DEVICES"), *no_devices == Some(true)),
                ("require", require_all.is_some()),
            ],
        ),
        ignored(
            "a watched command, which only `--timeout` limits",
            [("timeout", timeout.is_some() && targets.timeout.is_none())],
        ),
        ignored(
            "a watched run, so give cargo's flags after `--`",
            [("--all-targets", cargo.all_targets), ("--target-dir", cargo.target_dir.is_some())],
        ),
    ];
    notices.into_iter().flatten().collect()
}

/// The variable if it is set, and otherwise the key of the same setting.
fn origin(key: &'static str, variable: &'static str) -> &'static str {
    if std::env::var_os(variable).is_some_and(|value| !value.is_empty()) { variable } else { key }
}

/// Says that the names which were given have no effect on something.
fn ignored<const COUNT: usize>(subject: &str, names: [(&str, bool); COUNT]) -> Option<String> {
    let given = names.iter().filter(|(_, is_given)| *is_given);
    let given: Vec<String> = given.map(|(name, _)| format!("`{name}`")).collect();
    let verb = if given.len() == 1 { "has" } else { "have" };
    (!given.is_empty())
        .then(|| format!("{} {verb} no effect on {subject}", words::list(&given, "and")))
}
