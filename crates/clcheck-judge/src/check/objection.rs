//! What speaks against running a program on a target.

use clcheck_program::Code;

use crate::{Finding, Level};

/// What an objection means for the verdict, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Weight {
    /// Nothing.
    Harmless,
    /// Something could not be decided.
    Unknown,
    /// The source does not compile on this target.
    Breaks,
    /// The target lacks something that the source uses. A lenient driver may still build it.
    Lacks,
    /// The target is ruled out whatever its driver would say.
    Excludes,
    /// The input is past a limit, and should not reach a driver.
    Refused,
}

/// Something that speaks against a target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Objection {
    /// What it means for the verdict.
    pub weight: Weight,
    /// The cause, worded without the target so that targets can share it.
    pub finding: Finding,
    /// What to say of the target, to follow its name: `has 32768`.
    pub detail: Option<String>,
}

impl Objection {
    pub(super) fn new(weight: Weight, finding: Finding) -> Self {
        Self { weight, finding, detail: None }
    }

    pub(super) fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub(super) fn unknown(message: String, detail: &str) -> Self {
        Self::new(Weight::Unknown, Finding::new(Code::NotAnalysed, Level::Warning, message))
            .with_detail(detail)
    }
}
