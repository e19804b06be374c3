//! Runs `cargo check`, so that build scripts write fresh records.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Message, PackageId};
use clcheck_judge::Finding;
use clcheck_text::words::printable;

use super::Workspace;
use crate::args::Arguments;
use crate::error::CommandError;
use crate::terminal::{self, Progress};

#[derive(Default)]
pub(super) struct Checked {
    pub(super) out_dirs: HashMap<PackageId, PathBuf>,
    /// Cargo's JSON lines, apart from the last.
    pub(super) messages: Vec<String>,
    pub(super) failure: Option<Finding>,
}

pub(super) fn run(workspace: &Workspace, arguments: &Arguments) -> Result<Checked, CommandError> {
    let cargo = &arguments.cargo;
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args([
        "check",
        "--quiet",
        "--keep-going",
        "--color=never",
        "--message-format",
        cargo.message_format.as_deref().unwrap_or("json"),
    ]);
    command
        .arg("--manifest-path")
        .arg(cargo.manifest_path.clone().unwrap_or_else(|| workspace.root().join("Cargo.toml")));
    command.args(workspace.selected.iter().flat_map(|package| ["--package", &package.id.repr]));
    command.args(cargo.features.iter().flat_map(|features| ["--features", features]));
    command.args(cargo.target.iter().flat_map(|target| ["--target", target]));
    command.args(
        cargo.target_dir.iter().flat_map(|folder| ["--target-dir".as_ref(), folder.as_os_str()]),
    );
    let switches = [
        ("--all-features", cargo.all_features),
        ("--no-default-features", cargo.no_default_features),
        ("--all-targets", cargo.all_targets),
    ];
    command.args(switches.into_iter().filter_map(|(flag, is_on)| is_on.then_some(flag)));

    let progress = Progress::new();
    progress.show("running cargo check");
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("cannot run cargo: {error}"))?;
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
            Finding::cannot_check("`cargo check` failed, so some kernels may not have been found")
                .note("its errors are on standard error"),
        );
    }
    Ok(checked)
}
