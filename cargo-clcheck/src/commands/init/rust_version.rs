//! What depending on clcheck does to a package that supports an older Rust.

use std::path::Path;
use std::process::{Command, Stdio};

use cargo_metadata::Package;
use clcheck_report::CannotCheck;
use clcheck_text::files;
use toml_edit::DocumentMut;

use super::gate::Gate;
use crate::error::CommandError;
use crate::project::cargo_program;

const OURS: &str = env!("CARGO_PKG_RUST_VERSION");
const ALTERNATIVE: &str = "run `cargo clcheck init --manifest`. It lists the kernels under \
    `[[package.metadata.clcheck.programs]]`, which needs no dependency and works on any Rust";

/// Refuses to leave a package that the toolchain in use could no longer build.
pub fn require_toolchain() -> Result<(), CommandError> {
    let output = Command::new(cargo_program()).arg("--version").stdin(Stdio::null()).output();
    let line = output.map(|output| output.stdout).unwrap_or_default();
    match String::from_utf8_lossy(&line).split(' ').nth(1) {
        Some(version) if is_older(version) => {
            let message = format!(
                "`init` would raise the package's Rust version to {OURS}, and the toolchain in use is {version}; nothing was changed"
            );
            Err(CannotCheck::new(message)
                .help(format!("move to a newer toolchain, or {ALTERNATIVE}"))
                .into())
        }
        _ => Ok(()),
    }
}

/// A warning, if the package promises or pins an older Rust than clcheck needs.
pub fn warning(package: &Package, gate: &Gate) -> Option<String> {
    let promised = package.rust_version.as_ref().map(ToString::to_string);
    let mut claims: Vec<String> = Vec::new();
    if let Some(version) = promised.filter(|version| is_older(version)) {
        claims.push(format!("`rust-version` is {}", version.trim_end_matches(".0")));
    }
    if let Some((file, channel)) = pinned(super::folder_of(package))
        && is_older(&channel)
    {
        claims.push(format!("{file} pins {channel}"));
    }
    if claims.is_empty() {
        return None;
    }
    let scope = if gate.is_always_on() {
        "for every build".to_owned()
    } else {
        format!("for its tests, and for builds with {}", gate.describe())
    };
    Some(format!(
        "warning: this raises the Rust version of `{}` to {OURS} {scope}, but {}. To keep the older Rust, undo these changes and {ALTERNATIVE}.",
        package.name,
        claims.join(" and "),
    ))
}

/// The nearest of rustup's files, and the channel that it names.
fn pinned(folder: &Path) -> Option<(&'static str, String)> {
    let names = ["rust-toolchain", "rust-toolchain.toml"];
    let (name, bytes) = folder.ancestors().find_map(|folder| {
        names.into_iter().find_map(|name| Some((name, files::read_bytes(&folder.join(name)).ok()?)))
    })?;
    let text = files::decode(&bytes);
    let channel = match text.parse::<DocumentMut>() {
        Ok(document) => document.get("toolchain")?.get("channel")?.as_str()?.to_owned(),
        // The older form holds only the channel.
        Err(_) => text.trim().to_owned(),
    };
    Some((name, channel))
}

/// Whether a version or a channel is known to be older than clcheck needs.
fn is_older(channel: &str) -> bool {
    /// The day on which the nightly channel moved on from 1.88.
    const NIGHTLY: &str = "2025-05-09";
    let minor = |version: &str| -> Option<u32> {
        version.strip_prefix("1.")?.split(['.', '-']).next()?.parse().ok()
    };
    match channel.strip_prefix("nightly-") {
        Some(date) => date.starts_with("20") && date < NIGHTLY,
        None => minor(channel).is_some_and(|theirs| Some(theirs) < minor(OURS)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_names_an_older_rust_is_older() {
        assert_eq!(OURS, "1.88", "the nightly's date goes with the version");
        for old in
            ["1.9", "1.87.0", "1.75.0-nightly", "1.70-x86_64-apple-darwin", "nightly-2024-01-01"]
        {
            assert!(is_older(old), "{old}");
        }
        for new in [
            "1.88",
            "1.100.0",
            "stable",
            "nightly",
            "nightly-2026-01-01",
            "nightly-aarch64-apple-darwin",
        ] {
            assert!(!is_older(new), "{new}");
        }
    }
}
