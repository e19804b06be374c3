//! Watched runs: an unchanged application runs under a loader layer, which describes its OpenCL
//! calls to this crate.
//!
//! Its interface is internal: use `cargo clcheck test` and `cargo clcheck exec`.

pub mod calls;
pub mod loader;
pub mod places;
pub mod protocol;
pub mod sanitizer;
pub mod stand_in;
