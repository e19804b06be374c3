//! Opens a package's record for a run.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clcheck_judge::Finding;
use clcheck_program::{Declaration, Inputs, Record, Skipped};
use clcheck_settings::{Manifest, rust_files, rust_files_under};
use clcheck_text::{Place, SourceFile, files, words};

/// Reads a record, with its files named relative to the workspace.
///
/// # Errors
/// If it is damaged, of a newer format, or older than what it was made from.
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
    let manifest = LazyCell::new(|| Manifest::load(folder).ok());
    let adopt = |declaration: &mut Declaration| {
        declaration.package = Some(package.to_owned());
        declaration.folder = folder.to_owned();
        if declaration.is_listed()
            && let Some(manifest) = &*manifest
        {
            declaration.guessed = guesses(manifest, &declaration.outer.name, workspace);
        }
    };
    let refuse = |message: String| {
        let finding =
            Finding::cannot_check(format!("cannot use the record of `{package}`: {message}"));
        Box::new(
            finding
                .help(format!("`cargo clean -p {package}` makes the build helper write it again")),
        )
    };
    let mut record =
        Record::from_toml(text, &rename, &adopt).map_err(|error| refuse(error.message))?;
    if let Some(changed) =
        changed_file(&record, workspace).or_else(|| changed_input(&record, workspace))
    {
        return Err(refuse(format!(
            "`{changed}` has changed, but cargo did not run build.rs again; does it call `emit_rerun(false)`?"
        )));
    }
    if let Some(inputs) = &record.inputs {
        let roots = manifest.as_ref().map_or(&[][..], |manifest| &manifest.roots);
        if let Some(path) = unseen(rust_files(folder, roots), inputs, workspace).first() {
            return Err(refuse(format!(
                "`{path}` may hold a kernel that the record lacks, and cargo did not run build.rs again"
            )));
        }
        for path in unseen(rust_files_under(out_dir), inputs, workspace) {
            add_late_file(&mut record, &workspace.join(path), folder);
        }
    }
    Ok(record)
}

/// The `guessed` of a listed program, with the manifest named relative to the workspace.
fn guesses(manifest: &Manifest, program: &str, workspace: &Path) -> Vec<(String, Option<Place>)> {
    let shown = |place: &Place| {
        let path = files::relative(Path::new(place.file().path()), workspace);
        Place::new(&SourceFile::exact(path, place.file().text()), place.range())
    };
    let listed = manifest.programs.iter().map(|listed| &listed.declaration);
    let guessed = listed.filter(|own| own.outer.name == program).flat_map(|own| &own.guessed);
    guessed.map(|(name, place)| (name.clone(), place.as_ref().map(shown))).collect()
}

/// A sentence for each group of a package's kernels that the configuration leaves out.
pub fn off_notices(record: &Record, package: &str) -> Vec<String> {
    let notice = |switch: &String| {
        let group = record.off.iter().filter(|off| off.switch == *switch);
        let names = words::distinct(group.map(|off| format!("`{}`", off.name)));
        let (verb, pronoun) = if names.len() == 1 { ("is", "it") } else { ("are", "them") };
        let names = words::list(names, "and");
        format!(
            "{names} of `{package}` {verb} off in this configuration, and so not checked; {switch} turns {pronoun} on"
        )
    };
    words::distinct(record.off.iter().map(|off| &off.switch)).into_iter().map(notice).collect()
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

/// A Rust file or a variable that has another text. One that is absent proves nothing, since tests
/// may run far from where they were built.
fn changed_input(record: &Record, workspace: &Path) -> Option<String> {
    let inputs = record.inputs.as_ref()?;
    let file = inputs.files.iter().find(|(path, checksum)| {
        let now = files::read_utf8(&workspace.join(path));
        now.is_ok_and(|now| clcheck_text::checksum(now.text()) != *checksum)
    });
    let variable = inputs.variables.iter().find(|(name, checksum)| {
        std::env::var(name).is_ok_and(|now| clcheck_text::checksum(&now) != *checksum)
    });
    file.or(variable).map(|(name, _)| name.clone())
}

/// Those of these Rust files that may declare a kernel, and that the record knows nothing of.
fn unseen(
    paths: impl IntoIterator<Item = PathBuf>,
    inputs: &Inputs,
    workspace: &Path,
) -> Vec<String> {
    let known: HashSet<&String> = inputs.files.iter().map(|(path, _)| path).collect();
    let may_declare = |path: &String| {
        files::read_utf8(&workspace.join(path)).is_ok_and(|file| Inputs::may_declare(file.text()))
    };
    let names = paths.into_iter().map(|path| files::relative(&path, workspace));
    names.filter(|name| !known.contains(name)).filter(may_declare).collect()
}

/// Accounts for kernels in a file that the build script generated, and the helper did not read.
fn add_late_file(record: &mut Record, path: &Path, folder: &Path) {
    let name = files::relative(path, folder);
    let has_kernel = files::read_utf8(path).is_ok_and(|file| file.text().contains("cl_kernel!"));
    if has_kernel && record.skipped.iter().all(|skipped| skipped.name != name) {
        let reason =
            "the build helper did not see this generated file; write it before calling `record`";
        record.skipped.push(Skipped {
            name,
            place: None,
            reason: reason.into(),
            allow: Vec::new(),
        });
    }
}
