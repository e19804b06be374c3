//! Opens a package's record for a run.

use std::collections::HashSet;
use std::path::Path;

use clcheck_judge::Finding;
use clcheck_program::Record;
use clcheck_text::{Place, files};

/// Reads a record, with its files named relative to the workspace.
///
/// # Errors
/// If it is damaged, of a newer format, or older than the files that it was made from.
pub fn open_record(
    text: &str,
    package: &str,
    folder: &Path,
    out_dir: &Path,
    workspace: &Path,
) -> Result<Record, Box<Finding>> {
    let rename = |stored: &str| {
        let path = stored
            .strip_prefix("$OUT_DIR/")
            .map_or_else(|| folder.join(stored), |generated| out_dir.join(generated));
        files::relative(&path, workspace)
    };
    let adopt = |declaration: &mut clcheck_program::Declaration| {
        declaration.package = Some(package.to_owned());
        declaration.folder = folder.to_owned();
    };
    let refuse = |message: String| {
        let finding =
            Finding::cannot_check(format!("cannot use the record of `{package}`: {message}"));
        Box::new(
            finding
                .help(format!("`cargo clean -p {package}` makes the build helper write it again")),
        )
    };
    let record = Record::from_toml(text, &rename, &adopt).map_err(|error| refuse(error.message))?;
    match changed_file(&record, workspace) {
        Some(path) => Err(refuse(format!(
            "`{path}` has changed, but cargo did not run build.rs again; does it call `emit_rerun(false)`?"
        ))),
        None => Ok(record),
    }
}

/// A file of a `cl_kernel!` that no longer has the recorded text.
fn changed_file(record: &Record, workspace: &Path) -> Option<String> {
    let mut seen = HashSet::new();
    let declared = record.programs.iter().filter(|program| program.place.is_some());
    let places = declared.flat_map(|program| {
        program.place.iter().chain(program.source.pieces().map(|(origin, _)| origin))
    });
    let mut recorded = places.map(Place::file).filter(|file| seen.insert(file.path()));
    let changed = recorded.find(|file| {
        files::read(&workspace.join(file.path())).is_ok_and(|now| now.text() != file.text())
    })?;
    Some(changed.path().to_owned())
}
