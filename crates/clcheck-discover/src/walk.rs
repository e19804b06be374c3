//! The files of one package that may hold kernels.
//!
//! This walk obeys `.gitignore` and follows links, which `clcheck_text::walk` does not.

use std::path::{Path, PathBuf};

use clcheck_text::files;
use ignore::{DirEntry, WalkBuilder};

pub const KERNEL_ENDINGS: [&str; 5] = ["cl", "ocl", "clh", "clc", "opencl"];
/// Such a file counts only if it has a kernel, or if Rust names it.
pub const C_ENDINGS: [&str; 2] = ["c", "h"];

const MOST_ENTRIES: usize = 200_000;

/// What a package's folder holds, apart from build output and whatever is hidden or ignored.
#[derive(Default)]
pub struct Contents {
    /// Its own Rust, OpenCL C and C files.
    pub files: Vec<PathBuf>,
    /// The folders of the packages inside it.
    pub packages: Vec<PathBuf>,
    /// What could not be searched, as sentences.
    pub notes: Vec<String>,
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Lists the package in a folder, of the workspace at `root`.
pub fn walk(package: &Path, root: &Path) -> Contents {
    let (sender, packages) = std::sync::mpsc::channel();
    let (target, home) = (package.join("target"), package.canonicalize().unwrap_or_default());
    let is_own = move |entry: &DirEntry| {
        let path = entry.path();
        if entry.depth() == 0 || !entry.file_type().is_some_and(|kind| kind.is_dir()) {
            return true;
        }
        let is_repeat = |real: PathBuf| real.starts_with(&home) || home.starts_with(&real);
        if path == target
            || entry.file_name() == "node_modules"
            || clcheck_text::walk::is_generated(path)
            || (entry.path_is_symlink() && path.canonicalize().is_ok_and(is_repeat))
        {
            return false;
        }
        let is_package = path.join("Cargo.toml").exists();
        if is_package {
            let _ = sender.send(path.to_owned());
        }
        !is_package
    };
    let mut builder = WalkBuilder::new(package);
    let mut entries =
        builder.follow_links(true).filter_entry(is_own).sort_by_file_name(Ord::cmp).build();
    let is_wanted = |path: &Path| {
        [&["rs"][..], &KERNEL_ENDINGS, &C_ENDINGS].iter().any(|endings| has_ending(path, endings))
    };
    let mut contents = Contents::default();
    for entry in entries.by_ref().take(MOST_ENTRIES) {
        match entry {
            Ok(entry) if is_wanted(entry.path()) => contents.files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                // A loop of links hides nothing, nor does a broken link to some other kind of file.
                if let Some((path, cause)) = path_of(&error).zip(error.io_error())
                    && (path.is_dir() || has_ending(path, &KERNEL_ENDINGS))
                {
                    contents.notes.push(unreadable(path, root, &cause.kind()));
                }
            }
        }
    }
    if entries.next().is_some() {
        contents.notes.push(format!(
            "the search of `{}` ended at the limit of {MOST_ENTRIES} files and folders",
            package.display()
        ));
    }
    contents.packages = packages.try_iter().collect();
    contents
}

/// The note for a file or folder that may hold kernels.
pub fn unreadable(path: &Path, root: &Path, cause: &dyn std::fmt::Display) -> String {
    format!("cannot read `{}`: {cause}", files::relative(path, root))
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}
