//! Builds the host's view of a program from its tree.
//!
//! `kernels` makes the signatures. For typed calls, the other modules add the layouts of types, the
//! comments, and the macros and samples on which each declaration depends.

mod comments;
mod convert;
mod describe;
pub(crate) mod kernels;
mod propagate;
mod reading;

pub use self::reading::{Described, Failure, Name, Reading};
pub use crate::interface::{Annotation, Definition, DefinitionKind, Field, Shape, Shapes};
pub use crate::preprocess::Dependencies;
