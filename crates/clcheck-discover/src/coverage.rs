//! Which of a package's kernels its declared programs leave out.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use clcheck_program::Declaration;
use clcheck_text::files;

use crate::sources::Candidate;

/// For each file, the offsets at which a declared program's text starts or goes on.
pub struct Coverage(HashMap<PathBuf, BTreeSet<usize>>);

impl Coverage {
    /// The coverage of programs whose paths are absolute or relative to `root`.
    pub fn of<'a>(programs: impl Iterator<Item = &'a Declaration>, root: &Path) -> Self {
        let mut starts: HashMap<&str, BTreeSet<usize>> = HashMap::new();
        for program in programs {
            for (origin, _) in program.source.pieces().chain(program.sample_prelude.pieces()) {
                starts.entry(origin.file().path()).or_default().insert(origin.range().start);
            }
        }
        Self(
            starts
                .into_iter()
                .map(|(path, starts)| (files::tidy(&root.join(path)), starts))
                .collect(),
        )
    }

    pub(crate) fn has(&self, candidate: &Candidate) -> bool {
        if let Some(path) = &candidate.path {
            return self.0.contains_key(path);
        }
        // A listed string may start with an `#include`, which gives way to its header.
        let mut written =
            candidate.text.pieces().filter(|(origin, _)| !origin.text().trim().is_empty());
        written.all(|(origin, replacement)| {
            let starts = self.0.get(&PathBuf::from(origin.file().path()));
            replacement.is_some()
                || origin.text().trim_start().starts_with("#include") && starts.is_some()
                || starts.is_some_and(|starts| starts.range(origin.range()).next().is_some())
        })
    }
}
