//! Finds out, before an OpenCL kernel ships, on which devices it will not build.
//!
//! [`cl_kernel!`] embeds a kernel and declares what it requires. `cargo clcheck` and `cargo test`
//! then check it on the devices that you have, and on profiles of those that you do not.
//!
//! ```
//! use clcheck::{KernelSource, cl_kernel};
//!
//! const SAXPY: KernelSource = cl_kernel! {
//!     requires: [cl_khr_fp64],
//!     source: r#"
//!         kernel void saxpy(double a, global const double *x, global double *y) {
//!             y[get_global_id(0)] += a * x[get_global_id(0)];
//!         }"#,
//! };
//!
//! // Give these two strings to any OpenCL binding.
//! assert!(SAXPY.source().contains("kernel void saxpy"));
//! assert_eq!(SAXPY.options(), "");
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`cl_kernel!`] and [`KernelSource`]. A binary gains only the strings. |
//! | `check` | `Program`, `Profile`, `KernelSource::check` and `KernelSource::select` |
//! | `device` | `Profile::query`, which opens the OpenCL library when it is first called, and `map_build_log` |
//! | `test` | `tests!`, `assert_ok`, `assert_ok_with` and `assert_all` |
//! | `ocl`, `opencl3` | `typed::ocl` and `typed::opencl3`: [typed calls](typed) through those bindings |

#[cfg(feature = "device")]
mod build_log;
#[cfg(feature = "check")]
mod check;
mod kernel;
#[cfg(feature = "check")]
mod profile;
#[cfg(feature = "test")]
mod testing;
pub mod typed;

#[cfg(feature = "device")]
pub use build_log::{BuildError, map_build_log};
#[cfg(feature = "check")]
pub use check::Checkable;
#[cfg(feature = "device")]
pub use clcheck_device::QueryError;
#[cfg(feature = "check")]
pub use clcheck_frontend::Limit;
#[cfg(feature = "check")]
pub use clcheck_judge::{Mismatch, Program};
#[cfg(feature = "check")]
pub use clcheck_profile::Support;
#[cfg(feature = "check")]
pub use clcheck_program::Code;
pub use kernel::KernelSource;
#[cfg(feature = "check")]
pub use profile::{Profile, ProfileError};
#[cfg(feature = "test")]
pub use testing::{assert_all, assert_ok, assert_ok_with};

#[doc(hidden)]
pub mod __private {
    pub use clcheck_macros::{cl_kernel, ignore_if_empty};

    #[cfg(feature = "test")]
    pub use crate::testing::assert_record;
}

/// Embeds an OpenCL program as a [`KernelSource`], and declares what it requires.
///
/// ```
/// use clcheck::{KernelSource, cl_kernel};
///
/// const SCALE: KernelSource = cl_kernel! {
///     std: "CL3.0",
///     options: "-D FACTOR=2",
///     source: "kernel void scale(global REAL *v) { v[get_global_id(0)] *= FACTOR; }",
///     variants: {
///         double: { options: "-D REAL=double", requires: [cl_khr_fp64] },
///         single: { options: "-D REAL=float" },
///     },
/// };
///
/// let single = SCALE.variant("single").unwrap();
/// assert_eq!(single.options(), "-cl-std=CL3.0 -D FACTOR=2 -D REAL=float");
/// ```
///
/// | Field | Value |
/// |---|---|
/// | `source` (required) | A string literal, `include_str!`, or `concat!` of those. `#include`s that resolve are embedded. |
/// | `requires` | Extensions and features: `[a, b \| c]` means `a`, and one of `b` and `c`. |
/// | `std` | `"CL1.1"`, `"CL1.2"`, `"CL2.0"`, `"CL3.0"` or `"CL3.1"`. |
/// | `options` | Build options. |
/// | `include_dirs` | Folders of headers, relative to the package. |
/// | `variants` | Alternatives, of which one must fit a device. Each may have `requires`, `std` and `options`. |
/// | `instances` | Written like `variants`, but all are used. |
/// | `sample_prelude`, `sample_options` | Stand in, during checks, for what the application adds. |
/// | `allow` | Codes of findings to silence, such as `double_literal`. |
/// | `name` | The name in findings, instead of that of the `const`, `static` or `let`. |
#[macro_export]
macro_rules! cl_kernel {
    ($($declaration:tt)*) => {
        $crate::__private::cl_kernel! { $crate $($declaration)* }
    };
}

/// Defines a test that checks every program of the package, as `cargo clcheck` does.
///
/// It needs the feature `test`, and `clcheck_build::record()` in `build.rs`; `cargo clcheck init`
/// sets up both. Put it in `tests/clcheck.rs`.
///
/// `tests!()` fails if the package has no program. With `tests!(ignore_if_empty)`, the test is
/// reported as ignored instead, until the build has a program.
#[cfg(feature = "test")]
#[macro_export]
macro_rules! tests {
    () => {
        $crate::tests!(@with);
    };
    (ignore_if_empty) => {
        $crate::tests!(@with #[$crate::__private::ignore_if_empty]);
    };
    (@with $(#[$attribute:meta])?) => {
        $(#[$attribute])?
        #[test]
        fn clcheck_programs() {
            const PATH: &str = ::core::env!(
                "CLCHECK_RECORD",
                "`clcheck::tests!()` needs the build helper: add `clcheck-build` to [build-dependencies] and call `clcheck_build::record()` in build.rs, or run `cargo clcheck init`"
            );
            $crate::__private::assert_record(PATH, ::core::env!("CARGO_PKG_NAME"), ::core::env!("CARGO_MANIFEST_DIR"));
        }
    };
}

/// Defines a test that checks every program of the package. It needs the feature `test`.
#[cfg(not(feature = "test"))]
#[macro_export]
macro_rules! tests {
    ($(ignore_if_empty)?) => {
        ::core::compile_error!("`clcheck::tests!()` needs the feature `test`: list clcheck under [dev-dependencies] with `features = [\"test\"]`");
    };
}
