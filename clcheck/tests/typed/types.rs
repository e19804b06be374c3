//! Vectors, padding, unaligned values and the bytes of unions.

use clcheck::typed::*;

use crate::kernels::{Body, Packed};

#[test]
fn a_vector_is_as_large_and_as_aligned_as_its_lanes_with_three_taking_four() {
    fn layout<T>() -> (usize, usize) {
        (size_of::<T>(), align_of::<T>())
    }
    fn check<T: Scalar>(lane: usize) {
        let found = [
            layout::<Vector2<T>>(),
            layout::<Vector3<T>>(),
            layout::<Vector4<T>>(),
            layout::<Vector8<T>>(),
            layout::<Vector16<T>>(),
        ];
        assert_eq!(
            found,
            [2, 4, 4, 8, 16].map(|lanes| (lanes * lane, lanes * lane)),
            "{}",
            std::any::type_name::<T>()
        );
    }

    check::<i8>(1);
    check::<u8>(1);
    check::<i16>(2);
    check::<u16>(2);
    check::<Half>(2);
    check::<i32>(4);
    check::<u32>(4);
    check::<f32>(4);
    check::<i64>(8);
    check::<u64>(8);
    check::<f64>(8);
}

#[test]
fn the_fourth_lane_starts_as_zero_and_is_then_ignored() {
    for vector in [Uchar3::new(7, 7, 7), Uchar3::splat(7), [7; 3].into()] {
        assert_eq!(Bytes::new(vector), Bytes([7, 7, 7, 0]));
    }
    let from_device: Uchar3 = Bytes([1, 2, 3, 99]).read();
    assert_eq!(from_device, Uchar3::new(1, 2, 3));
    assert_ne!(from_device, Uchar3::new(1, 2, 4));
    assert_eq!(format!("{from_device:?}"), "[1, 2, 3]");
    assert_eq!(from_device.get(3), None);
}

#[test]
fn lanes_are_in_order_and_can_be_changed() {
    let mut vector = Uchar16::new(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0);
    vector[15] = 15;
    assert_eq!(Bytes::<16>::new(vector).0, std::array::from_fn(|lane| lane as u8));
    assert_eq!(<[u8; 16]>::from(vector), vector.to_array());
}

#[test]
fn padding_starts_as_zero_and_is_then_ignored() {
    let mut bytes = Bytes::<48>::new(Body::default());
    assert_eq!(bytes.0, [0; 48]);
    bytes.0[36..].fill(0xff);
    assert_eq!(bytes.read::<Body>(), Body::ZERO);
    assert_eq!(<[Padding<100>; 40]>::ZERO.map(Bytes::new), [Bytes([0; 100]); 40]);
}

#[test]
fn unaligned_values_work_at_odd_addresses() {
    let mut packed = [Packed::default(); 2];
    packed[1].at.set(Float3::new(1.0, 2.0, 3.0));
    assert_eq!((size_of_val(&packed), align_of_val(&packed)), (38, 1));
    assert_eq!(packed[1].at.get()[2], 3.0);
    assert_ne!(packed[0], packed[1]);
    assert_eq!(format!("{:?}", packed[1].at), "[1.0, 2.0, 3.0]");
}

#[test]
fn a_small_member_of_a_union_leaves_the_other_bytes_defined() {
    const ONE: Bytes<8> = Bytes::new(1.0_f32);
    assert_eq!(ONE.read::<[u32; 2]>(), [0x3f80_0000, 0]);

    let mut bytes = Bytes::<4>::new(u32::MAX);
    bytes.write(1_u8);
    assert_eq!(bytes.0, [1, 255, 255, 255]);
}

#[test]
fn code_can_be_written_once_for_all_floats_or_integers() {
    fn length<T: Float>(vector: Vector3<T>) -> f64 {
        vector.iter().map(|&lane| lane * lane).sum::<T>().sqrt().to_f64()
    }
    fn below_largest<T: Integer>() -> i128 {
        (T::MAX - T::ONE).into()
    }

    assert_eq!([length(Float3::new(2.0, 3.0, 6.0)), length(Double3::new(2.0, 3.0, 6.0))], [7.0; 2]);
    assert_eq!([below_largest::<i8>(), below_largest::<u64>()], [126, (1 << 64) - 2]);
    assert_eq!((u8::from_f64(300.0), i16::from_f64(-1.9)), (255, -1));
}
