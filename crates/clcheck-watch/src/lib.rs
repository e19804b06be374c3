//! Watched runs: an unchanged application runs under a loader layer, which describes its OpenCL
//! calls to this crate.
//!
//! Its interface is internal: use `cargo clcheck test` and `cargo clcheck exec`.

// Where there is no layer, no request ever comes.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]
#![allow(clippy::result_large_err, reason = "such an error ends the run")]

pub mod calls;
mod capture;
mod cargo;
mod command;
pub mod loader;
pub mod places;
pub mod protocol;
mod run;
mod sanitizer;
mod session;
mod stage;
pub mod stand_in;

pub use run::{Watch, Watched};
pub use sanitizer::twin_device;
