//! Finds the mistakes in branches that the least device does not take.

use std::collections::HashSet;

use clcheck_program::Code;

use super::obstacles::varying_macros;
use super::{Checker, Needs, View};
use crate::{Finding, Level};
use clcheck_profile::macros::announced_by;

/// The branches of `#if` that have been read.
#[derive(Default)]
pub(super) struct ReadBranches(HashSet<u32>);

impl ReadBranches {
    /// Adds the branches that a target takes, and says whether any is new.
    pub(super) fn add(&mut self, checker: &mut Checker, view: &View<'_>) -> bool {
        let known = self.0.len();
        self.0.extend(checker.analyser.branches(view.language, view));
        self.0.len() > known
    }
}

impl Checker {
    /// Like [`Self::needs`], for a check with no target. Nothing else would read the branches that
    /// only some devices take, so their mistakes are among the findings, as warnings.
    pub fn needs_on_any_device(&mut self) -> Needs {
        let mut needs = self.needs();
        let minimum = self.minimum();
        let least = View::new(&minimum, self.language());
        let analysis = self.analyse(&least);
        let tested: Vec<&str> = varying_macros(&analysis).collect();
        if tested.is_empty() {
            return needs;
        }
        // Capabilities go together, so one reading covers most guards. Compilers' macros do not.
        let is_capability = |name: &&str| announced_by(name, least.language).is_some();
        let lacked = tested.iter().copied().filter(is_capability);
        let lacked: Vec<&str> = lacked.filter(|name| least.value(name).is_none()).collect();
        let mut views = vec![(least.flipping(lacked.iter().copied()), lacked)];
        for name in tested {
            views.extend(least.varying(name, &analysis).into_iter().map(|view| (view, vec![name])));
        }
        let mut read = ReadBranches::default();
        read.add(self, &least);
        for (view, names) in views {
            if !read.add(self, &view) {
                continue;
            }
            for mistake in self.mistakes(&view) {
                if needs.findings.iter().any(|known| known.site.place == mistake.site.place) {
                    continue;
                }
                let has_it = |name: &&str| {
                    let alone = self.mistakes(&least.flipping([*name]));
                    alone.iter().any(|own| own.has_same_cause(&mistake))
                };
                let name = names.iter().copied().find(has_it).unwrap_or(names[0]);
                let note = format!("it depends on `{name}`, so some devices avoid it");
                let mistake = Finding { level: Level::Warning, ..mistake.note(note) };
                needs.findings.extend(self.finish(mistake));
            }
        }
        needs
    }

    /// The invalid code that a target meets, unless its build stops earlier.
    fn mistakes(&mut self, view: &View<'_>) -> Vec<Finding> {
        let analysis = self.analyse(view);
        let mut findings = self.diagnostic_findings(view, &analysis, !analysis.stops.is_empty());
        findings.retain(|finding| finding.code == Code::InvalidCode);
        findings
    }
}
