//! What a watched run costs a real test suite: that of ha-ndarray, which is downloaded for the run.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use super::measure::{Goal, cargo, medians, row};
use crate::{Result, run, scratch};

const CRATE: &str = "ha-ndarray-0.5.0";
const FETCHER: &str = "[package]\nname = \"fetcher\"\nedition = \"2024\"\n[workspace]\n\
                       [lib]\npath = \"lib.rs\"\n[dependencies]\nha-ndarray = \"=0.5.0\"\n";

/// A copy of the crate that is a workspace of its own.
fn download() -> Result<PathBuf> {
    let folder = scratch("bench-suite")?;
    std::fs::write(folder.join("Cargo.toml"), FETCHER)?;
    std::fs::write(folder.join("lib.rs"), "")?;
    run(cargo(&folder).args(["vendor", "--respect-source-config", "--versioned-dirs"]))?;
    let package = folder.join("vendor").join(CRATE);
    let manifest = std::fs::read_to_string(package.join("Cargo.toml"))?;
    // cargo keeps the copy of an earlier run.
    if !manifest.contains("[workspace]") {
        std::fs::write(package.join("Cargo.toml"), manifest + "\n[workspace]\n")?;
    }
    Ok(package)
}

pub fn watched() -> Result {
    let package = download()?;
    run(cargo(&package).args(["test", "--features", "opencl", "--no-run"]))?;
    let time = |is_watched: bool, driver_cache: &str| {
        let mut command = cargo(&package);
        if is_watched {
            command = Command::new(crate::command_path());
        }
        command.current_dir(&package).env_remove("CARGO_TARGET_DIR");
        command.args(["test", "--features", "opencl"]).args(is_watched.then_some("--"));
        command.arg("--no-fail-fast").env("POCL_KERNEL_CACHE", driver_cache);
        let start = Instant::now();
        let output = command.env("OCL_ICD_VENDORS", crate::POCL_ICD).output()?;
        let seconds = start.elapsed().as_secs_f64();
        // Some of its tests fail on PoCL, so the status says nothing.
        let text = String::from_utf8_lossy(&output.stdout);
        if !text.contains("... ok") || text.contains("built on pocl") != is_watched {
            return Err(format!("the suite did not run as expected:\n{text}").into());
        }
        Ok(seconds)
    };
    let times = medians(3, [&|| time(true, "0"), &|| time(false, "0")])?;
    row("ha-ndarray's tests watched, against unwatched", "s", times, Goal::AtMost(1.1));
    time(false, "1")?;
    // One run differs from the next by more than the goal allows, so this takes many.
    let times = medians(21, [&|| time(true, "1"), &|| time(false, "1")])?;
    row("The same with the driver's cache warm", "s", times, Goal::AtMost(1.1));
    Ok(())
}
