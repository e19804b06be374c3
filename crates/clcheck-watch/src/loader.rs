//! Gets the layer into an application, by way of the OpenCL loader.

use std::ffi::OsString;
use std::path::Path;

use clcheck_judge::Finding;

/// Unpacks the layer in a private folder, and returns the variables that make a loader use it.
pub fn install(_folder: &Path) -> Result<Vec<(OsString, OsString)>, Finding> {
    Err(Finding::cannot_check("this build of clcheck has no layer to watch an application with"))
}

/// Why a run may have ended without a word from the layer.
pub fn why_not_loaded() -> Finding {
    Finding::cannot_check("the command made no OpenCL call that clcheck could see")
}
