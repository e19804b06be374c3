//! The problems of a target that lacks an extension or a feature, or may.

use std::sync::Arc;

use clcheck_frontend::{Analysis, Use};
use clcheck_profile::{Profile, Support, canonical};
use clcheck_program::names::CORRECTLY_ROUNDED;
use clcheck_program::{Code, Requirement};
use clcheck_report::{Context, Impact, Kind, Problem, Reason, Words};
use clcheck_text::words;

use super::{Checker, View, clauses};

const COMPILER: &str = "CL_DEVICE_COMPILER_AVAILABLE";

/// A target that is not known to have any of the capabilities that would do.
#[derive(Clone, Debug)]
pub(super) struct Lack {
    /// Never empty.
    alternatives: Vec<String>,
    state: State,
    /// What follows if the target does lack them all.
    impact: Impact,
    /// What is used at its place.
    what: &'static str,
    /// How to do without.
    pub(super) instead: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Missing,
    Unreported,
    /// The target's reports disagree.
    Contradicted,
    /// A driver builds the code all the same.
    Tolerated,
    /// The compiler defines the capability's macro, and so takes a guarded branch.
    OnlyDefined,
}

impl Lack {
    pub(super) fn new(
        alternatives: &[String],
        profile: &Profile,
        what: &'static str,
        impact: Impact,
    ) -> Self {
        let state = if alternatives.iter().all(|name| profile.support(name) != Support::Unknown) {
            State::Missing
        } else if profile.contradictions().contains(&canonical(&alternatives[0])) {
            State::Contradicted
        } else {
            State::Unreported
        };
        Self { state, ..Self::certain(alternatives, what, impact) }
    }

    /// The target lacks every alternative that works in the program's language.
    pub(super) fn certain(alternatives: &[String], what: &'static str, impact: Impact) -> Self {
        Self {
            alternatives: alternatives.to_vec(),
            state: State::Missing,
            impact,
            what,
            instead: None,
        }
    }

    /// The target cannot build from source.
    pub(super) fn of_compiler() -> Self {
        Self::certain(&[COMPILER.into()], "", Impact::Excludes)
    }

    fn advice(&self, context: &Context) -> String {
        let capability = canonical(&self.alternatives[0]);
        let variant = match capability {
            _ if !context.is_declared() => "",
            "cl_khr_fp64" | "cl_khr_fp16" => ", or add a `float` variant",
            _ => ", or add a variant that does without",
        };
        match capability {
            "__opencl_c_images" => format!("guard it with `#ifdef __IMAGE_SUPPORT__`{variant}"),
            "__opencl_c_int64" => {
                "use 32-bit integers where `__EMBEDDED_PROFILE__` is defined".into()
            }
            "cl_nv_compiler_options" | CORRECTLY_ROUNDED => {
                format!("pass the option only to devices that have it{variant}")
            }
            _ if capability.starts_with("CL_") => format!("do without it on such devices{variant}"),
            _ => format!("guard it with `#ifdef {capability}`{variant}"),
        }
    }
}

impl Kind for Lack {
    fn class(&self) -> (Code, Impact) {
        match self.state {
            State::Missing => (Code::MissingCapability, self.impact),
            State::Unreported | State::Contradicted => {
                (Code::NotAnalysed, self.impact.min(Impact::Unknown))
            }
            State::Tolerated | State::OnlyDefined => (Code::UnlistedCapability, Impact::Risk),
        }
    }

    fn capability(&self) -> Option<&str> {
        let first = self.alternatives[0].as_str();
        Some(if self.state == State::OnlyDefined { first } else { canonical(first) })
    }

    fn reason(&self) -> Reason {
        Reason::Capability(canonical(&self.alternatives[0]).to_owned())
    }

    fn when_tolerated(&self) -> Option<Arc<dyn Kind>> {
        let is_missing = self.state == State::Missing;
        is_missing.then(|| Arc::new(Self { state: State::Tolerated, ..self.clone() }) as _)
    }

    fn words(&self, context: &Context) -> Words {
        let (program, names) = (context.program(), words::list(&self.alternatives, "or"));
        let needs = Words::new(format!("{program} needs {names}"));
        let way_around = clauses::way_around(self.instead);
        let words = match self.state {
            _ if names == COMPILER => Words::new(format!("{program} needs a compiler")),
            State::Missing => needs.notes(way_around).help(self.advice(context)),
            State::Unreported => needs.detail("does not report whether it has that"),
            State::Contradicted => needs.detail("reports both that it has that and that it does not"),
            State::Tolerated => Words::new(needs.message + ", which a driver builds without listing it")
                .notes(way_around)
                .help("do not count on that: other drivers refuse it"),
            State::OnlyDefined => Words::new(format!(
                "this branch is live because the compiler defines {names}, although the device does not list it"
            ))
            .note("some drivers define such a macro and lack its built-ins"),
        };
        words.label(self.what)
    }
}

impl Checker {
    /// A problem for each entry of `requires` that a target is not known to meet.
    pub(super) fn unmet_requirements(
        &self,
        profile: &Profile,
        analysis: &Analysis,
    ) -> Vec<Problem> {
        let is_unmet = |required: &&Requirement| {
            let support = required.alternatives.iter().map(|name| profile.support(name)).max();
            support.is_some_and(|support| support != Support::Yes)
        };
        let problem = |required: &Requirement| {
            let is_required = |name: &str| {
                required.alternatives.iter().any(|own| canonical(own) == canonical(name))
            };
            let used = analysis.uses.iter().find(|used| {
                used.rule.needs.iter().flatten().filter_map(|way| way.capability).any(is_required)
            });
            let error = analysis.stops.iter().find(|stop| stop.code == Code::ErrorDirective);
            let site = used.map(|used| &used.site).or(error.map(|error| &error.site));
            let (mut site, mut what) = (site.cloned().unwrap_or_default(), "declared here");
            if site.place.is_some() {
                site.add_note(required.place.clone(), what);
                what = used.map_or("", |used| used.rule.what);
            } else {
                site.place.clone_from(&required.place);
            }
            Problem::new(Lack::new(&required.alternatives, profile, what, Impact::Excludes), site)
        };
        self.unit.requires().into_iter().filter(is_unmet).map(problem).collect()
    }

    /// The problem that the compiler defines a capability's own macro, if that guards a use.
    pub(super) fn vouching_macro(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        used: &Use,
    ) -> Option<Lack> {
        let is_needed = |name: &str| clauses::mentions(used, canonical(name));
        let defined =
            analysis.reads.iter().filter(|(name, value)| value.is_some() && is_needed(name));
        let defined: Vec<&str> = defined.map(|(name, _)| name.as_str()).collect();
        let alternatives = [(*defined.first()?).to_owned()];
        let without = self.analyse(&view.flipping(defined));
        let is_guarded = without.uses.iter().all(|other| !std::ptr::eq(other.rule, used.rule));
        is_guarded.then(|| Lack {
            state: State::OnlyDefined,
            ..Lack::certain(&alternatives, used.rule.what, Impact::Risk)
        })
    }
}
