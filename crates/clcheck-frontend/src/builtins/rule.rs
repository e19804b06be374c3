//! Rules: groups of constructs, and what a target needs to build them.

use clcheck_program::Version;

/// An index into [`rules`](super::rules).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub u16);

impl RuleId {
    /// The table's first rule, which needs nothing.
    pub(super) const CORE: Self = Self(0);

    /// The rule itself.
    pub fn rule(self) -> &'static Rule {
        &super::rules()[self.0 as usize]
    }
}

/// A group of constructs and what they need.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in the table.
    pub id: &'static str,
    /// The label under the token in a finding.
    pub what: &'static str,
    /// The usual way to do without the construct, if there is one.
    pub instead: Option<&'static str>,
    /// All of these must hold.
    pub needs: Vec<Clause>,
    /// The specification has these needs, but compilers build the construct without them.
    pub advisory: bool,
    /// The patterns of the names and options that it covers, with any `=value` that the table gives.
    pub patterns: Vec<&'static str>,
    /// Languages before this one want `#pragma OPENCL EXTENSION`.
    pub pragma_before: Option<Version>,
}

/// Alternatives, of which one must hold.
pub type Clause = Vec<Alternative>;

/// One way to meet a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alternative {
    /// The oldest language in which it works.
    pub language: Version,
    /// The extension or feature, if the language alone is not enough.
    pub capability: Option<&'static str>,
    /// The capability counts only if the kernel enables it with a pragma.
    pub opt_in: bool,
}

/// Defines [`Syntax`] from rows of a variant and its word in the table.
macro_rules! syntax {
    ($($name:ident $word:literal,)+) => {
        /// Constructs that are found by their syntax and not by a name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Syntax { $($name,)+ }

        pub(super) const SYNTAX_WORDS: &[&str] = &[$($word,)+];
    };
}

syntax! {
    Double "double",
    Half "half",
    HalfMember "half-member",
    Long "long",
    NarrowStore "narrow-store",
    Generic "generic",
    GenericConversion "generic-conversion",
    ProgramScopeVariable "program-scope-variable",
    Pipe "pipe",
    Block "block",
    Vector3 "vector3",
    VecStep "vec-step",
    StorageClass "storage-class",
    PointerToPointerArgument "pointer-to-pointer-argument",
    StaticLocal "static-local",
    UnrollHint "unroll-hint",
    RgbaSwizzle "rgba-swizzle",
    PrintfSizeModifier "printf-size-modifier",
    WriteOnlyImage3d "write-only-image3d",
    ReadWriteImage "read-write-image",
    Atomic64 "atomic64",
    RequiredSubGroupSize "required-sub-group-size",
    AcquireRelease "acquire-release",
}

/// Reads `CL2.0 & a | CL3.0+b!`: `&` binds loosest, then `|`, then `+`; `!` marks an opt-in.
pub(super) fn parse_needs(mut text: &'static str) -> Vec<Clause> {
    let (mut needs, mut clause) = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let (word, rest) = super::spelling::split(text, b' ');
        match word {
            "&" => needs.push(std::mem::take(&mut clause)),
            "|" => {}
            _ => clause.push(parse_alternative(word)),
        }
        text = rest;
    }
    needs.push(clause);
    needs
}

fn parse_alternative(text: &'static str) -> Alternative {
    let (name, _) = super::spelling::split(text, b'!');
    let (first, after_language) = super::spelling::split(name, b'+');
    let language = first.strip_prefix("CL").and_then(Version::find);
    let (language, capability) =
        language.map_or((Version::V1_0, name), |own| (own, after_language));
    let capability = if capability.is_empty() { None } else { Some(capability) };
    Alternative { language, capability, opt_in: name.len() < text.len() }
}
