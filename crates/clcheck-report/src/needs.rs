//! What a program needs on any device.

use std::collections::BTreeMap;

use clcheck_frontend::Limit;
use clcheck_program::Code;
use clcheck_text::Site;

use crate::{Impact, Problem};

/// An extension or a feature that a program cannot do without.
#[derive(Clone, Debug)]
pub struct Need {
    /// Any one of these will do.
    pub alternatives: Vec<String>,
    /// Those of them that work in the program's language.
    pub usable: Vec<String>,
    /// The first use.
    pub site: Site,
    /// What is used there.
    pub what: &'static str,
    /// Whether `requires` covers it.
    pub is_declared: bool,
    /// Whether compilers build every use without it.
    pub is_advisory: bool,
}

/// What holds for a program whatever the device.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// The extensions and features beyond the minimum of its language.
    pub capabilities: Vec<Need>,
    /// The first use of 64-bit integers, which only embedded devices may lack.
    pub int64: Option<Site>,
    /// The most that any one kernel uses, and where.
    pub limits: BTreeMap<Limit, (u64, Site)>,
    /// The problems that need no target.
    pub problems: Vec<Problem>,
    /// Whether it has a kernel, on some device.
    pub has_kernel: bool,
    /// Whether all of the source was understood.
    pub is_complete: bool,
}

impl Needs {
    /// The problems of the constructs that the program's language does not have.
    pub fn too_new(&self) -> impl Iterator<Item = &Problem> {
        self.problems
            .iter()
            .filter(|own| (own.code(), own.impact()) == (Code::LanguageVersion, Impact::Lacks))
    }
}
