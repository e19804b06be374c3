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

/// Lets one of this module's types into the buffers of every binding.
macro_rules! plain {
    (unsafe impl[$($generics:tt)*] $type:ty) => {
        // SAFETY: the caller gives every byte to a plain field.
        unsafe impl<$($generics)*> $crate::typed::Plain for $type {}
        // SAFETY: it asks for no more than `Plain` does.
        unsafe impl<$($generics)*> $crate::typed::plain::Element for $type {}
    };
}
pub(super) use plain;

/// What the enabled bindings ask of a buffer's elements.
#[cfg(feature = "ocl")]
pub use ::ocl::OclPrm as Element;

/// What the enabled bindings ask of a buffer's elements.
///
/// # Safety
///
/// The type must be [`Plain`].
#[cfg(not(feature = "ocl"))]
pub unsafe trait Element {}
