//! The grammar of `cl_kernel!`, and the assembly of its source.
//!
//! The macro and the build helper both go through [`evaluate`], so they cannot disagree on what a
//! declaration means. Its interface is internal: depend on `clcheck` instead.

mod assemble;
mod error;
mod expression;
mod fields;
mod host;
mod literal;
pub mod tokens;

pub use assemble::{Evaluation, evaluate, name_and_allow};
pub use error::Error;
pub use expression::{Dependencies, included_path};
pub use host::Host;
pub use literal::{other as concatenated_literal, string as string_literal};
