//! Kernels and their arguments.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Id;
use super::program::ProgramIds;
use crate::protocol::{Argument, DeviceId, KernelName, Parameter};
use crate::report::Author;

/// What was given for a parameter.
#[derive(Clone)]
pub struct Given {
    pub argument: Argument,
    /// The object, if it is one.
    pub object: Option<Id>,
    /// For an image, the call that gave it.
    pub author: Option<Author>,
    /// Under the sanitizer, what the driver got.
    pub value: Option<Value>,
}

/// An argument as the driver takes it.
#[derive(Clone)]
pub enum Value {
    Bytes(Arc<[u8]>),
    /// A size with a null pointer.
    Size(usize),
    Svm(usize),
}

impl Value {
    /// Whether it is a null pointer, if it is for a pointer to a buffer.
    pub fn is_null(&self) -> bool {
        match self {
            Self::Bytes(bytes) => bytes.iter().all(|own| *own == 0),
            Self::Size(_) => true,
            Self::Svm(address) => *address == 0,
        }
    }
}

#[derive(Clone)]
pub struct Kernel {
    pub program: Option<Id>,
    pub ids: ProgramIds,
    pub name: String,
    pub arguments: Vec<Given>,
    /// One for each argument; none if the source was not understood.
    pub parameters: Arc<[Parameter]>,
    /// Under the sanitizer, what `clSetKernelExecInfo` has set.
    pub execution_info: BTreeMap<u32, Vec<u8>>,
}

impl Kernel {
    pub fn name_on(&self, device: DeviceId) -> Option<KernelName> {
        Some(KernelName { program: self.ids.on(device)?, name: self.name.clone() })
    }

    /// `` `out` `` or `argument 1`.
    pub fn argument_name(&self, index: usize) -> String {
        self.parameters
            .get(index)
            .map_or(format!("argument {index}"), |own| format!("the argument for `{}`", own.name))
    }
}
