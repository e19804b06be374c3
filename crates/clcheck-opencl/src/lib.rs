//! OpenCL's functions and constants under their own names, with their numbers and versions.
//!
//! Every core function and status is here; add any other constant when it is first needed. A test
//! compares each row with Khronos's headers. The interface is internal: depend on `clcheck` instead.

#![allow(non_camel_case_types, non_upper_case_globals, reason = "the names are OpenCL's")]

mod constants;
mod functions;
mod queries;
mod since;
mod spellings;

pub use self::{constants::*, functions::*, queries::*, since::*, spellings::Spellings};

/// The name and text of each of this crate's files, for building the layer without cargo.
pub const SOURCE_FILES: [(&str, &str); 6] = [
    ("lib.rs", include_str!("lib.rs")),
    ("constants.rs", include_str!("constants.rs")),
    ("functions.rs", include_str!("functions.rs")),
    ("queries.rs", include_str!("queries.rs")),
    ("since.rs", include_str!("since.rs")),
    ("spellings.rs", include_str!("spellings.rs")),
];
