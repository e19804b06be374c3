//! What is known of a unit on each target, before verdicts are drawn.

use clcheck_judge::{Checker, Judgement, Needs};
use clcheck_profile::{Profile, Support};
use clcheck_program::Unit;
use clcheck_settings::Settings;

use crate::live::{Answer, Live};
use crate::report::Target;

/// A unit, and what the analysis says of it on each target of its batch.
pub(crate) struct Analysed {
    pub(crate) unit: Unit,
    pub(crate) needs: Needs,
    pub(crate) trials: Vec<Trial>,
}

/// A unit on a target.
pub(crate) struct Trial {
    /// The target's index in the report.
    pub(crate) index: usize,
    pub(crate) target: Target,
    pub(crate) judgement: Judgement,
    /// What the driver said, if it was asked.
    pub(crate) answer: Option<Answer>,
}

impl Trial {
    /// Whether the target is a device of this machine.
    pub(crate) fn is_live(&self) -> bool {
        self.target.device.is_some()
    }
}

/// A live compiler is asked only what the program makes relevant: whether it takes a language that
/// it does not list, and which macros it defines.
pub(crate) fn judge(
    checker: &mut Checker,
    target: &Target,
    live: Option<&Live>,
    settings: &Settings,
) -> Judgement {
    let Some(device) = target.device else { return checker.judge(&target.profile) };
    let language = checker.language_on(&target.profile);
    let is_listed = target.profile.lists_language(language) == Support::Yes;
    let has_question = target.profile.compiler != Some(false)
        && (!is_listed || checker.reads_macros_of(&target.profile));
    let Some(live) = live.filter(|live| has_question && device < live.listing.devices.len()) else {
        return checker.judge_live(&target.profile);
    };
    let mut profile = Profile::clone(&target.profile);
    let defined = live.macros(device, language, settings.time_limit());
    if let Some(defined) = &defined {
        profile.set_macros(language, defined);
    }
    if profile.lists_language(language) == Support::No {
        profile.taken_languages = Some(defined.map(|_| language).into_iter().collect());
    }
    checker.judge_live(&profile)
}
