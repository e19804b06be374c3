//! Structs in the form that the build helper gives them.

#![allow(dead_code, unsafe_code)]

use clcheck::typed::__private::{Element, Numbers};
use clcheck::typed::{Fields, Float3, Half, Padding, Plain, Scalar, Unaligned, Vector3};

macro_rules! structs {
    ($($name:ident { $($field:ident: $type:ty),+ } $($padding:literal)?)+) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C)]
        pub struct $name {
            $(pub $field: $type,)+
            $(pub _padding: Padding<$padding>,)?
        }

        unsafe impl Plain for $name {}
        unsafe impl Element for $name {}

        unsafe impl Fields for $name {
            const NAMES: &[&str] = &[$(stringify!($field)),+];
        }
    )+};
}

structs! {
    // typedef struct { float3 at; float3 speed; float mass; } Body;
    Body { at: Float3, speed: Float3, mass: f32 } 12
    Pair { count: i32, scale: f32 }
    Packed { r#type: u8, weight: Unaligned<Half>, at: Unaligned<Float3> }
    Nested { pair: Pair, grid: [[u16; 2]; 2] }
    Tagged { kinds: [Kind; 2] }
    Corners { corners: [Float3; 2] }
}

#[repr(C)]
pub struct Point<T: Scalar> {
    pub at: Vector3<T>,
}

unsafe impl<T: Scalar> Fields for Point<T> {
    const NAMES: &[&str] = &["at"];
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Kind(pub u32);

unsafe impl Plain for Kind {}

impl Numbers for Kind {
    const SCALAR: &str = "enum";
}
