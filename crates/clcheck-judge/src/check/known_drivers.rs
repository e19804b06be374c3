//! Corrects a judgement by what the target's driver is known to do.

use clcheck_frontend::{Analysis, Question, Use};
use clcheck_program::{Code, Version, options};

use super::clauses::UnmetClause;
use super::{Checker, GENERIC, Objection, View, Weight};
use crate::{Finding, Level};
use clcheck_profile::Support;
use clcheck_profile::behaviour::Effect;
use clcheck_profile::is_core_in_2_0;

impl Objection {
    /// What remains of an objection that the driver is known to let through.
    fn softened(mut self, weight: Weight, note: String) -> Self {
        self.weight = weight;
        self.finding.level = Level::Warning;
        self.target_notes.push(note);
        self
    }
}

impl Checker {
    /// The objection for an unmet clause, once the driver's known leniency is taken into account.
    pub(super) fn allowing_for_leniency(
        &self,
        view: &View<'_>,
        (used, clause): (&Use, &UnmetClause),
        objection: Objection,
    ) -> Objection {
        let profile = view.profile;
        if view.is_live || objection.weight != Weight::Lacks {
            return objection;
        }
        let unlisted = |weight, note| objection.clone().unlisted(&self.unit).softened(weight, note);
        if let Some(row) = profile.behaviour(Effect::BuildsRule(used.rule.id)) {
            return unlisted(Weight::Harmless, row.note(profile));
        }
        match clause {
            UnmetClause::Missing(choice) => {
                if let Some(row) = choice.usable.iter().find_map(|name| profile.leniency(name)) {
                    return unlisted(Weight::Unknown, row.note(profile));
                }
                let is_unlisted_2_0 = view.language == Version::V2_0
                    && profile.lists_language(Version::V2_0) != Support::Yes;
                if is_unlisted_2_0 && choice.usable.iter().any(|name| is_core_in_2_0(name)) {
                    let note = format!("{} compiles only a part of OpenCL C 2.0", profile.id);
                    return unlisted(Weight::Unknown, note);
                }
            }
            UnmetClause::Language(_, capability) if self.std.is_none() => {
                let may_have = capability.is_none_or(|name| {
                    profile.support(name) == Support::Yes || profile.leniency(name).is_some()
                });
                if let (Some(row), true) =
                    (profile.behaviour(Effect::MayBuildLaterLanguages), may_have)
                {
                    return objection.softened(Weight::Unknown, row.note(profile));
                }
            }
            _ => {}
        }
        objection
    }

    /// Applies the rows that are not about one use. A live driver speaks for itself on all but what
    /// happens at a launch.
    pub(super) fn apply_behaviours(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        objections: &mut Vec<Objection>,
    ) {
        for objection in objections.iter_mut().filter(|own| own.finding.code == Code::NotAnalysed) {
            let capability = objection.finding.capability.as_deref();
            if capability.is_some_and(|name| view.profile.contradictions().contains(&name)) {
                objection.detail =
                    Some("reports both that it has that and that it does not".into());
            }
        }
        for row in view.profile.behaviours() {
            let note = row.note(view.profile);
            match row.effect {
                Effect::BarriersNeedGroupsOfOne => {
                    objections.extend(self.barrier_objection(analysis, note));
                }
                _ if view.is_live => {}
                Effect::Tolerates(code) => {
                    for objection in objections.iter_mut() {
                        if objection.finding.code == code && objection.weight == Weight::Breaks {
                            *objection = objection.clone().softened(Weight::Harmless, note.clone());
                        }
                    }
                }
                Effect::DefaultsToGenericPointers if self.std.is_none() => {
                    self.judge_with_generic_pointers(view, &note, objections);
                }
                Effect::DropsKernel(cause) => {
                    for diagnostic in analysis.diagnostics.iter().filter(|own| own.cause == cause) {
                        let finding = self.finding_for(diagnostic, Level::Warning);
                        let objection = Objection::new(Weight::Unknown, finding);
                        objections.push(objection.softened(Weight::Unknown, note.clone()));
                    }
                }
                Effect::InsistsOnPragma(name) => {
                    let is_it = |objection: &&mut Objection| {
                        objection.finding.code == Code::MissingPragma
                            && objection.finding.capability.as_deref() == Some(name)
                    };
                    if let Some(objection) = objections.iter_mut().find(is_it) {
                        (objection.weight, objection.finding.level) =
                            (Weight::Breaks, Level::Error);
                        objection.target_notes.push(note);
                    }
                }
                Effect::MayFail(code, option) if option.is_none_or(|flag| self.has_flag(flag)) => {
                    let cause = analysis.diagnostics.iter().find(|own| own.code == code);
                    objections.extend(cause.map(|cause| {
                        Objection::new(Weight::Unknown, self.finding_for(cause, Level::Warning))
                            .softened(Weight::Unknown, note)
                    }));
                }
                _ => {}
            }
        }
    }

    /// Reads the program again as a driver does that defaults to OpenCL C 3.0, and corrects the
    /// objections to it as OpenCL C 1.2 wherever the two readings disagree.
    fn judge_with_generic_pointers(
        &mut self,
        view: &View<'_>,
        note: &str,
        objections: &mut Vec<Objection>,
    ) {
        // The driver types pointers as generic, but does not define the feature's macro.
        let later = View {
            language: Version::V3_0,
            supposed: vec![(GENERIC.to_owned(), None)],
            reversed: vec![Question::Has(GENERIC)],
            ..view.clone()
        };
        let analysis = self.analyse(&later);
        let (found, _) = self.under_any_answers(&later, &analysis);
        let fails = |own: &Objection| own.weight >= Weight::Breaks;
        if found.iter().all(|own| !fails(own)) {
            // What the options or `requires` rule out does not depend on the language.
            let is_about_source = |own: &&mut Objection| {
                matches!(own.weight, Weight::Breaks | Weight::Lacks)
                    && own.finding.code != Code::BuildOption
            };
            if analysis.is_understood() {
                for objection in objections.iter_mut().filter(is_about_source) {
                    *objection = objection.clone().softened(Weight::Unknown, note.to_owned());
                }
            }
        }
        if objections.iter().any(fails) {
            return;
        }
        let is_strict = view.profile.behaviour(Effect::InsistsOnPrivatePointers).is_some();
        for mut objection in found.into_iter().filter(fails) {
            objection.finding.help = Some("ask for OpenCL C 1.2, as with `-cl-std=CL1.2`".into());
            objections.push(if is_strict && objection.finding.code == Code::PrivatePointer {
                objection.target_notes.push(note.to_owned());
                objection
            } else {
                objection.softened(Weight::Unknown, note.to_owned())
            });
        }
    }

    fn has_flag(&self, flag: &str) -> bool {
        options::parse(self.unit.options.as_str()).iter().any(|option| option.value == flag)
    }

    fn barrier_objection(&self, analysis: &Analysis, note: String) -> Option<Objection> {
        let message = format!("`{}` may not launch with its barrier", self.unit.title());
        let finding = Finding::new(Code::LimitExceeded, Level::Warning, message)
            .at(analysis.first_barrier.clone()?)
            .about(clcheck_frontend::Limit::WorkGroupSize.key())
            .help("take the size from CL_KERNEL_WORK_GROUP_SIZE, or prefer a GPU");
        Some(Objection::new(Weight::Harmless, finding).softened(Weight::Harmless, note))
    }
}
