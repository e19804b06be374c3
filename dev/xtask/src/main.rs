//! Measures clcheck against real compilers. Run it as `cargo xtask COMMAND`.

mod accuracy;
mod bench;
mod builtins;
mod cache;
mod calls;
mod corpus;
mod launch;
mod preprocessor;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const CLANG: &str = "clang-19";
/// The value of `OCL_ICD_VENDORS` that leaves PoCL as the only driver.
const POCL_ICD: &str = "/etc/OpenCL/vendors/pocl.icd";
/// The same for NVIDIA's driver.
const NVIDIA_ICD: &str = "libnvidia-opencl.so.1";
const USAGE: &str =
    "usage: cargo xtask preprocessor | builtins | calls | accuracy CHECK [FLAGS] | bench [WORD]";

fn main() -> ExitCode {
    clcheck_device::workers::serve_if_worker();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["preprocessor"] => preprocessor::run(),
        ["calls"] => calls::run(),
        ["builtins"] => builtins::run(),
        ["accuracy", ref flags @ ..] => accuracy::run(flags),
        ["bench", ref filter @ ..] => bench::run(filter.first().copied().unwrap_or_default()),
        ["serial-builds", ref files @ ..] => bench::serial_builds(files),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("xtask is inside the repository")
}

/// The command's release build. `XTASK_COMMAND` can name another build.
fn command_path() -> PathBuf {
    std::env::var_os("XTASK_COMMAND")
        .map_or_else(|| repository().join("target/release/cargo-clcheck"), PathBuf::from)
}

/// The same, after building it.
fn release_command() -> Result<PathBuf> {
    if std::env::var_os("XTASK_COMMAND").is_none() {
        run(Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--release", "-p", "cargo-clcheck"])
            .current_dir(repository()))?;
    }
    Ok(command_path())
}

/// A folder for downloads and scratch files, which git ignores.
fn scratch(name: &str) -> Result<PathBuf> {
    let folder = repository().join("target/xtask").join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Runs a command that must succeed.
fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{command:?} failed:\n{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(output)
}
