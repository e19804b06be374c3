//! Finds the kernels that nobody has declared, and works out what can be said of them.
//!
//! Applications join, fill in and prepend to their source, so what is found may be less than a
//! program. Only what compiles as it stands is judged on devices, and nothing is called an error.

mod coverage;
mod found;
mod gaps;
mod hints;
mod join;
mod samples;
mod search;
mod sources;
mod switches;
mod symbols;
mod walk;

pub use crate::coverage::Coverage;
pub use crate::found::{Found, Kind, Lacks, Listing};
pub use crate::search::{Search, search, seems_to_have_kernels, unlisted};
pub use crate::switches::Switch;
pub use crate::walk::{Contents, walk};
