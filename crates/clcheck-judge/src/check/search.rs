//! The search with other macros: what would another device make of the program?
//!
//! It does not reason about conditions. It reads the program again with a macro the other way round,
//! which also sees through macros that are derived from others.

use std::collections::HashSet;

use clcheck_frontend::{Analysis, Extent, Question};
use clcheck_profile::macros::announced_by;
use clcheck_report::Evidence;

use super::{Checker, View};

/// Each macro that is tried alone costs a reading of the program, and so does each of its values.
const MOST_MACROS: usize = 24;
const MOST_VALUES: usize = 6;

/// A device that differs from a target in what a program tests.
pub(super) struct Alternative<'a, 'n> {
    pub(super) view: View<'a>,
    /// The macros that are otherwise. With none, it has the capabilities that change types.
    pub(super) macros: Vec<&'n str>,
}

/// The target's macros that a program tests, apart from those that the language fixes.
pub(super) fn tested_macros(analysis: &Analysis) -> Vec<&str> {
    let is_version = |name: &str| name.starts_with("CL_VERSION_") || name == "__OPENCL_C_VERSION__";
    analysis.reads.iter().map(|(name, _)| name.as_str()).filter(|name| !is_version(name)).collect()
}

/// The first of those, which are worth a reading each.
pub(super) fn first_macros(analysis: &Analysis) -> Vec<&str> {
    tested_macros(analysis).into_iter().take(MOST_MACROS).collect()
}

impl<'a> View<'a> {
    /// The same target with each other value of a macro that may change what the program does.
    pub(super) fn varying(&self, name: &str, analysis: &Analysis) -> Vec<Self> {
        let compared = analysis.comparisons.iter().filter(|(own, _)| own == name);
        let values = compared.flat_map(|(_, value)| [*value, value.saturating_add(1)]);
        let mut views = vec![self.flipping([name])];
        for value in values.filter(|value| self.value(name) != Some(*value)).take(MOST_VALUES) {
            let mut view = self.clone();
            view.supposed.push((name.to_owned(), Some(value)));
            views.push(view);
        }
        views
    }

    /// The devices worth trying, those that differ least first.
    pub(super) fn alternatives<'n>(&self, analysis: &'n Analysis) -> Vec<Alternative<'a, 'n>> {
        let (first, mut alternatives) = (first_macros(analysis), Vec::new());
        for &name in &first {
            let views = self.varying(name, analysis).into_iter();
            alternatives.extend(views.map(|view| Alternative { view, macros: vec![name] }));
        }
        let lacked = analysis
            .answers
            .iter()
            .filter(|(asked, has)| matches!(asked, Question::Has(_)) && !has);
        let reversed: Vec<_> = lacked.map(|(asked, _)| *asked).collect();
        if !reversed.is_empty() {
            alternatives
                .push(Alternative { view: View { reversed, ..self.clone() }, macros: Vec::new() });
        }
        let absent = first.iter().copied().filter(|name| self.value(name).is_none()).collect();
        let further = tested_macros(analysis).split_off(first.len());
        for (macros, least) in [(absent, 2), (first, 2), (further, 1)] {
            if macros.len() >= least {
                alternatives
                    .push(Alternative { view: self.flipping(macros.iter().copied()), macros });
            }
        }
        alternatives
    }
}

impl Checker {
    /// The evidence that some devices avoid a problem, if a reading for one of them is without it.
    pub(super) fn way_past(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        extent: Extent,
        is_gone: &dyn Fn(&Analysis) -> bool,
    ) -> Option<Evidence> {
        let mut alternatives = view.alternatives(analysis).into_iter();
        let found = alternatives.find(|other| is_gone(&self.read(&other.view, extent)))?;
        if found.macros.is_empty() {
            return Some(Evidence::avoidable(found.view.reversed.first().map(Question::to_string)));
        }
        let name = self.deciding_macro(view, &found.macros, extent, is_gone);
        let lacked = announced_by(name, view.language).filter(|_| view.value(name).is_none());
        let requirement = lacked.filter(|_| self.unit.declaration.declares).map(str::to_owned);
        Some(Evidence::Avoidable { depends_on: Some(format!("`{name}`")), requirement })
    }

    /// Halves a list of macros that changes something, down to one that the change takes.
    pub(super) fn deciding_macro<'n>(
        &mut self,
        view: &View<'_>,
        macros: &[&'n str],
        extent: Extent,
        has_changed: &dyn Fn(&Analysis) -> bool,
    ) -> &'n str {
        let counts: Vec<usize> = (1..macros.len()).collect();
        macros[counts.partition_point(|&count| {
            !has_changed(&self.read(&view.flipping(macros[..count].iter().copied()), extent))
        })]
    }
}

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
