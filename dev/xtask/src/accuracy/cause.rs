//! Why a compiler refuses an input, and which findings say the same.
//!
//! A message seldom tells: without its extension, a built-in is just an "undeclared identifier".
//! So the refused line is shown to clang with every capability, in its language and in 3.0.

use clcheck_program::Version;

use super::answer::LogError;
use super::clang::Clang;
use super::inputs::Input;
use super::verdict::Claim;
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    MissingHeader,
    /// The device lacks something; the name is there if the message gives it.
    Capability(Option<&'static str>),
    /// A later OpenCL C has it.
    Language,
    /// No device builds it.
    Mistake,
}

impl Cause {
    pub fn of(error: &LogError, input: &Input, reference: &Clang) -> Result<Self> {
        if error.message.contains("file not found") {
            return Ok(Self::MissingHeader);
        }
        let is_refused = |input: &Input| -> Result<bool> {
            let answer = reference.answer(input)?;
            Ok(match &error.line {
                Some(line) => answer.error_on(line).is_some(),
                None => !answer.builds(),
            })
        };
        let named = ["fp64", "fp16"].into_iter().find(|name| error.message.contains(name));
        if named.is_some() || !is_refused(input)? {
            return Ok(Self::Capability(named));
        }
        if is_refused(&input.in_language(Version::V3_0))? {
            Ok(Self::Mistake)
        } else {
            Ok(Self::Language)
        }
    }

    pub fn is_given_by(self, claim: &Claim) -> bool {
        match self {
            Self::MissingHeader => claim.code == "missing-include",
            Self::Capability(Some(name)) => {
                claim.capability.as_ref().is_some_and(|capability| capability.contains(name))
            }
            // A guard or an `#error` can stand for the capability.
            Self::Capability(None) => matches!(
                claim.code,
                "missing-capability" | "guarded-name" | "error-directive" | "private-pointer"
            ),
            Self::Language => matches!(
                claim.code,
                "language-version" | "missing-capability" | "private-pointer" | "guarded-name"
            ),
            Self::Mistake => {
                !matches!(claim.code, "missing-capability" | "language-version" | "missing-include")
            }
        }
    }
}
