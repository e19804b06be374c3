//! What the host sees of a program: its kernels, their parameters and the layout of its types.
//!
//! Watched runs compare the application's calls with this model, and typed calls generate Rust
//! from it. Shapes, comments and type names are filled in only for typed calls.

use std::hash::{Hash, Hasher};

use clcheck_text::Site;

use crate::types::{Access, Image, Layout, Scalar, Space};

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
    /// The least bytes that its `local` variables take, and where the largest is declared.
    /// Typed calls do not measure this.
    pub local_memory: Option<(u64, Site)>,
    /// Whether it calls a barrier, itself or through other functions. Typed calls do not look.
    pub has_barrier: bool,
    /// Its comments, without their markers.
    pub docs: String,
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
    /// Whether the kernel may read the memory behind it. Typed calls do not look.
    pub reads: bool,
    /// Whether the kernel may write that memory.
    pub writes: bool,
    /// The type of the value or of a pointer's elements. `void` and incomplete structs have none.
    pub shape: Option<Shape>,
    /// The source's name for that type, such as `REAL`, without qualifiers and `*`.
    pub type_name: String,
    /// Its comments, without their markers.
    pub docs: String,
}

/// What a parameter takes. A size is `None` where it is the compiler's or the device's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// An atomic type, a device's queue, or a type that was not understood.
    Unknown,
}

impl Signature {
    /// Whether the two kernels accept exactly the same calls.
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

impl ParameterKind {
    /// This kind without what makes no difference to a typed call: sizes, `constant` as against
    /// `global`, and an image's access, depth and samples.
    pub fn simplified(self) -> Self {
        match self {
            Self::Value { .. } | Self::Unknown => Self::Value { size: None },
            Self::Pointer { space, .. } => {
                let space = if space == Space::Local { space } else { Space::Global };
                Self::Pointer { space, pointee_size: None }
            }
            Self::Image { image, .. } => {
                Self::Image { image: image.plain(), access: Access::ReadOnly }
            }
            Self::Sampler | Self::Pipe => self,
        }
    }
}

/// The types and kernels of a program that are the same on every device.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    /// The structs, unions and enums. Each precedes the types that hold it.
    pub types: Vec<Definition>,
    /// The kernels.
    pub kernels: Vec<Signature>,
}

/// A type whose bytes the host can write. An atomic type counts as its scalar.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A scalar of fixed size if the width is 1, and otherwise a vector.
    Number(Scalar, u8),
    /// An array, with its length.
    Array(Box<Shape>, u64),
    /// A struct, a union or an enum, as an index into a list of [`Definition`]s.
    Defined(usize),
}

impl Shape {
    /// The size, and the alignment without the attributes of any typedef.
    pub fn layout<F>(&self, types: &[Definition<F>]) -> (u64, u64) {
        match self {
            Self::Number(scalar, width) => {
                let Layout { size, align, .. } = Layout::of_number(*scalar, *width, 0);
                (size, align)
            }
            Self::Array(element, length) => {
                let (size, align) = element.layout(types);
                (size.saturating_mul(*length), align)
            }
            Self::Defined(index) => (types[*index].size, types[*index].align),
        }
    }

    /// The index of the definition that this shape is, or is an array of.
    pub fn definition(&self) -> Option<usize> {
        match self {
            Self::Number(..) => None,
            Self::Array(element, _) => element.definition(),
            Self::Defined(index) => Some(*index),
        }
    }

    /// This shape for another list of definitions. `renumber` gives the index there.
    pub fn renumbered(&self, renumber: impl FnOnce(usize) -> usize) -> Self {
        match self {
            Self::Number(..) => self.clone(),
            Self::Array(element, length) => {
                Self::Array(element.renumbered(renumber).into(), *length)
            }
            Self::Defined(index) => Self::Defined(renumber(*index)),
        }
    }
}

/// A struct, a union or an enum. Equal definitions have the same names and layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition<F = Field> {
    /// Its typedefs, then its tag, each once. An anonymous type has none.
    pub names: Vec<String>,
    /// Whether it is a struct, a union or an enum.
    pub kind: DefinitionKind,
    /// Its size in bytes, which is a multiple of `align` and never 0.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
    /// The members of a struct or a union.
    pub fields: Vec<F>,
    /// Its comments, without their markers.
    pub docs: Annotation,
}

/// The keyword of a [`Definition`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum DefinitionKind {
    Struct,
    Union,
    /// With the integer type that holds it, and each enumerator's name, value and comments.
    Enum(Scalar, Vec<(String, i128, Annotation)>),
}

/// A member of a struct or a union.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// `None` for an anonymous struct or union.
    pub name: Option<String>,
    /// Its type.
    pub shape: Shape,
    /// Its offset in bytes in the struct that declares it.
    pub offset: u64,
    /// The source's name for its type, such as `REAL` or `float`, without dimensions.
    pub type_name: Annotation,
    /// Its comments, without their markers.
    pub docs: Annotation,
}

/// Text that is ignored when definitions are compared or hashed.
#[derive(Clone, Debug, Default, Eq)]
pub struct Annotation(pub String);

impl PartialEq for Annotation {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Annotation {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
