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
    /// The line is still refused, but in other words, so it may have more than one fault.
    Several,
}

impl Cause {
    pub fn of(error: &LogError, input: &Input, reference: &Clang) -> Result<Self> {
        if error.message.contains("file not found") {
            return Ok(Self::MissingHeader);
        }
        if let Some(name) = ["fp64", "fp16"].into_iter().find(|name| error.message.contains(name)) {
            return Ok(Self::Capability(Some(name)));
        }
        for (language, cause) in
            [(input.language(), Self::Capability(None)), (Version::V3_0, Self::Language)]
        {
            let mut errors = reference.answer(&input.in_language(language))?.errors;
            errors.retain(|other| error.line.is_none() || other.line == error.line);
            if errors.is_empty() {
                return Ok(cause);
            }
            if errors.iter().all(|other| other.message != error.message) {
                return Ok(Self::Several);
            }
        }
        Ok(Self::Mistake)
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
            Self::Several => true,
            Self::Mistake => {
                !matches!(claim.code, "missing-capability" | "language-version" | "missing-include")
            }
        }
    }
}
