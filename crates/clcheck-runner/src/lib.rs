//! One run of checks, as both `cargo clcheck` and the tests make it: programs and settings in, a
//! [`Report`] out.
//!
//! Its interface is internal: depend on `clcheck` instead.

mod cache;
mod conclude;
mod driver_findings;
mod fold;
pub mod human;
mod live;
mod merge;
mod observed;
mod overrides;
mod package;
mod report;
mod run;
mod targets;
mod trial;

pub use cache::Cache;
pub use fold::fold;
pub use live::{Live, listing_finding};
pub use observed::Observed;
pub use overrides::without_effect as idle_overrides;
pub use package::{off_notices, open_record};
pub use report::{Notice, Outcome, ProgramReport, Report, Target, Verdict};
pub use run::{Batch, Progress, Run};
pub use targets::{resolve_profiles, select_devices, settings_finding};
