//! Programs whose bindings the tests use. It must compile without a warning.
#![deny(warnings)]

pub mod session;

use clcheck::{KernelSource, cl_kernel};

/// The generated code.
#[forbid(unsafe_code)]
#[warn(clippy::pedantic)]
pub mod kernels {
    clcheck::bindings!();
}

/// Names that are hard for Rust.
pub const NAMES: KernelSource =
    cl_kernel! { source: include_str!("names.cl"), requires: ["__opencl_c_images"] };

/// Types that differ between variants and instances in every way.
pub const FORMS: KernelSource = cl_kernel! {
    source: concat!(include_str!("body.h"), r"
        typedef struct { index_t first; REAL weights[LANES]; } Row;
        typedef struct __attribute__((packed)) { char tag; REAL value; } Packed;
        typedef union { REAL real; int bits; } Pun;
        typedef struct { Pun pun; } Holder;
        #if LANES == 2
        typedef struct { int narrow; } Extra;
        kernel void only_narrow(global Extra *extra) { extra->narrow = 1; }
        #else
        typedef struct { int wide, wider; } Extra;
        #endif
        kernel void weigh(global Pair *pair, Row row, REAL scale, global REAL *sum) {
            *sum = scale * pair->bodies[1].mass * row.weights[LANES - 1] + pair->bodies[1].at.z;
        }
        kernel void count(global Cell *cell) { cell->y = LANES; }
    "),
    instances: {
        narrow: { options: "-D LANES=2 -D index_t=ushort" },
        wide: { options: "-D LANES=40 -D index_t=long" },
    },
    variants: {
        double: { options: "-D REAL=double -D REAL3=double3", requires: ["cl_khr_fp64"] },
        single: { options: "-D REAL=float -D REAL3=float3" },
    },
};

/// Shares the generic structs of `FORMS`.
pub const RENDER: KernelSource = cl_kernel! {
    source: concat!(include_str!("body.h"), "
        kernel void shade(global Body *body, REAL by) { body->mass *= by; }
    "),
    variants: {
        f64: { options: "-D REAL=double -D REAL3=double3", requires: ["cl_khr_fp64"] },
        f32: { options: "-D REAL=float -D REAL3=float3" },
    },
};

/// Shares one form of them, though it has the most forms of all.
pub const FIXED: KernelSource = cl_kernel! {
    source: concat!(include_str!("body.h"), "kernel void clear(global Body *body) { body->mass = N; }"),
    options: "-D REAL=float -D REAL3=float3",
    instances: {
        a: { options: "-D N=1" },
        b: { options: "-D N=2" },
        c: { options: "-D N=3" },
        d: { options: "-D N=4" },
        e: { options: "-D N=5" },
    },
};
