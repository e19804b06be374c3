//! Measures each device's epsilon, in `double` where it has that and in `float` elsewhere.

use std::error::Error;

use clcheck::{KernelSource, Profile, cl_kernel};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

const FRACTION_BITS: KernelSource = cl_kernel! {
    source: r#"
        kernel void fraction_bits(global int *out) {
            volatile REAL sum = 2;
            int bits = -1;
            for (REAL step = 1; sum != 1; step /= 2, bits++) sum = 1 + step / 2;
            *out = bits;
        }"#,
    variants: {
        double: { options: "-D REAL=double", requires: [cl_khr_fp64] },
        single: { options: "-D REAL=float" },
    },
};

/// The device, the variant that it gets, and the bits after the point that the kernel finds.
type Measurement = (String, &'static str, i32);

fn measure(device: Device) -> Result<Measurement, Box<dyn Error>> {
    // SAFETY: the id is that of a listed device.
    let profile = unsafe { Profile::query(device.id()) }?;
    let best = FRACTION_BITS.select(&profile)?;

    let context = Context::from_device(&device)?;
    let kernel = Kernel::create(
        &Program::create_and_build_from_source(&context, best.source(), best.options())?,
        "fraction_bits",
    )?;
    let (queue, mut bits) = (CommandQueue::create_default(&context, 0)?, [0]);
    // SAFETY: one work-item writes one `int`.
    unsafe {
        let out = Buffer::<i32>::create(&context, CL_MEM_WRITE_ONLY, 1, std::ptr::null_mut())?;
        ExecuteKernel::new(&kernel)
            .set_arg(&out)
            .set_global_work_size(1)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&out, CL_BLOCKING, 0, &mut bits, &[])?;
    }
    Ok((profile.to_string(), best.name().unwrap_or_default(), bits[0]))
}

fn measure_all() -> Result<Vec<Measurement>, Box<dyn Error>> {
    get_all_devices(CL_DEVICE_TYPE_ALL)?.into_iter().map(Device::new).map(measure).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    for (device, variant, bits) in measure_all()? {
        println!("{device}: {variant}, epsilon 2^-{bits}");
    }
    Ok(())
}

#[test]
fn pocl_computes_in_double_and_rusticl_in_float() {
    let all = measure_all().unwrap();
    let on = |driver| {
        all.iter()
            .find(|(device, ..)| device.contains(driver))
            .map(|(_, variant, bits)| (*variant, *bits))
    };
    assert_eq!(on("PoCL"), Some(("double", 52)));
    assert_eq!(on("rusticl"), Some(("single", 23)), "rusticl needs RUSTICL_ENABLE=llvmpipe");
}
