//! What a rule needs, as the table writes it.

use clcheck_program::Version;

/// Any one of these will do.
pub type Clause = Vec<Alternative>;

/// One way to meet a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alternative {
    /// The oldest language in which it works.
    pub language: Version,
    /// The extension or feature, if the language alone is not enough.
    pub capability: Option<&'static str>,
    /// It counts only if the kernel enables it with a pragma.
    pub opt_in: bool,
}

/// Reads `CL2.0 & a | CL3.0+b!`: `&` binds loosest, then `|`, then `+`; `!` marks an opt-in.
pub(super) fn parse(text: &'static str) -> Vec<Clause> {
    text.split('&').map(|clause| clause.split('|').map(alternative).collect()).collect()
}

fn alternative(text: &'static str) -> Alternative {
    let text = text.trim();
    let mut alternative =
        Alternative { language: Version::V1_0, capability: None, opt_in: text.ends_with('!') };
    for part in text.trim_end_matches('!').split('+') {
        match part.strip_prefix("CL").filter(|rest| !rest.starts_with('_')).and_then(Version::find)
        {
            Some(language) => alternative.language = language,
            None => alternative.capability = Some(part),
        }
    }
    alternative
}
