//! The numbers of OpenCL C, and what code that is generic over them may do.

use core::fmt::Display;
use core::hash::Hash;
use core::iter::Sum;
use core::ops::{
    Add, AddAssign, BitAnd, BitOr, BitXor, Div, DivAssign, Mul, MulAssign, Neg, Not, Rem, Sub,
    SubAssign,
};

use super::plain::Element;
use super::{Align2, Align4, Align8, Align16, Align32, Align64, Align128, Half, Plain};

/// What vectors need to know of a scalar. Their layout rests on it, so no other crate can name it.
pub trait Sealed {
    /// The name in Rust.
    const NAME: &'static str;
    /// The alignment of a vector of 2.
    type Align2: Plain;
    /// The alignment of a vector of 3 or 4.
    type Align4: Plain;
    /// The alignment of a vector of 8.
    type Align8: Plain;
    /// The alignment of a vector of 16.
    type Align16: Plain;
}

/// A number that OpenCL C has: `i8` to `u64`, [`Half`], `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a scalar of OpenCL C",
    note = "the scalars are `i8` to `u64`, `Half`, `f32` and `f64`"
)]
pub trait Scalar: Plain + Default + PartialOrd + Display + Element + Sealed {
    /// Converts as `as` does: a float takes the nearest value, and an integer truncates and saturates.
    fn from_f64(value: f64) -> Self;

    /// Converts as `as` does, which is exact except for integers beyond 2<sup>53</sup>.
    fn to_f64(self) -> f64;
}

/// The operators that [`Float`] and [`Integer`] share.
pub trait Arithmetic:
    Scalar
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Sum
{
    /// The number 1.
    const ONE: Self;
}

/// `f32` or `f64`, for code that is written once for a kernel's `float` and `double` forms.
pub trait Float: Arithmetic + Neg<Output = Self> + From<f32> + Into<f64> {
    /// The distance from 1 to the next larger number.
    const EPSILON: Self;

    /// The absolute value.
    #[must_use]
    fn abs(self) -> Self;

    /// The square root.
    #[must_use]
    fn sqrt(self) -> Self;
}

/// An integer from `i8` to `u64`. Each converts exactly into `i128`, and back with `try_from`.
pub trait Integer:
    Arithmetic
    + Ord
    + Hash
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Into<i128>
    + TryFrom<i128>
{
    /// The smallest value.
    const MIN: Self;
    /// The largest value.
    const MAX: Self;
}

macro_rules! vector_alignments {
    ($($($scalar:ident)+: $two:ident $four:ident $eight:ident $sixteen:ident;)+) => {$($(
        impl Sealed for $scalar {
            const NAME: &'static str = stringify!($scalar);
            type Align2 = $two;
            type Align4 = $four;
            type Align8 = $eight;
            type Align16 = $sixteen;
        }
    )+)+};
}

// A vector is aligned to its size (OpenCL C, "Alignment of Types").
vector_alignments! {
    i8 u8: Align2 Align4 Align8 Align16;
    i16 u16 Half: Align4 Align8 Align16 Align32;
    i32 u32 f32: Align8 Align16 Align32 Align64;
    i64 u64 f64: Align16 Align32 Align64 Align128;
}

macro_rules! primitives {
    ($($number:ident)+) => {$(
        // SAFETY: a primitive number has no padding and no invalid value.
        unsafe impl Plain for $number {}
        // SAFETY: it is `Plain`.
        #[cfg(not(feature = "ocl"))]
        unsafe impl Element for $number {}

        impl Scalar for $number {
            #[inline]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }

        impl Arithmetic for $number {
            const ONE: Self = 1 as Self;
        }
    )+};
}

macro_rules! integers {
    ($($number:ident)+) => {$(
        primitives!($number);

        impl Integer for $number {
            const MIN: Self = $number::MIN;
            const MAX: Self = $number::MAX;
        }
    )+};
}

macro_rules! floats {
    ($($number:ident)+) => {$(
        primitives!($number);

        impl Float for $number {
            const EPSILON: Self = $number::EPSILON;

            #[inline]
            fn abs(self) -> Self {
                $number::abs(self)
            }

            #[inline]
            fn sqrt(self) -> Self {
                $number::sqrt(self)
            }
        }
    )+};
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64);
floats!(f32 f64);

impl Scalar for Half {
    #[inline]
    fn from_f64(value: f64) -> Self {
        Half::from_f64(value)
    }

    #[inline]
    fn to_f64(self) -> f64 {
        Half::to_f64(self)
    }
}
