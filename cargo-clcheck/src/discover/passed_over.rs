//! The packages with kernels that a command line does not select, though a user may think so.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clcheck_discover::{seems_to_have_kernels, walk};
use clcheck_text::files::path_from;
use clcheck_text::words::few;

use super::shell::quoted;
use crate::project::{Workspace, folder_of};

/// A sentence for the other members with kernels, and one for the packages outside the workspace.
pub fn notes(workspace: &Workspace) -> Vec<String> {
    let Some(scope) = &workspace.scope else { return Vec::new() };
    let (root, members) = (workspace.root(), workspace.metadata.workspace_packages());
    let member_at = |folder: &Path| members.iter().find(|member| folder_of(member) == folder);
    let mut open = vec![scope.clone()];
    let near = if *scope == root { members.clone() } else { workspace.selected.iter().collect() };
    for package in near {
        open.push(folder_of(package).to_owned());
        let foreign = package.dependencies.iter().filter(|own| !own.name.starts_with("clcheck"));
        let folders = foreign.filter_map(|own| own.path.clone()).map(PathBuf::from);
        open.extend(folders.filter(|folder| member_at(folder).is_none()));
    }
    let (mut seen, mut with_kernels) = (BTreeSet::new(), BTreeSet::new());
    while let Some(folder) = open.pop() {
        if !seen.insert(folder.clone()) {
            continue;
        }
        let contents = walk(&folder, &root);
        let is_fixture = |inner: &PathBuf| inner.starts_with(folder.join("tests"));
        open.extend(contents.packages.into_iter().filter(|inner| !is_fixture(inner)));
        let is_selected = workspace.selected.iter().any(|package| folder_of(package) == folder);
        // A workspace's root that is no package is not one to name.
        let is_package = folder != root || member_at(&folder).is_some();
        if !is_selected && is_package && seems_to_have_kernels(&folder, &contents.files) {
            with_kernels.insert(folder);
        }
    }
    let (inside, outside): (Vec<_>, Vec<_>) =
        with_kernels.iter().partition(|folder| member_at(folder).is_some());
    let mut notes = Vec::new();
    if !inside.is_empty() {
        let packages = inside.iter().filter_map(|folder| member_at(folder));
        let names: Vec<String> = packages.map(|package| format!("`{}`", package.name)).collect();
        notes.push(format!(
            "the kernels in {} were not checked; `--workspace` selects every member",
            few(&names, "and")
        ));
    }
    if let Some(first) = outside.first() {
        let here = std::env::current_dir().unwrap_or_default();
        let names: Vec<String> =
            outside.iter().map(|own| format!("`{}`", path_from(&here, own))).collect();
        notes.push(format!(
            "the kernels in {} belong to no member of this workspace, and were not checked; run `cargo clcheck --manifest-path {}`",
            few(&names, "and"),
            quoted(&path_from(&here, &first.join("Cargo.toml")))
        ));
    }
    notes
}
