//! Lists the files under a folder.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

/// Whether a file in a folder marks it as build output, a vendored crate or a Python environment.
pub fn is_generated(folder: &Path) -> bool {
    let marks = ["CACHEDIR.TAG", ".cargo-checksum.json", "pyvenv.cfg"];
    marks.iter().any(|mark| folder.join(mark).exists())
}

/// The files under `root`, relative to it, level by level and in the order of their names.
///
/// It enters the folders whose relative path `enters` accepts, and follows no link to a folder. It
/// ends after `limit` files and folders.
pub fn files(root: &Path, mut limit: usize, enters: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut paths, mut folders) = (Vec::new(), VecDeque::from([PathBuf::new()]));
    while let Some(folder) = folders.pop_front() {
        let Ok(entries) = fs::read_dir(root.join(&folder)) else { continue };
        let mut entries: Vec<_> = entries.flatten().take(limit).collect();
        limit -= entries.len();
        entries.sort_by_cached_key(DirEntry::file_name);
        for entry in entries {
            let path = folder.join(entry.file_name());
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                paths.push(path);
            } else if enters(&path) {
                folders.push_back(path);
            }
        }
    }
    paths
}

/// Whether the last part of a path starts with a dot.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
