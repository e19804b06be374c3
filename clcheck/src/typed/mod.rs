//! Typed kernel calls: Rust types with a device's layout, and named arguments.
//!
//! `Recorder::bindings()` in `build.rs` generates a module for each program, and
//! [`bindings!`](crate::bindings) includes them. This module holds what they are made of.
//!
//! ```
//! use clcheck::typed::Float3;
//!
//! let at = Float3::new(1.0, 2.0, 3.0);
//! assert_eq!(at[2], 3.0);
//! assert_eq!((size_of::<Float3>(), align_of::<Float3>()), (16, 16));
//! ```

// Handing bytes to a driver cannot be checked by the compiler. Each use states its contract.
#![allow(unsafe_code)]

mod arguments;
mod buffer;
#[cfg(any(feature = "ocl", feature = "opencl3"))]
mod build;
mod error;
mod field;
mod half;
mod image;
mod layout;
mod message;
mod named;
#[cfg(feature = "ocl")]
pub mod ocl;
#[cfg(feature = "opencl3")]
pub mod opencl3;
mod plain;
mod program;
pub mod raw;
mod scalar;
mod signature;
mod storage;
mod vector;

pub use arguments::{Arguments, Form, Local, Sink};
pub use buffer::{AnyBuffer, Buffer, Memory, Mirrored, Null, mirrored};
pub use error::Error;
pub use half::Half;
pub use image::{
    Dimension, Image, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d, Sampler,
};
pub use layout::{Fields, Mirrors};
pub use named::{Named, Struct};
pub use plain::Plain;
pub use program::{Bound, Built, Unbound};
pub use scalar::{Arithmetic, Float, Integer, Scalar};
pub use storage::*;
pub use vector::*;

#[doc(hidden)]
pub mod __private {
    pub use super::field::{Classify, Field, Numbers, Probe};
    pub use super::layout::compare;
    pub use super::plain::Element;
    pub use super::signature::{Layout, Parameter, Signature};
}

/// Includes the modules that `Recorder::bindings()` generated, one for each program.
///
/// Call `clcheck_build::Recorder::new().bindings().record()` in `build.rs`, and write
/// `mod kernels { clcheck::bindings!(); }`. The program `NBODY` is then `kernels::nbody`.
///
/// It also compiles under `forbid(unsafe_code)`.
#[macro_export]
macro_rules! bindings {
    () => {
        // The generated code implements unsafe traits through this macro, whose `unsafe` counts as
        // clcheck's own. The macro is replaced below, so that no other code can call it.
        macro_rules! __unsafe_impl {
            (impl<$form:ident: $bound:path> $trait:path => $type:ty => $items:tt) => {
                unsafe impl<$form: $bound> $trait for $type $items
            };
            (impl $trait:path => $type:ty => $items:tt) => {
                unsafe impl $trait for $type $items
            };
        }
        ::core::include!(::core::env!(
            "CLCHECK_BINDINGS",
            "`clcheck::bindings!()` needs the build helper: add `clcheck-build` to [build-dependencies] and call `clcheck_build::Recorder::new().bindings().record()` in build.rs"
        ));
        macro_rules! __unsafe_impl {
            () => {};
        }
    };
}
