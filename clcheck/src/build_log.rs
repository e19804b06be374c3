//! Maps an application's own build log back to its files.

use std::fmt;

use clcheck_device::log::{self, Build};
use clcheck_judge::Checker;
use clcheck_profile::Profile as Description;
use clcheck_program::{Declaration, LintLevels};
use clcheck_text::limits::with_stack;
use clcheck_text::words::printable;
use clcheck_text::{Place, SourceText};

use crate::{Checkable, Profile};

/// An error in a driver's build log, at its place in the user's own files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError {
    message: String,
    place: Option<Place>,
}

impl BuildError {
    /// The driver's words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, if the log gives a position.
    pub fn file(&self) -> Option<&str> {
        Some(self.place.as_ref()?.file().path())
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        Some(self.place.as_ref()?.start().line)
    }

    /// The column, in characters and counted from 1.
    pub fn column(&self) -> Option<usize> {
        Some(self.place.as_ref()?.start().column)
    }
}

/// Writes `file:line:column: error: message`.
impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        f.write_str(&printable(&format!("{place}error: {}", self.message)))
    }
}

impl std::error::Error for BuildError {}

/// The errors in the log that `device` gave for exactly this program's `source()`.
///
/// If the application adds text of its own, describe the whole as a [`Program`](crate::Program).
///
/// ```
/// let program = clcheck::Program::new("fill", "#define N 4\n")
///     .part("fill.cl", "kernel void fill(global int *v) {\n    v[0] = M;\n}");
/// let device = clcheck::Profile::built_in("nvidia-h200").unwrap();
/// let log = "<kernel>:3:12: error: use of undeclared identifier 'M'";
///
/// let errors = clcheck::map_build_log(&program, &device, log);
/// assert_eq!(errors[0].to_string(), "fill.cl:2:12: error: use of undeclared identifier 'M'");
/// ```
pub fn map_build_log(program: &impl Checkable, device: &Profile, log: &str) -> Vec<BuildError> {
    let device: &Description = device;
    let unsampled = Declaration {
        sample_prelude: SourceText::default(),
        ..Declaration::clone(&program.__declaration())
    };
    let unit = &std::sync::Arc::new(unsampled).units()[0];
    let outline = with_stack(|| Checker::new(unit, &LintLevels::new()).judge(device).outline);
    let errors = log::errors(
        log,
        Build { source: &unit.source, outline: &outline, honours_line: log::honours_line(device) },
    );
    errors
        .into_iter()
        .map(|error| BuildError { message: error.message, place: error.place })
        .collect()
}
