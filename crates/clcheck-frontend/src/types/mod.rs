//! The types of OpenCL C. Derived types are interned, so equal types compare equal.

pub mod basic;
mod layout;
mod scalar;
mod spelling;

use std::collections::HashMap;

pub(crate) use self::basic::{Access, Basic, Image, Opaque, Qualifiers, Scalar, Space};
pub(crate) use self::layout::{Layout, PendingMember};
pub(crate) use self::spelling::IMAGE_NAMES;
use crate::lex::Sym;
use crate::tokens::{TokenId, ids};

ids! {
    /// A type that another is derived from.
    TypeId,
    /// An array type.
    ArrayId,
    /// A structure or a union.
    RecordId,
    /// An enumeration.
    EnumId,
    /// The type of a function or a block.
    PrototypeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of something that is wrong or not understood. Every check accepts it.
    Unknown,
    Void,
    /// A scalar if the width is 1, and otherwise a vector.
    Number(Scalar, u8),
    Enum(EnumId),
    /// With the qualifiers of what it points to.
    Pointer(TypeId, Qualifiers),
    /// The qualifiers of an array are those of its elements.
    Array(ArrayId),
    Record(RecordId),
    Function(PrototypeId),
    Block(PrototypeId),
    Pipe(TypeId, Access),
    Atomic(Scalar),
    Image(Image, Access),
    Opaque(Opaque),
}

impl Type {
    pub(crate) const INT: Self = Self::Number(Scalar::Int, 1);
    pub(crate) const UINT: Self = Self::Number(Scalar::UInt, 1);
    pub(crate) const SIZE: Self = Self::Number(Scalar::Size, 1);
    pub(crate) const SAMPLER: Self = Self::Opaque(Opaque::Sampler);

    pub(crate) fn of(basic: Basic) -> Self {
        match basic {
            Basic::Void => Self::Void,
            Basic::Number(scalar, width) => Self::Number(scalar, width),
            Basic::Atomic(scalar) => Self::Atomic(scalar),
            Basic::Image(image, access) => Self::Image(image, access),
            Basic::Opaque(opaque) => Self::Opaque(opaque),
        }
    }

    /// Whether this is a scalar integer type.
    pub(crate) fn is_integer(self) -> bool {
        match self {
            Self::Number(scalar, 1) => scalar.is_integer(),
            Self::Enum(_) => true,
            _ => false,
        }
    }

    /// Whether it is an image, a pipe, a block or a sampler, which no pointer or array can hold.
    pub(crate) fn is_handle(self) -> bool {
        matches!(self, Self::Image(..) | Self::Pipe(..) | Self::Block(_) | Self::SAMPLER)
    }

    /// Whether a value of this type can be a condition.
    pub(crate) fn is_testable(self) -> bool {
        matches!(self, Self::Number(_, 1) | Self::Enum(_) | Self::Pointer(..) | Self::Block(_))
    }
}

impl Image {
    /// The kind of image that a host creates for this type: depth and multisample images are 2D.
    pub fn plain(self) -> Self {
        match self {
            Self::TwoDDepth | Self::TwoDMsaa | Self::TwoDMsaaDepth => Self::TwoD,
            Self::TwoDArrayDepth | Self::TwoDArrayMsaa | Self::TwoDArrayMsaaDepth => {
                Self::TwoDArray
            }
            _ => self,
        }
    }

    pub(crate) fn is_multisample(self) -> bool {
        self.spelling().contains("_msaa")
    }
}

impl Space {
    /// Whether a kernel's argument can point into this space.
    pub fn is_shared(self) -> bool {
        !matches!(self, Self::Unqualified | Self::Private | Self::Generic)
    }
}

impl Qualifiers {
    pub(crate) const NONE: Self = Self::of(Space::Unqualified);
    pub(crate) const PRIVATE: Self = Self::of(Space::Private);

    pub(crate) const fn of(space: Space) -> Self {
        Self { space, is_const: false, is_volatile: false }
    }

    /// Whether an object with these qualifiers cannot be written.
    pub fn is_read_only(self) -> bool {
        self.is_const || matches!(self.space, Space::Constant)
    }
}

/// A type as a declaration gives it.
#[derive(Clone, Copy, Debug)]
pub struct Qualified {
    pub ty: Type,
    pub qualifiers: Qualifiers,
    /// The alignment from a typedef's `aligned` attribute, or 0.
    pub(crate) align: u32,
}

impl Qualified {
    pub(crate) const fn plain(ty: Type) -> Self {
        Self { ty, qualifiers: Qualifiers::NONE, align: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(u64),
    /// `[]`
    Open,
    /// The length could not be evaluated.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Array {
    pub(crate) element: Type,
    pub length: Length,
    /// The element of the innermost dimension.
    pub(crate) leaf: Type,
    /// The alignment from the element's typedef, or 0.
    align: u32,
    layout: Option<Layout>,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    /// `None` for an anonymous structure or union.
    pub(crate) name: Option<TokenId>,
    pub(crate) ty: Type,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) offset: Option<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub(crate) tag: Option<Sym>,
    /// The first typedef that names it.
    pub(crate) alias: Option<Sym>,
    pub(crate) is_union: bool,
    pub(crate) is_complete: bool,
    /// Some members were not understood, so a failed lookup of a member is no error.
    pub(crate) is_partial: bool,
    pub(crate) members: Vec<Member>,
    /// Each named member's index, sorted by name.
    names: Vec<(Sym, usize)>,
    /// Each anonymous member's index, and its record.
    anonymous: Vec<(usize, RecordId)>,
    /// The anonymous members at all depths, which finding a name may have to search.
    pub(crate) anonymous_count: usize,
    pub(crate) layout: Option<Layout>,
    /// This flag and the next three cover nested records too.
    pub(crate) holds_pointer: bool,
    pub(crate) holds_private_pointer: bool,
    pub(crate) holds_const: bool,
    /// A type that the host cannot pass, because its size is the device's choice.
    pub(crate) holds_unsized: Option<Type>,
}

#[derive(Clone, Copy)]
pub(crate) struct Enumeration {
    pub(crate) tag: Option<Sym>,
    /// The integer type that holds it; `None` until its list is closed.
    pub(crate) scalar: Option<Scalar>,
    /// The alignment from its `aligned` attribute, or 0.
    align: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Prototype {
    pub(crate) result: Type,
    pub(crate) parameters: Vec<Type>,
    pub(crate) is_variadic: bool,
}

/// The derived types of one program.
#[derive(Default)]
pub struct Types {
    pub(crate) address_bytes: u64,
    interned: Vec<Type>,
    ids: HashMap<Type, TypeId>,
    /// The ids of numbers, by scalar and width. Most pointers point to a number, and hashing is
    /// slow in an unoptimised build script.
    number_ids: Box<[[Option<TypeId>; 17]]>,
    arrays: Vec<Array>,
    array_ids: HashMap<(Type, Length, u32), ArrayId>,
    records: Vec<Record>,
    enumerations: Vec<Enumeration>,
    prototypes: Vec<Prototype>,
}

impl Types {
    pub(crate) fn new(address_bytes: u64) -> Self {
        let number_ids = vec![[None; 17]; Scalar::LongDouble as usize + 1].into_boxed_slice();
        Self { address_bytes, number_ids, ..Self::default() }
    }

    pub(crate) fn intern(&mut self, ty: Type) -> TypeId {
        let fresh = TypeId(self.interned.len() as u32);
        let id = match ty {
            Type::Number(scalar, width) => {
                *self.number_ids[scalar as usize][width as usize].get_or_insert(fresh)
            }
            _ => *self.ids.entry(ty).or_insert(fresh),
        };
        if id.0 == fresh.0 {
            self.interned.push(ty);
        }
        id
    }

    #[inline(always)]
    pub fn get(&self, id: TypeId) -> Type {
        self.interned.as_slice()[id.0 as usize]
    }

    pub(crate) fn pointer_to(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        Type::Pointer(self.intern(ty), qualifiers)
    }

    /// `align` is the alignment from the element's typedef, or 0.
    pub(crate) fn array_of(&mut self, element: Type, length: Length, align: u32) -> Type {
        if let Some(id) = self.array_ids.get(&(element, length, align)) {
            return Type::Array(*id);
        }
        let id = ArrayId(self.arrays.len() as u32);
        let layout = self.array_layout(element, length, align);
        self.arrays.push(Array { element, length, leaf: self.leaf(element), align, layout });
        self.array_ids.insert((element, length, align), id);
        Type::Array(id)
    }

    #[inline(always)]
    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays.as_slice()[id.0 as usize]
    }

    pub(crate) fn add_record(&mut self, tag: Option<Sym>, is_union: bool) -> RecordId {
        self.records.push(Record { tag, is_union, ..Record::default() });
        RecordId(self.records.len() as u32 - 1)
    }

    #[inline(always)]
    pub(crate) fn record(&self, id: RecordId) -> &Record {
        &self.records.as_slice()[id.0 as usize]
    }

    pub(crate) fn record_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    pub(crate) fn add_enumeration(&mut self, tag: Option<Sym>) -> EnumId {
        self.enumerations.push(Enumeration { tag, scalar: None, align: 0 });
        EnumId(self.enumerations.len() as u32 - 1)
    }

    pub(crate) fn enumeration(&self, id: EnumId) -> Enumeration {
        self.enumerations[id.0 as usize]
    }

    pub(crate) fn close_enumeration(&mut self, id: EnumId, scalar: Scalar, align: u32) {
        let enumeration = &mut self.enumerations[id.0 as usize];
        (enumeration.scalar, enumeration.align) = (Some(scalar), align);
    }

    /// Prototypes are not interned, since they are only ever compared part by part.
    pub(crate) fn add_prototype(&mut self, prototype: Prototype) -> PrototypeId {
        self.prototypes.push(prototype);
        PrototypeId(self.prototypes.len() as u32 - 1)
    }

    pub(crate) fn prototype(&self, id: PrototypeId) -> &Prototype {
        &self.prototypes.as_slice()[id.0 as usize]
    }

    /// A type without its array dimensions.
    pub fn leaf(&self, ty: Type) -> Type {
        if let Type::Array(id) = ty { self.array(id).leaf } else { ty }
    }

    /// An enumeration as the integer that holds it; any other type as it is.
    pub(crate) fn as_number(&self, ty: Type) -> Type {
        match ty {
            Type::Enum(id) => Type::Number(self.enumeration(id).scalar.unwrap_or(Scalar::Int), 1),
            _ => ty,
        }
    }

    /// Whether objects of the type can exist.
    pub(crate) fn is_complete(&self, ty: Type) -> bool {
        match ty {
            Type::Void | Type::Function(_) => false,
            Type::Array(id) => !matches!(self.array(id).length, Length::Open),
            Type::Record(id) => self.record(id).is_complete,
            Type::Enum(id) => self.enumeration(id).scalar.is_some(),
            _ => true,
        }
    }

    /// The record and the index of each member on the way to a name, through anonymous members.
    pub(crate) fn member_path(&self, id: RecordId, name: Sym) -> Option<Vec<(RecordId, usize)>> {
        let record = self.record(id);
        if let Some(index) = record.position(name) {
            return Some(vec![(id, index)]);
        }
        for &(index, inner) in &record.anonymous {
            if let Some(mut path) = self.member_path(inner, name) {
                path.insert(0, (id, index));
                return Some(path);
            }
        }
        None
    }

    /// A member by name, with its offset from the start of the outermost record.
    pub(crate) fn member(&self, id: RecordId, name: Sym) -> Option<Member> {
        let record = self.record(id);
        if let Some(index) = record.position(name) {
            return Some(record.members[index]);
        }
        let steps = self.member_path(id, name)?.into_iter();
        steps.map(|(id, index)| self.record(id).members[index]).reduce(|outer, inner| {
            let offset = outer.offset.zip(inner.offset).map(|(a, b)| a.saturating_add(b));
            Member { offset, ..inner }
        })
    }

    /// The names that a record's members have, with those of its anonymous members.
    pub(crate) fn member_names(&self, id: RecordId) -> Vec<TokenId> {
        let (mut names, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            names.extend(self.record(id).members.iter().filter_map(|member| member.name));
            pending.extend(self.record(id).anonymous.iter().map(|(_, inner)| *inner));
        }
        names
    }
}

impl Record {
    fn position(&self, name: Sym) -> Option<usize> {
        let found = self.names.binary_search_by_key(&name, |(own, _)| *own).ok()?;
        Some(self.names[found].1)
    }
}
