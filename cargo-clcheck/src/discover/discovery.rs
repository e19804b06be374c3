//! Searches the selected packages for kernels that are not declared.

use std::collections::HashSet;

use clcheck_discover::{Coverage, Found, search, seems_to_have_kernels, unlisted, walk};
use clcheck_report::Notice;

use super::features::may_bind_opencl;
use super::passed_over;
use crate::project::{Project, folder_of};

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
        let (root, coverage) = (project.root(), coverage(project));
        let mut discovery = Self::default();
        for package in project.workspace.iter().flat_map(|workspace| &workspace.selected) {
            let search = search(&package.name, folder_of(package), &root, &coverage);
            discovery.found.extend(search.found);
            discovery.notes.extend(search.notes);
            if search.has_tests && (search.calls_opencl || may_bind_opencl(package)) {
                discovery.tested.insert(package.name.to_string());
            }
        }
        discovery.notes.extend(project.workspace.iter().flat_map(passed_over::notes));
        discovery
    }

    /// Whether something is worth a place in the manifest: the kernels of tests are not shipped.
    pub fn is_shipped(&self, found: &Found) -> bool {
        !found.is_test
            || self.found.iter().all(|other| other.is_test || other.package != found.package)
    }
}

/// Sentences on the kernels that a check leaves out, and on what could not be searched for more.
pub fn unlisted_notices(project: &Project) -> Vec<Notice> {
    let Some(workspace) = &project.workspace else { return Vec::new() };
    let (root, coverage) = (project.root(), coverage(project));
    let mut programs = project.batches.iter().flat_map(|batch| &batch.record.programs);
    let lists_programs = programs.any(|program| program.is_listed());
    let mut notes = Vec::new();
    for package in &workspace.selected {
        let (name, folder) = (package.name.as_str(), folder_of(package));
        let declares = project.batches.iter().any(|batch| batch.package.as_deref() == Some(name));
        if lists_programs
            || (!declares && seems_to_have_kernels(folder, &walk(folder, &root).files))
        {
            notes.extend(unlisted(name, folder, &root, &coverage));
        }
    }
    notes.extend(passed_over::notes(workspace));
    notes.into_iter().map(Notice::Other).collect()
}

fn coverage(project: &Project) -> Coverage {
    let programs = project.batches.iter().flat_map(|batch| &batch.record.programs);
    Coverage::of(programs.map(|program| &**program), &project.root())
}
