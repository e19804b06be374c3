//! From problems to what users read.
//!
//! ```text
//! problems ─ conclude ─ findings, verdicts, status ─ formats
//! ```
//!
//! Checks report [`Problem`]s, which have no level and no sentence. [`conclude`] groups them and
//! gives the levels, the verdicts and the exit status. Only [`format`](mod@format) makes words and relative paths.
//! The interface is internal: depend on `clcheck` instead.

mod cannot_check;
mod conclude;
pub mod format;
mod needs;
mod problem;
mod report;
mod results;
mod words;

pub use cannot_check::CannotCheck;
pub use conclude::conclude;
pub use needs::{Need, Needs};
pub use problem::{Caller, DriverFact, Evidence, Impact, Kind, Problem, Reason, Test};
pub use report::{Finding, Level, Outcome, ProgramReport, Report, Verdict};
pub use results::{
    Build, CheckedUnit, Ending, Message, Notice, Results, Rules, RunSummary, Scope, Target,
    TargetKind, Trial, WatchedRun,
};
pub use words::{Context, Words};
