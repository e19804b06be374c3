//! Runs the watched command, and serves the layers in its processes.

#[cfg(target_os = "linux")]
mod harness;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod processes;
#[cfg(target_os = "linux")]
mod server;
#[cfg(target_os = "linux")]
mod unwatched;

use std::time::Duration;

#[cfg(not(target_os = "linux"))]
pub(crate) use self::elsewhere::{Interrupts, private_folder, run};
#[cfg(target_os = "linux")]
pub(crate) use self::linux::{Interrupts, private_folder, run};

/// How a run of the command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// With status 0.
    Succeeded,
    /// In this way, which follows the command's name: `exited with status 101`.
    Failed(String),
    /// By the signal of this name.
    Crashed(&'static str),
    /// It was stopped at its time limit.
    TimedOut(Duration),
    /// It was stopped because clcheck was told to end.
    Interrupted,
}

impl Ending {
    /// What went wrong, to follow the command's name, if it failed by itself.
    pub(crate) fn failure(&self) -> Option<String> {
        match self {
            Self::Failed(how) => Some(how.clone()),
            Self::Crashed(signal) => Some(format!("was ended by {signal}")),
            Self::TimedOut(limit) => Some(format!("did not end within {} s", limit.as_secs_f64())),
            Self::Succeeded | Self::Interrupted => None,
        }
    }
}

/// Other systems have no layer, which [`crate::loader::install`] says before anything is run.
#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::ffi::OsString;
    use std::path::Path;
    use std::sync::Mutex;

    use clcheck_report::CannotCheck;
    pub(crate) use tempfile::tempdir as private_folder;

    use crate::Watch;
    use crate::session::Session;

    pub(crate) struct Interrupts;

    impl Interrupts {
        pub(crate) fn catch() -> Self {
            Self
        }
    }

    pub(crate) fn run(
        _: &Watch,
        _: &[OsString],
        _: &[(OsString, OsString)],
        _: &Path,
        _: &Mutex<Session<'_>>,
        _: &Interrupts,
    ) -> Result<super::Ending, CannotCheck> {
        Err(CannotCheck::new("watched runs work only on Linux"))
    }
}
