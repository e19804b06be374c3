//! The codes of findings.

use std::collections::BTreeMap;
use std::fmt;

use clcheck_text::words;

macro_rules! codes {
    ($($(#[$doc:meta])+ $variant:ident = $name:literal,)+) => {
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
        }
    };
}

codes! {
    /// A target lacks an extension or a feature.
    MissingCapability = "missing-capability",
    /// A need is not in `requires`.
    UndeclaredRequirement = "undeclared-requirement",
    /// An entry of `requires` is not needed.
    UnusedRequirement = "unused-requirement",
    /// A driver offers what it does not list.
    UnlistedCapability = "unlisted-capability",
    /// The version of OpenCL C is too old for the program, or a target does not accept it.
    LanguageVersion = "language-version",
    /// A kernel uses more of something than a target has.
    LimitExceeded = "limit-exceeded",
    /// A driver refused the program.
    BuildFailed = "build-failed",
    /// A driver ended its process.
    DriverCrash = "driver-crash",
    /// A driver did not answer in time.
    DriverTimeout = "driver-timeout",
    /// Something was not checked.
    NotAnalysed = "not-analysed",
    /// The text cannot be preprocessed.
    InvalidSource = "invalid-source",
    /// A live `#include` does not resolve.
    MissingInclude = "missing-include",
    /// An `#error` is live.
    ErrorDirective = "error-directive",
    /// A guard removed the definition of a name that is used.
    GuardedName = "guarded-name",
    /// A `double` constant in `float` code.
    DoubleLiteral = "double-literal",
    /// A `double` constant that breaks the build where fp64 exists.
    AmbiguousLiteral = "ambiguous-literal",
    /// An extension is used without its pragma.
    MissingPragma = "missing-pragma",
    /// An extension that the target may lack is enabled.
    UnguardedPragma = "unguarded-pragma",
    /// `long long`, `long double` or their suffixes.
    LongLong = "long-long",
    /// `inline` without `static`.
    PlainInline = "plain-inline",
    /// Assembly outside a vendor guard.
    InlineAssembly = "inline-assembly",
    /// A variadic macro before OpenCL C 3.0.
    VariadicMacro = "variadic-macro",
    /// A name that some compilers or versions take for themselves.
    ReservedName = "reserved-name",
    /// `local` or `constant` data outside the top scope of a kernel.
    LocalScope = "local-scope",
    /// Address spaces that never convert.
    AddressSpace = "address-space",
    /// A pointer that is generic on some targets goes to a private one.
    PrivatePointer = "private-pointer",
    /// C that OpenCL C forbids.
    ForbiddenConstruct = "forbidden-construct",
    /// A header that must be on disk when the application runs.
    RuntimeInclude = "runtime-include",
    /// A mistake in the settings.
    InvalidSettings = "invalid-settings",
    /// The check could not be made.
    CannotCheck = "cannot-check",
    /// Audit: a malformed extension string or name.
    ExtensionString = "extension-string",
    /// Audit: a macro disagrees with the lists.
    MacroMismatch = "macro-mismatch",
    /// Audit: the platform's list disagrees with its devices'.
    PlatformList = "platform-list",
    /// Audit: two reports of one capability disagree.
    QueryMismatch = "query-mismatch",
    /// Audit: less than the specification guarantees.
    BelowMinimum = "below-minimum",
    /// Audit: what calls without a platform do.
    NullPlatform = "null-platform",
    /// A driver is installed but offers no platform, or fails to list its devices.
    DriverLoad = "driver-load",
    /// The language forbids it, and compilers refuse it.
    InvalidCode = "invalid-code",
    /// The language forbids it or does not promise it, but some compilers take it.
    NonportableCode = "nonportable-code",
    /// A barrier or a collective function that some work-items may not reach.
    BarrierDivergence = "barrier-divergence",
    /// A value is read before anything was stored.
    Uninitialised = "uninitialised",
    /// An index outside its array.
    OutOfBounds = "out-of-bounds",
    /// A program has no kernel.
    NoKernel = "no-kernel",
    /// An application asks for a kernel that its program lacks.
    UnknownKernel = "unknown-kernel",
    /// An argument does not suit its parameter, or is unset at a launch.
    ArgumentMismatch = "argument-mismatch",
    /// The sizes of a launch do not suit each other or the kernel.
    InvalidLaunch = "invalid-launch",
    /// An image format is not allowed, or a device lacks it.
    ImageFormat = "image-format",
    /// Work-items use the same memory with nothing to order them.
    DataRace = "data-race",
    /// A watched command failed, and no finding explains it.
    CommandFailed = "command-failed",
    /// A type or a kernel is left out of the bindings for typed calls.
    NoRustForm = "no-rust-form",
    /// A build option is misspelt, unknown, or later than a target.
    BuildOption = "build-option",
    /// A listed program is checked with values that nobody has confirmed.
    GuessedValue = "guessed-value",
}

impl Code {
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

    /// Whether users may silence or lower an error with this code.
    ///
    /// Warnings can always be silenced. An error that reports a mismatch or a failed build cannot.
    pub fn is_lint(self) -> bool {
        (Self::DoubleLiteral..=Self::RuntimeInclude).contains(&self)
            || (Self::NonportableCode..=Self::NoKernel).contains(&self)
            || matches!(self, Self::UndeclaredRequirement | Self::NotAnalysed | Self::NoRustForm)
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
