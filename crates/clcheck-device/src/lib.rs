//! The part of clcheck that talks to OpenCL drivers, and its only unsafe code.
//!
//! The OpenCL library is opened on first use, never linked. Its interface is internal: depend on
//! `clcheck` instead.

pub mod log;
mod query;
#[cfg(feature = "workers")]
pub mod workers;

pub use query::{QueryError, describe as error_name, query};
