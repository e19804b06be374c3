//! Evaluates a polynomial with a kernel that build.rs wrote.

use std::error::Error;

use clcheck::{KernelSource, cl_kernel};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

const POLYNOMIAL: KernelSource = cl_kernel! {
    source: include_str!(concat!(env!("OUT_DIR"), "/polynomial.cl")),
};

fn evaluate(mut values: [f32; 4]) -> Result<[f32; 4], Box<dyn Error>> {
    let first = *get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("no OpenCL device")?;
    let context = Context::from_device(&Device::new(first))?;
    let program =
        Program::create_and_build_from_source(&context, POLYNOMIAL.source(), POLYNOMIAL.options())?;
    let (kernel, queue) =
        (Kernel::create(&program, "evaluate")?, CommandQueue::create_default(&context, 0)?);
    // SAFETY: the buffer has one `float` for each work-item.
    unsafe {
        let buffer = Buffer::<f32>::create(
            &context,
            CL_MEM_COPY_HOST_PTR,
            values.len(),
            values.as_mut_ptr().cast(),
        )?;
        ExecuteKernel::new(&kernel)
            .set_arg(&buffer)
            .set_global_work_size(values.len())
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut values, &[])?;
    }
    Ok(values)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:?}", evaluate([-1.0, 0.0, 1.0, 2.0])?);
    Ok(())
}

#[test]
fn the_kernel_computes_the_polynomial() {
    assert_eq!(evaluate([-1.0, 0.0, 1.0, 2.0]).unwrap(), [-2.0, 1.0, 10.0, 49.0]);
}
