//! Finds the kernels that nobody has declared, and works out what can be said of them.
//!
//! Applications join, fill in and prepend to their source, so what is found may be less than a
//! program. Only what compiles as it stands is judged on devices, and nothing is called an error.

mod coverage;
pub mod describe;
mod found;
mod gaps;
mod hints;
mod join;
pub mod next;
mod passed_over;
mod sources;
mod stand_ins;
mod symbols;
mod walk;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use cargo_metadata::Package;
use clcheck_judge::parallel;
use clcheck_program::Record;
use clcheck_runner::{Batch, Report, Run, open_record};
use clcheck_settings::{Entry, Manifest, Settings};

use self::coverage::Coverage;
pub use self::coverage::unlisted_notices;
pub use self::found::{Found, Kind, Listing};
use self::join::Joiner;
use crate::error::CommandError;
use crate::project::{Project, folder_of};

/// How many pieces of one package are analysed, and how large they may be with their headers.
const MOST_FOUND: usize = 300;
const MOST_BYTES: usize = 64 << 20;

/// What the selected packages have and do not declare.
#[derive(Default)]
pub struct Discovery {
    /// Package by package, with the whole ones first.
    pub found: Vec<Found>,
    pub notes: Vec<String>,
    /// The packages whose tests may use OpenCL.
    pub tested: HashSet<String>,
}

impl Discovery {
    pub fn of(project: &Project) -> Self {
        let (root, coverage) = (project.root(), Coverage::of(project));
        let mut discovery = Self::default();
        for package in project.workspace.iter().flat_map(|workspace| &workspace.selected) {
            discovery.add(package, &root, &coverage);
        }
        discovery.notes.extend(project.workspace.iter().flat_map(passed_over::notes));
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
            let mut found = found::classify(&sources, &sources.pieces[index], joined, folder, root);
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
        if sources.hints.has_tests && (sources.hints.calls_opencl || next::may_bind_opencl(package))
        {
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
