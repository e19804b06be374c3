//! What C says of the scalar types.

use super::Scalar;

impl Scalar {
    /// Whether it is an integer type, `bool` included.
    #[inline(always)]
    pub fn is_integer(self) -> bool {
        (self as u8) < Self::Half as u8
    }

    /// Whether it is an unsigned integer type.
    pub fn is_unsigned(self) -> bool {
        use Scalar::{Bool, Size, UChar, UInt, ULong, ULongLong, UShort};
        matches!(self, Bool | UChar | UShort | UInt | Size | ULong | ULongLong)
    }

    /// Whether the target decides which concrete type this is.
    #[inline(always)]
    pub(crate) fn depends_on_target(self) -> bool {
        matches!(self, Self::Size | Self::PtrDiff | Self::Literal)
    }

    /// `None` for the types that are as wide as an address.
    pub fn bytes(self) -> Option<u64> {
        match self {
            Self::Bool | Self::Char | Self::SChar | Self::UChar => Some(1),
            Self::Short | Self::UShort | Self::Half => Some(2),
            Self::Int | Self::UInt | Self::Float => Some(4),
            Self::Long | Self::ULong | Self::Literal | Self::Double => Some(8),
            Self::LongLong | Self::ULongLong | Self::LongDouble => Some(16),
            Self::PtrDiff | Self::Size => None,
        }
    }

    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::Char | Self::SChar => Self::UChar,
            Self::Short => Self::UShort,
            Self::Int => Self::UInt,
            Self::PtrDiff => Self::Size,
            Self::Long => Self::ULong,
            Self::LongLong => Self::ULongLong,
            other => other,
        }
    }

    /// The signed integer of so many bytes.
    pub(crate) fn signed_of(bytes: u64) -> Self {
        match bytes {
            1 => Self::Char,
            2 => Self::Short,
            4 => Self::Int,
            _ => Self::Long,
        }
    }

    /// The integer promotion.
    #[inline(always)]
    pub(crate) fn promoted(self) -> Self {
        if (self as u8) < Self::Int as u8 { Self::Int } else { self }
    }

    /// Whether converting to `other` may lose range, by C's order of types.
    #[inline(always)]
    pub(crate) fn outranks(self, other: Self) -> bool {
        self as u8 > other as u8 && !matches!((self, other), (Self::SChar, Self::Char))
    }

    /// Wraps an integer to this type's range. Types of 64 bits and more leave it unchanged.
    pub(crate) fn wrap(self, value: i64) -> i64 {
        match self {
            Self::Bool => (value != 0) as i64,
            Self::Char | Self::SChar => value as i8 as i64,
            Self::UChar => value as u8 as i64,
            Self::Short => value as i16 as i64,
            Self::UShort => value as u16 as i64,
            Self::Int => value as i32 as i64,
            Self::UInt => value as u32 as i64,
            _ => value,
        }
    }
}
