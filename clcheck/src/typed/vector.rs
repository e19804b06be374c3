//! Vectors with the size and alignment that they have on a device.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::{Half, Plain, Scalar};

macro_rules! vector {
    ($(#[$docs:meta])* $name:ident, $lanes:literal + $spare:literal, $align:ident, $($lane:ident)+) => {
        $(#[$docs])*
        ///
        /// It dereferences to an array, so `v[0]`, `v.iter()` and `let [x, ..] = *v` work.
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name<T: Scalar> {
            lanes: [T; $lanes],
            spare: [T; $spare],
            align: T::$align,
        }

        // The lanes fill exactly the alignment, so there is no padding.
        super::plain::plain!(unsafe impl[T: Scalar] $name<T>);

        impl<T: Scalar> $name<T> {
            /// The vector with these lanes.
            #[allow(clippy::too_many_arguments)]
            pub const fn new($($lane: T),+) -> Self {
                Self::from_array([$($lane),+])
            }

            /// The vector with `value` in every lane.
            pub const fn splat(value: T) -> Self {
                Self::from_array([value; $lanes])
            }

            /// The vector with these lanes.
            pub const fn from_array(lanes: [T; $lanes]) -> Self {
                Self { lanes, ..Self::ZERO }
            }

            /// Its lanes.
            pub const fn to_array(self) -> [T; $lanes] {
                self.lanes
            }
        }

        impl<T: Scalar> Default for $name<T> {
            fn default() -> Self {
                Self::ZERO
            }
        }

        impl<T: Scalar> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.lanes == other.lanes
            }
        }

        impl<T: Scalar + Eq> Eq for $name<T> {}

        impl<T: Scalar> fmt::Debug for $name<T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.lanes, formatter)
            }
        }

        impl<T: Scalar> Deref for $name<T> {
            type Target = [T; $lanes];

            fn deref(&self) -> &Self::Target {
                &self.lanes
            }
        }

        impl<T: Scalar> DerefMut for $name<T> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.lanes
            }
        }

        impl<T: Scalar> From<[T; $lanes]> for $name<T> {
            fn from(lanes: [T; $lanes]) -> Self {
                Self::from_array(lanes)
            }
        }

        impl<T: Scalar> From<$name<T>> for [T; $lanes] {
            fn from(vector: $name<T>) -> Self {
                vector.lanes
            }
        }
    };
}

vector! {
    /// A vector of 2, such as `float2`.
    Vector2, 2 + 0, Align2, x y
}
vector! {
    /// A vector of 3, such as `float3`. It takes the room of 4; the fourth lane starts as zero, and
    /// is neither shown nor compared.
    Vector3, 3 + 1, Align4, x y z
}
vector! {
    /// A vector of 4, such as `float4`.
    Vector4, 4 + 0, Align4, x y z w
}
vector! {
    /// A vector of 8, such as `float8`.
    Vector8, 8 + 0, Align8, s0 s1 s2 s3 s4 s5 s6 s7
}
vector! {
    /// A vector of 16, such as `float16`.
    Vector16, 16 + 0, Align16, s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf
}

macro_rules! aliases {
    ($($scalar:ident $in_c:literal: $two:ident $three:ident $four:ident $eight:ident $sixteen:ident;)+) => {$(
        #[doc = concat!("OpenCL's `", $in_c, "2`.")]
        pub type $two = Vector2<$scalar>;
        #[doc = concat!("OpenCL's `", $in_c, "3`.")]
        pub type $three = Vector3<$scalar>;
        #[doc = concat!("OpenCL's `", $in_c, "4`.")]
        pub type $four = Vector4<$scalar>;
        #[doc = concat!("OpenCL's `", $in_c, "8`.")]
        pub type $eight = Vector8<$scalar>;
        #[doc = concat!("OpenCL's `", $in_c, "16`.")]
        pub type $sixteen = Vector16<$scalar>;
    )+};
}

aliases! {
    i8 "char": Char2 Char3 Char4 Char8 Char16;
    u8 "uchar": Uchar2 Uchar3 Uchar4 Uchar8 Uchar16;
    i16 "short": Short2 Short3 Short4 Short8 Short16;
    u16 "ushort": Ushort2 Ushort3 Ushort4 Ushort8 Ushort16;
    i32 "int": Int2 Int3 Int4 Int8 Int16;
    u32 "uint": Uint2 Uint3 Uint4 Uint8 Uint16;
    i64 "long": Long2 Long3 Long4 Long8 Long16;
    u64 "ulong": Ulong2 Ulong3 Ulong4 Ulong8 Ulong16;
    Half "half": Half2 Half3 Half4 Half8 Half16;
    f32 "float": Float2 Float3 Float4 Float8 Float16;
    f64 "double": Double2 Double3 Double4 Double8 Double16;
}
