//! Types whose bytes can go to a device and come back.

use core::fmt::Debug;

/// A type that is nothing but its bytes, so that it can be copied to and from a device.
///
/// The scalars, the vectors, arrays of plain types and every generated type have it.
///
/// # Safety
///
/// Every byte of the type belongs to a field, so that none is ever uninitialised, and every
/// pattern of bits is a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no layout that a device shares",
    note = "use a fixed-size number, a type of `clcheck::typed`, or a struct from `clcheck::bindings!()`"
)]
pub unsafe trait Plain: Copy + Debug + PartialEq + Send + Sync + 'static {
    /// The value whose bytes are all zero. Unlike `Default`, arrays of any length have it.
    // SAFETY: every pattern of bits is valid, by the trait's contract.
    const ZERO: Self = unsafe { core::mem::zeroed() };
}

// SAFETY: an array has no bytes but those of its elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// Lets a type into the buffers of every binding: `__plain!(impl[F: Form] Body<F>)`.
///
/// It is for generated code, which must uphold the contract of [`Plain`] and implement `Default`.
/// For an enum, a further `__plain!(enum Kind)` tells `assert_layout!` that it is an integer.
#[doc(hidden)]
#[macro_export]
macro_rules! __plain {
    (enum $type:ty) => {
        impl $crate::typed::__private::Numbers for $type {
            const SCALAR: &'static ::core::primitive::str = "enum";
        }
    };
    (impl[$($generics:tt)*] $type:ty) => {
        // SAFETY: the caller gives every byte to a plain field, and asserts the size and offsets.
        unsafe impl<$($generics)*> $crate::typed::Plain for $type {}
        $crate::__ocl_element!(impl[$($generics)*] $type);
    };
}

// The feature is tested here because a `cfg` in a macro's body would test the caller's features.
#[cfg(feature = "ocl")]
#[doc(hidden)]
#[macro_export]
macro_rules! __ocl_element {
    (impl[$($generics:tt)*] $type:ty) => {
        // SAFETY: `OclPrm` asks for plain data, which `Plain` promises.
        unsafe impl<$($generics)*> $crate::typed::__private::Element for $type {}
    };
}

#[cfg(not(feature = "ocl"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __ocl_element {
    (impl[$($generics:tt)*] $type:ty) => {};
}

/// What the enabled bindings ask of a buffer's elements.
#[cfg(feature = "ocl")]
pub use ::ocl::OclPrm as Element;

/// What the enabled bindings ask of a buffer's elements.
#[cfg(not(feature = "ocl"))]
pub trait Element {}

#[cfg(not(feature = "ocl"))]
impl<T> Element for T {}
