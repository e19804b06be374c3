//! Asks cargo for a workspace's packages, whichever toolchain the project pins.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::Metadata;
use clcheck_report::CannotCheck;
use clcheck_text::files;
use serde_json::{Value, json};
use toml_edit::DocumentMut;

use super::cargo_program;
use crate::error::CommandError;

/// This resolves no dependency, so it needs no network and leaves `Cargo.lock` alone.
pub(super) fn read(manifest_path: Option<&Path>) -> Result<Metadata, CommandError> {
    let manifest = current_manifest(manifest_path);
    let answer = ask(&mut command(&cargo_program(), manifest_path)).or_else(|complaint| {
        let Some(manifest) = &manifest else { return Err(complaint) };
        // The pinned toolchain may be missing, or too old for the manifest. Outside the project,
        // rustup chooses its default one.
        let mut default = command("cargo".as_ref(), Some(manifest));
        default.current_dir(std::env::temp_dir()).env_remove("RUSTUP_TOOLCHAIN");
        let lacks_toolchain = complaint.contains("toolchain");
        ask(&mut default).map_err(|other| if lacks_toolchain { other } else { complaint })
    });
    let mut answer = answer.map_err(|complaint| refusal(&complaint))?;
    if answer["workspace_default_members"].is_null() {
        answer["workspace_default_members"] = default_members(&answer, manifest.as_deref());
    }
    serde_json::from_value(answer).map_err(|error| refusal(&error.to_string()))
}

/// The manifest that is named, or else the nearest.
pub fn current_manifest(named: Option<&Path>) -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    match named {
        Some(path) => Some(files::tidy(&here.join(path))),
        None => {
            here.ancestors().map(|folder| folder.join("Cargo.toml")).find(|path| path.is_file())
        }
    }
}

fn command(cargo: &OsStr, manifest: Option<&Path>) -> Command {
    let mut command = Command::new(cargo);
    command.args(["metadata", "--format-version=1", "--no-deps", "--color=never"]);
    command.args(manifest.iter().flat_map(|path| ["--manifest-path".as_ref(), path.as_os_str()]));
    command.env("RUSTUP_AUTO_INSTALL", "0").stdin(Stdio::null());
    command
}

/// Cargo's answer, or its complaint.
fn ask(command: &mut Command) -> Result<Value, String> {
    let output = command.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let line = text.lines().find(|line| line.starts_with('{')).unwrap_or_default();
    let answer: Value = serde_json::from_str(line).map_err(|error| error.to_string())?;
    match answer["workspace_root"] {
        Value::String(_) => Ok(answer),
        _ => Err("this cargo is too old to name the workspace".into()),
    }
}

/// The packages that cargo takes when none is named. Before 1.71 it does not say.
fn default_members(answer: &Value, current: Option<&Path>) -> Value {
    let root = Path::new(answer["workspace_root"].as_str().unwrap_or_default());
    let packages = || answer["packages"].as_array().into_iter().flatten();
    let is_same = |a: &Path, b: &Path| a.canonicalize().ok() == b.canonicalize().ok();
    let id_at = |manifest: &Path| {
        let has_it = |package: &&Value| {
            package["manifest_path"].as_str().is_some_and(|own| is_same(own.as_ref(), manifest))
        };
        packages().find(has_it).map(|package| package["id"].clone())
    };
    let top = root.join("Cargo.toml");
    let current = current.unwrap_or(&top);
    let document: DocumentMut =
        std::fs::read_to_string(&top).unwrap_or_default().parse().unwrap_or_default();
    let listed = document
        .get("workspace")
        .and_then(|workspace| workspace.get("default-members")?.as_array());
    let listed = listed.filter(|_| is_same(current, &top)).map(|folders| {
        // A pattern matches no manifest here, and then every member is taken.
        let id = |folder: &toml_edit::Value| id_at(&root.join(folder.as_str()?).join("Cargo.toml"));
        folders
            .iter()
            .map(id)
            .collect::<Option<Value>>()
            .unwrap_or(answer["workspace_members"].clone())
    });
    listed.or_else(|| Some(json!([id_at(current)?]))).unwrap_or(answer["workspace_members"].clone())
}

fn refusal(complaint: &str) -> CommandError {
    let mut lines = complaint.lines().map(|line| line.trim_start_matches("error: "));
    let first = lines.next().unwrap_or_default();
    let reason = CannotCheck::new(format!("cannot read the Cargo project: {first}"));
    let reason =
        lines.filter(|line| !line.trim().is_empty()).take(10).fold(reason, CannotCheck::note);
    reason.help("outside a Cargo project, name the files: `cargo clcheck kernel.cl`").into()
}
