//! A program that an application builds, so that clcheck only hears the driver's answer.

use clcheck_device::workers::{BuildReply, Failure};
use clcheck_judge::{Checker, Finding, Judgement, Needs};
use clcheck_program::Unit;
use clcheck_settings::Settings;

use crate::conclude::Conclusion;
use crate::live::{Answer, Live};
use crate::report::{Report, Target};
use crate::trial::{Analysed, Trial, judge};

/// A unit, and what is known of it on each target so far. Targets are named by their index in the
/// report.
pub struct Observed(Analysed);

impl Observed {
    /// Analyses nothing yet.
    pub fn new(unit: Unit) -> Self {
        Self(Analysed { unit, needs: Needs::default(), trials: Vec::new() })
    }

    /// Its source and options.
    pub fn unit(&self) -> &Unit {
        &self.0.unit
    }

    /// Judges it on a target, unless that has been done.
    pub fn judge(
        &mut self,
        (index, target): (usize, &Target),
        live: Option<&Live>,
        settings: &Settings,
    ) -> &Judgement {
        let Analysed { unit, needs, trials } = &mut self.0;
        let known = trials.iter().position(|trial| trial.index == index).unwrap_or(trials.len());
        if known == trials.len() {
            let mut checker =
                Checker::new(unit, &settings.lints).with_flow_lints().with_signatures();
            let judgement = judge(&mut checker, target, live, settings);
            if trials.is_empty() {
                *needs = checker.needs();
            }
            trials.push(Trial { index, target: target.clone(), judgement, answer: None });
        }
        &trials[known].judgement
    }

    /// Each target that it has been judged on, with the judgement.
    pub fn judgements(&self) -> impl Iterator<Item = (usize, &Judgement)> {
        self.0.trials.iter().map(|trial| (trial.index, &trial.judgement))
    }

    /// All that the analysis has found so far.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let objections = self.0.trials.iter().flat_map(|trial| &trial.judgement.objections);
        objections.map(|objection| &objection.finding).chain(&self.0.needs.findings)
    }

    /// Notes what a live target's driver made of it. A failure is not replaced by a later success.
    pub fn answer(&mut self, index: usize, reply: Result<BuildReply, Failure>) {
        let has_failed = |answer: &Answer| !matches!(answer.reply, Ok(BuildReply::Built(_)));
        let trial = self.0.trials.iter_mut().find(|trial| trial.index == index);
        if let Some(trial) = trial.filter(|trial| !trial.answer.as_ref().is_some_and(has_failed)) {
            trial.answer = Some(Answer { reply, is_cached: false });
        }
    }

    /// Adds its verdicts and findings to a report.
    pub fn conclude(self, settings: &Settings, report: &mut Report) {
        Conclusion { settings, report }.add(vec![self.0]);
    }
}
