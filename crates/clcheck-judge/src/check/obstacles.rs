//! Explains an `#error` or a missing name by the macro that would avoid it.
//!
//! It does not reason about conditions. It reads the program again with one macro the other way
//! round, which also sees through macros that are derived from others.

use clcheck_frontend::{Analysis, Extent, Fault, Gap};
use clcheck_program::{Code, Version};
use clcheck_text::words;

use super::{Checker, View};
use crate::Support;
use crate::profile::macros::announced_by;

/// Each of these costs a reading of the program.
const MOST_FLIPS: usize = 24;

/// What would avoid an obstacle.
pub(super) enum Cure {
    /// One capability out of each list.
    Capabilities(Vec<Vec<String>>),
    Language(Version),
    /// Another value of this macro, which no capability brings.
    Macro(String),
    /// Nothing: it is there on every target.
    None,
}

/// A reason why a target cannot compile the program.
pub(super) struct Obstacle {
    pub(super) fault: Fault,
    pub(super) cure: Cure,
}

impl Checker {
    /// The obstacles on a target, and the gaps that they do not account for.
    pub(super) fn obstacles<'a>(
        &mut self,
        view: &View<'_>,
        analysis: &'a Analysis,
    ) -> (Vec<Obstacle>, Vec<&'a Gap>) {
        let mut obstacles = Vec::new();
        for fault in &analysis.faults {
            let is_gone = |other: &Analysis| {
                !other
                    .faults
                    .iter()
                    .any(|same| same.code == fault.code && same.site.place == fault.site.place)
            };
            let cure = if fault.code == Code::CannotCheck {
                Cure::None
            } else {
                let shows_in_directives = !is_gone(&self.read(view, Extent::Directives));
                // Text can steer directives, through `__COUNTER__` or `_Pragma`, so only a whole
                // reading may say that there is no cure.
                shows_in_directives
                    .then(|| self.cure(view, analysis, Extent::Directives, &is_gone))
                    .filter(|cure| !matches!(cure, Cure::None))
                    .unwrap_or_else(|| self.cure(view, analysis, Extent::Whole, &is_gone))
            };
            obstacles.push(Obstacle { fault: fault.clone(), cure });
        }
        if !obstacles.is_empty() {
            return (obstacles, Vec::new());
        }
        for gap in analysis.gaps.iter().filter(|gap| gap.guard.is_some()).take(3) {
            // A reserved name may be the compiler's own, with the dead branch as its fallback.
            let Some(name) =
                gap.name.as_deref().filter(|name| !name.starts_with("__") && !is_vendor_name(name))
            else {
                continue;
            };
            let is_gone = |other: &Analysis| {
                other.faults.is_empty() && other.gaps.iter().all(|same| same.name != gap.name)
            };
            let cure = self.cure(view, analysis, Extent::Whole, &is_gone);
            if !matches!(cure, Cure::None) {
                let mut site = gap.site.clone();
                site.add_note(gap.guard.clone(), "this guard removes its definition");
                let message =
                    format!("`{name}` is not declared, because a guard removes its definition");
                obstacles.push(Obstacle {
                    fault: Fault { code: Code::GuardedName, message, site },
                    cure,
                });
            }
        }
        let gaps = if obstacles.is_empty() { analysis.gaps.iter().collect() } else { Vec::new() };
        (obstacles, gaps)
    }

    fn cure(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        extent: Extent,
        is_gone: &dyn Fn(&Analysis) -> bool,
    ) -> Cure {
        let is_version =
            |name: &str| name.starts_with("CL_VERSION_") || name == "__OPENCL_C_VERSION__";
        let read: Vec<&str> = analysis
            .reads
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| !is_version(name))
            .take(MOST_FLIPS)
            .collect();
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
        let mut trials = read.chunks(1).chain((read.len() > 1).then_some(&read[..]));
        let decisive =
            trials.find(|names| is_gone(&self.read(&view.flipping(names.iter().copied()), extent)));
        decisive.map_or(Cure::None, |names| Cure::Macro(names[0].to_owned()))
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
            (is_gone(&other), other.faults.is_empty())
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

/// Whether a name looks like a vendor's built-in that the table lacks.
fn is_vendor_name(name: &str) -> bool {
    ["intel_", "amd_", "arm_", "qcom_", "img_"].iter().any(|prefix| name.starts_with(prefix))
}
