//! Kernels and their arguments.

use std::sync::Arc;

use super::Id;
use super::program::ProgramIds;
use crate::protocol::{Argument, Parameter};
use crate::report::Author;

/// What was given for a parameter.
#[derive(Clone)]
pub struct Given {
    pub argument: Argument,
    /// The object, if it is one.
    pub object: Option<Id>,
    /// For an image, the call that gave it.
    pub author: Option<Author>,
}

#[derive(Clone)]
pub struct Kernel {
    pub program: Option<Id>,
    pub ids: ProgramIds,
    pub name: String,
    pub arguments: Vec<Given>,
    /// One for each argument; none if the source was not understood.
    pub parameters: Arc<[Parameter]>,
}

impl Kernel {
    /// `` `out` `` or `argument 1`.
    pub fn argument_name(&self, index: usize) -> String {
        self.parameters
            .get(index)
            .map_or(format!("argument {index}"), |own| format!("the argument for `{}`", own.name))
    }
}
