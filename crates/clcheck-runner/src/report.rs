//! The results of a run.

use std::fmt;
use std::sync::Arc;

use clcheck_judge::{Finding, Level, Needs, Reason};
use clcheck_profile::Profile;
use clcheck_program::{Code, Unit};
use clcheck_text::{Place, words};

/// A live device or a profile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target {
    /// What it can do. Its id is unique in the report.
    pub profile: Arc<Profile>,
    /// Its index among the listed devices, if it is live.
    pub device: Option<usize>,
}

impl Target {
    /// Its id.
    pub fn id(&self) -> &str {
        &self.profile.id
    }

    /// How messages name it.
    pub fn title(&self) -> String {
        if self.device.is_some() { self.profile.title() } else { self.id().to_owned() }
    }
}

/// Whether a program can run on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// A driver built it.
    Built,
    /// It fits a profile.
    Predicted,
    /// It could not be decided.
    Unknown,
    /// A build error, a crash or a time-out.
    Failed,
    /// The target lacks something.
    Unsupported,
}

impl Verdict {
    /// The verdict as output spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Built => "built",
            Self::Predicted => "predicted",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
            Self::Unsupported => "unsupported",
        }
    }

    /// Whether the program can run there.
    pub fn is_support(self) -> bool {
        self <= Self::Predicted
    }
}

/// A verdict on one target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Its index in [`Report::targets`].
    pub target: usize,
    /// The verdict.
    pub verdict: Verdict,
    /// Whether the driver's answer came from the cache.
    pub is_cached: bool,
    /// What stands against the program there.
    pub reasons: Vec<Reason>,
}

/// One program, variant or instance.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProgramReport {
    /// Its package.
    pub package: Option<String>,
    /// Its name.
    pub name: String,
    /// Where it is declared, or starts.
    pub place: Option<Place>,
    /// `None` if its declaration could not be evaluated.
    pub unit: Option<Unit>,
    /// What it needs.
    pub needs: Needs,
    /// Its verdict on each target that it was checked on.
    pub outcomes: Vec<Outcome>,
}

impl ProgramReport {
    /// How messages name it.
    pub fn title(&self) -> String {
        self.unit.as_ref().map_or_else(|| self.name.clone(), Unit::title)
    }

    /// Whether two are variants of one program.
    pub fn is_alternative_to(&self, other: &Self) -> bool {
        let pair = self.unit.as_ref().zip(other.unit.as_ref());
        pair.is_some_and(|(a, b)| {
            Arc::ptr_eq(&a.declaration, &b.declaration) && a.instance == b.instance
        })
    }
}

/// Something that the user should know, and that is no finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// There is no device to build on, for this reason.
    NoDevice(String),
    /// Anything else, as a sentence.
    Other(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDevice(reason) => write!(f, "no OpenCL device, so nothing was built: {reason}"),
            Self::Other(text) => f.write_str(text),
        }
    }
}

/// Everything that a run has to say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The targets.
    pub targets: Vec<Target>,
    /// The programs, with the variants of each side by side.
    pub programs: Vec<ProgramReport>,
    /// The findings.
    pub findings: Vec<Finding>,
    /// The notices.
    pub notices: Vec<Notice>,
    /// The programs that are `unknown` on a named profile, without that being allowed.
    pub undecided: Vec<String>,
}

impl Report {
    /// A report of why nothing could be checked.
    pub fn of_findings(findings: Vec<Finding>) -> Self {
        Self { findings, ..Self::default() }
    }

    /// Adds a live device, without checking anything on it.
    pub fn add_device(&mut self, index: usize, profile: Profile) {
        self.targets.push(Target { profile: Arc::new(profile), device: Some(index) });
    }

    /// Adds a profile under an id that no other target has.
    pub fn add_profile(&mut self, mut profile: Profile) {
        let is_taken = |id: &str| self.targets.iter().any(|known| known.id() == id);
        profile.id = words::unique(&profile.id, is_taken);
        self.targets.push(Target { profile: Arc::new(profile), device: None });
    }

    /// Makes every warning an error.
    pub fn deny_warnings(&mut self) {
        for finding in self.findings.iter_mut().filter(|finding| finding.level == Level::Warning) {
            finding.level = Level::Error;
        }
    }

    /// 1 if errors were found, or else 2 if something could not be checked, or else 0.
    pub fn exit_status(&self) -> u8 {
        let mut is_incomplete = !self.undecided.is_empty();
        for error in self.findings.iter().filter(|finding| finding.level == Level::Error) {
            match error.code {
                Code::CannotCheck | Code::InvalidSettings => is_incomplete = true,
                _ => return 1,
            }
        }
        if is_incomplete { 2 } else { 0 }
    }
}
