//! A kernel as the host sees it.

use clcheck_text::Site;

use crate::types::basic::{Access, Image, Space};

/// A kernel's parameters, and what it asks of a launch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// Where its name is written.
    pub site: Site,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The sizes in its `reqd_work_group_size`, and where that is written.
    pub work_group: Option<([u32; 3], Site)>,
    /// The least that its `local` variables take, in bytes, and where the largest is declared.
    pub local_memory: Option<(u64, Site)>,
}

/// A parameter of a kernel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Where its name is written.
    pub site: Site,
    /// Its type as it is written, once macros are expanded.
    pub written_type: String,
    /// What the host must pass.
    pub kind: ParameterKind,
}

/// What a parameter takes. A size is `None` where it is the compiler's or the device's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum ParameterKind {
    /// A scalar, a vector, a structure or a union, with its size in bytes.
    Value { size: Option<u64> },
    /// A pointer into `global`, `constant` or `local` memory, with the size of what it points to.
    Pointer { space: Space, pointee_size: Option<u64> },
    /// An image.
    Image { image: Image, access: Access },
    /// A sampler.
    Sampler,
    /// A pipe.
    Pipe,
    /// A device's queue, or a type that was not understood.
    Unknown,
}

impl Signature {
    /// Whether every call suits both or neither.
    pub fn takes_the_same(&self, other: &Self) -> bool {
        let sizes = |own: &Self| {
            let work_group = own.work_group.as_ref().map(|(sizes, _)| *sizes);
            (work_group, own.local_memory.as_ref().map(|(bytes, _)| *bytes))
        };
        let kind = |parameter: &Parameter| parameter.kind;
        self.name == other.name
            && sizes(self) == sizes(other)
            && self.parameters.iter().map(kind).eq(other.parameters.iter().map(kind))
    }
}
