//! Runs kernels on Oclgrind, and turns its reports into findings.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use clcheck_frontend::Outline;
use clcheck_judge::Finding;
use clcheck_program::Unit;

/// A program of which kernels were launched.
pub struct Launched {
    /// Its source and options, without the prelude.
    pub unit: Unit,
    /// What the analysis saw in it.
    pub outline: Arc<Outline>,
    /// The kernels that were launched.
    pub kernels: Vec<String>,
    /// How many lines the layer put before the source.
    pub prelude_lines: usize,
}

/// Collects the reports of every process of one run.
pub struct Sanitizer {}

/// The build options that Oclgrind gets. Its optimiser would remove some mistakes.
pub fn options(given: &str) -> String {
    format!("{given} -cl-opt-disable")
}

impl Sanitizer {
    /// Finds Oclgrind, and starts to listen in a private folder.
    #[allow(clippy::result_large_err)]
    pub fn start(_folder: &Path) -> Result<Self, Finding> {
        Err(Finding::cannot_check("this build cannot read Oclgrind's reports"))
    }

    /// The variables that the application needs.
    pub fn variables(&self) -> Vec<(OsString, OsString)> {
        Vec::new()
    }

    /// The findings, once the application has ended.
    pub fn finish(self, _launched: &[Launched]) -> Vec<Finding> {
        Vec::new()
    }
}
