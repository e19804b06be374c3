//! Reads a package's Rust without compiling it: its `cl_kernel!`s and its strings.
//!
//! Its interface is internal: depend on `clcheck` instead.

pub mod format;
pub mod listed;
pub mod literals;
pub mod scan;
pub mod skim;
pub mod strings;
