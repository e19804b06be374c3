//! Finds the programs to check: in loose files, or in a workspace's packages.

mod cargo_check;
mod configuration;
mod flags;
mod loose;
mod metadata;
mod packages;
mod switches;
mod workspace;

use std::path::PathBuf;

use clcheck_profile::stored;
use clcheck_report::{Notice, Problem, Report, Results, conclude};
use clcheck_runner::{Batch, Cache, Run, off_notices};

pub use self::cargo_check::{cargo_program, select_packages};
pub use self::metadata::current_manifest;
pub use self::packages::{declarations_for_allow, folder_of};
pub use self::workspace::Workspace;
use crate::args::Arguments;
use crate::error::CommandError;
use crate::terminal::Progress;

/// What the command line names.
#[derive(Default)]
pub struct Project {
    pub batches: Vec<Batch>,
    /// Why part of it cannot be checked.
    pub problems: Vec<Problem>,
    /// `None` for loose files.
    pub workspace: Option<Workspace>,
    /// What `cargo check` printed on standard output.
    pub cargo_messages: Vec<String>,
    pub has_rust_errors: bool,
    /// Whether the packages have no program, not even one that is off, and no other problem.
    pub declares_nothing: bool,
}

impl Project {
    pub fn find(arguments: &Arguments) -> Result<Self, CommandError> {
        let settings = arguments.settings()?;
        match arguments.files() {
            [] => packages::collect(Workspace::open(&arguments.cargo)?, arguments, &settings),
            files => loose::collect(files, &arguments.loose, settings),
        }
    }

    /// The workspace, if its selected packages declare nothing.
    pub fn undeclared_workspace(&self) -> Option<&Workspace> {
        self.workspace.as_ref().filter(|_| self.declares_nothing)
    }

    /// The folder that the paths in findings start from.
    pub fn root(&self) -> PathBuf {
        self.workspace.as_ref().map(Workspace::root).unwrap_or_default()
    }

    /// Checks every batch on the targets that its settings name.
    pub fn check(&self, arguments: &Arguments) -> Report {
        let cache = match &self.workspace {
            _ if arguments.targets.no_cache => None,
            Some(workspace) => {
                Some(Cache::under_target(workspace.metadata.target_directory.as_std_path()))
            }
            None => Cache::of_user(),
        };
        let progress = Progress::new();
        let show = |done, total, last: &str| {
            progress.show_if_slow(&format!("building {done}/{total}: {last}"))
        };
        let mut results = Run::prepare(&self.batches, cache).check(&self.batches, &show);
        results.problems.splice(0..0, self.problems.iter().cloned());
        self.conclude(results, arguments)
    }

    /// Concludes a run, with paths shown from the project's root.
    pub fn conclude(&self, results: Results, arguments: &Arguments) -> Report {
        conclude(Results {
            root: self.root(),
            denies_warnings: arguments.denies_warnings(),
            ..results
        })
    }

    /// Like [`Self::check`] without live devices, and on these built-in profiles and no others.
    pub fn check_offline(&mut self, arguments: &Arguments, against: &[&str]) -> Report {
        for batch in &mut self.batches {
            let against = Some(against.iter().copied().map(clcheck_settings::Entry::new).collect());
            // The user's own profiles are not among these.
            let mut except = batch.settings.except.take().unwrap_or_default();
            except.retain(|entry| !stored::built_in(&entry.text).is_empty());
            let offline = clcheck_settings::Settings {
                against,
                except: Some(except),
                no_devices: Some(true),
                ..Default::default()
            };
            batch.settings = offline.over(batch.settings.clone());
        }
        let mut report = self.check(arguments);
        // What is said of devices does not apply here, but what was left out still does.
        let off = self.batches.iter().flat_map(|batch| {
            off_notices(&batch.record, batch.package.as_deref().unwrap_or_default())
        });
        report.notices = off.map(Notice::Other).collect();
        report
    }
}
