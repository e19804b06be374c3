//! Judges what an OpenCL program needs, and whether a device has it.
//!
//! Nothing here knows of drivers, cargo or processes. Its interface is internal, apart from what
//! the `clcheck` crate re-exports.

mod check;
mod declarations;
pub mod parallel;
mod program;

pub use check::{Checker, Judgement, KnownBug, RequirementProblem, SourceProblem, reconcile};
pub use declarations::{no_kernel, skipped};
pub use program::{Mismatch, Program, Suitability, suitability};
