//! What `assert_layout!` accepts and refuses.

// Users who forbid it must be able to use the macros.
#![forbid(unsafe_code)]

use clcheck::assert_layout;
use clcheck::typed::{Double3, Float3, Mirrors};

use crate::kernels::{Body, Nested, Packed, Pair, Point, Tagged};

/// Compiles only after an assertion about the pair, and gives both sizes.
fn mirrored<Own: Mirrors<Kernel, Proof>, Kernel, Proof>() -> (usize, usize) {
    (size_of::<Own>(), size_of::<Kernel>())
}

mod elsewhere {
    #[repr(C)]
    pub struct Loose {
        pub at: [f32; 3],
        pub id: u32,
        pub speed: [f32; 4],
        pub mass: f32,
        pub unused: [u8; 12],
    }

    clcheck::assert_layout!(Loose, crate::kernels::Body { mass, at, speed });
}

#[test]
fn a_vector_of_three_may_have_three_lanes_or_four_and_any_alignment() {
    assert_eq!(mirrored::<elsewhere::Loose, Body, _>(), (48, 48));
    assert_ne!(align_of::<elsewhere::Loose>(), align_of::<Body>());
}

#[test]
fn fields_may_have_other_names_numbers_and_paths() {
    #[repr(C)]
    struct Motion(Float3, Float3);
    #[repr(C)]
    struct Renamed {
        motion: Motion,
        weight: f32,
    }
    #[repr(C)]
    struct Tuple(i32, f32);

    assert_layout!(Renamed, Body { at: motion.0, speed: motion.1, mass: weight });
    assert_layout!(Tuple, Pair { count: 0, scale: 1 },);
    assert_eq!((mirrored::<Renamed, Body, _>(), mirrored::<Tuple, Pair, _>()), ((48, 48), (8, 8)));
}

#[test]
fn packed_structs_raw_names_and_the_bits_of_a_half_are_accepted() {
    #[repr(C, packed)]
    struct Own {
        r#type: u8,
        weight: u16,
        at: [f32; 3],
        unused: u32,
    }

    assert_layout!(Own, Packed { r#type, r#weight, at });
    assert_eq!(mirrored::<Own, Packed, _>(), (19, 19));
}

#[test]
fn nested_structs_and_flattened_arrays_are_accepted() {
    #[repr(C)]
    struct Inner(i32, f32);
    #[repr(C)]
    struct Own {
        pair: Inner,
        grid: [u16; 4],
    }

    assert_layout!(Own, Nested { pair, grid });
    assert_eq!(mirrored::<Own, Nested, _>(), (16, 16));
}

#[test]
fn generic_and_foreign_types_are_accepted_also_twice() {
    assert_layout!((Float3,), Point<f32> { at: 0 });
    assert_layout!((Float3,), Point<f32> { at: 0 });
    assert_layout!((Double3,), Point::<f64> { at: 0 });
    assert_eq!(mirrored::<(Double3,), Point<f64>, _>(), (32, 32));
}

#[test]
fn an_integer_of_either_sign_may_stand_for_an_enum() {
    assert_layout!(([i32; 2],), Tagged { kinds: 0 });
    assert_layout!(([u32; 2],), Tagged { kinds: 0 });
    assert_eq!(mirrored::<([i32; 2],), Tagged, _>(), (8, 8));
}
