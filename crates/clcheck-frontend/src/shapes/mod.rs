//! A program's types and kernels, as typed calls need them.

mod comments;
mod convert;
mod describe;
pub(crate) mod kernels;
mod reach;
mod reading;

use clcheck_text::Site;

pub use self::reading::{Damage, Item, Name, Reading};
pub use crate::preprocess::Causes;

/// The types and kernels of a program that have one form on the host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shapes {
    /// The structures and unions. Inner ones come before those that hold them.
    pub records: Vec<Record>,
    /// The enumerations.
    pub enums: Vec<Enum>,
    /// The kernels.
    pub kernels: Vec<Kernel>,
}

/// A type whose bytes the host can write. An atomic type is its scalar.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// One number.
    Scalar(Number),
    /// A vector of 2, 3, 4, 8 or 16 numbers.
    Vector(Number, u8),
    /// An array, with its length.
    Array(Box<Shape>, u64),
    /// An index into [`Shapes::records`].
    Record(usize),
    /// An index into [`Shapes::enums`].
    Enum(usize),
}

/// A scalar of fixed size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Number {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Number {
    /// Its size, which is also its alignment.
    pub fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// A structure or a union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Its typedefs, then its tag, each once. It is empty if the record is anonymous.
    pub names: Vec<String>,
    /// Whether it is a union.
    pub is_union: bool,
    /// Its size in bytes, which is a multiple of `align` and never 0.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
    /// Its members.
    pub fields: Vec<Field>,
    /// Its comments, without their markers.
    pub docs: String,
    /// Where it is named.
    pub site: Site,
}

/// A member of a structure or a union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// `None` for an anonymous structure or union.
    pub name: Option<String>,
    /// Its type.
    pub shape: Shape,
    /// Where it starts in its own record, in bytes.
    pub offset: u64,
    /// The name of its type in the source, such as `REAL`, `real3` or `float`, without dimensions.
    pub written: String,
    /// Its comments, without their markers.
    pub docs: String,
}

/// An enumeration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enum {
    /// Its typedefs, then its tag, each once. It is empty if the enumeration is anonymous.
    pub names: Vec<String>,
    /// The integer that holds it.
    pub number: Number,
    /// Each enumerator's name, value and comments.
    pub values: Vec<(String, i128, String)>,
    /// Its comments, without their markers.
    pub docs: String,
    /// Where it is named.
    pub site: Site,
}

/// A kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its comments, without their markers.
    pub docs: String,
    /// Where its name is written.
    pub site: Site,
}

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// What the host passes.
    pub kind: Kind,
    /// The name of its type in the source, without qualifiers and `*`.
    pub written: String,
    /// Its comments, without their markers.
    pub docs: String,
}

/// What the host passes for a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A value.
    Value(Shape),
    /// `global` or `constant` memory, with no shape for `void` or an incomplete structure.
    Buffer(Option<Shape>),
    /// An amount of `local` memory, likewise.
    Local(Option<Shape>),
    /// An image.
    Image(Dimension),
    /// A sampler.
    Sampler,
}

/// The kinds of image that a host creates. Depth images are their 2D kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Dimension {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d,
}
