//! Whether one target can run a program.

use std::sync::Arc;

use clcheck_frontend::{Analysis, Cause, Outline, Signature, Use};
use clcheck_program::{Code, Requirement};
use clcheck_text::{Site, words};

use super::clauses::{self, UnmetClause};
use super::objection::{Objection, Reason, Weight, needs_any_of};
use super::obstacles::{Cure, Obstacle};
use super::pragmas::missing_pragmas;
use super::{Checker, View};
use crate::{Finding, Level};
use clcheck_profile::canonical;
use clcheck_profile::{Profile, Support};

/// All that the analysis has to say of a program on a target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// The greatest weight among the objections. One that `allow` hides still counts, unless it is
    /// a lint that would break the build.
    pub weight: Weight,
    /// The objections to report.
    pub objections: Vec<Objection>,
    /// What is needed to read the driver's answer.
    pub outline: Arc<Outline>,
    has_one_interface: bool,
}

impl Judgement {
    /// A kernel's signature, if it is certain that the target's compiler reads it so.
    pub fn signature(&self, kernel: &str) -> Option<&Signature> {
        if !self.has_one_interface {
            return None;
        }
        self.outline.signatures.iter().find(|signature| signature.name == kernel)
    }
}

impl Checker {
    /// Judges the program on a target, allowing for what its driver is known to do.
    pub fn judge(&mut self, profile: &Profile) -> Judgement {
        self.judge_either_language(View::new(profile, self.language_on(profile)))
    }

    /// Judges the program by what a device reports, for comparison with its driver's own answer.
    pub fn judge_live(&mut self, profile: &Profile) -> Judgement {
        let view = View { is_live: true, ..View::new(profile, self.language_on(profile)) };
        self.judge_either_language(view)
    }

    /// What the program uses in the branches that `wanted` takes, and `other` lacks.
    pub fn lacks_of(&mut self, other: &Profile, wanted: &Profile) -> Vec<(String, Site)> {
        let language = self.language_on(wanted);
        let analysis = self.analyse(&View::new(wanted, language));
        let mut lacks = Vec::new();
        for used in analysis.uses.iter().filter(|used| !used.rule.advisory) {
            for clause in clauses::unmet(used, &View::new(other, language)) {
                if let UnmetClause::Missing(choice) = clause
                    && choice.usable.iter().all(|name| other.leniency(name).is_none())
                {
                    lacks.push((canonical(&choice.listed[0]).to_owned(), used.site.clone()));
                }
            }
        }
        lacks
    }

    /// Of two `-cl-std` options, PoCL obeys the first and most drivers the last.
    fn judge_either_language(&mut self, view: View<'_>) -> Judgement {
        let mut judgement = self.judge_view(view.clone());
        let Some((language, conflict)) = self.conflicting_language() else { return judgement };
        let other = self.judge_view(View { language, ..view });
        if (judgement.weight >= Weight::Breaks) != (other.weight >= Weight::Breaks) {
            let objection = |finding| Objection::new(Weight::Unknown, finding);
            judgement.objections = self.finish(conflict).map(objection).into_iter().collect();
            judgement.weight = Weight::Unknown;
        }
        judgement
    }

    fn judge_view(&mut self, view: View<'_>) -> Judgement {
        let analysis = self.analyse(&view);
        let mut objections = self.prerequisites(&view, &analysis);
        objections.extend(self.option_objections(view.profile));
        let mut has_one_interface = false;
        // If the target rejects the language, what the source needs in it does not matter.
        if objections.iter().all(|objection| !matches!(objection.reason, Reason::Language(_))) {
            let found;
            (found, has_one_interface) = self.under_any_answers(&view, &analysis);
            for objection in found {
                let same_lack = |known: &&mut Objection| {
                    (known.finding.code, &known.finding.capability)
                        == (objection.finding.code, &objection.finding.capability)
                        && (known.finding.code == Code::MissingCapability
                            || known.finding.site.place == objection.finding.site.place)
                };
                match objections.iter_mut().find(same_lack) {
                    Some(known) => known.finding.site.add_repeats(&objection.finding.site),
                    None => objections.push(objection),
                }
            }
            self.apply_behaviours(&view, &analysis, &mut objections);
        }
        let mut judgement = Judgement {
            weight: Weight::Harmless,
            objections: Vec::new(),
            outline: Arc::clone(&analysis.outline),
            has_one_interface,
        };
        for mut objection in objections {
            let finding = self.finish(objection.finding);
            if objection.weight == Weight::Breaks
                && finding.as_ref().is_none_or(|finding| finding.level < Level::Error)
            {
                objection.weight = Weight::Harmless;
            }
            judgement.weight = judgement.weight.max(objection.weight);
            if let Some(finding) = finding {
                judgement.objections.push(Objection { finding, ..objection });
            }
        }
        judgement
    }

    /// What holds before any source is read: a compiler, the language and `requires`.
    fn prerequisites(&self, view: &View<'_>, analysis: &Analysis) -> Vec<Objection> {
        let (profile, title) = (view.profile, self.unit.title());
        let mut objections = Vec::new();
        if profile.compiler == Some(false) {
            let finding = Finding::new(
                Code::MissingCapability,
                Level::Error,
                format!("`{title}` needs a compiler"),
            );
            let query = "CL_DEVICE_COMPILER_AVAILABLE";
            objections.push(
                Objection::new(Weight::Excludes, finding.about(query))
                    .because(Reason::Capability(query.into())),
            );
        }
        let place = self.unit.std_option().and_then(|std| self.unit.options.place(std.range));
        let message = format!("`{title}` needs OpenCL C {}", view.language);
        match profile.accepts(view.language) {
            Support::No if self.std.is_some() => {
                let finding =
                    Finding::new(Code::LanguageVersion, Level::Error, message).at(Site::at(place));
                let accepted = words::list(profile.known_languages(), "and");
                objections.push(
                    Objection::new(Weight::Excludes, finding)
                        .because(Reason::Language(view.language))
                        .with_detail(format!("accepts {accepted}")),
                );
            }
            Support::Unknown => {
                let mut objection = Objection::unknown(message, "is not known to accept that");
                objection.finding.site = Site::at(place);
                objections.push(objection);
            }
            Support::Yes if profile.lists_language(view.language) == Support::No => {
                let message = format!("{message}, which a driver builds without listing it");
                let finding = Finding::new(Code::UnlistedCapability, Level::Warning, message)
                    .at(Site::at(place))
                    .about(format!("CL{}", view.language))
                    .help("do not count on that: the specification lets such a driver refuse it");
                objections.push(Objection::new(Weight::Harmless, finding));
            }
            _ => {}
        }
        for required in self.unit.requires() {
            let support = required.alternatives.iter().map(|name| profile.support(name)).max();
            if let Some(support) = support
                && support != Support::Yes
            {
                objections.push(self.unmet_requirement(required, support, analysis));
            }
        }
        objections
    }

    fn unmet_requirement(
        &self,
        required: &Requirement,
        support: Support,
        analysis: &Analysis,
    ) -> Objection {
        let is_required =
            |name: &str| required.alternatives.iter().any(|own| canonical(own) == canonical(name));
        let mut uses = analysis.uses.iter();
        let used = uses.find(|used| {
            used.rule.needs.iter().flatten().filter_map(|way| way.capability).any(is_required)
        });
        let error = analysis.stops.iter().find(|stop| stop.code == Code::ErrorDirective);
        let mut site = used
            .map(|used| &used.site)
            .or(error.map(|error| &error.site))
            .cloned()
            .unwrap_or_default();
        let label = match site.place {
            Some(_) => {
                site.add_note(required.place.clone(), "declared here");
                used.map_or("", |used| used.rule.what)
            }
            None => {
                site.place.clone_from(&required.place);
                "declared here"
            }
        };
        let mut objection = self.lack(&required.alternatives, support, site, label);
        if support == Support::No {
            objection.weight = Weight::Excludes;
        }
        objection
    }

    /// The objection to a target that lacks all of some alternatives, or may.
    fn lack(
        &self,
        alternatives: &[String],
        support: Support,
        site: Site,
        label: &str,
    ) -> Objection {
        let first = canonical(&alternatives[0]);
        let mut objection = if support == Support::No {
            let mut objection = Objection::lacks(&self.unit, alternatives);
            objection.finding.help = Some(self.advice(first));
            objection
        } else {
            let message = needs_any_of(&self.unit, alternatives);
            Objection::unknown(message, "does not report whether it has that")
        };
        objection.finding = objection.finding.at(site).label(label).about(first);
        objection
    }

    fn advice(&self, capability: &str) -> String {
        let variant = match capability {
            "cl_khr_fp64" | "cl_khr_fp16" if self.is_macro() => ", or add a `float` variant",
            _ if self.is_macro() => ", or add a variant that does without",
            _ => "",
        };
        match capability {
            "__opencl_c_images" => format!("guard it with `#ifdef __IMAGE_SUPPORT__`{variant}"),
            "__opencl_c_int64" => {
                "use 32-bit integers where `__EMBEDDED_PROFILE__` is defined".into()
            }
            "cl_nv_compiler_options" | clcheck_program::names::CORRECTLY_ROUNDED => {
                format!("pass the option only to devices that have it{variant}")
            }
            _ if capability.starts_with("CL_") => format!("do without it on such devices{variant}"),
            _ => format!("guard it with `#ifdef {capability}`{variant}"),
        }
    }

    pub(super) fn source_objections(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
    ) -> Vec<Objection> {
        let obstacles = self.obstacles(view, analysis);
        let mut objections = Vec::new();
        for obstacle in &obstacles {
            objections.extend(self.obstacle_objections(view, obstacle));
        }
        for used in &analysis.uses {
            for clause in clauses::unmet(used, view) {
                objections.extend(self.use_objection(view, analysis, used, clause));
            }
        }
        objections.extend(self.limit_objections(view.profile, analysis));
        let findings = self.diagnostic_findings(view, analysis, !obstacles.is_empty());
        for finding in findings.into_iter().chain(missing_pragmas(view, analysis)) {
            let weight = match (finding.code, finding.level) {
                // A lint that gave up says nothing of whether the program builds.
                (Code::NotAnalysed, _) if finding.cause != Some(Cause::FlowNotFollowed) => {
                    Weight::Unknown
                }
                (_, Level::Error) => Weight::Breaks,
                _ => Weight::Harmless,
            };
            objections.push(Objection::new(weight, finding));
        }
        self.apply_werror(view, analysis, &mut objections);
        objections
    }

    fn obstacle_objections(&self, view: &View<'_>, obstacle: &Obstacle) -> Vec<Objection> {
        let Obstacle { stop, cure } = obstacle;
        match cure {
            Cure::Capabilities(clauses) => {
                let support = |clause: &[String]| {
                    clause
                        .iter()
                        .map(|name| view.profile.support(name))
                        .max()
                        .unwrap_or(Support::No)
                };
                clauses
                    .iter()
                    .map(|clause| {
                        self.lack(clause, support(clause), stop.site.clone(), obstacle.label())
                    })
                    .collect()
            }
            Cure::Language(needed) => {
                let finding = self.needs_language("this", *needed, view.language);
                vec![self.language_objection(finding.at(stop.site.clone()), *needed, view.profile)]
            }
            _ if stop.code == Code::CannotCheck => {
                vec![Objection::new(Weight::Refused, self.finding_for(stop, Level::Error))]
            }
            _ => vec![Objection::new(Weight::Breaks, self.finding_for(stop, Level::Error))],
        }
    }

    fn use_objection(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        used: &Use,
        clause: UnmetClause,
    ) -> Option<Objection> {
        let mut objection = match (self.vouching_macro(view, analysis, used), clause.clone()) {
            (Some(name), UnmetClause::Missing(_)) => {
                let message = format!(
                    "this branch is live because the compiler defines {name}, although the device does not list it"
                );
                let finding = Finding::new(Code::UnlistedCapability, Level::Warning, message)
                    .at(used.site.clone());
                let finding = finding
                    .label(used.rule.what)
                    .about(name)
                    .note("some drivers define such a macro and lack its built-ins");
                return Some(Objection::new(Weight::Harmless, finding));
            }
            (Some(_), _) => return None,
            (None, UnmetClause::Language(needed, capability)) => self.language_objection(
                self.language_finding(used, needed, capability, view.language),
                needed,
                view.profile,
            ),
            (None, UnmetClause::Missing(choice)) => {
                self.lack(&choice.listed, Support::No, used.site.clone(), used.rule.what)
            }
            (None, UnmetClause::Unknown(choice)) => {
                self.lack(&choice.listed, Support::Unknown, used.site.clone(), used.rule.what)
            }
        };
        if objection.finding.code == Code::MissingCapability {
            objection.finding.notes.extend(clauses::way_around(used));
        }
        if used.rule.advisory {
            (objection.weight, objection.finding.level) = (Weight::Harmless, Level::Warning);
        }
        Some(self.allowing_for_leniency(view, (used, &clause), objection))
    }

    /// The capability's own macro, if the compiler defines it and the use is guarded by it.
    fn vouching_macro(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        used: &Use,
    ) -> Option<String> {
        let is_needed = |name: &str| clauses::mentions(used, canonical(name));
        let defined =
            analysis.reads.iter().filter(|(name, value)| value.is_some() && is_needed(name));
        let defined: Vec<&str> = defined.map(|(name, _)| name.as_str()).collect();
        let first = *defined.first()?;
        let without = self.analyse(&view.flipping(defined));
        if without.uses.iter().any(|other| std::ptr::eq(other.rule, used.rule)) {
            return None;
        }
        Some(first.to_owned())
    }
}
