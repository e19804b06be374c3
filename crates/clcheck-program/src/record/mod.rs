//! The record: a crate's programs with their source maps, stored as TOML.

#[cfg(feature = "read")]
mod read;
mod write;

use std::sync::Arc;

use clcheck_text::Place;

use crate::{Code, Declaration};

/// The version of the record's format.
pub const RECORD_FORMAT: u32 = 1;

/// A `cl_kernel!`, or a file that may hold one, that could not be evaluated.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// The program's name, as far as it is known.
    pub name: String,
    /// Where it stands.
    pub place: Option<Place>,
    /// Why it was skipped, and what to do.
    pub reason: String,
    /// What its `allow` lists.
    pub allow: Vec<Code>,
}

/// The programs of a crate.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Those that can be checked.
    pub programs: Vec<Arc<Declaration>>,
    /// Those that cannot.
    pub skipped: Vec<Skipped>,
    /// What each program, variant and instance needs, by title. It is there for people to read;
    /// checks infer it again with their own rules.
    pub needs: Vec<(String, Vec<Vec<String>>)>,
}
