//! Kernels and their arguments.

use std::sync::Arc;

use super::Id;
use super::program::ProgramIds;
use crate::protocol::{Argument, Parameter};

#[derive(Clone)]
pub struct Kernel {
    pub program: Option<Id>,
    pub ids: ProgramIds,
    pub name: String,
    /// What was given for each parameter, and the object if it was one.
    pub arguments: Vec<(Argument, Option<Id>)>,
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
