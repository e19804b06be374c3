//! Corrects a judgement by what the target's driver is known to do.

use clcheck_frontend::{Analysis, Use};
use clcheck_program::{Code, Version, options};

use super::clauses::UnmetClause;
use super::{Checker, Objection, View, Weight};
use crate::profile::behaviour::Effect;
use crate::profile::is_core_in_2_0;
use crate::{Finding, Level, Support};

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
        &self,
        view: &View<'_>,
        analysis: &Analysis,
        objections: &mut Vec<Objection>,
    ) {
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
