//! Finds Oclgrind's driver library.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clcheck_report::CannotCheck;

const LIBRARY: &str = "liboclgrind-rt-icd.so";

/// The library that is registered as a driver, or else the one beside the `oclgrind` command.
pub(super) fn library() -> Option<PathBuf> {
    let library = registered().or_else(beside_command)?;
    std::path::absolute(library).ok()
}

fn registered() -> Option<PathBuf> {
    let folder = env::var_os("OCL_ICD_VENDORS").unwrap_or("/etc/OpenCL/vendors".into());
    let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    files
        .filter(|path| path.extension().is_some_and(|end| end == "icd") && path.is_file())
        .filter_map(|path| Some(PathBuf::from(fs::read_to_string(path).ok()?.trim())))
        .find(|library| library.ends_with(LIBRARY) && library.is_file())
}

fn beside_command() -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| {
        let command = folder.join("oclgrind").canonicalize().ok()?;
        under(command.parent()?.parent()?)
    })
}

fn under(prefix: &Path) -> Option<PathBuf> {
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    ["lib", "lib64", &multiarch]
        .into_iter()
        .flat_map(|folder| [prefix.join(folder), prefix.join(folder).join("oclgrind")])
        .map(|folder| folder.join(LIBRARY))
        .find(|library| library.is_file())
}

pub(super) fn missing() -> CannotCheck {
    CannotCheck::new("`--sanitize` needs Oclgrind, which was not found")
        .note(format!(
            "no `.icd` file names `{LIBRARY}`, and no `oclgrind` on `PATH` comes with it"
        ))
        .help(
            "install it with `apt install oclgrind` or from conda-forge, or build it from \
             https://github.com/jrprice/Oclgrind",
        )
}
