//! The OpenCL C front end: reads a program as a target's compiler would.
//!
//! It knows no profile and no finding: all that it learns of a target comes through [`Target`].
//! Its interface is internal, apart from what the `clcheck` crate re-exports.

mod analysis;
mod arithmetic;
pub mod builtins;
mod lex;
pub mod library;
mod limit;
mod parse;
mod preprocess;
mod target;
pub mod types;

pub use analysis::{Analyser, Analysis, Demand, Gap, Hazard, Outline, Use, spellings};
pub use limit::Limit;
pub use parse::Trigger;
pub use preprocess::{Extent, Fault, LineMark};
pub use target::{ADDRESS_BITS, Target};
