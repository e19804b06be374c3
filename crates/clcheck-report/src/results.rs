//! All that a run has found out, before anything is concluded from it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_profile::Profile;
use clcheck_program::{LintLevels, Unit};
use clcheck_text::words;

use crate::{Needs, Problem};

/// What a unit is checked on.
#[derive(Clone, Debug)]
pub struct Target {
    /// What it can do. Its id is unique in the run.
    pub profile: Arc<Profile>,
    /// Whether a driver speaks for it.
    pub kind: TargetKind,
}

/// Whether a driver speaks for a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    /// It is only a description.
    Profile,
    /// It is a device of this machine, with this index among those that are listed.
    Device(usize),
    /// It is a description that a device of this machine acts out in a watched run.
    StandIn,
}

impl Target {
    /// Its id.
    pub fn id(&self) -> &str {
        &self.profile.id
    }

    /// Its index among the devices of this machine.
    pub fn device(&self) -> Option<usize> {
        if let TargetKind::Device(index) = self.kind { Some(index) } else { None }
    }

    /// Whether it is a device of this machine.
    pub fn is_live(&self) -> bool {
        self.device().is_some()
    }

    /// How messages name it.
    pub fn title(&self) -> String {
        if self.is_live() { self.profile.title() } else { self.id().to_owned() }
    }
}

/// The user's settings that bear on levels and on the exit status.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The `lints` setting.
    pub lints: LintLevels,
    /// Whether each live device must support each program, and not just one.
    pub requires_every_device: bool,
    /// Whether the user counts on everything being checked, as by naming a profile.
    pub requires_whole_check: bool,
}

/// What a driver made of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Build {
    /// No driver was asked.
    #[default]
    NotAsked,
    /// It built the program and created every kernel.
    Built,
    /// It refused the program, crashed or timed out.
    Failed,
    /// It could not be asked.
    Unanswered,
}

/// A unit on one target.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// The target's index.
    pub target: usize,
    /// What the analysis and the driver have against the unit there.
    pub problems: Vec<Problem>,
    /// The driver's answer.
    pub build: Build,
    /// Whether that came from the cache.
    pub is_cached: bool,
}

/// A unit, and all that is known of it.
#[derive(Clone, Debug)]
pub struct CheckedUnit {
    /// The unit.
    pub unit: Unit,
    /// The settings of its package.
    pub rules: Arc<Rules>,
    /// What it needs, and its problems on any target.
    pub needs: Needs,
    /// Whether its declaration could not be evaluated, so that its source is not known.
    pub is_skipped: bool,
    /// What is known of it on each target.
    pub trials: Vec<Trial>,
}

/// How a watched command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With status 0.
    Succeeded,
    /// With another status, a crash or a time-out.
    Failed,
    /// The user stopped it.
    Interrupted,
}

/// One run of a watched command.
#[derive(Clone, Debug)]
pub struct WatchedRun {
    /// The indices of the targets that it used.
    pub targets: Vec<usize>,
    /// How it ended.
    pub ending: Ending,
    /// What to say of a failure if an error on one of its targets may be the cause.
    pub if_explained: Option<Message>,
    /// What to say of it otherwise.
    pub if_unexplained: Option<Message>,
    /// What became of the command and its tests.
    pub summary: RunSummary,
}

/// What became of a watched command and its tests in one run.
#[derive(Clone, Debug, Default)]
pub struct RunSummary {
    /// The id of the one device that it saw, unless it saw the machine as it is.
    pub device: Option<String>,
    /// How it ended, unless it succeeded: `exited with status 101`.
    pub failure: Option<String>,
    /// The tests that are known to have passed.
    pub passed: Vec<String>,
    /// The tests that are known to have failed.
    pub failed: Vec<String>,
}

/// What a run has looked for, and so which comments it can call unused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// Less than a check does, as in a build script.
    #[default]
    Partial,
    /// All that the source shows.
    Source,
    /// That, and what an application did.
    Watched {
        /// Whether its kernels were checked as they ran.
        sanitizes: bool,
    },
}

/// Something to tell the user.
#[derive(Clone, Debug)]
pub enum Message {
    /// It becomes a finding.
    Problem(Box<Problem>),
    /// It is only noted.
    Notice(String),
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

/// All that a run has found out.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// The folder that paths are shown from.
    pub root: PathBuf,
    /// The targets.
    pub targets: Vec<Target>,
    /// Each program's alternatives, such as its variants. A target needs to run only one of them.
    pub programs: Vec<Vec<CheckedUnit>>,
    /// The problems that decide no verdict: those of calls, of drivers and of the check itself.
    pub problems: Vec<Problem>,
    /// The settings for those.
    pub rules: Rules,
    /// The watched command, if there is one.
    pub command: Option<String>,
    /// Its runs.
    pub runs: Vec<WatchedRun>,
    /// The notices.
    pub notices: Vec<Notice>,
    /// What it has looked for.
    pub scope: Scope,
    /// Whether every warning is to be an error.
    pub denies_warnings: bool,
}

impl From<Vec<Problem>> for Results {
    fn from(problems: Vec<Problem>) -> Self {
        Self { problems, ..Self::default() }
    }
}

impl Results {
    /// Adds a problem, or a notice that has not been given.
    pub fn add(&mut self, message: Message) {
        match message {
            Message::Problem(problem) => self.problems.push(*problem),
            Message::Notice(text) if self.notices.iter().any(|own| own.to_string() == text) => {}
            Message::Notice(text) => self.notices.push(Notice::Other(text)),
        }
    }

    /// Adds a target under an id that no other has, and returns its index.
    pub fn add_target(&mut self, mut profile: Profile, kind: TargetKind) -> usize {
        let is_taken = |id: &str| self.targets.iter().any(|known| known.id() == id);
        profile.id = words::unique(&profile.id, is_taken);
        self.targets.push(Target { profile: Arc::new(profile), kind });
        self.targets.len() - 1
    }
}
