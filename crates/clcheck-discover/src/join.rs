//! Completes a candidate with the package's other candidates, as the application is likely to.
//!
//! The analysis reports the missing names. A candidate that defines a missing name is put in front,
//! and the whole is analysed again. Where several candidates define the name, nothing is guessed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_program::{Declaration, EmbedError, Version, embed};
use clcheck_text::directives::Outline;
use clcheck_text::{SourceText, files};

use crate::coverage::Coverage;
use crate::gaps::{Gaps, Mistake};
use crate::sources::{Candidate, PackageSources};
use crate::symbols::Symbols;

/// The most passes of adding files that define missing names.
const MOST_PASSES: usize = 8;

/// A candidate, joined with the candidates that define its missing names.
pub struct JoinedSource {
    /// The indices of its candidates, in the order of the text.
    pub parts: Vec<usize>,
    pub include_dirs: Vec<PathBuf>,
    pub std: Option<Version>,
    pub declaration: Declaration,
    pub gaps: Gaps,
}

pub struct Joiner<'a> {
    candidates: &'a [Candidate],
    /// The versions of OpenCL C that the package's Rust asks for.
    languages: &'a BTreeSet<Version>,
    package: &'a Path,
    symbols: Vec<Symbols>,
    /// For each name, the candidates that define it.
    definers: HashMap<String, Vec<usize>>,
    /// For each candidate, the headers that its `#include`s seem to name.
    includes: Vec<Vec<usize>>,
    included: HashSet<usize>,
    by_file_name: HashMap<&'a std::ffi::OsStr, Vec<usize>>,
}

impl<'a> Joiner<'a> {
    pub fn new(sources: &'a PackageSources) -> Self {
        let candidates = &sources.candidates;
        let symbols: Vec<_> =
            candidates.iter().map(|candidate| Symbols::of(&candidate.text.to_text())).collect();
        let (mut definers, mut by_file_name) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, (candidate, own)) in candidates.iter().zip(&symbols).enumerate() {
            for name in own.macros.union(&own.declared) {
                definers.entry(name.clone()).or_default().push(index);
            }
            if let Some(name) = candidate.path.as_deref().and_then(Path::file_name) {
                by_file_name.entry(name).or_default().push(index);
            }
        }
        let mut joiner = Self {
            candidates,
            languages: &sources.hints.languages,
            package: &sources.folder,
            symbols,
            definers,
            includes: Vec::new(),
            included: HashSet::new(),
            by_file_name,
        };
        joiner.includes = candidates.iter().map(|candidate| joiner.headers_of(candidate)).collect();
        // A file counts as a header only if a possible program includes it. Plain C and other
        // headers are not programs, so files that include only each other are still searched.
        let headers: HashSet<usize> = joiner.includes.iter().flatten().copied().collect();
        let is_program = |index: &usize| {
            let candidate = &candidates[*index];
            let is_plain_c = !candidate.is_kernel_file() && candidate.kernels.is_empty();
            candidate.mention.is_some() || !(is_plain_c || headers.contains(index))
        };
        let mut open: Vec<usize> = (0..candidates.len()).filter(is_program).collect();
        while let Some(next) = open.pop() {
            open.extend(
                joiner.includes[next].iter().filter(|header| joiner.included.insert(**header)),
            );
        }
        joiner
    }

    fn headers_of(&self, candidate: &Candidate) -> Vec<usize> {
        let outline = Outline::of(&candidate.text.to_text());
        let includes = outline.directives.iter().filter(|directive| directive.name == "include");
        includes.filter_map(|include| self.file_called(include.header()?.0, candidate)).collect()
    }

    /// Resolves a header's name: beside the candidate, or else the only path that ends in the name.
    fn file_called(&self, name: &str, from: &Candidate) -> Option<usize> {
        let name = Path::new(name);
        let beside = from
            .path
            .as_deref()
            .and_then(Path::parent)
            .map(|folder| files::tidy(&folder.join(name)));
        let namesakes = self.by_file_name.get(name.file_name()?)?;
        let path = |index: &usize| &self.candidates[*index].path;
        let mut ending = namesakes
            .iter()
            .filter(|index| path(index).as_ref().is_some_and(|path| path.ends_with(name)));
        let only = ending.next().filter(|_| ending.next().is_none());
        namesakes.iter().find(|index| *path(index) == beside).or(only).copied()
    }

    /// Whether a candidate is only ever used through `#include`, or as part of another candidate.
    fn is_part(&self, index: usize) -> bool {
        let candidate = &self.candidates[index];
        candidate.is_consumed || (candidate.mention.is_none() && self.included.contains(&index))
    }

    /// The candidates that stand alone and that no declared program uses.
    pub fn undeclared(&self, coverage: &Coverage) -> Vec<usize> {
        let is_left =
            |&index: &usize| !self.is_part(index) && !coverage.has(&self.candidates[index]);
        (0..self.candidates.len()).filter(is_left).collect()
    }

    /// A candidate, and every header that it leads to.
    fn with_headers(&self, index: usize) -> Vec<&Candidate> {
        let (mut seen, mut open, mut candidates) =
            (HashSet::from([index]), vec![index], Vec::new());
        while let Some(next) = open.pop() {
            candidates.push(&self.candidates[next]);
            open.extend(self.includes[next].iter().filter(|header| seen.insert(**header)));
        }
        candidates
    }

    pub fn size(&self, index: usize) -> usize {
        self.with_headers(index).iter().map(|candidate| candidate.text.len()).sum()
    }

    /// The kernels of a candidate and of its headers.
    pub fn kernels(&self, index: usize) -> Vec<String> {
        let candidate = &self.candidates[index];
        // Plain C may share a header with a kernel.
        let is_plain_c = !candidate.is_kernel_file() && candidate.mention.is_none();
        let candidates = if is_plain_c { vec![candidate] } else { self.with_headers(index) };
        let mut seen = HashSet::new();
        candidates
            .iter()
            .flat_map(|own| &own.kernels)
            .filter(|name| seen.insert(*name))
            .cloned()
            .collect()
    }

    pub fn join(&self, index: usize) -> JoinedSource {
        let mut joined = self.read(vec![index], Vec::new(), None);
        for _ in 0..MOST_PASSES {
            let (mut parts, mut include_dirs) = (joined.parts.clone(), joined.include_dirs.clone());
            let mut std = joined.std;
            for header in &joined.gaps.headers {
                include_dirs.extend(
                    self.folder_with(header, index).filter(|new| !include_dirs.contains(new)),
                );
            }
            // A template's placeholders may supply the missing names, so nothing is joined to it.
            for name in joined.gaps.names.iter().filter(|_| self.candidates[index].holes.is_empty())
            {
                if !parts.iter().any(|part| self.symbols[*part].defines(name)) {
                    parts.extend(self.definer(name, index));
                }
            }
            if joined.gaps.mistake.as_ref().is_some_and(|mistake| mistake.needs_later_language) {
                let tried = std.unwrap_or(Version::V1_2);
                std = self.languages.iter().copied().find(|language| *language > tried).or(std);
            }
            if (parts.len(), include_dirs.len(), std)
                == (joined.parts.len(), joined.include_dirs.len(), joined.std)
            {
                break;
            }
            joined = self.read(self.in_order(parts, index), include_dirs, std);
        }
        joined
    }

    fn folder_with(&self, header: &str, from: usize) -> Option<PathBuf> {
        let candidates = self.candidates;
        let path = candidates[self.file_called(header, &candidates[from])?].path.as_ref()?;
        let folder = path.ancestors().nth(Path::new(header).components().count())?;
        Some(folder.to_owned()).filter(|folder| folder.join(header).is_file())
    }

    /// The candidate that would define a name for `user`, unless several are equally near.
    fn definer(&self, name: &str, user: usize) -> Option<usize> {
        let candidates = self.candidates;
        let home = |index: usize| candidates[index].mention.as_ref().map(|(file, _)| file);
        let folder = |index: usize| Path::new(candidates[index].place.file().path()).parent();
        let is_near = |index: usize| home(index).is_some() && home(index) == home(user);
        let may_serve = |index: &usize| {
            let candidate = &candidates[*index];
            // Another program's macros and helpers are its own, unless Rust keeps the two together.
            let is_shared = candidate.kernels.is_empty()
                || (is_near(*index)
                    && candidate.path.is_some()
                    && self.symbols[*index].declared.contains(name));
            *index != user
                && is_shared
                && candidate.entry.is_some()
                && !self.is_part(*index)
                && (candidate.mention.is_some() || candidate.is_kernel_file())
                && (!candidate.is_test || candidates[user].is_test)
        };
        let all: Vec<usize> = self.definers.get(name)?.iter().copied().filter(may_serve).collect();
        let nearness = |index: usize| (is_near(index), folder(index) == folder(user));
        let best = all.iter().map(|index| nearness(*index)).max()?;
        match all.into_iter().filter(|index| nearness(*index) == best).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Sorts definitions before their uses, and otherwise by their order in the Rust source.
    fn in_order(&self, mut parts: Vec<usize>, main: usize) -> Vec<usize> {
        parts.sort_by_key(|part| (*part == main, &self.candidates[*part].mention, *part));
        let needs = |user: usize, other: usize| {
            let (own, theirs) = (&self.symbols[user], &self.symbols[other]);
            user != other
                && theirs
                    .macros
                    .union(&theirs.declared)
                    .any(|name| own.used.contains(name) && !own.defines(name))
        };
        let needed =
            |part| parts.iter().copied().filter(move |&other| other != main && needs(part, other));
        let mut waiting: Vec<(usize, Vec<usize>)> =
            parts.iter().map(|&part| (part, needed(part).collect())).collect();
        let mut ordered = Vec::new();
        while !waiting.is_empty() {
            let is_ready = |(part, before): &(usize, Vec<usize>)| {
                *part != main && before.iter().all(|own| ordered.contains(own))
            };
            let next = waiting.iter().position(is_ready).unwrap_or(0);
            ordered.push(waiting.remove(next).0);
        }
        ordered
    }

    fn read(
        &self,
        parts: Vec<usize>,
        include_dirs: Vec<PathBuf>,
        std: Option<Version>,
    ) -> JoinedSource {
        let mut source = SourceText::default();
        for part in &parts {
            source.end_line();
            source.append(&self.candidates[*part].text);
        }
        let mut declaration =
            Declaration { folder: self.package.to_owned(), ..Declaration::default() };
        // The main candidate comes last, and messages call the program by its name.
        if let Some(main) = parts.last() {
            declaration.outer.name.clone_from(&self.candidates[*main].name);
        }
        if let Some(std) = std {
            declaration.outer.options = SourceText::of_options(&format!("-cl-std=CL{std}"));
        }
        let gaps = match embed(source, &include_dirs, "") {
            Ok(embedded) => {
                declaration.source = Arc::new(embedded.source);
                Gaps::of(&declaration)
            }
            Err(EmbedError { message, place }) => {
                let mistake = Some(Mistake { message, place, ..Mistake::default() });
                Gaps { mistake, ..Gaps::default() }
            }
        };
        JoinedSource { parts, include_dirs, std, declaration, gaps }
    }
}
