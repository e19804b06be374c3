//! Explains an `#error` or a missing name by the macro that would avoid it.

use clcheck_frontend::{Analysis, Cause, Diagnostic, Extent, Severity};
use clcheck_profile::Support;
use clcheck_profile::macros::announced_by;
use clcheck_program::{Code, Version};
use clcheck_report::Evidence;
use clcheck_text::words;

use super::search::first_macros;
use super::{Checker, View};

/// What would avoid an obstacle.
#[derive(Clone)]
pub(super) enum Cure {
    /// One capability out of each list.
    Capabilities(Vec<Vec<String>>),
    Language(Version),
    /// Another value of a macro, which no capability brings.
    Macro(Evidence),
    /// Nothing: it is there on every target.
    None,
}

/// A reason why a target cannot compile the program.
pub(super) struct Obstacle {
    pub(super) stop: Diagnostic,
    pub(super) cure: Cure,
}

impl Obstacle {
    /// What to write under it when a capability would avoid it.
    pub(super) fn label(&self) -> &'static str {
        match self.stop.cause {
            Cause::GuardedName => "declared only where the device has that capability",
            _ => "the build stops here on a device without that capability",
        }
    }
}

impl Checker {
    /// What stops the build on a target.
    pub(super) fn obstacles(&mut self, view: &View<'_>, analysis: &Analysis) -> Vec<Obstacle> {
        if analysis.stops.is_empty() {
            return self.guarded_names(view, analysis);
        }
        let explain = |stop: &Diagnostic| Obstacle {
            stop: stop.clone(),
            cure: self.cure_stop(view, analysis, stop),
        };
        analysis.stops.iter().map(explain).collect()
    }

    fn cure_stop(&mut self, view: &View<'_>, analysis: &Analysis, stop: &Diagnostic) -> Cure {
        if stop.code == Code::CannotCheck {
            return Cure::None;
        }
        let is_gone = |other: &Analysis| {
            !other
                .stops
                .iter()
                .any(|same| same.code == stop.code && same.site.place == stop.site.place)
        };
        if !is_gone(&self.read(view, Extent::Directives)) {
            let cure = self.cure(view, analysis, Extent::Directives, &is_gone);
            if !matches!(cure, Cure::None) {
                return cure;
            }
        }
        // Text can steer directives, through `__COUNTER__` or `_Pragma`, so only a whole reading
        // may say that there is no cure.
        self.cure(view, analysis, Extent::Whole, &is_gone)
    }

    /// The undeclared names that another value of a target's macro would declare. A name that may
    /// be the compiler's own is not among them: the dead branch may be its fallback.
    fn guarded_names(&mut self, view: &View<'_>, analysis: &Analysis) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        let is_suspect =
            |own: &&Diagnostic| own.is_in_dead_branch && own.severity == Severity::Error;
        for missing in analysis.diagnostics.iter().filter(is_suspect).take(3) {
            let is_gone = |other: &Analysis| {
                other.stops.is_empty()
                    && other.diagnostics.iter().all(|same| same.undeclared != missing.undeclared)
            };
            let cure = self.cure(view, analysis, Extent::Whole, &is_gone);
            if !matches!(cure, Cure::None) {
                let mut site = missing.site.clone();
                site.add_note(missing.guard.clone(), "this guard removes its definition");
                let stop = Diagnostic::new(Cause::GuardedName, missing.undeclared.as_slice(), site);
                obstacles.push(Obstacle { stop, cure });
            }
        }
        obstacles
    }

    fn cure(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        extent: Extent,
        is_gone: &dyn Fn(&Analysis) -> bool,
    ) -> Cure {
        let read = first_macros(analysis);
        let lacked = |name: &&str| {
            view.value(name).is_none()
                && announced_by(name, view.language)
                    .is_some_and(|capability| view.profile.support(capability) != Support::Yes)
        };
        let absent: Vec<&str> = read.iter().copied().filter(lacked).collect();
        if let Some(macros) = self.curing_macros(view, &absent, extent, is_gone) {
            let capabilities = |names: Vec<&str>| {
                words::distinct(
                    names
                        .iter()
                        .filter_map(|name| Some(announced_by(name, view.language)?.to_owned())),
                )
            };
            return Cure::Capabilities(words::distinct(macros.into_iter().map(capabilities)));
        }
        let features =
            || read.iter().copied().filter(|name| clcheck_program::names::is_feature(name));
        for language in Version::LANGUAGES.into_iter().filter(|language| *language > view.language)
        {
            let mut later = View { language, ..view.clone() };
            later.supposed.extend(
                features()
                    .filter(|_| language >= Version::V3_0)
                    .map(|name| (name.to_owned(), Some(1))),
            );
            let reads_language =
                analysis.reads.iter().any(|(name, value)| later.value(name) != *value);
            if reads_language && is_gone(&self.read(&later, extent)) {
                return Cure::Language(language);
            }
        }
        self.way_past(view, analysis, extent, is_gone).map_or(Cure::None, Cure::Macro)
    }

    /// Which of the `absent` macros must be defined: one out of each list.
    fn curing_macros<'n>(
        &mut self,
        view: &View<'_>,
        absent: &[&'n str],
        extent: Extent,
        is_gone: &dyn Fn(&Analysis) -> bool,
    ) -> Option<Vec<Vec<&'n str>>> {
        let mut outcome = |names: &[&str]| {
            let other = self.read(&view.flipping(names.iter().copied()), extent);
            (is_gone(&other), other.stops.is_empty())
        };
        // A macro that only leads to another `#error` is no way out, unless there is no better.
        for clean in [true, false] {
            let singles: Vec<&str> =
                absent.iter().copied().filter(|name| outcome(&[name]) == (true, clean)).collect();
            if !singles.is_empty() {
                return Some(vec![singles]);
            }
        }
        if absent.len() < 2 || !outcome(absent).0 {
            return None;
        }
        let without = |names: &[&'n str], name: &str| {
            names.iter().copied().filter(|other| *other != name).collect::<Vec<_>>()
        };
        let mut needed = absent.to_vec();
        for name in absent.iter().rev() {
            if outcome(&without(&needed, name)).0 {
                needed = without(&needed, name);
            }
        }
        let mut stand_ins = |name: &&'n str| {
            let others = without(&needed, name);
            absent
                .iter()
                .copied()
                .filter(|stand_in| outcome(&[&others[..], &[*stand_in]].concat()).0)
                .collect()
        };
        Some(needed.iter().map(&mut stand_ins).collect())
    }
}
