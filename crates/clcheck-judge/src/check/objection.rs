//! What speaks against running a program on a target.

use std::fmt;

use clcheck_frontend::Limit;
use clcheck_program::{Code, Unit, Version};
use clcheck_text::words;

use crate::{Finding, Level};
use clcheck_profile::canonical;

/// What an objection means for the verdict, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Weight {
    /// It does not change the verdict.
    Harmless,
    /// Something could not be decided.
    Unknown,
    /// The source does not compile on this target.
    Breaks,
    /// The target lacks something that the source uses. A lenient driver may still build it.
    Lacks,
    /// The target is ruled out whatever its driver would say.
    Excludes,
    /// The input is past one of clcheck's own limits, and should not reach a driver.
    Refused,
}

/// What an objection is about. It prints as JSON's `reasons` spell it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The target lacks this capability.
    Capability(String),
    /// A kernel is over this limit.
    Limit(Limit),
    /// The target does not accept this language.
    Language(Version),
    /// Anything else.
    Other(Code),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capability(name) => f.write_str(name),
            Self::Limit(limit) => f.write_str(limit.key()),
            Self::Language(language) => write!(f, "CL{language}"),
            Self::Other(code) => f.write_str(code.as_str()),
        }
    }
}

/// Something that speaks against a target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Objection {
    /// What it means for the verdict.
    pub weight: Weight,
    /// What it is about.
    pub reason: Reason,
    /// The cause, worded without the target so that targets can share it.
    pub finding: Finding,
    /// What to say of the target, to follow its name: `has 32768`.
    pub detail: Option<String>,
    /// Notes that hold for this target alone and name it, such as its driver's own words.
    pub target_notes: Vec<String>,
    /// Advice in place of the finding's, which does not work on this target.
    pub target_help: Option<String>,
    /// The capabilities of which the target lists none, although any one would do.
    pub(super) lacking: Vec<String>,
}

impl Objection {
    /// An objection whose reason is the finding's code.
    pub fn new(weight: Weight, finding: Finding) -> Self {
        Self {
            weight,
            reason: Reason::Other(finding.code),
            finding,
            detail: None,
            target_notes: Vec::new(),
            target_help: None,
            lacking: Vec::new(),
        }
    }

    /// An objection to a target that lists none of some alternatives. `alternatives` is not empty.
    pub(super) fn lacks(unit: &Unit, alternatives: &[String]) -> Self {
        let message = needs_any_of(unit, alternatives);
        let finding = Finding::new(Code::MissingCapability, Level::Error, message);
        Self {
            reason: Reason::Capability(canonical(&alternatives[0]).to_owned()),
            lacking: alternatives.to_vec(),
            ..Self::new(Weight::Lacks, finding)
        }
    }

    /// An objection that leaves the verdict open.
    pub(super) fn unknown(message: String, detail: &str) -> Self {
        Self::new(Weight::Unknown, Finding::new(Code::NotAnalysed, Level::Warning, message))
            .with_detail(detail)
    }

    pub(super) fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    pub(super) fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// The objection in one sentence that names the device.
    pub fn sentence(&self, device: &str) -> String {
        let message = &self.finding.message;
        match (self.finding.code, &self.detail) {
            (Code::MissingCapability, _) => format!("{message}, which {device} lacks"),
            (_, Some(detail)) => format!("{message}, but {device} {detail}"),
            (_, None) => format!("{message}, on {device}"),
        }
    }

    /// Whether it makes the verdict `unsupported`, which another variant or device can make up for.
    pub fn is_mismatch(&self) -> bool {
        matches!(self.weight, Weight::Lacks | Weight::Excludes)
    }

    /// What remains of the objection when the target's driver builds the program all the same.
    #[must_use]
    pub fn overruled(mut self, unit: &Unit, device: &str) -> Self {
        self = self.unlisted(unit);
        if self.finding.level == Level::Error {
            self.finding.level = Level::Warning;
            self.target_notes.push(format!("{device} builds it all the same"));
        }
        Self { weight: Weight::Harmless, ..self }
    }

    /// Rewords the lack of a capability for a driver that does without.
    pub(super) fn unlisted(mut self, unit: &Unit) -> Self {
        if !self.lacking.is_empty() {
            let needs = needs_any_of(unit, &self.lacking);
            self.finding = Finding {
                code: Code::UnlistedCapability,
                message: format!("{needs}, which a driver builds without listing it"),
                help: Some("do not count on that: other drivers refuse it".into()),
                ..self.finding
            };
        }
        self
    }
}

/// `` `NAME` needs a or b``.
pub(super) fn needs_any_of(unit: &Unit, alternatives: &[String]) -> String {
    format!("`{}` needs {}", unit.title(), words::list(alternatives, "or"))
}
