//! Runs kernels on Oclgrind, and turns its reports into problems.
//!
//! `log` collects what all processes write, `report` reads it, `locate` finds each report's
//! place, and `interpret` decides what it means and how far it can be trusted.

mod install;
mod interpret;
mod locate;
mod log;
mod problems;
mod report;
mod synchronisation;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use clcheck_frontend::Outline;
use clcheck_program::{Code, Unit};
use clcheck_report::{CannotCheck, Context, Impact, Kind, Problem, Words};

use self::log::Log;
use crate::protocol::SANITIZER_VARIABLE;

/// Users may set it to 0, since Oclgrind cannot run some kernels with that check.
const UNINITIALISED_VARIABLE: &str = "OCLGRIND_UNINITIALIZED";

/// A program of which kernels were launched.
pub struct Launched {
    /// Its source and options, without the prelude.
    pub unit: Unit,
    /// What the analysis saw in it.
    pub outline: Arc<Outline>,
    /// The kernels that were launched.
    pub kernels: Vec<String>,
    /// How many lines the layer put before the source. The last of them is `#line 1`.
    pub prelude_lines: usize,
}

/// Collects the reports of every process of one run.
pub struct Sanitizer {
    library: PathBuf,
    /// A folder of `.icd` files that names only Oclgrind.
    vendors: PathBuf,
    log: Log,
    finds_uninitialised: bool,
}

/// The build options that Oclgrind gets. Its optimiser would remove some mistakes.
pub fn options(given: &str) -> String {
    format!("{given} -cl-opt-disable")
}

/// The user has turned the check for uninitialised values off.
#[derive(Debug)]
struct UninitialisedIsOff;

impl Kind for UninitialisedIsOff {
    fn class(&self) -> (Code, Impact) {
        (Code::NotAnalysed, Impact::None)
    }

    fn words(&self, _: &Context) -> Words {
        Words::new(format!(
            "uninitialised values were not looked for, since `{UNINITIALISED_VARIABLE}` is 0"
        ))
    }
}

impl Sanitizer {
    /// Finds Oclgrind, and starts to listen in a private folder.
    ///
    /// # Errors
    /// If Oclgrind is not installed, or the folder cannot be used.
    #[allow(clippy::result_large_err)]
    pub fn start(folder: &Path) -> Result<Self, CannotCheck> {
        let library = install::library().ok_or_else(install::missing)?;
        Self::start_with(library, &folder.join("oclgrind")).map_err(|error| {
            let folder = folder.display();
            CannotCheck::new(format!("cannot set up Oclgrind's log in `{folder}`: {error}"))
        })
    }

    fn start_with(library: PathBuf, folder: &Path) -> io::Result<Self> {
        let vendors = folder.join("vendors");
        fs::create_dir_all(&vendors)?;
        let line = [library.as_os_str().as_encoded_bytes(), b"\n"].concat();
        fs::write(vendors.join("oclgrind.icd"), line)?;
        let finds_uninitialised = env::var_os(UNINITIALISED_VARIABLE).is_none_or(|on| on != "0");
        Ok(Self { library, vendors, log: Log::listen(folder.join("log"))?, finds_uninitialised })
    }

    /// The variables that make Oclgrind the application's only driver, with its checks on.
    pub fn variables(&self) -> Vec<(OsString, OsString)> {
        let mut variables: Vec<(&str, OsString)> = vec![
            // Older loaders from Khronos put nothing between the folder and a file's name.
            ("OCL_ICD_VENDORS", self.vendors.join("").into()),
            ("OCLGRIND_LOG", self.log.path().into()),
            ("OCLGRIND_DATA_RACES", "1".into()),
            (UNINITIALISED_VARIABLE, if self.finds_uninitialised { "1" } else { "0" }.into()),
            // Each work-item reports, so one mistake would use up the usual 1,000 and hide the rest.
            ("OCLGRIND_MAX_ERRORS", i32::MAX.to_string().into()),
            ("OCLGRIND_QUICK", "0".into()),
            ("OCLGRIND_INTERACTIVE", "0".into()),
            ("OCLGRIND_UNIFORM_WRITES", "0".into()),
        ];
        if self.finds_uninitialised {
            variables.push((SANITIZER_VARIABLE, "1".into()));
        }
        if env::var_os("OCL_ICD_FILENAMES").is_some() {
            variables.push(("OCL_ICD_FILENAMES", self.library.clone().into()));
        }
        variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    /// What to tell the user if [`Self::variables`] replaces any of their settings for Oclgrind.
    pub(crate) fn notice(&self) -> Option<String> {
        let replaced = self.variables().into_iter().filter(|(name, value)| {
            name.as_encoded_bytes().starts_with(b"OCLGRIND_")
                && env::var_os(name).is_some_and(|given| given != *value)
        });
        let names: Vec<_> = replaced.map(|(name, _)| format!("`{}`", name.display())).collect();
        let list = clcheck_text::words::list(&names, "and");
        (!names.is_empty()).then(|| format!("`--sanitize` replaces your value of {list}"))
    }

    /// One problem for each place, once the application has ended.
    pub fn finish(mut self, launched: &[Launched]) -> Vec<Problem> {
        let mut problems = match self.log.close() {
            Ok(reports) => problems::problems(&reports, launched),
            Err(error) => {
                vec![CannotCheck::new(format!("cannot read Oclgrind's log: {error}")).into()]
            }
        };
        problems.extend((!self.finds_uninitialised).then(|| UninitialisedIsOff.into()));
        problems
    }
}
