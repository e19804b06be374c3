//! The Rust files of a package, whether or not a module reaches them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clcheck_text::{files, walk};

use crate::Root;

/// The Rust files in cargo's usual folders of a package, and in those of its roots.
pub fn rust_files(folder: &Path, roots: &[Root]) -> BTreeSet<PathBuf> {
    let usual = ["src", "examples", "tests", "benches"].map(|home| folder.join(home));
    let beside_roots = roots.iter().filter_map(|root| root.path.parent()).map(files::tidy);
    let mut homes: Vec<_> =
        beside_roots.filter(|home| home.starts_with(folder)).chain(usual).collect();
    homes.sort();
    homes.dedup_by(|inner, outer| inner.starts_with(outer));
    homes.iter().flat_map(|home| rust_files_under(home)).collect()
}

/// The Rust files under a folder, apart from hidden ones, other packages' and build output.
pub fn rust_files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_own = |inner: &Path| {
        let inner = folder.join(inner);
        !walk::is_hidden(&inner)
            && !walk::is_generated(&inner)
            && !inner.join("Cargo.toml").exists()
    };
    let mut paths = walk::files(folder, usize::MAX, is_own);
    paths.retain(|path| path.extension() == Some("rs".as_ref()) && !walk::is_hidden(path));
    let folder = folder.to_owned();
    paths.into_iter().map(move |path| folder.join(path)).filter(|path| path.is_file())
}
