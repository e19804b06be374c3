//! The types of OpenCL C, and their layout.

pub mod basic;

use crate::lex::Sym;

/// In order of conversion rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    PtrDiff,
    Size,
    Long,
    ULong,
    Half,
    Float,
    /// What `0.1` is: `double` where the target has it, and `float` elsewhere.
    Literal,
    Double,
}

impl Scalar {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" => Self::Char,
            "uchar" => Self::UChar,
            "short" => Self::Short,
            "ushort" => Self::UShort,
            "int" => Self::Int,
            "uint" => Self::UInt,
            "long" => Self::Long,
            "ulong" => Self::ULong,
            "half" => Self::Half,
            "float" => Self::Float,
            "double" => Self::Double,
            _ => return None,
        })
    }

    pub(crate) fn is_integer(self) -> bool {
        (self as u8) < Self::Half as u8
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(
            self,
            Self::Bool | Self::UChar | Self::UShort | Self::UInt | Self::Size | Self::ULong
        )
    }

    /// `None` for the types that are as wide as a pointer.
    pub(crate) fn bytes(self) -> Option<u64> {
        match self {
            Self::Bool | Self::Char | Self::UChar => Some(1),
            Self::Short | Self::UShort | Self::Half => Some(2),
            Self::Int | Self::UInt | Self::Float => Some(4),
            Self::Long | Self::ULong | Self::Literal | Self::Double => Some(8),
            Self::PtrDiff | Self::Size => None,
        }
    }

    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::Char => Self::UChar,
            Self::Short => Self::UShort,
            Self::Int => Self::UInt,
            Self::Long => Self::ULong,
            other => other,
        }
    }

    /// The usual arithmetic conversions.
    pub(crate) fn common(self, other: Self) -> Self {
        let higher = if self as u8 >= other as u8 { self } else { other };
        if higher as u8 >= Self::Int as u8 { higher } else { Self::Int }
    }

    /// An integer as this type holds it.
    pub(crate) fn wrap(self, value: i64) -> i64 {
        match self {
            Self::Bool => i64::from(value != 0),
            Self::Char => value as i8 as i64,
            Self::UChar => value as u8 as i64,
            Self::Short => value as i16 as i64,
            Self::UShort => value as u16 as i64,
            Self::Int => value as i32 as i64,
            Self::UInt => value as u32 as i64,
            _ => value,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// No qualifier. Behind a pointer that means generic where the target has it, else private.
    Unqualified,
    Private,
    Global,
    Local,
    Constant,
    Generic,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Image {
    TwoD,
    TwoDArray,
    ThreeD,
    Depth,
    Other,
}

/// The numbers index the tables of [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Unknown,
    Void,
    /// A scalar if the width is 1, and otherwise a vector.
    Number(Scalar, u8),
    Pointer(u32, Space),
    Array(u32),
    Record(u32),
    Function(u32),
    Block(u32),
    Atomic(Scalar),
    Image(Image),
    Sampler,
    /// Events, queues, pipes and the like.
    Opaque,
}

impl Type {
    pub(crate) const INT: Self = Self::Number(Scalar::Int, 1);

    /// The type that a name such as `uint` or `float4` stands for.
    pub(crate) fn numeric(name: &str) -> Option<Self> {
        let scalar = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let width = match &name[scalar.len()..] {
            "" => 1,
            width @ ("2" | "3" | "4" | "8" | "16") => width.parse().ok()?,
            _ => return None,
        };
        Some(Self::Number(Scalar::named(scalar)?, width))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) size: u64,
    pub(crate) align: u64,
    /// Whether it depends on the width of the target's addresses.
    pub(crate) holds_address: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub(crate) element: Type,
    pub(crate) length: Option<u64>,
    /// The element of the innermost dimension.
    pub(crate) leaf: Type,
    layout: Option<Layout>,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) ty: Type,
    pub(crate) offset: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) is_union: bool,
    pub(crate) is_complete: bool,
    pub(crate) has_tag: bool,
    pub(crate) members: Vec<Member>,
    /// Each named member's index, sorted by name.
    pub(crate) names: Vec<(Sym, usize)>,
    /// Each anonymous member's index, and its record.
    pub(crate) anonymous: Vec<(usize, u32)>,
    /// The anonymous members at all depths, which finding a name may have to search.
    pub(crate) anonymous_count: usize,
    pub(crate) layout: Option<Layout>,
    pub(crate) holds_pointer: bool,
}

impl Record {
    fn position(&self, name: Sym) -> Option<usize> {
        let found = self.names.binary_search_by_key(&name, |(own, _)| *own).ok()?;
        Some(self.names[found].1)
    }
}

pub(crate) struct Signature {
    pub(crate) result: Type,
    pub(crate) parameters: Vec<Type>,
    /// Whether a call may have further arguments.
    pub(crate) is_open: bool,
}

/// The derived types of one program.
pub(crate) struct Types {
    pub(crate) address_bytes: u64,
    pub(crate) pointees: Vec<Type>,
    pub(crate) arrays: Vec<Array>,
    pub(crate) records: Vec<Record>,
    pub(crate) signatures: Vec<Signature>,
}

impl Types {
    pub(crate) fn new(address_bytes: u64) -> Self {
        Self {
            address_bytes,
            pointees: Vec::new(),
            arrays: Vec::new(),
            records: Vec::new(),
            signatures: Vec::new(),
        }
    }

    pub(crate) fn pointer(&mut self, to: Type, space: Space) -> Type {
        self.pointees.push(to);
        Type::Pointer(self.pointees.len() as u32 - 1, space)
    }

    pub(crate) fn array(&mut self, element: Type, length: Option<u64>) -> Type {
        let scaled =
            |(one, length): (Layout, u64)| Layout { size: one.size.saturating_mul(length), ..one };
        let layout = self.layout(element).zip(length).map(scaled);
        self.arrays.push(Array { element, length, leaf: self.leaf(element), layout });
        Type::Array(self.arrays.len() as u32 - 1)
    }

    /// A type without its array dimensions.
    pub(crate) fn leaf(&self, ty: Type) -> Type {
        match ty {
            Type::Array(index) => self.arrays[index as usize].leaf,
            other => other,
        }
    }

    /// What a pointer points to, or an array holds.
    pub(crate) fn target(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::Pointer(index, _) => Some(self.pointees[index as usize]),
            Type::Array(index) => Some(self.arrays[index as usize].element),
            _ => None,
        }
    }

    pub(crate) fn holds_pointer(&self, ty: Type) -> bool {
        match self.leaf(ty) {
            Type::Record(index) => self.records[index as usize].holds_pointer,
            leaf => matches!(leaf, Type::Pointer(..)),
        }
    }

    pub(crate) fn layout(&self, ty: Type) -> Option<Layout> {
        let (scalar, width) = match ty {
            Type::Number(scalar, width) => (scalar, width),
            Type::Atomic(scalar) => (scalar, 1),
            Type::Pointer(..) => (Scalar::Size, 1),
            Type::Array(index) => return self.arrays[index as usize].layout,
            Type::Record(index) => return self.records[index as usize].layout,
            _ => return None,
        };
        let size =
            scalar.bytes().unwrap_or(self.address_bytes) * u64::from(width).next_power_of_two();
        Some(Layout { size, align: size, holds_address: scalar.bytes().is_none() })
    }

    /// The member indices that lead to a name, through anonymous members.
    pub(crate) fn member_path(&self, record: u32, name: Sym) -> Option<Vec<(u32, usize)>> {
        let own = &self.records[record as usize];
        if let Some(index) = own.position(name) {
            return Some(vec![(record, index)]);
        }
        own.anonymous.iter().find_map(|&(index, inner)| {
            let mut path = self.member_path(inner, name)?;
            path.insert(0, (record, index));
            Some(path)
        })
    }

    pub(crate) fn member(&self, record: u32, name: Sym) -> Option<Member> {
        let own = &self.records[record as usize];
        if let Some(index) = own.position(name) {
            return Some(own.members[index]);
        }
        let steps = self.member_path(record, name)?.into_iter();
        let steps = steps.map(|(record, index)| self.records[record as usize].members[index]);
        steps.reduce(|outer, inner| Member {
            offset: outer.offset.zip(inner.offset).map(|(a, b)| a.saturating_add(b)),
            ..inner
        })
    }

    /// Whether two types are the same, as far as overloads tell them apart.
    pub(crate) fn same(&self, mut a: Type, mut b: Type) -> bool {
        // C promises twelve levels of pointers, and typedefs can stack any number.
        for _ in 0..16 {
            match (a, b) {
                (Type::Pointer(x, from), Type::Pointer(y, to)) if from == to => {
                    (a, b) = (self.pointees[x as usize], self.pointees[y as usize]);
                }
                _ => break,
            }
        }
        a == b
    }
}
