//! The codes of findings.

use std::collections::BTreeMap;
use std::fmt;

use clcheck_text::{Place, words};

/// Users may silence or lower an error with this code.
const LINT: bool = true;
/// They may silence only its warnings.
const FIRM: bool = false;

macro_rules! codes {
    ($($(#[$doc:meta])+ $variant:ident = ($name:literal, $is_lint:ident),)+) => {
        /// What a finding is about. `cargo clcheck explain` describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])+ $variant,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// The code as output spells it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// Whether users may silence or lower an error with this code.
            ///
            /// Warnings can always be silenced. An error that reports a mismatch or a failed build cannot.
            pub fn is_lint(self) -> bool {
                match self {
                    $(Self::$variant => $is_lint,)+
                }
            }
        }
    };
}

codes! {
    /// A target lacks an extension or a feature.
    MissingCapability = ("missing-capability", FIRM),
    /// A need is not in `requires`.
    UndeclaredRequirement = ("undeclared-requirement", LINT),
    /// An entry of `requires` is not needed.
    UnusedRequirement = ("unused-requirement", FIRM),
    /// A driver offers what it does not list.
    UnlistedCapability = ("unlisted-capability", FIRM),
    /// The version of OpenCL C is too old for the program, or a target does not accept it.
    LanguageVersion = ("language-version", FIRM),
    /// A kernel uses more of something than a target has.
    LimitExceeded = ("limit-exceeded", FIRM),
    /// A driver refused the program.
    BuildFailed = ("build-failed", FIRM),
    /// A driver ended its process.
    DriverCrash = ("driver-crash", FIRM),
    /// A driver did not answer in time.
    DriverTimeout = ("driver-timeout", FIRM),
    /// Something was not checked.
    NotAnalysed = ("not-analysed", LINT),
    /// The text cannot be preprocessed.
    InvalidSource = ("invalid-source", FIRM),
    /// A live `#include` does not resolve.
    MissingInclude = ("missing-include", FIRM),
    /// An `#error` is live.
    ErrorDirective = ("error-directive", FIRM),
    /// A guard removed the definition of a name that is used.
    GuardedName = ("guarded-name", FIRM),
    /// A `double` constant in `float` code.
    DoubleLiteral = ("double-literal", LINT),
    /// A `double` constant that breaks the build where fp64 exists.
    AmbiguousLiteral = ("ambiguous-literal", LINT),
    /// An extension is used without its pragma.
    MissingPragma = ("missing-pragma", LINT),
    /// An extension that the target may lack is enabled.
    UnguardedPragma = ("unguarded-pragma", LINT),
    /// `long long`, `long double` or their suffixes.
    LongLong = ("long-long", LINT),
    /// `inline` without `static`.
    PlainInline = ("plain-inline", LINT),
    /// Assembly outside a vendor guard.
    InlineAssembly = ("inline-assembly", LINT),
    /// A variadic macro before OpenCL C 3.0.
    VariadicMacro = ("variadic-macro", LINT),
    /// A name that some compilers or versions take for themselves.
    ReservedName = ("reserved-name", LINT),
    /// `local` or `constant` data outside the top scope of a kernel.
    LocalScope = ("local-scope", LINT),
    /// Address spaces that never convert.
    AddressSpace = ("address-space", LINT),
    /// A pointer that is generic on some targets goes to a private one.
    PrivatePointer = ("private-pointer", LINT),
    /// C that OpenCL C forbids.
    ForbiddenConstruct = ("forbidden-construct", LINT),
    /// A header that must be on disk when the application runs.
    RuntimeInclude = ("runtime-include", LINT),
    /// A comment silences nothing.
    UnusedAllow = ("unused-allow", LINT),
    /// A mistake in the settings.
    InvalidSettings = ("invalid-settings", FIRM),
    /// The check could not be made.
    CannotCheck = ("cannot-check", FIRM),
    /// Audit: a malformed extension string or name.
    ExtensionString = ("extension-string", FIRM),
    /// Audit: a macro disagrees with the lists.
    MacroMismatch = ("macro-mismatch", FIRM),
    /// Audit: the platform's list disagrees with its devices'.
    PlatformList = ("platform-list", FIRM),
    /// Audit: two reports of one capability disagree.
    QueryMismatch = ("query-mismatch", FIRM),
    /// Audit: less than the specification guarantees.
    BelowMinimum = ("below-minimum", FIRM),
    /// Audit: what calls without a platform do.
    NullPlatform = ("null-platform", FIRM),
    /// A driver is installed but offers no platform, or fails to list its devices.
    DriverLoad = ("driver-load", FIRM),
    /// The language forbids it, and compilers refuse it.
    InvalidCode = ("invalid-code", FIRM),
    /// The language forbids it or does not promise it, but some compilers take it.
    NonportableCode = ("nonportable-code", LINT),
    /// A barrier or a collective function that some work-items may not reach.
    BarrierDivergence = ("barrier-divergence", LINT),
    /// A value is read before anything was stored.
    Uninitialised = ("uninitialised", LINT),
    /// An index outside its array.
    OutOfBounds = ("out-of-bounds", LINT),
    /// A program has no kernel.
    NoKernel = ("no-kernel", LINT),
    /// An application asks for a kernel that its program lacks.
    UnknownKernel = ("unknown-kernel", FIRM),
    /// An argument does not suit its parameter, or is unset at a launch.
    ArgumentMismatch = ("argument-mismatch", FIRM),
    /// The sizes of a launch do not suit each other or the kernel.
    InvalidLaunch = ("invalid-launch", FIRM),
    /// An image format is not allowed, or a device lacks it.
    ImageFormat = ("image-format", FIRM),
    /// Work-items use the same memory with nothing to order them.
    DataRace = ("data-race", LINT),
    /// A watched command failed, and no finding explains it.
    CommandFailed = ("command-failed", FIRM),
    /// A type or a kernel is left out of the bindings for typed calls.
    NoRustForm = ("no-rust-form", LINT),
    /// A build option is misspelt, unknown, or later than a target.
    BuildOption = ("build-option", FIRM),
    /// A listed program is checked with values that nobody has confirmed.
    GuessedValue = ("guessed-value", FIRM),
    /// The specification or the driver refuses a call.
    InvalidCall = ("invalid-call", FIRM),
    /// A function is newer than the device.
    ApiVersion = ("api-version", FIRM),
    /// A handle is used after its last release.
    UseAfterRelease = ("use-after-release", FIRM),
    /// Objects are never released.
    Leak = ("leak", LINT),
    /// Nothing orders two uses of the same memory by commands or the host.
    Unsynchronised = ("unsynchronised", LINT),
    /// An operation whose result is undefined, so that devices differ.
    UndefinedResult = ("undefined-result", LINT),
    /// A test for NaN or infinity, under an option that rules both out.
    FiniteMath = ("finite-math", LINT),
    /// A driver is known to refuse or get wrong this valid code.
    KnownDriverBug = ("known-driver-bug", LINT),
}

impl Code {
    /// Where comments allow this code on the first line of a place.
    pub fn allowed_at(self, place: &Place) -> impl Iterator<Item = Place> {
        place.allowed_codes().filter(move |name| name.text().replace('_', "-") == self.as_str())
    }

    /// Looks up a code, with `-` or `_` between its words.
    pub fn parse(name: &str) -> Result<Self, String> {
        let dashed = name.replace('_', "-");
        let names = || Self::ALL.iter().map(|code| code.as_str());
        Self::ALL.iter().copied().find(|code| code.as_str() == dashed).ok_or_else(|| {
            let advice = match words::closest(&dashed, names()) {
                Some(code) if name.contains('-') => format!("did you mean `{code}`?"),
                Some(code) => format!("did you mean `{}`?", code.replace('-', "_")),
                None => "`cargo clcheck explain` lists them".into(),
            };
            format!("unknown finding code `{name}`; {advice}")
        })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// What the settings make of a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LintLevel {
    /// Say nothing.
    Allow,
    /// Warn.
    Warn,
    /// Fail.
    Deny,
}

/// The `lints` setting.
pub type LintLevels = BTreeMap<Code, LintLevel>;
