//! The types that names spell, such as `float4` and `atomic_uint`.

use crate::types::IMAGE_NAMES;
use crate::types::basic::{Access, Basic, MOTION_TYPES, Opaque, Scalar};

/// The elements that vectors can have.
pub(super) const ELEMENTS: [Scalar; 11] = {
    use Scalar::*;
    [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double, Half]
};

/// The widths of numbers, where 1 is a scalar.
pub(super) const WIDTHS: [u8; 6] = [1, 2, 3, 4, 8, 16];

/// The text before and after the first `separator`. Unoptimised, `split_once` is many times slower.
pub(super) fn split(text: &str, separator: u8) -> (&str, &str) {
    let (bytes, length) = (text.as_bytes(), text.len());
    let mut at = 0;
    while at < length {
        if bytes[at] == separator {
            return (&text[..at], &text[at + 1..]);
        }
        at += 1;
    }
    (text, "")
}

/// Splits a name from the width that ends it, which is 1 if there is none.
pub(super) fn split_width(name: &str) -> (&str, u8) {
    match name.as_bytes() {
        [.., b'1', b'6'] => (&name[..name.len() - 2], 16),
        [.., digit @ (b'2' | b'3' | b'4' | b'8')] => (&name[..name.len() - 1], digit - b'0'),
        _ => (name, 1),
    }
}

/// A name without the rounding mode that may end it.
pub(super) fn without_rounding(name: &str) -> &str {
    match name.as_bytes() {
        [.., b'_', b'r', b't', b'e' | b'z' | b'p' | b'n'] => &name[..name.len() - 4],
        _ => name,
    }
}

/// The scalar or vector that a name such as `uint` or `float4` spells.
pub(super) fn number(name: &str) -> Option<Basic> {
    let (element, width) = split_width(name);
    let scalar = match element.as_bytes() {
        b"char" => Scalar::Char,
        b"uchar" => Scalar::UChar,
        b"short" => Scalar::Short,
        b"ushort" => Scalar::UShort,
        b"int" => Scalar::Int,
        b"uint" => Scalar::UInt,
        b"long" => Scalar::Long,
        b"ulong" => Scalar::ULong,
        b"half" => Scalar::Half,
        b"float" => Scalar::Float,
        b"double" => Scalar::Double,
        _ => return None,
    };
    Some(Basic::Number(scalar, width))
}

/// The type that may follow `as_`.
pub(super) fn reinterpreted(name: &str) -> Option<Basic> {
    match name {
        "size_t" | "uintptr_t" => Some(Basic::Number(Scalar::Size, 1)),
        "ptrdiff_t" | "intptr_t" => Some(Basic::Number(Scalar::PtrDiff, 1)),
        _ => number(name),
    }
}

/// The type that a word of the table spells, apart from the aliases that the table itself declares.
pub(super) fn basic(name: &str) -> Option<Basic> {
    if let Some(number) = number(name) {
        return Some(number);
    }
    Some(match name.as_bytes() {
        b"void" => Basic::Void,
        b"bool" => Basic::Number(Scalar::Bool, 1),
        b"size_t" => Basic::Number(Scalar::Size, 1),
        b"ptrdiff_t" => Basic::Number(Scalar::PtrDiff, 1),
        b"literal" => Basic::Number(Scalar::Literal, 1),
        b"sampler_t" => Basic::Opaque(Opaque::Sampler),
        b"event_t" => Basic::Opaque(Opaque::Event),
        b"clk_event_t" => Basic::Opaque(Opaque::ClkEvent),
        b"queue_t" => Basic::Opaque(Opaque::Queue),
        b"ndrange_t" => Basic::Opaque(Opaque::NdRange),
        [b'i', b'n', b't', b'e', b'l', ..] => {
            let index = MOTION_TYPES.iter().position(|known| *known == name)?;
            Basic::Opaque(Opaque::Motion(index as u8))
        }
        b"reserve_id_t" => Basic::Opaque(Opaque::ReserveId),
        [b'i', b'm', ..] => {
            Basic::Image(IMAGE_NAMES.iter().find(|(_, known)| *known == name)?.0, Access::ReadOnly)
        }
        _ => match basic(name.strip_prefix("atomic_")?)? {
            Basic::Number(scalar, 1) => Basic::Atomic(scalar),
            _ => return None,
        },
    })
}
