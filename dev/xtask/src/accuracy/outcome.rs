//! How clcheck's verdict stands to a compiler's answer.

use std::collections::BTreeMap;

use super::answer::Answer;
use super::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    BothBuild,
    /// Both refuse, on the same line and, where causes are compared, for the same cause.
    Caught,
    OtherLine,
    OtherCause,
    /// The compiler refuses, and clcheck cannot tell.
    UnknownRefused,
    /// The compiler refuses, and clcheck passes it.
    Missed,
    /// The compiler builds it, and clcheck cannot tell.
    UnknownBuilt,
    FalseError,
    Panic,
    /// A disagreement that `excuses.txt` gives a reason for.
    Excused,
}

impl Outcome {
    const ALL: [Self; 10] = [
        Self::BothBuild,
        Self::Caught,
        Self::OtherLine,
        Self::OtherCause,
        Self::UnknownRefused,
        Self::Missed,
        Self::UnknownBuilt,
        Self::FalseError,
        Self::Panic,
        Self::Excused,
    ];

    /// Compares by the line of the compiler's first error.
    pub fn by_line(verdict: &Verdict, answer: &Answer) -> Self {
        if verdict.panicked {
            return Self::Panic;
        }
        let (rejects, doubts) = (!verdict.errors.is_empty(), !verdict.doubts.is_empty());
        match answer.errors.first() {
            None if rejects => Self::FalseError,
            None if doubts => Self::UnknownBuilt,
            None => Self::BothBuild,
            Some(first) if rejects => match &first.line {
                Some(line) if !verdict.has_error_on(line) => Self::OtherLine,
                _ => Self::Caught,
            },
            Some(_) if doubts => Self::UnknownRefused,
            Some(_) => Self::Missed,
        }
    }

    pub fn is_agreement(self) -> bool {
        matches!(self, Self::BothBuild | Self::Caught)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::BothBuild => "both-build",
            Self::Caught => "caught",
            Self::OtherLine => "other-line",
            Self::OtherCause => "other-cause",
            Self::UnknownRefused => "unknown-refused",
            Self::Missed => "missed",
            Self::UnknownBuilt => "unknown-built",
            Self::FalseError => "false-error",
            Self::Panic => "panic",
            Self::Excused => "excused",
        }
    }
}

/// How often each outcome came.
#[derive(Clone, Default)]
pub struct Tally(BTreeMap<Outcome, usize>);

impl Tally {
    pub fn count(&self, outcomes: &[Outcome]) -> usize {
        outcomes.iter().filter_map(|outcome| self.0.get(outcome)).sum()
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Both refuse, whatever the line and the cause.
    pub fn rejected(&self) -> usize {
        self.count(&[Outcome::Caught, Outcome::OtherLine, Outcome::OtherCause])
    }

    /// The compiler refuses, with no excuse.
    pub fn refused(&self) -> usize {
        self.rejected() + self.count(&[Outcome::UnknownRefused, Outcome::Missed])
    }
}

/// Tallies under headings, and their sum.
#[derive(Default)]
pub struct Table {
    rows: BTreeMap<String, Tally>,
    pub sum: Tally,
}

impl Table {
    pub fn add(&mut self, row: &str, outcome: Outcome) {
        *self.rows.entry(row.to_owned()).or_default().0.entry(outcome).or_default() += 1;
        *self.sum.0.entry(outcome).or_default() += 1;
    }

    pub fn print(&self, heading: &str) {
        println!("\n| {heading} | {} |", Outcome::ALL.map(Outcome::name).join(" | "));
        println!("|{}", "---|".repeat(Outcome::ALL.len() + 1));
        let rows = self.rows.iter().map(|(name, tally)| (name.as_str(), tally));
        for (name, tally) in rows.chain([("All", &self.sum)]) {
            let counts = Outcome::ALL.map(|outcome| tally.count(&[outcome]).to_string());
            println!("| {name} | {} |", counts.join(" | "));
        }
        println!();
    }
}
