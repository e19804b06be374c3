//! Kernels that work on their author's GPU. `cargo clcheck` shows where they will not.

use clcheck::{KernelSource, cl_kernel};

/// Apple's GPUs have no `double`.
pub const SAXPY: KernelSource = cl_kernel! {
    requires: [cl_khr_fp64],
    source: r#"
        kernel void saxpy(double a, global const double *x, global double *y) {
            y[get_global_id(0)] += a * x[get_global_id(0)];
        }"#,
};

/// Nothing in `atom_add` says 64 bits, but its argument does.
pub const TALLY: KernelSource = cl_kernel! {
    source: r#"
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        kernel void tally(global const uint *v, global ulong *total) {
            atom_add(total, (ulong)v[get_global_id(0)]);
        }"#,
};

/// It builds anywhere, and then fails to launch where local memory is 32 KiB.
pub const MIRROR: KernelSource = cl_kernel! {
    options: "-D SIDE=96",
    source: include_str!("mirror.cl"),
};
