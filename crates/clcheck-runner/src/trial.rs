//! What is known of a unit on each target, while drivers are still being asked.

use std::borrow::Cow;
use std::sync::Arc;

use clcheck_device::workers::{BuildReply, Failure};
use clcheck_judge::{Checker, Judgement, KnownBug, no_kernel};
use clcheck_profile::{Profile, Support};
use clcheck_program::Unit;
use clcheck_report::{Build, CheckedUnit, Needs, Rules, Target};
use clcheck_settings::Settings;

use crate::driver_problems::Reader;
use crate::live::{Answer, Live};

/// A unit, and what is known of it on each target so far.
pub struct Analysed {
    /// Its source and options.
    pub unit: Unit,
    /// What it needs, once it has been judged on any target.
    pub needs: Needs,
    pub(crate) trials: Vec<Trial>,
}

/// A unit on a target.
pub(crate) struct Trial {
    /// The target's index in the run.
    pub(crate) index: usize,
    pub(crate) target: Target,
    pub(crate) judgement: Judgement,
    /// What the driver said, if it was asked.
    pub(crate) answer: Option<Answer>,
}

impl Analysed {
    /// For a program that an application builds. Nothing is analysed yet.
    pub fn new(unit: Unit) -> Self {
        Self { unit, needs: Needs::default(), trials: Vec::new() }
    }

    /// Judges it on a target, with its kernels' signatures, unless that has been done.
    pub fn judge(
        &mut self,
        index: usize,
        target: &Target,
        live: &Live,
        settings: &Settings,
    ) -> &Judgement {
        let known =
            self.trials.iter().position(|trial| trial.index == index).unwrap_or(self.trials.len());
        if known == self.trials.len() {
            let mut checker =
                Checker::new(&self.unit, &settings.lints).with_flow_lints().with_signatures();
            let judgement = judge(&mut checker, target, Some(live), settings);
            if self.trials.is_empty() {
                self.needs = checker.needs();
            }
            self.trials.push(Trial { index, target: target.clone(), judgement, answer: None });
        }
        &self.trials[known].judgement
    }

    /// Each target that it has been judged on, with the judgement.
    pub fn judgements(&self) -> impl Iterator<Item = (usize, &Judgement)> {
        self.trials.iter().map(|trial| (trial.index, &trial.judgement))
    }

    /// Notes what a live target's driver made of it. A failure is not replaced by a later success.
    pub fn answer(&mut self, index: usize, reply: Result<BuildReply, Failure>) {
        let has_failed = |answer: &Answer| !matches!(answer.reply, Ok(BuildReply::Built(_)));
        let trial = self.trials.iter_mut().find(|trial| trial.index == index);
        if let Some(trial) = trial.filter(|trial| !trial.answer.as_ref().is_some_and(has_failed)) {
            trial.answer = Some(Answer { reply, is_cached: false });
        }
    }

    /// Puts what the drivers said together with what the analysis expected.
    pub fn finish(self, rules: &Arc<Rules>) -> CheckedUnit {
        let Self { unit, mut needs, trials } = self;
        let has_none_anywhere = needs.is_complete && !needs.has_kernel;
        let finish = |trial: &Trial| {
            let reply = trial.answer.as_ref().map(|answer| &answer.reply);
            let reader = Reader { unit: &unit, lints: &needs.problems, trial, rules };
            let mut problems = trial.judgement.problems.clone();
            let build = reply.map_or(Build::NotAsked, |reply| reader.read(reply, &mut problems));
            if matches!(reply, Some(Ok(BuildReply::Built(_)))) {
                problems
                    .retain(|own| own.kind::<KnownBug>().is_none_or(|own| !own.bug.fails_build));
            }
            let has_kernel = match reply {
                Some(Ok(BuildReply::Built(kernels))) => !kernels.is_empty(),
                _ => !trial.judgement.outline.kernels.is_empty(),
            };
            problems.extend((!has_kernel && !has_none_anywhere).then(|| no_kernel(&unit)));
            let is_cached = trial.answer.as_ref().is_some_and(|answer| answer.is_cached);
            clcheck_report::Trial { target: trial.index, problems, build, is_cached }
        };
        let trials = trials.iter().map(finish).collect();
        needs.problems.extend(has_none_anywhere.then(|| no_kernel(&unit)));
        CheckedUnit { unit, rules: Arc::clone(rules), needs, is_skipped: false, trials }
    }
}

pub(crate) fn judge(
    checker: &mut Checker,
    target: &Target,
    live: Option<&Live>,
    settings: &Settings,
) -> Judgement {
    let profile = profile_for(checker, target, live, settings);
    if target.device().is_some() { checker.judge_live(&profile) } else { checker.judge(&profile) }
}

/// A target's profile. A live compiler is asked only what the program makes relevant: whether it
/// takes a language that it does not list, and which macros it defines.
pub fn profile_for<'a>(
    checker: &mut Checker,
    target: &'a Target,
    live: Option<&Live>,
    settings: &Settings,
) -> Cow<'a, Profile> {
    let Some(device) = target.device() else { return Cow::Borrowed(&target.profile) };
    let language = checker.language_on(&target.profile);
    let is_listed = target.profile.lists_language(language) == Support::Yes;
    let has_question = target.profile.compiler != Some(false)
        && (!is_listed || checker.reads_macros_of(&target.profile));
    let Some(live) = live.filter(|live| has_question && device < live.listing.devices.len()) else {
        return Cow::Borrowed(&target.profile);
    };
    let mut profile = Profile::clone(&target.profile);
    let defined = live.macros(device, language, settings.time_limit());
    if let Some(defined) = &defined {
        profile.set_macros(language, defined);
    }
    if profile.lists_language(language) == Support::No {
        profile.taken_languages = Some(defined.map(|_| language).into_iter().collect());
    }
    Cow::Owned(profile)
}
