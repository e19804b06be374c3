//! Gathers what may be OpenCL C in a package: files, and strings in its Rust.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_rust::skim;
use clcheck_rust::strings::{RustFile, RustString};
use clcheck_text::files::path_from;
use clcheck_text::limits::SOURCE_BYTES;
use clcheck_text::{Place, SourceFile, SourceText, files};

use crate::hints::Hints;
use crate::walk::{self, C_ENDINGS, KERNEL_ENDINGS, has_ending};

/// Other languages that may seem to have kernels, and text that may quote one.
const FOREIGN_ENDINGS: [&str; 11] =
    ["rs", "md", "metal", "cu", "cuh", "hip", "py", "html", "json", "toml", "snap"];
/// A Rust file with none of these, and no string in capitals, has nothing to say about kernels.
const SIGNS: [&str; 10] = [
    "kernel", "KERNEL", "include_", "#define", "typedef", "-D", ".cl", "cmplr_", "-cl-", "replace",
];

const MOST_BYTES: u64 = 128 << 20;

/// A file or a string that may be a program, or part of one.
pub struct Candidate {
    /// The name in output: the file, and a string's line.
    pub title: String,
    /// A name for its program.
    pub name: String,
    /// The entry for the manifest's `files`, unless a string has no unique name.
    pub entry: Option<String>,
    pub place: Place,
    pub text: SourceText,
    /// The path, if the candidate is a whole file.
    pub path: Option<PathBuf>,
    pub holes: Vec<String>,
    pub kernels: Vec<String>,
    /// The Rust file and the offset that hold or name the candidate.
    pub mention: Option<(PathBuf, usize)>,
    pub is_test: bool,
    /// Whether Rust uses the file only inside a longer string, which is a candidate itself.
    pub is_consumed: bool,
}

impl Candidate {
    /// Whether the file's extension is one of OpenCL C's.
    pub fn is_kernel_file(&self) -> bool {
        self.path.as_deref().is_some_and(|path| has_ending(path, &KERNEL_ENDINGS))
    }
}

/// A package's candidates, and what its Rust says about building them.
#[derive(Default)]
pub struct PackageSources {
    /// The folder of its manifest.
    pub folder: PathBuf,
    pub candidates: Vec<Candidate>,
    pub hints: Hints,
    /// What could not be read, as sentences.
    pub notes: Vec<String>,
}

/// How Rust refers to a file.
struct FileReference {
    mention: (PathBuf, usize),
    is_test: bool,
    is_consumed: bool,
    is_declared: bool,
}

struct Gatherer<'a> {
    package: &'a Path,
    root: &'a Path,
    sources: PackageSources,
    references: BTreeMap<PathBuf, FileReference>,
    /// How many more bytes may be read.
    budget: u64,
    unread: usize,
}

/// Reads the package in a folder, of the workspace at `root`.
pub fn gather(package: &Path, root: &Path) -> PackageSources {
    let contents = walk::walk(package, root);
    let mut gatherer = Gatherer {
        package,
        root,
        sources: PackageSources {
            folder: package.to_owned(),
            notes: contents.notes,
            ..PackageSources::default()
        },
        references: BTreeMap::new(),
        budget: MOST_BYTES,
        unread: 0,
    };
    let (rust, mut others): (Vec<_>, Vec<_>) =
        contents.files.into_iter().partition(|path| has_ending(path, &["rs"]));
    rust.iter().for_each(|path| gatherer.read_rust(path));
    // C files come last, as the least likely to be worth the budget.
    others.sort_by_key(|path| has_ending(path, &C_ENDINGS));
    let mut seen = HashSet::new();
    let named: Vec<PathBuf> = gatherer.references.keys().cloned().collect();
    for path in named.into_iter().chain(others).filter(|path| seen.insert(path.clone())) {
        gatherer.read_file(path);
    }
    let Gatherer { mut sources, unread, .. } = gatherer;
    if unread > 0 {
        let limit = MOST_BYTES >> 20;
        sources.notes.push(format!(
            "{unread} files were not read, being past the limit of {limit} MiB in all"
        ));
    }
    sources.candidates.sort_by_cached_key(|candidate| {
        (candidate.place.file().path().to_owned(), candidate.place.range().start)
    });
    sources
}

impl Gatherer<'_> {
    /// A file's text, unless it is no plain file or there is no budget left.
    fn read(&mut self, path: &Path) -> Option<std::io::Result<Arc<SourceFile>>> {
        // A file that is too large is refused once that much of it is read.
        let size =
            path.metadata().ok().filter(std::fs::Metadata::is_file)?.len().min(SOURCE_BYTES as u64);
        let Some(budget) = self.budget.checked_sub(size) else {
            self.unread += 1;
            return None;
        };
        self.budget = budget;
        Some(files::read(path))
    }

    fn note_unreadable(&mut self, path: &Path, cause: &dyn std::fmt::Display) {
        self.sources.notes.push(walk::unreadable(path, self.root, cause));
    }

    fn is_in_tests(&self, path: &Path) -> bool {
        let inner = path.strip_prefix(self.package).unwrap_or(Path::new("")).with_extension("");
        inner.iter().any(|part| part == "tests" || part == "benches")
    }

    fn read_rust(&mut self, path: &Path) {
        let file = match self.read(path) {
            Some(Ok(file)) => file,
            Some(Err(error)) => return self.note_unreadable(path, &error),
            None => return,
        };
        self.sources.hints.read_code(file.text());
        let names_a_macro = |three: &[u8]| {
            three[0] == b'"' && three[1].is_ascii_uppercase() && !three[2].is_ascii_lowercase()
        };
        if !SIGNS.iter().any(|sign| file.text().contains(sign))
            && !file.text().as_bytes().windows(3).any(names_a_macro)
        {
            return;
        }
        let rust = match RustFile::of(&file, self.package) {
            Ok(rust) => rust,
            Err(cause)
                if ["kernel ", "include_", ".cl\""]
                    .iter()
                    .any(|sign| file.text().contains(sign)) =>
            {
                return self.note_unreadable(path, &cause);
            }
            Err(_) => return,
        };
        for (included, cause) in &rust.unread {
            let may_hide_kernels = match has_ending(included, &KERNEL_ENDINGS) {
                // A kernel file that exists is read again later, and gets its note then.
                true => !included.exists(),
                false => included.exists() && !has_ending(included, &FOREIGN_ENDINGS),
            };
            if may_hide_kernels && !file.text().contains("cl_kernel") {
                let name = included.file_name().unwrap_or_default().to_string_lossy();
                let rust = files::relative(path, self.root);
                self.sources
                    .notes
                    .push(format!("cannot read `{name}`, which `{rust}` includes: {cause}"));
            }
        }
        let is_test_file = self.is_in_tests(path);
        for string in &rust.strings {
            let is_test = is_test_file || string.context.is_test;
            let mention = (path.to_owned(), string.place.range().start);
            for named in self.files_named_by(string) {
                let is_consumed = !string.is_file && !string.files.is_empty();
                let is_declared = string.context.is_declared;
                let reference =
                    FileReference { mention: mention.clone(), is_test, is_consumed, is_declared };
                let known = self.references.entry(named).or_insert(reference);
                known.is_test &= is_test;
                known.is_consumed &= is_consumed;
                known.is_declared |= is_declared;
            }
            if string.is_file || string.context.is_declared {
                continue;
            }
            let text = string.text.to_text();
            if string.files.is_empty() {
                self.sources.hints.read_string(&text, !string.kernels.is_empty());
            }
            let own_name = rust.own_name(string).filter(|_| string.holes.is_empty());
            let may_define = own_name.is_some() && (text.contains("#define") || text.contains(';'));
            let is_foreign = string.files.iter().any(|file| has_ending(file, &FOREIGN_ENDINGS));
            if is_foreign || (string.kernels.is_empty() && !may_define) {
                continue;
            }
            let name = own_name.or(string.names().next()).unwrap_or("program");
            let place = match (&string.files[..], string.text.place(0..0)) {
                ([_], Some(start)) if !string.holes.is_empty() => start,
                _ => string.place.clone(),
            };
            let shown = files::relative(Path::new(place.file().path()), self.root);
            self.sources.candidates.push(Candidate {
                title: format!("{shown}:{} ({name})", place.start().line),
                name: name.to_owned(),
                entry: own_name.map(|name| format!("{}#{name}", path_from(self.package, path))),
                place,
                text: string.text.clone(),
                path: None,
                holes: string.holes.clone(),
                kernels: string.kernels.clone(),
                mention: Some(mention),
                is_test,
                is_consumed: false,
            });
        }
    }

    /// The files that a string includes, or else the kernel file that the string is the path of.
    fn files_named_by(&self, string: &RustString) -> Vec<PathBuf> {
        if !string.files.is_empty() {
            return string
                .files
                .iter()
                .filter(|file| !has_ending(file, &FOREIGN_ENDINGS))
                .cloned()
                .collect();
        }
        let text = string.text.to_text();
        if !has_ending(Path::new(&*text), &KERNEL_ENDINGS) {
            return Vec::new();
        }
        let paths = [self.package, self.root].map(|folder| files::tidy(&folder.join(&*text)));
        paths
            .into_iter()
            .find(|path| path.starts_with(self.root) && path.is_file())
            .into_iter()
            .collect()
    }

    fn read_file(&mut self, path: PathBuf) {
        let reference = self.references.remove(&path);
        if reference.as_ref().is_some_and(|reference| reference.is_declared) {
            return;
        }
        let file = match self.read(&path) {
            Some(Ok(file)) if !file.text().contains('\0') => file,
            Some(Err(error))
                if has_ending(&path, &KERNEL_ENDINGS) || has_ending(&path, &C_ENDINGS) =>
            {
                return self.note_unreadable(&path, &error);
            }
            Some(Ok(_)) if has_ending(&path, &KERNEL_ENDINGS) => {
                return self.note_unreadable(&path, &"it is not text");
            }
            _ => return,
        };
        let first_line = file.line(1).unwrap_or_default();
        self.sources.candidates.push(Candidate {
            title: path_from(self.root, &path),
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            entry: Some(path_from(self.package, &path)),
            place: Place::new(&file, first_line),
            text: SourceText::of_file(&file),
            holes: Vec::new(),
            kernels: skim::kernels(file.text()),
            is_test: reference.as_ref().map_or_else(|| self.is_in_tests(&path), |own| own.is_test),
            is_consumed: reference.as_ref().is_some_and(|own| own.is_consumed),
            mention: reference.map(|own| own.mention),
            path: Some(path),
        });
    }
}
