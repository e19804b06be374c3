//! `dev/watched-app`, which makes mistakes on request through both bindings.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{Ran, Sandbox, repository};

pub const BINDINGS: [&str; 2] = ["ocl", "opencl3"];

/// The application, built once, with the line tables that places need.
pub static WATCHED_APP: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("watched-app");
    let built = Command::new(env!("CARGO"))
        .args(["build", "-q", "-p", "watched-app", "--target-dir"])
        .arg(&target)
        .env("CARGO_PROFILE_DEV_DEBUG", "line-tables-only")
        .env("CARGO_INCREMENTAL", "0")
        .current_dir(repository())
        .status();
    assert!(built.unwrap().success());
    target.join("debug/watched-app")
});

impl Sandbox {
    /// Watches scenarios from the application's own folder, with findings as JSON.
    pub fn play(&self, flags: &[&str], binding: &str, scenarios: &[&str]) -> Ran {
        let mut command = self.command(&["exec", "--format", "json"]);
        command.args(flags).arg("--").arg(&*WATCHED_APP).arg(binding).args(scenarios);
        command.current_dir(repository().join("dev/watched-app")).output().unwrap().into()
    }
}
