//! What is known of a unit on each target, before verdicts are drawn.

use clcheck_judge::{Judgement, Needs};
use clcheck_program::Unit;

use crate::live::Answer;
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
