//! The analysis behind clcheck: what an OpenCL program needs, and whether a device has it.
//!
//! Nothing here knows of drivers, cargo or processes. Its interface is internal, apart from what
//! the `clcheck` crate re-exports.

mod analysis;
mod arithmetic;
mod check;
mod finding;
mod lex;
pub mod library;
mod limit;
mod parse;
mod preprocess;
pub mod profile;
mod program;
#[cfg(feature = "stored")]
pub mod stored;
mod types;

pub use analysis::{Outline, spellings};
pub use check::{Checker, Judgement, Need, Needs, Objection, Weight, reconcile, skipped_finding};
pub use finding::{Finding, Label, Level, Repair, Site};
pub use limit::Limit;
pub use preprocess::LineMark;
pub use profile::{Profile, Support};
pub use program::{Mismatch, Program, Suitability, suitability};
