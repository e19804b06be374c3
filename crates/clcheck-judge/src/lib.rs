//! Judges what an OpenCL program needs, and whether a device has it.
//!
//! Nothing here knows of drivers, cargo or processes. Its interface is internal, apart from what
//! the `clcheck` crate re-exports.

mod check;
mod finding;
mod guess;
pub mod parallel;
mod program;

pub use check::{
    Checker, Judgement, Need, Needs, Objection, Reason, Weight, reconcile, skipped_finding,
};
pub use finding::{Finding, Level, Repair};
pub use guess::guess_finding;
pub use program::{Mismatch, Program, Suitability, suitability};
