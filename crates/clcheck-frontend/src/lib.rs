//! The OpenCL C front end: reads a program as a target's compiler would.
//!
//! It knows no profile and no finding: all that it learns of a target comes through [`Target`].
//! Its interface is internal, apart from what the `clcheck` crate re-exports.

mod analyser;
mod analysis;
mod arithmetic;
pub mod builtins;
mod diagnostic;
mod interface;
mod lex;
mod limit;
mod locator;
mod parser;
mod passes;
mod pattern;
mod preprocess;
mod semantics;
pub mod shapes;
mod target;
mod tokens;
#[allow(missing_docs, reason = "a part that its name explains has no comment")]
pub mod tree;
#[cfg(feature = "flow")]
mod typed;
#[allow(missing_docs, reason = "a part that its name explains has no comment")]
pub mod types;

pub use analyser::{Analyser, spellings};
pub use analysis::{Analysis, Demand, Outline, Use};
pub use diagnostic::{Cause, Diagnostic, Severity};
pub use interface::{Parameter, ParameterKind, Signature};
pub use limit::Limit;
pub use pattern::{Construct, Pattern};
pub use preprocess::{Extent, LineMark};
pub use target::{Question, Target};
#[cfg(feature = "flow")]
pub use typed::Typed;
