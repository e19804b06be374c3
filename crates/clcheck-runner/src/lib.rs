//! One run of checks, as both `cargo clcheck` and the tests make it: programs and settings in, and
//! the [`Results`](clcheck_report::Results) to conclude from out.
//!
//! Its interface is internal: depend on `clcheck` instead.

mod cache;
mod driver_problems;
mod live;
mod overrides;
mod package;
mod run;
mod targets;
mod trial;

pub use cache::Cache;
pub use live::{Live, listing_problem};
pub use overrides::without_effect as idle_overrides;
pub use package::{adopt, off_notices, open_record};
pub use run::{Batch, Progress, Run};
pub use targets::{resolve_profiles, select_devices, settings_problem};
pub use trial::{Analysed, profile_for};
