#![allow(dead_code)]

#[path = "../kernels.rs"]
mod kernels;

use clcheck::assert_layout;
use clcheck::typed::{Float3, Int3};
use kernels::{Body, Corners, Packed, Pair, Point, Tagged};

// The usual twin of two `float3` and a `float`.
#[repr(C)]
struct Tight {
    at: [f32; 3],
    speed: [f32; 3],
    mass: f32,
}
// error: `Tight` does not have the layout of `Body`: its size is 28, but the kernel's is 48; `speed` is at offset 12, but the kernel's is at 16; `mass` is at offset 24, but the kernel's is at 32
assert_layout!(Tight, Body { at, speed, mass });

// Every field is in its place, but the next element of a buffer is not.
#[repr(C)]
struct Short {
    at: [f32; 4],
    speed: [f32; 4],
    mass: f32,
}
// error: its size is 36, but the kernel's is 48
assert_layout!(Short, Body { at, speed, mass });

#[repr(C)]
struct Right(Float3, Float3, f32);
// error: the kernel's field `speed` is not listed
assert_layout!(Right, Body { at: 0, at: 0, mass: 2 });
// error: `1` (for `at`) is at offset 16, but the kernel's is at 0; `0` (for `speed`) is at offset 0, but the kernel's is at 16
assert_layout!(Right, Body { at: 1, speed: 0, mass: 2 });

#[repr(C)]
struct Swapped(f32, i32);
// error: `0` (for `count`) holds `f32`, but the kernel's holds `i32`; `1` (for `scale`) holds `i32`, but the kernel's holds `f32`
assert_layout!(Swapped, Pair { count: 0, scale: 1 });

#[repr(C)]
struct Narrow(u32, u16);
// error: `0` (for `count`) holds `u32`, but the kernel's holds `i32`; `1` (for `scale`) has size 2, but the kernel's has 4; `1` (for `scale`) holds `u16`, but the kernel's holds `f32`
assert_layout!(Narrow, Pair { count: 0, scale: 1 });

// error: `0` (for `at`) holds `i32`, but the kernel's holds `f32`
assert_layout!((Int3,), Point<f32> { at: 0 });

// Only a single vector may leave out its fourth lane.
#[repr(C, align(16))]
struct Dense([[f32; 3]; 2]);
// error: `0` (for `corners`) has size 24, but the kernel's has 32
assert_layout!(Dense, Corners { corners: 0 });

#[repr(C, packed)]
struct Signed(bool, i16, [f32; 4]);
// error: `0` (for `r#type`) holds `bool`, but the kernel's holds `u8`; `1` (for `weight`) holds `i16`, but the kernel's holds `Half`
assert_layout!(Signed, Packed { r#type: 0, weight: 1, at: 2 });

// error: `0` (for `kinds`) holds `f32`, but the kernel's holds `enum`
assert_layout!(([f32; 2],), Tagged { kinds: 0 });
