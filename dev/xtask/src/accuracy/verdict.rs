//! What clcheck says of an input.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clcheck_profile::Profile;
use clcheck_report::format::Text;
use clcheck_report::{Impact, Level, Report, conclude};
use clcheck_runner::{Batch, Run};
use clcheck_text::Place;

use super::answer::Line;
use super::inputs::Input;
use crate::corpus;

/// The report that a user gets for an input on a profile.
pub fn report(input: &Input, profile: &Profile) -> Report {
    let mut batch = Batch::default();
    batch.record.programs.push(corpus::unit(&input.source, &input.options).declaration);
    conclude(Run::on_profile(profile.clone()).check(&[batch], &|_, _, _| {}))
}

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
    pub fn of(finding: &Text) -> Self {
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
            capability: finding.capabilities.first().map(|&name| name.to_owned()),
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
        let Ok(report) = catch_unwind(AssertUnwindSafe(|| report(input, profile))) else {
            return Self { panicked: true, ..Self::default() };
        };
        let mut verdict = Self::default();
        for (finding, text) in report.findings().iter().zip(Text::all(&report)) {
            if text.level == Level::Error {
                verdict.errors.push(Claim::of(&text));
            } else if finding
                .problems()
                .any(|own| own.impact() == Impact::Unknown && !own.targets.is_empty())
            {
                verdict.doubts.push(Claim::of(&text));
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
