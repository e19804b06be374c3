//! Which of a package's kernels its declared programs leave out.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use clcheck_runner::Notice;
use clcheck_text::files;

use super::describe::few;
use super::join::Joiner;
use super::sources::{self, Piece};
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

/// If the manifest lists programs, a sentence for each package that has kernels besides.
pub fn unlisted_notices(project: &Project) -> Vec<Notice> {
    let mut programs = project.batches.iter().flat_map(|batch| &batch.record.programs);
    if !programs.any(|program| program.is_listed()) {
        return Vec::new();
    }
    let (root, coverage) = (project.root(), Coverage::of(project));
    let notice = |package: &cargo_metadata::Package| {
        let sources = sources::gather(folder_of(package), &root);
        let joiner = Joiner::new(&sources, folder_of(package));
        let left = sources.pieces.iter().enumerate().filter(|(index, piece)| {
            !piece.is_test
                && !coverage.has(piece)
                && !joiner.is_subordinate(*index)
                && !joiner.kernels(*index).is_empty()
        });
        let titles: Vec<String> = left.map(|(_, piece)| piece.title.clone()).collect();
        (!titles.is_empty()).then(|| {
            format!(
                "no program of `{}` has the kernels in {}, so they were not checked; `cargo clcheck test` checks all that the tests build",
                package.name,
                few(&titles, "and")
            )
        })
    };
    project
        .workspace
        .iter()
        .flat_map(|workspace| &workspace.selected)
        .filter_map(notice)
        .map(Notice::Other)
        .collect()
}
