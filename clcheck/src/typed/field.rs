//! What `assert_layout!` learns about a field without naming its type.
//!
//! The macro writes a closure, `|s: &Body| Probe::of(&raw const s.at).classify()`, and never calls
//! it. Only its return type matters: [`Known`] if the field is made of numbers, and else [`Opaque`].
//! Rust prefers the inherent `classify`, and falls back on the trait's where the bound fails.

use core::marker::PhantomData;

use super::scalar::Sealed;
use super::{Scalar, Unaligned, Vector2, Vector3, Vector4, Vector8, Vector16};

/// Where a field is and what it holds.
#[derive(Clone, Copy)]
pub struct Field {
    pub(super) name: &'static str,
    pub(super) offset: usize,
    pub(super) size: usize,
    /// The size without the spare lane that ends a vector of 3.
    pub(super) used_size: usize,
    pub(super) scalar: Option<&'static str>,
}

impl Field {
    /// The field whose type the closure reveals.
    pub const fn of<S, C: Class>(name: &'static str, offset: usize, _: fn(&S) -> C) -> Self {
        Self { name, offset, size: C::SIZE, used_size: C::SIZE - C::SPARE, scalar: C::SCALAR }
    }
}

/// A type that is made of one kind of scalar.
pub trait Numbers {
    /// The scalar's name in Rust, or `enum`.
    const SCALAR: &'static str;
    /// How many bytes at its end a user's field may leave out.
    const SPARE: usize = 0;
}

impl<T: Scalar> Numbers for T {
    const SCALAR: &'static str = <T as Sealed>::NAME;
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    const SCALAR: &'static str = T::SCALAR;
}

impl<T: Numbers> Numbers for Unaligned<T> {
    const SCALAR: &'static str = T::SCALAR;
    const SPARE: usize = T::SPARE;
}

impl<T: Scalar> Numbers for Vector3<T> {
    const SCALAR: &'static str = T::NAME;
    const SPARE: usize = size_of::<T>();
}

macro_rules! vectors {
    ($($vector:ident)+) => {$(
        impl<T: Scalar> Numbers for $vector<T> {
            const SCALAR: &'static str = T::NAME;
        }
    )+};
}

vectors!(Vector2 Vector4 Vector8 Vector16);

macro_rules! made_of {
    ($($scalar:expr => $($type:ty),+;)+) => {$($(
        impl Numbers for $type {
            const SCALAR: &'static str = $scalar;
        }
    )+)+};
}

// No kernel has these, but a user's struct may.
made_of! {
    "bool" => bool;
    "char" => char;
    "i128" => i128;
    "u128" => u128;
    if isize::BITS == 64 { "i64" } else { "i32" } => isize;
    if usize::BITS == 64 { "u64" } else { "u32" } => usize;
}

#[cfg(feature = "ocl")]
mod ocl_vectors {
    use ::ocl::prm::*;

    use super::Numbers;

    made_of! {
        "i8" => Char, Char2, Char3, Char4, Char8, Char16;
        "u8" => Uchar, Uchar2, Uchar3, Uchar4, Uchar8, Uchar16;
        "i16" => Short, Short2, Short3, Short4, Short8, Short16;
        "u16" => Ushort, Ushort2, Ushort3, Ushort4, Ushort8, Ushort16;
        "i32" => Int, Int2, Int3, Int4, Int8, Int16;
        "u32" => Uint, Uint2, Uint3, Uint4, Uint8, Uint16;
        "i64" => Long, Long2, Long3, Long4, Long8, Long16;
        "u64" => Ulong, Ulong2, Ulong3, Ulong4, Ulong8, Ulong16;
        "f32" => Float, Float2, Float3, Float4, Float8, Float16;
        "f64" => Double, Double2, Double3, Double4, Double8, Double16;
    }
}

/// Carries the type of a field.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// Takes a pointer, because the field of a packed struct cannot be borrowed.
    pub fn of(_: *const T) -> Self {
        Self(PhantomData)
    }
}

impl<T: Numbers> Probe<T> {
    /// Says that the field is made of numbers.
    pub fn classify(self) -> Known<T> {
        Known(PhantomData)
    }
}

/// The fallback for fields that are not [`Numbers`].
pub trait Classify<T>: Sized {
    /// Says that only the field's size is known.
    fn classify(self) -> Opaque<T> {
        Opaque(PhantomData)
    }
}

impl<T> Classify<T> for Probe<T> {}

/// What is known of a field's type.
pub trait Class {
    /// Its size.
    const SIZE: usize;
    /// See [`Numbers::SPARE`].
    const SPARE: usize;
    /// See [`Numbers::SCALAR`].
    const SCALAR: Option<&'static str>;
}

/// A field that is made of numbers.
pub struct Known<T>(PhantomData<T>);

impl<T: Numbers> Class for Known<T> {
    const SIZE: usize = size_of::<T>();
    const SPARE: usize = T::SPARE;
    const SCALAR: Option<&'static str> = Some(T::SCALAR);
}

/// Any other field.
pub struct Opaque<T>(PhantomData<T>);

impl<T> Class for Opaque<T> {
    const SIZE: usize = size_of::<T>();
    const SPARE: usize = 0;
    const SCALAR: Option<&'static str> = None;
}
