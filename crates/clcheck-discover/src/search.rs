//! Searches one package for kernels that are not declared.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clcheck_judge::parallel;
use clcheck_rust::skim;
use clcheck_text::files;
use clcheck_text::words::few;

use crate::coverage::Coverage;
use crate::found::{self, Found};
use crate::join::Joiner;
use crate::sources;
use crate::walk::has_ending;

/// How many candidates of one package are analysed, and how large they may be with their headers.
const MOST_FOUND: usize = 300;
const MOST_BYTES: usize = 64 << 20;

/// The result of searching a package.
pub struct Search {
    /// The undeclared files and strings with kernels, whole programs first.
    pub found: Vec<Found>,
    /// Sentences on what was not searched, and on kernel files that no program uses.
    pub notes: Vec<String>,
    /// Whether the package has tests.
    pub has_tests: bool,
    /// Whether the package calls OpenCL's C functions, which needs no binding crate.
    pub calls_opencl: bool,
}

/// Searches the package in `folder`, of the workspace at `root`.
pub fn search(package: &str, folder: &Path, root: &Path, coverage: &Coverage) -> Search {
    let sources = sources::gather(folder, root);
    let joiner = Joiner::new(&sources);
    let undeclared = joiner.undeclared(coverage);
    let mut mains = undeclared.clone();
    mains.retain(|&index| !joiner.kernels(index).is_empty());
    let mut notes = sources.notes.clone();
    mains.sort_by_key(|&index| sources.candidates[index].is_test);
    let mut bytes = 0;
    let fits_budget = |index: &&usize| {
        bytes += joiner.size(**index);
        bytes <= MOST_BYTES
    };
    let analysed = mains.iter().take(MOST_FOUND).take_while(fits_budget).count();
    if analysed < mains.len() {
        notes.push(format!(
                "{} more with kernels in `{package}` went unread, past the limit of {MOST_FOUND} programs or {} MiB",
                mains.len() - analysed,
                MOST_BYTES >> 20
            ));
        mains.truncate(analysed);
    }
    let classify = |&index: &usize| found::classify(package, &sources, &joiner, index, root);
    let mut found = parallel::map(&mains, usize::MAX, classify);
    let used: HashSet<&usize> = found.iter().flat_map(|found| &found.parts).collect();
    let unused: Vec<String> = (undeclared.iter().filter(|index| !used.contains(index)))
        .map(|&index| &sources.candidates[index])
        .filter(|candidate| candidate.is_kernel_file() && candidate.kernels.is_empty())
        .map(|candidate| format!("`{}`", candidate.title))
        .collect();
    if !unused.is_empty() {
        notes.push(format!(
            "there is no kernel in {}, and no program was seen to use what is there",
            few(&unused, "or")
        ));
    }
    found.sort_by_key(|own| (own.kind, own.is_test));
    let hints = &sources.hints;
    Search { found, notes, has_tests: hints.has_tests, calls_opencl: hints.calls_opencl }
}

/// Sentences on the kernels of the package in `folder` that its declared programs leave out.
pub fn unlisted(package: &str, folder: &Path, root: &Path, coverage: &Coverage) -> Vec<String> {
    let sources = sources::gather(folder, root);
    let joiner = Joiner::new(&sources);
    let (mut with_kernels, mut others) = (Vec::new(), Vec::new());
    for index in joiner.undeclared(coverage) {
        let candidate = &sources.candidates[index];
        if candidate.is_test {
            continue;
        }
        if !joiner.kernels(index).is_empty() {
            with_kernels.push(candidate.title.clone());
        } else if candidate.is_kernel_file() {
            // Macros may make kernels that a quick look does not see.
            others.push(candidate.title.clone());
        }
    }
    let mut notes = sources.notes.clone();
    if !with_kernels.is_empty() {
        notes.push(format!(
            "no program of `{package}` has the kernels in {}, so they were not checked; `cargo clcheck test` checks all that the tests build",
            few(&with_kernels, "and")
        ));
    }
    if !others.is_empty() {
        notes.push(format!("no program of `{package}` uses {}", few(&others, "or")));
    }
    notes
}

/// A quick look at a package's files, which reads Rust only as text.
pub fn seems_to_have_kernels(folder: &Path, paths: &[PathBuf]) -> bool {
    let manifest = files::read(&folder.join("Cargo.toml"));
    let has_kernel = |path: &PathBuf| {
        let file = path.is_file().then(|| files::read(path).ok()).flatten();
        file.is_some_and(|file| match has_ending(path, &["rs"]) {
            true => ["cl_kernel!", "kernel void"].iter().any(|sign| file.text().contains(sign)),
            false => !skim::kernels(file.text()).is_empty(),
        })
    };
    manifest.is_ok_and(|file| file.text().contains("clcheck.programs"))
        || paths.iter().any(has_kernel)
}
