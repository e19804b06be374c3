//! Finds the kernels that nobody has declared, and works out what can be said of them.
//!
//! Applications join, fill in and prepend to their source, so what is found may be less than a
//! program. Only what compiles as it stands is judged on devices, and nothing is called an error.

mod coverage;
pub mod describe;
mod discovery;
mod features;
mod found;
mod gaps;
mod hints;
mod join;
pub mod next;
mod passed_over;
mod search;
mod sources;
mod stand_ins;
mod symbols;
mod walk;

pub use self::discovery::{Discovery, unlisted_notices};
pub use self::found::{Found, Kind, Listing};
