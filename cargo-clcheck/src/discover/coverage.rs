//! Which of a package's kernels its declared programs leave out.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use cargo_metadata::Package;
use clcheck_runner::Notice;
use clcheck_text::files;

use super::describe::few;
use super::join::Joiner;
use super::passed_over;
use super::sources::{self, Piece};
use super::walk::walk;
use crate::project::{Project, folder_of};

/// For each file, the offsets at which a declared program's text starts or goes on.
pub struct Coverage(HashMap<PathBuf, BTreeSet<usize>>);

impl Coverage {
    pub fn of(project: &Project) -> Self {
        let mut starts: HashMap<&str, BTreeSet<usize>> = HashMap::new();
        for program in project.batches.iter().flat_map(|batch| &batch.record.programs) {
            for (origin, _) in program.source.pieces().chain(program.sample_prelude.pieces()) {
                starts.entry(origin.file().path()).or_default().insert(origin.range().start);
            }
        }
        let root = project.root();
        Self(
            starts
                .into_iter()
                .map(|(path, starts)| (files::tidy(&root.join(path)), starts))
                .collect(),
        )
    }

    pub fn has(&self, piece: &Piece) -> bool {
        if let Some(path) = &piece.path {
            return self.0.contains_key(path);
        }
        // A listed string may start with an `#include`, which gives way to its header.
        let mut written =
            piece.text.pieces().filter(|(origin, _)| !origin.text().trim().is_empty());
        written.all(|(origin, replacement)| {
            let starts = self.0.get(&PathBuf::from(origin.file().path()));
            replacement.is_some()
                || origin.text().trim_start().starts_with("#include") && starts.is_some()
                || starts.is_some_and(|starts| starts.range(origin.range()).next().is_some())
        })
    }
}

/// Sentences on the kernels that a check leaves out, and on what could not be searched for more.
pub fn unlisted_notices(project: &Project) -> Vec<Notice> {
    let Some(workspace) = &project.workspace else { return Vec::new() };
    let (root, coverage) = (project.root(), Coverage::of(project));
    let mut programs = project.batches.iter().flat_map(|batch| &batch.record.programs);
    let lists_programs = programs.any(|program| program.is_listed());
    let mut notes = Vec::new();
    for package in &workspace.selected {
        let (name, folder) = (package.name.as_str(), folder_of(package));
        let declares = project.batches.iter().any(|batch| batch.package.as_deref() == Some(name));
        if lists_programs
            || (!declares && passed_over::seems_to_have_kernels(folder, &walk(folder, &root).files))
        {
            notes.extend(unlisted(package, &root, &coverage));
        }
    }
    notes.extend(passed_over::notes(workspace));
    notes.into_iter().map(Notice::Other).collect()
}

fn unlisted(package: &Package, root: &Path, coverage: &Coverage) -> Vec<String> {
    let sources = sources::gather(folder_of(package), root);
    let joiner = Joiner::new(&sources, folder_of(package));
    let left = sources.pieces.iter().enumerate().filter(|(index, piece)| {
        !piece.is_test && !coverage.has(piece) && !joiner.is_subordinate(*index)
    });
    let (mut with_kernels, mut others) = (Vec::new(), Vec::new());
    for (index, piece) in left {
        if !joiner.kernels(index).is_empty() {
            with_kernels.push(piece.title.clone());
        } else if piece.is_kernel_file() {
            // Macros may make kernels that a quick look does not see.
            others.push(piece.title.clone());
        }
    }
    let mut notes = sources.notes.clone();
    if !with_kernels.is_empty() {
        notes.push(format!(
            "no program of `{}` has the kernels in {}, so they were not checked; `cargo clcheck test` checks all that the tests build",
            package.name,
            few(&with_kernels, "and")
        ));
    }
    if !others.is_empty() {
        notes.push(format!("no program of `{}` uses {}", package.name, few(&others, "or")));
    }
    notes
}
