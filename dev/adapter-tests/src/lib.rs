//! The programs that the tests launch.

use clcheck::{KernelSource, cl_kernel};

/// Kernels with every kind of argument.
pub const ARGUMENTS: KernelSource = cl_kernel! { source: include_str!("../kernels/arguments.cl") };

/// A program with instances, variants and samples.
pub const SCALED: KernelSource = cl_kernel! {
    source: "kernel void fill(global float *out) { *out = BASE + STEP * FACTOR + OFFSET; }",
    sample_prelude: "#define FACTOR 1",
    sample_options: "-D OFFSET=0",
    instances: { low: { options: "-D BASE=100" }, high: { options: "-D BASE=200" } },
    variants: { wide: { options: "-D STEP=10" }, narrow: { options: "-D STEP=1" } },
};

/// A program whose parameters a prelude can change.
pub const DEFAULTS: KernelSource = cl_kernel! { source: include_str!("../kernels/defaults.cl") };

/// The generated bindings.
pub mod kernels {
    clcheck::bindings!();
}
