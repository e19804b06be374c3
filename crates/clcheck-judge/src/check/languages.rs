//! The problems with a program's version of OpenCL C.

use clcheck_frontend::Use;
use clcheck_profile::{Profile, Support};
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Problem, Reason, Words};
use clcheck_text::words;

use super::{Checker, View, clauses};

/// A target that does not list the language that a program is compiled as.
#[derive(Debug)]
enum Unlisted {
    /// With the languages that it lists.
    Refused(Version, Vec<Version>),
    Unknown(Version),
    /// With the language as a capability.
    Taken(Version, String),
}

impl Kind for Unlisted {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Refused(..) => (Code::LanguageVersion, Impact::Excludes),
            Self::Unknown(_) => (Code::NotAnalysed, Impact::Unknown),
            Self::Taken(..) => (Code::UnlistedCapability, Impact::Risk),
        }
    }

    fn capability(&self) -> Option<&str> {
        if let Self::Taken(_, name) = self { Some(name) } else { None }
    }

    fn reason(&self) -> Reason {
        let (Self::Refused(language, _) | Self::Unknown(language) | Self::Taken(language, _)) =
            self;
        Reason::Language(*language)
    }

    fn words(&self, context: &Context) -> Words {
        let (Self::Refused(language, _) | Self::Unknown(language) | Self::Taken(language, _)) =
            self;
        let needs = format!("{} needs OpenCL C {language}", context.program());
        match self {
            Self::Refused(_, listed) => {
                Words::new(needs).detail(format!("accepts {}", words::list(listed, "and")))
            }
            Self::Unknown(_) => Words::new(needs).detail("is not known to accept that"),
            Self::Taken(..) => {
                Words::new(format!("{needs}, which a driver builds without listing it"))
                    .help("do not count on that: the specification lets such a driver refuse it")
            }
        }
    }
}

/// Code that needs a later language than the one it is compiled as.
#[derive(Debug)]
pub(super) struct LaterLanguage {
    /// The token, and its rule. An `#error` has neither.
    used: Option<(String, &'static clcheck_frontend::builtins::Rule)>,
    needed: Version,
    compiled: Version,
    /// The feature that it needs in that language.
    capability: Option<String>,
    /// The extensions that provide it in the present language, if the program needs one of those.
    pub(super) provided_by: Vec<String>,
    /// With a target, the first language in which that has it, if any.
    on_target: Option<Option<Version>>,
}

impl LaterLanguage {
    pub(super) fn new(
        used: Option<&Use>,
        needed: Version,
        capability: Option<&str>,
        compiled: Version,
    ) -> Self {
        let used = used.map(|used| (used.spelling.clone(), used.rule));
        let capability = capability.map(str::to_owned);
        Self { used, needed, compiled, capability, provided_by: Vec::new(), on_target: None }
    }

    /// Notes which language would do on a target, so that the advice works there.
    pub(super) fn on(self, profile: &Profile) -> Self {
        let has_feature = self.capability.iter().all(|name| profile.support(name) == Support::Yes);
        let would_do = |language: &Version| {
            *language >= self.needed
                && profile.accepts(*language) == Support::Yes
                && (*language == Version::V2_0 || has_feature)
        };
        Self { on_target: Some(Version::LANGUAGES.into_iter().find(would_do)), ..self }
    }

    pub(super) fn at(self, used: &Use) -> Problem {
        let mut site = used.site.clone();
        if used.rule.instead.is_some() {
            // Each of those is a use of its own.
            site.repeats.clear();
        }
        Problem::new(self, site)
    }

    fn is_advisory(&self) -> bool {
        self.used.as_ref().is_some_and(|(_, rule)| rule.advisory)
    }
}

impl Kind for LaterLanguage {
    fn class(&self) -> (Code, Impact) {
        let is_harmless = self.is_advisory() || !self.provided_by.is_empty();
        (Code::LanguageVersion, if is_harmless { Impact::Risk } else { Impact::Lacks })
    }

    fn capability(&self) -> Option<&str> {
        self.capability.as_deref()
    }

    fn words(&self, context: &Context) -> Words {
        let Self { needed, compiled, .. } = *self;
        let rule = self.used.as_ref().map(|(_, rule)| rule);
        let subject = self.used.as_ref().map_or("this".into(), |(token, _)| format!("`{token}`"));
        let has_std = context.unit.is_some_and(|unit| unit.std().is_some());
        let spell = |version: Version| match context.unit {
            Some(unit) if unit.declaration.is_listed() => format!("`std = \"CL{version}\"`"),
            _ if context.is_declared() => format!("`std: \"CL{version}\"`"),
            _ => format!("`-cl-std=CL{version}`"),
        };
        let help = match needed {
            Version::V2_0 => format!(
                "use {}, or {} for devices that do not accept 2.0",
                spell(needed),
                spell(Version::V3_0)
            ),
            _ if !has_std && needed <= Version::V1_2 => {
                "guard it with `#if __OPENCL_VERSION__ >= 120`, or do without".into()
            }
            _ => format!("use {}", spell(needed)),
        };
        let target_help = match self.on_target {
            Some(Some(language)) if language != needed => Some(format!("use {}", spell(language))),
            Some(None) if needed > Version::V1_2 => Some(format!(
                "no `-cl-std` gives {} that; guard it with `#if __OPENCL_C_VERSION__ >= {}`, or do without",
                context.device,
                needed.as_macro()
            )),
            _ => None,
        };
        let (program, providers) = (context.program(), words::list(&self.provided_by, "or"));
        let words = Words::new(format!(
            "{subject} needs OpenCL C {needed}, but {program} is compiled as {compiled}"
        ))
        .label(rule.map_or("", |rule| rule.what))
        .notes(
            (!has_std).then_some("without `-cl-std`, a device compiles its highest OpenCL C 1.x"),
        )
        .notes(self.is_advisory().then_some("most compilers accept it all the same"))
        .notes(clauses::way_around(rule.and_then(|rule| rule.instead)))
        .notes(
            (!providers.is_empty())
                .then(|| format!("in OpenCL C {compiled}, only {providers} provides it")),
        );
        Words { target_help, ..words.help(help) }
    }
}

impl Checker {
    /// The problem of a target that does not list the program's language.
    pub(super) fn unlisted_language(&self, view: &View<'_>) -> Option<Problem> {
        let (profile, language) = (view.profile, view.language);
        let kind = match profile.accepts(language) {
            Support::No if self.std.is_some() => {
                Unlisted::Refused(language, profile.known_languages())
            }
            Support::Unknown => Unlisted::Unknown(language),
            Support::Yes if profile.lists_language(language) == Support::No => {
                Unlisted::Taken(language, format!("CL{language}"))
            }
            _ => return None,
        };
        Some(Problem::new(
            kind,
            self.unit.std_option().and_then(|std| self.unit.options.place(std.range)),
        ))
    }
}
