//! The 16-bit float, for which stable Rust has no type.

use core::cmp::Ordering;
use core::fmt;

const SIGN: u16 = 0x8000;
const EXPONENT: u16 = 0x7c00;
const FRACTION: u16 = 0x03ff;
const QUIET: u16 = 0x0200;
/// How many more bits of fraction an `f64` has.
const EXTRA_BITS: u32 = 52 - 10;
/// How much larger the bias of an `f64`'s exponent is.
const EXTRA_BIAS: u64 = 1023 - 15;
/// The value of the last bit of a subnormal half: 2 to the power of -24.
const SMALLEST: f64 = 1.0 / 16_777_216.0;

/// OpenCL's `half`: an IEEE 754 float of 16 bits.
///
/// It stores, converts and compares as a float does. Compute in `f32`.
///
/// ```
/// use clcheck::typed::Half;
///
/// assert_eq!(Half::from_f32(1.5).to_bits(), 0x3e00);
/// assert_eq!(Half::from_f32(2049.0).to_f32(), 2048.0);
/// ```
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Half(u16);

super::plain::plain!(unsafe impl[] Half);

impl Half {
    /// The half with these bits.
    #[inline]
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Its bits.
    #[inline]
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The nearest half, and the even one of two. From 65,520 on, that is infinity.
    #[inline]
    pub const fn from_f32(value: f32) -> Self {
        Self::from_f64(value as f64)
    }

    /// The nearest half, and the even one of two. It rounds once, not by way of `f32`.
    #[inline]
    pub const fn from_f64(value: f64) -> Self {
        let sign = if value.is_sign_negative() { SIGN } else { 0 };
        let size = value.abs();
        let bits = size.to_bits();
        if size.is_nan() {
            return Self(sign | EXPONENT | QUIET | ((bits >> EXTRA_BITS) as u16 & FRACTION));
        }
        if size >= 65_520.0 {
            return Self(sign | EXPONENT);
        }
        if size <= SMALLEST / 2.0 {
            return Self(sign);
        }

        // A carry out of the fraction raises the exponent, which is the right result.
        let exponent = bits >> 52;
        let rounded = if exponent > EXTRA_BIAS {
            shift_to_nearest_even(bits - (EXTRA_BIAS << 52), EXTRA_BITS)
        } else {
            let significand = (bits & ((1 << 52) - 1)) | (1 << 52);
            shift_to_nearest_even(significand, EXTRA_BITS + 1 + (EXTRA_BIAS - exponent) as u32)
        };
        Self(sign | rounded as u16)
    }

    /// The same number, exactly.
    #[inline]
    pub const fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }

    /// The same number, exactly.
    #[inline]
    pub const fn to_f64(self) -> f64 {
        let widened = ((self.0 & !SIGN) as u64) << EXTRA_BITS;
        let size = match self.0 & EXPONENT {
            0 => (self.0 & FRACTION) as f64 * SMALLEST,
            EXPONENT => f64::from_bits(widened | f64::INFINITY.to_bits()),
            _ => f64::from_bits(widened + (EXTRA_BIAS << 52)),
        };
        if self.0 & SIGN == 0 { size } else { -size }
    }
}

#[inline]
const fn shift_to_nearest_even(bits: u64, shift: u32) -> u64 {
    let just_under_half = (1 << (shift - 1)) - 1;
    let odd = (bits >> shift) & 1;
    (bits + just_under_half + odd) >> shift
}

impl From<Half> for f32 {
    #[inline]
    fn from(half: Half) -> Self {
        half.to_f32()
    }
}

impl From<Half> for f64 {
    #[inline]
    fn from(half: Half) -> Self {
        half.to_f64()
    }
}

impl PartialEq for Half {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.to_f64() == other.to_f64()
    }
}

impl PartialOrd for Half {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.to_f64().partial_cmp(&other.to_f64())
    }
}

impl fmt::Debug for Half {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_f32(), formatter)
    }
}

impl fmt::Display for Half {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.to_f32(), formatter)
    }
}
