//! What a check reports: data, with no level and no sentence.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use clcheck_frontend::{Cause, Limit};
use clcheck_profile::behaviour::Behaviour;
use clcheck_program::{Code, Unit, Version};
use clcheck_text::{Fix, Place, Site};

use crate::{Context, Words};

/// A kind of problem with its values. It stands beside the check that finds it.
pub trait Kind: Any + fmt::Debug + Send + Sync {
    /// The code of its findings, and what follows from it unless the evidence says otherwise.
    fn class(&self) -> (Code, Impact);

    /// What to tell the user.
    fn words(&self, context: &Context) -> Words;

    /// The extension, feature or limit that it is about.
    fn capability(&self) -> Option<&str> {
        None
    }

    /// All of those, if it is about several.
    fn capabilities(&self) -> Vec<&str> {
        Vec::from_iter(self.capability())
    }

    /// What tells it from other problems with the same code, capability and place.
    fn subject(&self) -> Option<String> {
        None
    }

    /// Its row in the front end's catalogue.
    fn cause(&self) -> Option<Cause> {
        None
    }

    /// What it is about, if it decides a verdict.
    fn reason(&self) -> Reason {
        Reason::Other(self.class().0)
    }

    /// Whether it is so seldom worth acting on that it shows only if the user sets its code's level.
    fn is_off_by_default(&self, _unit: &Unit) -> bool {
        false
    }

    /// Whether it is a gap of clcheck's own that can make a correct application fail.
    fn is_hindrance(&self) -> bool {
        false
    }

    /// The edit that cures it at its own place.
    fn fix(&self) -> Option<Fix> {
        None
    }

    /// How it reads at each of the other places that it stands for, if they have words or fixes of
    /// their own.
    fn folded(&self) -> Vec<(Arc<dyn Kind>, Site)> {
        Vec::new()
    }

    /// Whether it has more places than its site lists.
    fn has_unlisted_places(&self) -> bool {
        false
    }

    /// What it turns into where a driver takes the code all the same.
    fn when_tolerated(&self) -> Option<Arc<dyn Kind>> {
        None
    }
}

/// What follows from a problem, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// Nothing; it is good to know.
    None,
    /// The code may fail somewhere.
    Risk,
    /// Something could not be decided.
    Unknown,
    /// The build, the call or the rule is broken.
    Breaks,
    /// The target lacks something that the source uses. A lenient driver may still build it.
    Lacks,
    /// The target is ruled out, whatever its driver would say.
    Excludes,
    /// The check could not be made, as with input past one of clcheck's limits.
    Unchecked,
}

impl Impact {
    /// Whether it makes the verdict `unsupported`, which another variant or device can make up for.
    pub fn is_mismatch(self) -> bool {
        matches!(self, Self::Lacks | Self::Excludes)
    }
}

/// How a problem is known.
#[derive(Clone, Debug)]
pub enum Evidence {
    /// The analysis alone found it.
    Predicted,
    /// It was found with no target, and some devices avoid it.
    Avoidable {
        /// The macro or the capability that decides, if one does.
        depends_on: Option<String>,
        /// A capability that the program could require, so as to rule the other devices out.
        requirement: Option<String>,
    },
    /// The target's driver is known to behave in a way that gives the problem this impact.
    KnownDriver(DriverFact, Impact),
    /// A real driver took what others refuse.
    Tolerated,
    /// A driver refused it, or a stand-in did in its device's name.
    Refused,
    /// It was seen to happen.
    Seen,
    /// It is a mistake only if the application relies on it, which a failure suggests.
    Suspected,
    /// It is no mistake, but may help to explain a failure.
    Circumstantial,
}

/// The part of a watched command that met a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    /// Its name; none for a process beside the tests, such as a build script.
    pub name: Option<String>,
    /// Whether it failed.
    pub has_failed: bool,
}

impl Evidence {
    /// Some devices avoid the problem, by what is named.
    pub fn avoidable(depends_on: Option<String>) -> Self {
        Self::Avoidable { depends_on, requirement: None }
    }

    /// A row of the table of known behaviour gives the problem this impact.
    pub fn known(row: &Behaviour, impact: Impact) -> Self {
        Self::KnownDriver(
            DriverFact { what: row.what, source: Some(row.source), advice: None },
            impact,
        )
    }
}

/// Something that a driver is known to do.
#[derive(Clone, Copy, Debug)]
pub struct DriverFact {
    /// What it does, to follow the target's name.
    pub what: &'static str,
    /// A public report, or where that was observed.
    pub source: Option<&'static str>,
    /// The way round it.
    pub advice: Option<&'static str>,
}

/// The call in a watched application that led to a problem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Caller {
    /// The problem is not about a call.
    #[default]
    None,
    /// No frame with debug information is in the user's files.
    Unknown,
    /// It is made here.
    At(Place),
}

/// What stands against a program on a target. It prints as JSON's `reasons` spell it.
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

/// Something that is wrong, doubtful or unchecked.
#[derive(Clone, Debug)]
pub struct Problem {
    /// What it is.
    pub kind: Arc<dyn Kind>,
    /// Where.
    pub site: Site,
    /// The call in a watched application that led to it.
    pub caller: Caller,
    /// The tests that met it. With none, the whole command's outcome counts.
    pub tests: Vec<Test>,
    /// The program that has it.
    pub unit: Option<Unit>,
    /// The indices of the targets that it holds for; none if it holds for any.
    pub targets: Vec<usize>,
    /// How it is known.
    pub evidence: Evidence,
    /// What the target's driver said of it.
    pub quotes: Vec<String>,
}

impl<K: Kind> From<K> for Problem {
    fn from(kind: K) -> Self {
        Self::new(kind, Site::default())
    }
}

impl Problem {
    /// A predicted problem, of no program and no target.
    pub fn new(kind: impl Kind, site: impl Into<Site>) -> Self {
        Self {
            kind: Arc::new(kind),
            site: site.into(),
            caller: Caller::None,
            tests: Vec::new(),
            unit: None,
            targets: Vec::new(),
            evidence: Evidence::Predicted,
            quotes: Vec::new(),
        }
    }

    /// Names its program.
    #[must_use]
    pub fn of(self, unit: &Unit) -> Self {
        Self { unit: Some(unit.clone()), ..self }
    }

    /// Names its target.
    #[must_use]
    pub fn on(self, target: usize) -> Self {
        Self { targets: vec![target], ..self }
    }

    /// Says how it is known.
    #[must_use]
    pub fn with(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    /// Says that a driver takes the code, or is known to.
    #[must_use]
    pub fn tolerated(self, evidence: Evidence) -> Self {
        Self { kind: self.kind.when_tolerated().unwrap_or(self.kind), evidence, ..self }
    }

    /// The code of its finding.
    pub fn code(&self) -> Code {
        self.kind.class().0
    }

    /// Its kind, if that has this type.
    pub fn kind<K: Kind>(&self) -> Option<&K> {
        (&*self.kind as &dyn Any).downcast_ref()
    }

    /// What follows from it, by its kind and its evidence.
    pub fn impact(&self) -> Impact {
        let (_, own) = self.kind.class();
        match self.evidence {
            Evidence::KnownDriver(_, impact) => impact,
            Evidence::Avoidable { .. } | Evidence::Tolerated => own.min(Impact::Risk),
            _ => own,
        }
    }

    /// Whether two problems of one program are the same, perhaps on different targets.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.code(), self.kind.capability(), &self.site.place)
            == (other.code(), other.kind.capability(), &other.site.place)
    }

    /// Where its program is declared.
    pub(crate) fn declaration(&self) -> Option<&Place> {
        self.unit.as_ref()?.declaration.place.as_ref()
    }

    /// Where it is shown: at its own place if a file holds that, and otherwise as near as can be.
    pub fn place(&self) -> Option<&Place> {
        let own = self.site.place.as_ref().or(self.declaration());
        match &self.caller {
            Caller::At(caller) if !own.is_some_and(|own| own.file().is_on_disk()) => Some(caller),
            Caller::Unknown => own.or(self.site.labels.first().map(|label| &label.place)),
            _ => own,
        }
    }
}
