//! Sizes, alignments and the offsets of members.

use super::{Length, Member, Qualified, RecordId, Scalar, Type, Types};
use crate::lex::Sym;
use crate::tokens::TokenId;

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// Whether the layout depends on the width of the target's addresses.
    pub(crate) holds_address: bool,
}

impl Layout {
    /// The layout of a scalar or a vector. A vector of three takes the room of four.
    pub(crate) fn of_number(scalar: Scalar, width: u8, address_bytes: u64) -> Self {
        let size = scalar.bytes().unwrap_or(address_bytes) * u64::from(width).next_power_of_two();
        Self { size, align: size, holds_address: scalar.bytes().is_none() }
    }
}

/// A member before its offset is known.
pub(crate) struct PendingMember {
    pub(crate) name: Option<(TokenId, Sym)>,
    pub(crate) ty: Qualified,
    /// The alignment from the member's own `aligned` attribute, or 0.
    pub(crate) align: u32,
    pub(crate) is_packed: bool,
    pub(crate) is_bit_field: bool,
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl Types {
    /// `None` for an incomplete type, and where only the compiler knows.
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        let (scalar, width) = match ty {
            Type::Number(scalar, width) => (scalar, width),
            Type::Enum(id) => (self.enumeration(id).scalar?, 1),
            Type::Atomic(scalar) => (scalar, 1),
            Type::Pointer(..) => (Scalar::Size, 1),
            Type::Array(id) => return self.array(id).layout,
            Type::Record(id) => return self.record(id).layout,
            _ => return None,
        };
        let mut layout = Layout::of_number(scalar, width, self.address_bytes);
        if let Type::Enum(id) = ty
            && self.enumeration(id).align > 0
        {
            layout.align = self.enumeration(id).align.into();
        }
        Some(layout)
    }

    pub(super) fn array_layout(&self, element: Type, length: Length, align: u32) -> Option<Layout> {
        let one = self.layout(element)?;
        let Length::Known(count) = length else { return None };
        let align = if align > 0 { align.into() } else { one.align };
        Some(Layout { size: one.size.saturating_mul(count), align, ..one })
    }

    fn field_layout(&self, field: &PendingMember) -> Option<Layout> {
        let mut layout = match field.ty.ty {
            _ if field.is_bit_field => return None,
            Type::Array(id) if self.array(id).length == Length::Open => {
                self.array_layout(self.array(id).element, Length::Known(0), self.array(id).align)?
            }
            ty => self.layout(ty)?,
        };
        if field.ty.align > 0 {
            layout.align = field.ty.align.into();
        }
        Some(layout)
    }

    /// Gives a record its members. `cap` is the largest alignment that `#pragma pack` allows, if
    /// known, and `align` is from the record's `aligned` attribute.
    pub(crate) fn lay_out(
        &mut self,
        id: RecordId,
        fields: &[PendingMember],
        cap: Option<u64>,
        align: u32,
    ) {
        let mut record = self.record(id).clone();
        let empty = Layout { size: 0, align: align.max(1).into(), holds_address: false };
        let mut whole = if cap.is_some() && !record.is_partial { Some(empty) } else { None };
        for (index, field) in fields.iter().enumerate() {
            let mut offset = None;
            whole = whole.zip(self.field_layout(field)).map(|(whole, own)| {
                let natural = if field.is_packed { 1 } else { own.align };
                let align = natural.max(field.align.into()).min(cap.unwrap_or(1));
                let start = if record.is_union { 0 } else { round_up(whole.size, align) };
                offset = Some(start);
                Layout {
                    size: whole.size.max(start.saturating_add(own.size)),
                    align: whole.align.max(align),
                    holds_address: whole.holds_address || own.holds_address,
                }
            });
            let Qualified { ty, qualifiers, .. } = field.ty;
            let name = field.name.map(|(at, _)| at);
            record.members.push(Member { name, ty, qualifiers, offset });
            record.holds_const |= qualifiers.is_const;
            record.holds_pointer |= self.holds_pointer(ty);
            record.holds_unsized = record.holds_unsized.or(self.unsized_part(ty));
            match self.leaf(ty) {
                Type::Record(inner) => {
                    record.holds_const |= self.record(inner).holds_const;
                    record.holds_private_pointer |= self.record(inner).holds_private_pointer;
                }
                Type::Pointer(_, to) => record.holds_private_pointer |= !to.space.is_shared(),
                _ => {}
            }
            match (field.name, ty) {
                (Some((_, name)), _) => record.names.push((name, index)),
                (None, Type::Record(inner)) => {
                    record.anonymous.push((index, inner));
                    record.anonymous_count += 1 + self.record(inner).anonymous_count;
                    record.is_partial |= self.record(inner).is_partial;
                }
                _ => {}
            }
        }
        record.names.sort_unstable();
        record.is_complete = true;
        record.layout =
            whole.map(|whole| Layout { size: round_up(whole.size, whole.align), ..whole });
        *self.record_mut(id) = record;
    }

    pub(crate) fn holds_pointer(&self, ty: Type) -> bool {
        match self.leaf(ty) {
            Type::Record(id) => self.record(id).holds_pointer,
            leaf => matches!(leaf, Type::Pointer(..)),
        }
    }

    /// The type itself, or a member of it, whose size the host cannot know.
    pub(crate) fn unsized_part(&self, ty: Type) -> Option<Type> {
        use super::Opaque::{Event, ReserveId};
        match self.leaf(ty) {
            Type::Record(id) => self.record(id).holds_unsized,
            leaf @ (Type::Number(Scalar::Bool | Scalar::Size | Scalar::PtrDiff, 1)
            | Type::Opaque(Event | ReserveId)) => Some(leaf),
            _ => None,
        }
    }
}
