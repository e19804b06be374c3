//! What clcheck says of an input.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clcheck_judge::{Checker, Finding, Weight};
use clcheck_profile::Profile;
use clcheck_program::LintLevels;
use clcheck_text::Place;

use super::answer::Line;
use super::inputs::Input;
use crate::corpus;

/// A finding, as far as it is compared.
#[derive(Clone, Debug)]
pub struct Claim {
    pub code: &'static str,
    pub capability: Option<String>,
    pub message: String,
    /// Its own line, and then those of the macro calls that lead to it, and of its repeats.
    pub lines: Vec<Line>,
}

impl Claim {
    pub fn of(finding: &Finding) -> Self {
        let line = |place: &Place| Line::new(place.file().path(), place.start().line);
        let mut lines: Vec<Line> = finding.site.place.iter().map(line).collect();
        for label in &finding.site.labels {
            if label.message.starts_with("in this expansion") {
                lines.push(line(&label.place));
            }
        }
        lines.extend(finding.site.repeats.iter().map(line));
        Self {
            code: finding.code.as_str(),
            capability: finding.capability.clone(),
            message: format!("{} [{}]", finding.message, finding.label),
            lines,
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.lines {
            write!(f, "{line} ")?;
        }
        write!(f, "{}: {}", self.code, self.message)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub errors: Vec<Claim>,
    /// What it could not decide.
    pub doubts: Vec<Claim>,
    pub panicked: bool,
}

impl Verdict {
    pub fn of(input: &Input, profile: &Profile) -> Self {
        let unit = corpus::unit(&input.source, &input.options);
        let judge = || Checker::new(&unit, &LintLevels::new()).judge(profile);
        let Ok(judgement) = catch_unwind(AssertUnwindSafe(judge)) else {
            return Self { panicked: true, ..Self::default() };
        };
        let mut verdict = Self::default();
        for objection in &judgement.objections {
            if objection.weight > Weight::Unknown {
                verdict.errors.push(Claim::of(&objection.finding));
            } else if objection.weight == Weight::Unknown {
                verdict.doubts.push(Claim::of(&objection.finding));
            }
        }
        verdict
    }

    /// Takes out the errors about limits, which a build does not test.
    pub fn take_limits(&mut self) -> Vec<Claim> {
        self.errors.extract_if(.., |claim| claim.code == "limit-exceeded").collect()
    }

    /// The verdict without the errors about limits.
    pub fn of_build(input: &Input, profile: &Profile) -> Self {
        let mut verdict = Self::of(input, profile);
        verdict.take_limits();
        verdict
    }

    pub fn has_error_on(&self, line: &Line) -> bool {
        self.errors.iter().any(|claim| claim.lines.contains(line))
    }

    /// The errors, or the doubts if there is no error.
    pub fn claims(&self) -> &[Claim] {
        if self.errors.is_empty() { &self.doubts } else { &self.errors }
    }
}
