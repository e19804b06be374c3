#![allow(dead_code)]

#[path = "../kernels.rs"]
mod kernels;

use clcheck::assert_layout;
use clcheck::typed::{Mirrors, Plain, Vector4};
use kernels::Pair;

#[repr(C)]
struct Own {
    count: i32,
    scale: f32,
}

// error: `Own` is not a struct from `clcheck::bindings!()`
assert_layout!(Pair, Own { count, scale });

// error: `usize` is not a scalar of OpenCL C
struct Sizes(Vector4<usize>);

fn send<T: Plain>() {}
fn mirror<Own: Mirrors<Pair, Proof>, Proof>() {}

fn calls() {
    // error: `bool` has no layout that a device shares
    send::<bool>();
    // error: `Own` is not known to have the layout of `Pair`
    mirror::<Own, _>();
}
