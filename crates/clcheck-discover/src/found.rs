//! One file or string with kernels, and how much of a program it is.

use std::path::Path;

use clcheck_frontend::builtins;
use clcheck_program::{Declaration, Version};
use clcheck_rust::skim::HOLE;
use clcheck_text::{files, words};

use crate::gaps::{Gaps, Mistake};
use crate::hints::Hints;
use crate::join::{JoinedSource, Joiner};
use crate::samples;
use crate::sources::PackageSources;
use crate::symbols::Symbols;

/// The most placeholders of a template that are reported.
const MOST_HOLES: usize = 300;
/// A shorter name is one letter from many others, so is not taken for a typo.
const SHORTEST_TYPO: usize = 5;

/// How much of a program something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The source compiles as it stands.
    Whole,
    /// The source does not compile, though nothing seems to be missing.
    Doubtful,
    /// The application must add definitions or headers.
    Fragment,
    /// The application fills in placeholders.
    Template,
}

/// What a fragment leaves to the application.
#[derive(Default)]
pub struct Lacks {
    /// The names that seem to be macros.
    pub macros: Vec<String>,
    /// Types, functions and variables, unless they seem to be macros.
    pub names: Vec<String>,
    /// The headers that were not found.
    pub headers: Vec<String>,
}

/// How a manifest can list something.
pub struct Listing {
    /// The value for the key `files`.
    pub files: Vec<String>,
    /// The value for the key `include_dirs`.
    pub include_dirs: Vec<String>,
    /// The language version, if the default is too old.
    pub std: Option<Version>,
    /// The listed program, with any sample values. `None` if it would not compile.
    pub program: Option<Declaration>,
}

/// A file or a string with kernels.
pub struct Found {
    /// The name of its package.
    pub package: String,
    /// The name in output: the file, and a string's line.
    pub title: String,
    /// How complete the source is.
    pub kind: Kind,
    /// Whether only tests use the source.
    pub is_test: bool,
    /// The names of its kernels.
    pub kernels: Vec<String>,
    /// The titles of the files and strings that were put in front.
    pub joins: Vec<String>,
    /// What a fragment lacks. Empty for other kinds.
    pub lacks: Lacks,
    /// A template's placeholders, as written.
    pub holes: Vec<String>,
    /// The macros that the source tests, and that were taken to be undefined.
    pub switches: Vec<String>,
    /// Where and why the source does not compile.
    pub doubt: Option<String>,
    /// Whether the needs hold however the application completes the source.
    pub has_firm_needs: bool,
    /// The manifest's entry, unless the source cannot be listed.
    pub listing: Option<Listing>,
    /// The program, with the files and strings that were joined.
    pub declaration: Declaration,
    /// The indices of its candidates.
    pub(crate) parts: Vec<usize>,
}

/// Completes a candidate with others, and classifies the result.
pub fn classify(
    package: &str,
    sources: &PackageSources,
    joiner: &Joiner,
    index: usize,
    root: &Path,
) -> Found {
    let JoinedSource { parts, include_dirs, std, mut declaration, gaps } = joiner.join(index);
    let main = &sources.candidates[index];
    let (hints, symbols) = (&sources.hints, Symbols::of(&declaration.source.to_text()));
    declaration.outer.name.clone_from(&main.name);
    declaration.place = Some(main.place.clone());

    let is_stuck = gaps.hides_kernels
        || gaps.mistake.as_ref().is_some_and(|mistake| mistake.is_from_condition);
    // A macro that is tested for its value is an input, if Rust names it too.
    let (inputs, switches): (Vec<_>, Vec<_>) = symbols
        .switches()
        .partition(|(name, values)| (is_stuck || !values.is_empty()) && hints.mentions(name));
    let mut lacked: Vec<String> = inputs.into_iter().map(|(name, _)| name.clone()).collect();
    // A name that is defined under one of those macros is not missing as well.
    let rest = match lacked.is_empty() || !main.holes.is_empty() {
        true => gaps.clone(),
        false => samples::gaps_beyond(&declaration, &lacked, &symbols, hints),
    };
    lacked = words::distinct(lacked.into_iter().chain(rest.names.iter().cloned()));
    let is_macro = |name: &String| {
        !name.contains(|c: char| c.is_ascii_lowercase()) || !hints.values_of(name).is_empty()
    };
    let (macros, names) = lacked.iter().cloned().partition(is_macro);

    let typo = typo(&lacked, &gaps, &symbols, hints);
    let kind = if !main.holes.is_empty() {
        Kind::Template
    } else if gaps.is_empty() && lacked.is_empty() {
        Kind::Whole
    } else if main.path.is_none() && !symbols.is_finished {
        Kind::Template
    } else if typo.is_some() || (lacked.is_empty() && gaps.headers.is_empty()) {
        Kind::Doubtful
    } else {
        Kind::Fragment
    };
    let program = match kind {
        Kind::Whole => Some(declaration.clone()),
        Kind::Fragment => samples::complete(&declaration, &lacked, &rest, &symbols, hints),
        Kind::Doubtful | Kind::Template => None,
    };
    let candidates = || parts.iter().map(|part| &sources.candidates[*part]);
    let entries: Option<Vec<String>> =
        candidates().map(|candidate| candidate.entry.clone()).collect();
    let listing = entries.filter(|_| kind != Kind::Template).map(|files| Listing {
        files,
        include_dirs: include_dirs
            .iter()
            .map(|folder| files::path_from(&sources.folder, folder))
            .map(|path| if path.is_empty() { ".".into() } else { path })
            .collect(),
        std,
        program,
    });
    let lacks = Lacks { macros, names, headers: gaps.headers.clone() };
    Found {
        package: package.to_owned(),
        title: main.title.clone(),
        kind,
        is_test: main.is_test,
        kernels: joiner.kernels(index),
        joins: candidates()
            .filter(|candidate| !std::ptr::eq(*candidate, main))
            .map(|candidate| candidate.title.clone())
            .collect(),
        lacks: if kind == Kind::Fragment { lacks } else { Lacks::default() },
        holes: words::distinct(main.holes.iter().take(MOST_HOLES).cloned()),
        switches: switches
            .into_iter()
            .map(|(name, _)| name)
            .chain(symbols.defaults().filter(|name| hints.mentions(name)))
            .filter(|name| !lacked.contains(name) && !name.contains(HOLE))
            .cloned()
            .collect(),
        doubt: (kind == Kind::Doubtful)
            .then(|| doubt(typo.as_ref().or(gaps.mistake.as_ref()), root)),
        has_firm_needs: !symbols.has_hole_in_condition,
        listing,
        declaration,
        parts,
    }
}

/// The error for the only name that is lacking, if that seems misspelt rather than left out.
fn typo(lacked: &[String], gaps: &Gaps, symbols: &Symbols, hints: &Hints) -> Option<Mistake> {
    let ([name], []) = (lacked, &gaps.headers[..]) else { return None };
    if hints.mentions(name)
        || name.len() < SHORTEST_TYPO
        || !name.contains(|c: char| c.is_ascii_lowercase())
    {
        return None;
    }
    let own = symbols.used.iter().map(String::as_str).filter(|other| other != name);
    let known = own.chain(builtins::names().map(|name| -> &str { name }));
    let meant = known
        .filter(|other| other.len().abs_diff(name.len()) <= 1 && words::distance(other, name) == 1)
        .min()?;
    let mut mistake = gaps.first_undeclared.clone()?;
    mistake.message += &format!(", and is one letter from `{meant}`");
    Some(mistake)
}

fn doubt(mistake: Option<&Mistake>, root: &Path) -> String {
    let Some(mistake) = mistake else { return "its conditions leave no kernel".into() };
    let place = mistake.place.as_ref().map(|place| {
        let (path, start) = (files::relative(Path::new(place.file().path()), root), place.start());
        format!("{path}:{}:{}: ", start.line, start.column)
    });
    format!("{}{}", place.unwrap_or_default(), mistake.message)
}
