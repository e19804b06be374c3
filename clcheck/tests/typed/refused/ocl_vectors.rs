#![allow(dead_code)]

#[path = "../kernels.rs"]
mod kernels;

use clcheck::assert_layout;
use clcheck::typed::{Scalar, Vector3};
use kernels::{Body, Point};
use ocl::prm::{Float3, Int3};

// The vectors of `ocl` are aligned to 4, so this lacks the padding at the end.
#[repr(C)]
struct Twin {
    at: Float3,
    speed: Float3,
    mass: f32,
}
// error: `Twin` does not have the layout of `Body`: its size is 36, but the kernel's is 48
assert_layout!(Twin, Body { at, speed, mass });

#[repr(C, align(16))]
struct Mended(Float3, Float3, f32);
assert_layout!(Mended, Body { at: 0, speed: 1, mass: 2 });

// error: `0` (for `at`) holds `i32`, but the kernel's holds `f32`
assert_layout!((Int3,), Point<f32> { at: 0 });

// These must compile: `ocl` takes our types, also in generic code.
struct Buffers<T: Scalar>(ocl::Buffer<T>, ocl::Buffer<Vector3<T>>, ocl::Buffer<Body>);
