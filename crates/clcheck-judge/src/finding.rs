//! Findings: plain data, rendered last.

use clcheck_frontend::Cause;
use clcheck_program::{Code, LintLevel, LintLevels, Unit};
use clcheck_text::{Place, Site};

/// How serious a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Information.
    Note,
    /// It may fail somewhere.
    Warning,
    /// It fails.
    Error,
}

impl Level {
    /// `note`, `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A change to `requires` that settles a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repair {
    /// Add an entry with these alternatives.
    Add(Vec<String>),
    /// Remove the entry at this place.
    Remove(Place),
}

/// Something to tell the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What it is about.
    pub code: Code,
    /// The row of the front end's catalogue that it comes from, if any.
    pub cause: Option<Cause>,
    /// The name, if it is about one that is not declared.
    pub undeclared: Option<String>,
    /// How serious it is.
    pub level: Level,
    /// One sentence.
    pub message: String,
    /// The package of the program.
    pub package: Option<String>,
    /// The program.
    pub program: Option<String>,
    /// Its variant or instance.
    pub variant: Option<String>,
    /// The ids of the targets that it holds for; none if it holds for any.
    pub targets: Vec<String>,
    /// The extension, feature or limit that it is about.
    pub capability: Option<String>,
    /// What the message says of the capability. The audit lists those that share it together.
    pub predicate: Option<String>,
    /// Where.
    pub site: Site,
    /// What to write under the token.
    pub label: String,
    /// Further facts.
    pub notes: Vec<String>,
    /// What to do.
    pub help: Option<String>,
    /// What `--fix` does.
    pub repair: Option<Repair>,
}

impl Finding {
    /// A finding with no program and no place.
    pub fn new(code: Code, level: Level, message: impl Into<String>) -> Self {
        Self {
            code,
            cause: None,
            undeclared: None,
            level,
            message: message.into(),
            package: None,
            program: None,
            variant: None,
            targets: Vec::new(),
            capability: None,
            predicate: None,
            site: Site::default(),
            label: String::new(),
            notes: Vec::new(),
            help: None,
            repair: None,
        }
    }

    /// An error that says why the check could not be made.
    pub fn cannot_check(message: impl Into<String>) -> Self {
        Self::new(Code::CannotCheck, Level::Error, message)
    }

    /// Sets the place.
    #[must_use]
    pub fn at(mut self, site: Site) -> Self {
        self.site = site;
        self
    }

    /// Sets the capability.
    #[must_use]
    pub fn about(mut self, capability: impl Into<String>) -> Self {
        self.capability = Some(capability.into());
        self
    }

    /// Sets the text under the token.
    #[must_use]
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Adds a fact.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Sets the advice.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Names the program. The declaration becomes the place if there is none, and a label if the
    /// place is in another file.
    #[must_use]
    pub fn of(mut self, unit: &Unit) -> Self {
        self.package.clone_from(&unit.declaration.package);
        self.program = Some(unit.name().to_owned());
        self.variant = unit.variant_name();
        if let Some(declared) = &unit.declaration.place {
            let beside = |place: &Place| place.file().path() == declared.file().path();
            match &self.site.place {
                None => self.site.place = Some(declared.clone()),
                Some(place)
                    if beside(place)
                        || self.site.labels.iter().any(|label| label.place == *declared) => {}
                Some(_) => self.site.add_note(
                    Some(declared.clone()),
                    format!("`{}` is declared here", unit.name()),
                ),
            }
        }
        self
    }

    /// Whether two findings of one program say the same thing, perhaps of different targets.
    pub fn has_same_cause(&self, other: &Self) -> bool {
        (self.code, &self.capability, &self.site.place)
            == (other.code, &other.capability, &other.site.place)
    }

    /// Whether two findings are the same lint, at whatever place. Lints that share a code differ in
    /// their advice.
    pub fn is_same_lint(&self, other: &Self) -> bool {
        self.code.is_lint()
            && (self.code, self.cause, &self.capability)
                == (other.code, other.cause, &other.capability)
    }

    /// Applies a program's `allow` and the `lints` setting. `None` if they silence it.
    pub fn levelled(mut self, allow: &[Code], levels: &LintLevels) -> Option<Self> {
        let may_lower = self.level < Level::Error || self.code.is_lint();
        let is_allowed =
            allow.contains(&self.code) || levels.get(&self.code) == Some(&LintLevel::Allow);
        let futile =
            "`allow` cannot silence this error; `overrides` corrects a device that misreports";
        if is_allowed && !may_lower && !self.notes.iter().any(|note| note == futile) {
            self.notes.push(futile.into());
        }
        match levels.get(&self.code) {
            _ if may_lower && allow.contains(&self.code) => return None,
            Some(LintLevel::Allow) if may_lower => return None,
            Some(LintLevel::Warn) if may_lower => self.level = self.level.min(Level::Warning),
            Some(LintLevel::Deny) => self.level = Level::Error,
            _ => {}
        }
        Some(self)
    }
}
