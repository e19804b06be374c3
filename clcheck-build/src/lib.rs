//! The build helper of clcheck. It finds a crate's `cl_kernel!`s, works out what they need, and
//! records that for `cargo clcheck` and `clcheck::tests!()`. It never loads a driver.
//!
//! ```no_run
//! // build.rs
//! fn main() {
//!     clcheck_build::record();
//! }
//! ```
//!
//! [`Recorder`] adds generated programs, makes findings fatal and generates typed calls.
#![allow(clippy::needless_doctest_main)]

mod bindings;
mod recorder;

pub use clcheck_judge::Program;
pub use clcheck_program::Code;
pub use recorder::Recorder;

/// Records the crate's kernels with the defaults of [`Recorder`].
pub fn record() {
    Recorder::new().record();
}
