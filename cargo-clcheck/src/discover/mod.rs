//! Finds the kernels that nobody has declared, and works out what can be said of them.
//!
//! Applications join, fill in and prepend to their source, so what is found may be less than a
//! program. Only what compiles as it stands is judged on devices, and nothing is called an error.

mod coverage;
pub mod describe;
mod gaps;
mod hints;
mod join;
pub mod next;
mod sources;
mod stand_ins;
mod symbols;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use cargo_metadata::Package;
use clcheck_build::listed::skim::HOLE;
use clcheck_judge::{Finding, parallel};
use clcheck_program::{Declaration, Record, Version};
use clcheck_runner::{Batch, Report, Run, open_record};
use clcheck_settings::{Entry, Manifest, Settings};
use clcheck_text::{files, words};

use self::coverage::Coverage;
pub use self::coverage::unlisted_notices;
use self::join::{Joined, Joiner};
use self::sources::{Piece, Sources, path_from};
use self::symbols::Symbols;
use crate::error::CommandError;
use crate::project::{Project, folder_of};

/// How many pieces of one package are analysed, and how large they may be with their headers.
const MOST_FOUND: usize = 300;
const MOST_BYTES: usize = 64 << 20;

/// How much of a program something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// It lacks nothing, and no mistake was seen.
    Whole,
    /// It is not seen to lack anything, but does not compile as it stands.
    Doubtful,
    /// The application must add to it.
    Fragment,
    /// The application fills it in.
    Template,
}

/// What a fragment leaves to the application.
#[derive(Default)]
pub struct Lacks {
    pub macros: Vec<String>,
    /// Types, functions and variables, unless they seem to be macros.
    pub names: Vec<String>,
    pub headers: Vec<String>,
}

/// How a manifest can list something.
pub struct Listing {
    pub files: Vec<String>,
    pub include_dirs: Vec<String>,
    pub std: Option<Version>,
    /// The program that it then is, with any stand-ins. `None` if that would not be whole.
    pub program: Option<Declaration>,
}

/// A file or a string with kernels.
pub struct Found {
    pub package: String,
    pub title: String,
    pub kind: Kind,
    pub is_test: bool,
    pub kernels: Vec<String>,
    /// The titles of what was put in front of it.
    pub joins: Vec<String>,
    pub lacks: Lacks,
    pub holes: Vec<String>,
    /// The macros that it tests, and that were taken to be undefined.
    pub switches: Vec<String>,
    /// Where and why it does not compile as it stands.
    pub doubt: Option<String>,
    /// Whether the needs that were seen hold however the application completes it.
    pub has_firm_needs: bool,
    pub listing: Option<Listing>,
    pub declaration: Declaration,
}

/// What the selected packages have and do not declare.
#[derive(Default)]
pub struct Discovery {
    /// Package by package, with the whole ones first.
    pub found: Vec<Found>,
    pub notes: Vec<String>,
    /// The packages that have tests.
    pub tested: HashSet<String>,
}

impl Discovery {
    pub fn of(project: &Project) -> Self {
        let (root, coverage) = (project.root(), Coverage::of(project));
        let mut discovery = Self::default();
        for package in project.workspace.iter().flat_map(|workspace| &workspace.selected) {
            discovery.add(package, &root, &coverage);
        }
        discovery
    }

    fn add(&mut self, package: &Package, root: &Path, coverage: &Coverage) {
        let folder = folder_of(package);
        let sources = sources::gather(folder, root);
        let joiner = Joiner::new(&sources, folder);
        let mut mains: Vec<usize> = (0..sources.pieces.len())
            .filter(|&index| !joiner.is_subordinate(index) && !coverage.has(&sources.pieces[index]))
            .filter(|&index| !joiner.kernels(index).is_empty())
            .collect();
        self.notes.extend(sources.notes.iter().cloned());
        mains.sort_by_key(|&index| sources.pieces[index].is_test);
        let mut bytes = 0;
        let has_room = |index: &&usize| {
            bytes += joiner.size(**index);
            bytes <= MOST_BYTES
        };
        let analysed = mains.iter().take(MOST_FOUND).take_while(has_room).count();
        if analysed < mains.len() {
            self.notes.push(format!(
                "{} more with kernels in `{}` went unread, past the limit of {MOST_FOUND} programs or {} MiB",
                mains.len() - analysed,
                package.name,
                MOST_BYTES >> 20
            ));
            mains.truncate(analysed);
        }
        let describe = |&index: &usize| {
            let joined = joiner.join(index);
            let parts = joined.parts.clone();
            let mut found = found(&sources, &sources.pieces[index], joined, folder, root);
            (found.package, found.kernels) = (package.name.to_string(), joiner.kernels(index));
            (found, parts)
        };
        let (mut found, parts): (Vec<Found>, Vec<Vec<usize>>) =
            parallel::map(&mains, usize::MAX, describe).into_iter().unzip();
        let used: HashSet<usize> = parts.into_iter().flatten().collect();
        let idle = sources.pieces.iter().enumerate().filter(|(index, piece)| {
            piece.is_kernel_file()
                && piece.kernels.is_empty()
                && !used.contains(index)
                && !joiner.is_subordinate(*index)
                && !coverage.has(piece)
        });
        let idle: Vec<String> = idle.map(|(_, piece)| format!("`{}`", piece.title)).collect();
        if !idle.is_empty() {
            self.notes.push(format!(
                "there is no kernel in {}, and no program was seen to use what is there",
                describe::few(&idle, "or")
            ));
        }
        found.sort_by_key(|own| (own.kind, own.is_test));
        self.found.extend(found);
        if sources.hints.has_tests {
            self.tested.insert(package.name.to_string());
        }
    }

    /// Whether something is worth a place in the manifest: the kernels of tests are not shipped.
    pub fn is_shipped(&self, found: &Found) -> bool {
        !found.is_test
            || self.found.iter().all(|other| other.is_test || other.package != found.package)
    }

    /// A report with a program for each thing found, in the same order. Only the whole ones have
    /// verdicts, on the profiles that the settings name or else on a built-in group.
    pub fn judge(
        &self,
        project: &Project,
        flags: &Settings,
        group: &str,
    ) -> Result<Report, CommandError> {
        let mut batches = Vec::new();
        for package in project.workspace.iter().flat_map(|workspace| &workspace.selected) {
            let folder = folder_of(package);
            let mut settings = flags.clone().over(Manifest::load(folder)?.settings);
            settings.against.get_or_insert_with(|| vec![Entry::new(group)]);
            let settings =
                Settings { no_devices: Some(true), ..Settings::default() }.over(settings);
            for is_whole in [true, false] {
                let own = self.found.iter().filter(|found| {
                    found.package == package.name.as_str()
                        && (found.kind == Kind::Whole) == is_whole
                });
                let named = |found: &Found| {
                    let mut declaration = found.declaration.clone();
                    declaration.outer.name.clone_from(&found.title);
                    Arc::new(declaration)
                };
                let record = Record { programs: own.map(named).collect(), ..Record::default() };
                // Storing it is what makes its paths relative to the workspace.
                let record = open_record(
                    &record.to_toml(&str::to_owned),
                    &package.name,
                    folder,
                    Path::new(""),
                    &project.root(),
                )
                .map_err(|finding| *finding)?;
                let against = settings.against.clone().filter(|_| is_whole);
                let settings = Settings { against, ..settings.clone() };
                batches.push(Batch { package: Some(package.name.to_string()), settings, record });
            }
        }
        Ok(Run::prepare(&batches, None).check(&batches, &|_, _, _| {}))
    }
}

fn found(sources: &Sources, main: &Piece, joined: Joined, package: &Path, root: &Path) -> Found {
    let Joined { parts, include_dirs, std, mut declaration, gaps } = joined;
    let (hints, symbols) = (&sources.hints, Symbols::of(&declaration.source.to_text()));
    declaration.outer.name.clone_from(&main.name);
    declaration.place = Some(main.place.clone());

    let is_stuck =
        gaps.hides_kernels || gaps.mistake.as_ref().is_some_and(is_stopped_by_a_condition);
    // A macro that is tested for its value is an input, if Rust names it too.
    let (inputs, switches): (Vec<_>, Vec<_>) = symbols
        .switches()
        .partition(|(name, values)| (is_stuck || !values.is_empty()) && hints.mentions(name));
    let mut lacked: Vec<String> = inputs.into_iter().map(|(name, _)| name.clone()).collect();
    // What the branches of those macros define is not lacking as well.
    let rest = match lacked.is_empty() || !main.holes.is_empty() {
        true => gaps.clone(),
        false => stand_ins::gaps_beyond(&declaration, &lacked, &symbols, hints),
    };
    lacked = words::distinct(lacked.into_iter().chain(rest.names.iter().cloned()));
    let is_macro = |name: &String| {
        !name.contains(|c: char| c.is_ascii_lowercase()) || !hints.values_of(name).is_empty()
    };
    let (macros, names) = lacked.iter().cloned().partition(is_macro);

    let kind = if !main.holes.is_empty() {
        Kind::Template
    } else if gaps.is_empty() && lacked.is_empty() {
        Kind::Whole
    } else if main.path.is_none() && !symbols.is_finished {
        Kind::Template
    } else if lacked.is_empty() && gaps.headers.is_empty() {
        Kind::Doubtful
    } else {
        Kind::Fragment
    };
    let program = match kind {
        Kind::Whole => Some(declaration.clone()),
        Kind::Fragment => stand_ins::complete(&declaration, &lacked, &rest, &symbols, hints),
        Kind::Doubtful | Kind::Template => None,
    };
    let pieces = || parts.iter().map(|part| &sources.pieces[*part]);
    let entries: Option<Vec<String>> = pieces().map(|piece| piece.entry.clone()).collect();
    let listing = entries.filter(|_| kind != Kind::Template).map(|files| Listing {
        files,
        include_dirs: include_dirs
            .iter()
            .map(|folder| path_from(package, folder))
            .map(|path| if path.is_empty() { ".".into() } else { path })
            .collect(),
        std,
        program,
    });
    let lacks = Lacks { macros, names, headers: gaps.headers.clone() };
    Found {
        package: String::new(),
        title: main.title.clone(),
        kind,
        is_test: main.is_test,
        kernels: Vec::new(),
        joins: pieces()
            .filter(|piece| !std::ptr::eq(*piece, main))
            .map(|piece| piece.title.clone())
            .collect(),
        lacks: if kind == Kind::Template { Lacks::default() } else { lacks },
        holes: words::distinct(main.holes.iter().take(MOST_FOUND).cloned()),
        switches: switches
            .into_iter()
            .map(|(name, _)| name.clone())
            .filter(|name| !lacked.contains(name) && !name.contains(HOLE))
            .collect(),
        doubt: (kind == Kind::Doubtful).then(|| doubt(gaps.mistake.as_ref(), root)),
        has_firm_needs: !symbols.has_hole_in_condition,
        listing,
        declaration,
    }
}

fn is_stopped_by_a_condition(mistake: &Finding) -> bool {
    use clcheck_frontend::Cause::{GuardedName, LiveError};
    matches!(mistake.cause, Some(GuardedName | LiveError))
}

fn doubt(mistake: Option<&Finding>, root: &Path) -> String {
    let Some(mistake) = mistake else { return "its conditions leave no kernel".into() };
    let place = mistake.site.place.as_ref().map(|place| {
        let (path, start) = (files::relative(Path::new(place.file().path()), root), place.start());
        format!("{path}:{}:{}: ", start.line, start.column)
    });
    format!("{}{}", place.unwrap_or_default(), mistake.message)
}
