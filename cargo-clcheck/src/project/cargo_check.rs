//! Runs `cargo check`, so that build scripts write fresh records.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Message, PackageId};
use clcheck_report::CannotCheck;
use clcheck_text::words::printable;

use super::Workspace;
use crate::args::{Arguments, Cargo};
use crate::error::CommandError;
use crate::terminal::{self, Progress};

#[derive(Default)]
pub(super) struct Checked {
    pub(super) out_dirs: HashMap<PackageId, PathBuf>,
    /// Cargo's JSON lines, apart from the last.
    pub(super) messages: Vec<String>,
    pub(super) failure: Option<CannotCheck>,
}

/// The cargo that started this command.
pub fn cargo_program() -> OsString {
    std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// A subcommand of cargo that prints only its results and its errors.
pub(super) fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(cargo_program());
    command.args([subcommand, "--quiet", "--color=never"]).stdin(Stdio::null());
    command
}

/// Passes on the flags that select packages, features and the target.
pub(super) fn select(command: &mut Command, workspace: &Workspace, flags: &Cargo) {
    command
        .arg("--manifest-path")
        .arg(flags.manifest_path.clone().unwrap_or_else(|| workspace.root().join("Cargo.toml")));
    command.args(workspace.selected.iter().flat_map(|package| ["--package", &package.id.repr]));
    command.args(configure(flags));
}

/// The same flags as the user wrote them, for a cargo that finds the packages itself.
pub fn select_packages(flags: &Cargo) -> Vec<OsString> {
    let mut words: Vec<OsString> = Vec::new();
    words.extend(
        flags.manifest_path.iter().flat_map(|path| ["--manifest-path".into(), path.into()]),
    );
    words.extend(flags.package.iter().flat_map(|spec| ["--package".into(), spec.into()]));
    words.extend(flags.workspace.then(|| "--workspace".into()));
    words.extend(configure(flags).map(OsString::from));
    words
}

/// The flags for features and the target.
fn configure(flags: &Cargo) -> impl Iterator<Item = &str> {
    let features = flags.features.iter().flat_map(|features| ["--features", features]);
    features
        .chain(flags.target.iter().flat_map(|target| ["--target", target]))
        .chain(flags.all_features.then_some("--all-features"))
        .chain(flags.no_default_features.then_some("--no-default-features"))
}

/// Whether cargo is 1.74 or later.
fn can_keep_going() -> bool {
    let output = Command::new(cargo_program()).arg("--version").output();
    let version = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
    let minor = version.ok().and_then(|version| version.split('.').nth(1)?.parse::<u32>().ok());
    minor.is_none_or(|minor| minor >= 74)
}

pub(super) fn run(workspace: &Workspace, arguments: &Arguments) -> Result<Checked, CommandError> {
    let flags = &arguments.cargo;
    let mut command = cargo("check");
    select(&mut command, workspace, flags);
    command.args(["--message-format", flags.message_format.as_deref().unwrap_or("json")]);
    command.args(can_keep_going().then_some("--keep-going"));
    command.args(
        flags.target_dir.iter().flat_map(|folder| ["--target-dir".as_ref(), folder.as_os_str()]),
    );
    command.args(flags.all_targets.then_some("--all-targets"));

    let progress = Progress::new();
    progress.show("running cargo check");
    let output = command.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    drop(progress);

    let (mut checked, mut errors) = (Checked::default(), String::new());
    for line in String::from_utf8_lossy(&output.stdout).lines().filter(|line| line.starts_with('{'))
    {
        match serde_json::from_str(line) {
            Ok(Message::BuildFinished(_)) => continue,
            Ok(Message::BuildScriptExecuted(script)) => {
                drop(checked.out_dirs.insert(script.package_id, script.out_dir.into()))
            }
            Ok(Message::CompilerMessage(compiler))
                if compiler.message.level == DiagnosticLevel::Error =>
            {
                errors.extend(compiler.message.rendered)
            }
            _ => {}
        }
        checked.messages.push(line.to_owned());
    }
    if !output.status.success() {
        errors.push_str(&String::from_utf8_lossy(&output.stderr));
        terminal::eprint(&errors.lines().map(|line| printable(line) + "\n").collect::<String>());
        checked.failure = Some(
            CannotCheck::new("`cargo check` failed, so some kernels may not have been found")
                .note("its errors are on standard error"),
        );
    }
    Ok(checked)
}
