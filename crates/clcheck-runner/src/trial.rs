//! What is known of a unit on each target, before verdicts are drawn.

use clcheck_judge::{Finding, Judgement, Needs, Objection, Weight};
use clcheck_program::{Code, Unit};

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

/// A finding on one target, before those with one cause are joined.
pub(crate) struct Remark {
    pub(crate) finding: Finding,
    /// What to say of the target.
    pub(crate) detail: Option<String>,
    /// Whether it is a reason for `unsupported`, which another variant or device can make up for.
    pub(crate) is_mismatch: bool,
}

impl Remark {
    pub(crate) fn plain(finding: Finding) -> Self {
        Self { finding, detail: None, is_mismatch: false }
    }

    pub(crate) fn reason(&self, unit: &Unit) -> String {
        match (self.finding.code, &self.finding.capability) {
            (Code::MissingCapability | Code::LimitExceeded, Some(capability)) => capability.clone(),
            (Code::LanguageVersion, _) if self.detail.is_some() => {
                unit.std().map(|std| format!("CL{std}")).unwrap_or_default()
            }
            (code, _) => code.to_string(),
        }
    }
}

impl From<&Objection> for Remark {
    fn from(objection: &Objection) -> Self {
        let is_mismatch = matches!(objection.weight, Weight::Lacks | Weight::Excludes);
        Self { finding: objection.finding.clone(), detail: objection.detail.clone(), is_mismatch }
    }
}
