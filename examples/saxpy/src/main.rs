//! Computes `y += a * x` in double precision, on the first device that can.

use std::error::Error;

use clcheck::{KernelSource, Profile, cl_kernel};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

const SAXPY: KernelSource = cl_kernel! {
    requires: [cl_khr_fp64],
    source: r#"
        kernel void saxpy(double a, global const double *x, global double *y) {
            size_t i = get_global_id(0);
            y[i] += a * x[i];
        }"#,
};

fn suitable_device() -> Result<Device, Box<dyn Error>> {
    for id in get_all_devices(CL_DEVICE_TYPE_ALL)? {
        // SAFETY: the id has just come from the loader.
        match SAXPY.check(&unsafe { Profile::query(id) }?) {
            Ok(()) => return Ok(Device::new(id)),
            Err(mismatch) => eprintln!("{mismatch}"),
        }
    }
    Err("no device can run the kernel".into())
}

fn saxpy(a: f64, x: &mut [f64], y: &mut [f64]) -> Result<(), Box<dyn Error>> {
    assert_eq!(x.len(), y.len());
    let context = Context::from_device(&suitable_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, SAXPY.source(), SAXPY.options())?;
    let kernel = Kernel::create(&program, "saxpy")?;
    // SAFETY: the arguments match the kernel's, and each buffer has one element for each work-item.
    unsafe {
        let upload = |values: &mut [f64]| {
            Buffer::<f64>::create(
                &context,
                CL_MEM_COPY_HOST_PTR,
                values.len(),
                values.as_mut_ptr().cast(),
            )
        };
        let (x_buffer, y_buffer) = (upload(x)?, upload(y)?);
        ExecuteKernel::new(&kernel)
            .set_arg(&a)
            .set_arg(&x_buffer)
            .set_arg(&y_buffer)
            .set_global_work_size(y.len())
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&y_buffer, CL_BLOCKING, 0, y, &[])?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut y = [1.0; 4];
    saxpy(0.5, &mut [1.0, 2.0, 3.0, 4.0], &mut y)?;
    println!("{y:?}");
    Ok(())
}

#[test]
fn the_sums_keep_digits_that_float_would_lose() {
    let tiny = 2f64.powi(-40);
    let mut y = [1.0; 3];
    saxpy(tiny, &mut [1.0, 2.0, 3.0], &mut y).unwrap();
    assert_eq!(y, [1.0 + tiny, 1.0 + 2.0 * tiny, 1.0 + 3.0 * tiny]);
}
