//! Opens a package's record for a run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_program::{Inputs, Record, Skipped};
use clcheck_report::CannotCheck;
use clcheck_settings::{Manifest, rust_files, rust_files_under};
use clcheck_text::{Place, files, words};

/// Says which package a record's programs belong to, and which folder their options start from.
pub fn adopt(record: &mut Record, package: &str, folder: &Path) {
    for declaration in record.programs.iter_mut().map(Arc::make_mut) {
        (declaration.package, declaration.folder) = (Some(package.to_owned()), folder.to_owned());
    }
}

/// Reads a stored record. Messages show paths from `workspace`.
///
/// # Errors
/// If it is damaged, of a newer format, or older than what it was made from.
pub fn open_record(
    text: &str,
    package: &str,
    folder: &Path,
    out_dir: &Path,
    workspace: &Path,
) -> Result<Record, Box<CannotCheck>> {
    let rename = |stored: &str| {
        let generated = stored.strip_prefix("$OUT_DIR/").map(|name| out_dir.join(name));
        name_of(&generated.unwrap_or_else(|| folder.join(stored)))
    };
    let refuse = |reason: String| {
        let problem = CannotCheck::new(format!("cannot use the record of `{package}`: {reason}"));
        Box::new(
            problem
                .help(format!("`cargo clean -p {package}` makes the build helper write it again")),
        )
    };
    let shown = |path: &str| files::relative(Path::new(path), workspace);
    let mut record =
        Record::from_toml(text, &rename, &|_| {}).map_err(|error| refuse(error.message))?;
    adopt(&mut record, package, folder);
    if let Some(changed) = changed_file(&record).or_else(|| changed_input(&record)) {
        return Err(refuse(format!(
            "`{}` has changed, but cargo did not run build.rs again; does it call `emit_rerun(false)`?",
            shown(&changed)
        )));
    }
    let manifest = Manifest::load(folder).ok();
    // A record does not store what is guessed.
    for listed in
        manifest.iter().flat_map(|manifest| &manifest.programs).map(|own| &own.declaration)
    {
        let programs = record.programs.iter_mut();
        for program in programs.filter(|own| own.is_listed() && own.outer.name == listed.outer.name)
        {
            Arc::make_mut(program).guessed.clone_from(&listed.guessed);
        }
    }
    if let Some(inputs) = &record.inputs {
        let roots = manifest.as_ref().map_or(&[][..], |manifest| &manifest.roots);
        if let Some(path) = unseen(rust_files(folder, roots), inputs).first() {
            return Err(refuse(format!(
                "`{}` may hold a kernel that the record lacks, and cargo did not run build.rs again",
                shown(path)
            )));
        }
        for path in unseen(rust_files_under(out_dir), inputs) {
            add_late_file(&mut record, Path::new(&path), folder);
        }
    }
    Ok(record)
}

/// The one spelling of a path, by which two places are known to be in one file.
fn name_of(path: &Path) -> String {
    files::tidy(path).to_string_lossy().into_owned()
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
fn changed_file(record: &Record) -> Option<String> {
    let mut seen = HashSet::new();
    let declared = record.programs.iter().filter(|program| program.place.is_some());
    let places = declared.flat_map(|program| {
        program.place.iter().chain(program.source.pieces().map(|(origin, _)| origin))
    });
    let mut recorded = places.map(Place::file).filter(|file| seen.insert(file.path()));
    let changed = recorded.find(|file| {
        files::read(Path::new(file.path())).is_ok_and(|now| now.text() != file.text())
    })?;
    Some(changed.path().to_owned())
}

/// A Rust file or a variable that has another text. One that is absent proves nothing, since tests
/// may run far from where they were built.
fn changed_input(record: &Record) -> Option<String> {
    let inputs = record.inputs.as_ref()?;
    let file = inputs.files.iter().find(|(path, checksum)| {
        let now = files::read_utf8(Path::new(path));
        now.is_ok_and(|now| clcheck_text::checksum(now.text()) != *checksum)
    });
    let variable = inputs.variables.iter().find(|(name, checksum)| {
        std::env::var(name).is_ok_and(|now| clcheck_text::checksum(&now) != *checksum)
    });
    file.or(variable).map(|(name, _)| name.clone())
}

/// Those of these Rust files that may declare a kernel, and that the record knows nothing of.
fn unseen(paths: impl IntoIterator<Item = PathBuf>, inputs: &Inputs) -> Vec<String> {
    let known: HashSet<&String> = inputs.files.iter().map(|(path, _)| path).collect();
    let may_declare = |path: &String| {
        files::read_utf8(Path::new(path)).is_ok_and(|file| Inputs::may_declare(file.text()))
    };
    let names = paths.into_iter().map(|path| name_of(&path));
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
