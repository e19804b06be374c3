//! The undeclared kernels of a Cargo project: the search of its packages, and the words for the result.

pub mod describe;
mod discovery;
mod features;
pub mod next;
mod passed_over;
mod shell;

pub use self::discovery::{Discovery, unlisted_notices};
