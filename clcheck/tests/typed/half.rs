//! `Half`, over all of its values.

use clcheck::typed::Half;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

/// The value by the definition of IEEE 754, in which infinity takes the place of 65,536.
fn defined(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let units =
        if exponent == 0 { fraction } else { (1024.0 + fraction) * f64::from(1 << (exponent - 1)) };
    let size = units / f64::from(1 << 24);
    if bits >> 15 == 0 { size } else { -size }
}

fn all_finite() -> impl Iterator<Item = u16> {
    (0..=u16::MAX).filter(|bits| bits & 0x7c00 != 0x7c00)
}

#[test]
fn every_finite_half_converts_exactly_and_back() {
    for bits in all_finite() {
        let half = Half::from_bits(bits);
        assert_eq!(half.to_f64().to_bits(), defined(bits).to_bits(), "{bits:#x}");
        assert_eq!(f64::from(half.to_f32()).to_bits(), defined(bits).to_bits(), "{bits:#x}");
        assert_eq!(Half::from_f64(half.to_f64()).to_bits(), bits);
        assert_eq!(Half::from_f32(half.to_f32()).to_bits(), bits);
    }
}

#[test]
fn every_midpoint_rounds_to_even_and_its_neighbours_to_the_nearer() {
    for bits in all_finite() {
        let middle = (defined(bits) + defined(bits + 1)) / 2.0;
        let expected = [bits, bits + bits % 2, bits + 1];
        let doubles =
            [-1, 0, 1].map(|step| f64::from_bits(middle.to_bits().wrapping_add_signed(step)));
        let floats = [-1, 0, 1]
            .map(|step| f32::from_bits((middle as f32).to_bits().wrapping_add_signed(step)));
        assert_eq!(doubles.map(|value| Half::from_f64(value).to_bits()), expected, "{middle}");
        assert_eq!(floats.map(|value| Half::from_f32(value).to_bits()), expected, "{middle}");
    }
}

#[test]
fn every_nan_stays_a_nan_with_its_sign_and_payload() {
    for bits in (0x7c01..=0x7fff).chain(0xfc01..=0xffff) {
        let half = Half::from_bits(bits);
        assert!(half.to_f32().is_nan() && half != half, "{bits:#x}");
        assert_eq!(Half::from_f64(half.to_f64()).to_bits(), bits | 0x200);
    }
    assert!(Half::from_f64(f64::from_bits(0x7ff0_0000_0000_0001)).to_f64().is_nan());
}

#[test]
fn what_is_out_of_range_becomes_infinity_or_zero() {
    let values = [f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1e5, f64::MIN_POSITIVE, -5e-324];
    assert_eq!(
        values.map(|value| Half::from_f64(value).to_bits()),
        [0x7c00, 0xfc00, 0x7c00, 0xfc00, 0, 0x8000]
    );
    assert_eq!(
        [0x7c00, 0xfc00].map(|bits| Half::from_bits(bits).to_f32()),
        [f32::INFINITY, f32::NEG_INFINITY]
    );
}

#[test]
fn halves_compare_and_print_as_numbers() {
    const MINUS_TWO: Half = Half::from_f32(-2.0);
    assert_eq!(Half::from_f32(0.0), Half::from_f32(-0.0));
    assert!(MINUS_TWO < Half::from_f32(-1.0));
    assert_eq!(format!("{MINUS_TWO:?} {MINUS_TWO:.2}"), "-2.0 -2.00");
}

#[test]
#[allow(unsafe_code)]
fn a_driver_reads_and_rounds_every_half_in_the_same_way() {
    const SOURCE: &str = "kernel void scale(global half *v) {
        vstore_half_rte(vload_half(get_global_id(0), v) * 1.25f, get_global_id(0), v);
    }";
    let mut platforms = get_platforms().unwrap().into_iter();
    let pocl = platforms.find(|platform| platform.name().unwrap().contains("Portable"));
    let devices = pocl.expect("no PoCL; run scripts/test").get_devices(CL_DEVICE_TYPE_ALL).unwrap();
    let context = Context::from_device(&Device::new(devices[0])).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    let program = Program::create_and_build_from_source(&context, SOURCE, "").unwrap();
    let kernel = Kernel::create(&program, "scale").unwrap();

    let mut halves: Vec<Half> = all_finite().map(Half::from_bits).collect();
    // SAFETY: the buffer, the launch and the read all cover exactly `halves`.
    unsafe {
        let host = halves.as_mut_ptr().cast();
        let buffer =
            Buffer::<Half>::create(&context, CL_MEM_COPY_HOST_PTR, halves.len(), host).unwrap();
        ExecuteKernel::new(&kernel)
            .set_arg(&buffer)
            .set_global_work_size(halves.len())
            .enqueue_nd_range(&queue)
            .unwrap();
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut halves, &[]).unwrap();
    }
    for (bits, found) in all_finite().zip(halves) {
        let expected = Half::from_f32(Half::from_bits(bits).to_f32() * 1.25);
        assert_eq!(found.to_bits(), expected.to_bits(), "{bits:#x}");
    }
}
