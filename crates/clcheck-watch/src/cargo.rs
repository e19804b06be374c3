//! Gives cargo a folder of its own for each run that sees other devices than the machine's.
//!
//! Build scripts and macros are watched like any process, and cargo keeps what they made of the
//! device that they saw.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TARGET_FLAG: &str = "--target-dir";

/// The minor version of the first cargo that reads `CARGO_BUILD_BUILD_DIR`.
const FIRST_WITH_BUILD_FOLDER: u32 = 91;

/// Changes a command and its variables, so that cargo builds in `target/clcheck/builds/name`.
pub(crate) fn isolate(
    command: &mut [OsString],
    variables: &mut Vec<(OsString, OsString)>,
    target: &Path,
    name: &str,
) {
    let own = |target: &Path| target.join("clcheck").join("builds").join(name);
    let is_cargo = command.first().is_some_and(|own| Path::new(own).ends_with("cargo"));
    let named = if is_cargo { move_named_target(command, own) } else { None };
    let folder = named.unwrap_or_else(|| own(target));
    // A script expects the executables where cargo usually puts them, and cargo links them anew
    // in each build. So there only the intermediate files move, if cargo can do that.
    if is_cargo || !has_build_folder() {
        variables.push(("CARGO_TARGET_DIR".into(), folder.clone().into()));
    }
    variables.push(("CARGO_BUILD_BUILD_DIR".into(), folder.into()));
}

/// Changes cargo's `--target-dir`, which overrides the variable. Returns the new absolute folder.
fn move_named_target(command: &mut [OsString], own: impl Fn(&Path) -> PathBuf) -> Option<PathBuf> {
    let mut words = command.iter_mut().take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let joined =
            word.to_str().and_then(|word| word.strip_prefix(TARGET_FLAG)?.strip_prefix('='));
        let folder = if let Some(given) = joined {
            let folder = own(given.as_ref());
            *word = [OsStr::new(TARGET_FLAG), folder.as_os_str()].join(OsStr::new("="));
            folder
        } else if word == TARGET_FLAG {
            let value = words.next()?;
            *value = own(value.as_ref()).into();
            PathBuf::from(&*value)
        } else {
            continue;
        };
        return std::path::absolute(folder).ok();
    }
    None
}

fn has_build_folder() -> bool {
    let mut cargo = Command::new("cargo");
    cargo.arg("--version").env("RUSTUP_AUTO_INSTALL", "0").stdin(Stdio::null());
    let version = cargo.output().map(|output| output.stdout).unwrap_or_default();
    let minor = String::from_utf8_lossy(&version).split('.').nth(1).map(str::parse::<u32>);
    matches!(minor, Some(Ok(FIRST_WITH_BUILD_FOLDER..)))
}
