//! The record: a crate's programs with their source maps, stored as TOML.

mod inputs;
#[cfg(feature = "read")]
mod read;
#[cfg(feature = "write")]
mod write;

use std::sync::Arc;

use clcheck_text::Place;

pub use self::inputs::Inputs;
use crate::{Code, Declaration, Unit};

/// The format in which records are written. Those of earlier formats are still read.
pub const RECORD_FORMAT: u32 = 2;

/// The record's file, under `OUT_DIR`.
pub const RECORD_FILE: &str = "clcheck.toml";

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

impl Skipped {
    /// A unit with no source, by which problems can name it.
    pub fn unit(&self, package: Option<&str>) -> Unit {
        let (place, allow, package) =
            (self.place.clone(), self.allow.clone(), package.map(str::to_owned));
        let mut declaration = Declaration { package, place, allow, ..Declaration::default() };
        declaration.outer.name.clone_from(&self.name);
        Arc::new(declaration).units().remove(0)
    }
}

/// A `cl_kernel!` that the features or `cfg`s of the build leave out.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "read", derive(serde::Deserialize))]
pub struct Off {
    /// The program's name.
    pub name: String,
    /// What turns it on, such as "`--features gpu`".
    pub switch: String,
}

/// The programs of a crate.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The programs that can be checked.
    pub programs: Vec<Arc<Declaration>>,
    /// The programs that cannot be checked.
    pub skipped: Vec<Skipped>,
    /// The programs that are not part of this build.
    pub off: Vec<Off>,
    /// The files and variables that the build helper read.
    pub inputs: Option<Inputs>,
    /// What each program, variant and instance needs, by title. It is there for people to read;
    /// checks infer it again with their own rules.
    pub needs: Vec<(String, Vec<Vec<String>>)>,
}

impl Record {
    /// Whether a stored record has no program, not even a skipped one. This needs no TOML parser:
    /// the only strings that span lines are those of the files that programs refer to.
    pub fn is_empty_toml(text: &str) -> bool {
        !text.lines().any(|line| matches!(line, "[[programs]]" | "[[skipped]]"))
    }
}
