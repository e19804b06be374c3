//! Compiles and runs the Rust code in the README and the docs.
#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
mod readme {}

#[doc = include_str!("../../../docs/macro.md")]
mod declarations {}

#[doc = include_str!("../../../docs/library.md")]
mod library {}
