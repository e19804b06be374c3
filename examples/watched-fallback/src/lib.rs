//! An ordinary use of `opencl3`, which asks the device before it relies on anything.
//!
//! `cargo test` passes on PoCL. So does `cargo clcheck test --as apple-m4-pro`, which runs the
//! fallbacks that PoCL never needs: `float` in place of `double`, and smaller work-groups.

use std::error::Error;
use std::ptr::null_mut;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

/// The size of work-group that is used where the device allows it.
const GROUP_SIZE: usize = 512;

/// The square roots of the numbers below `count`, which must be a multiple of 512.
pub fn roots(count: usize) -> Result<Vec<f32>, Box<dyn Error>> {
    let platforms = get_platforms()?;
    let mut devices =
        platforms.iter().flat_map(|own| own.get_devices(CL_DEVICE_TYPE_ALL)).flatten();
    let device = Device::new(devices.next().ok_or("there is no OpenCL device")?);
    let has_double = device.extensions()?.split(' ').any(|name| name == "cl_khr_fp64");
    let real = if has_double { "double" } else { "float" };
    let source = format!(
        "kernel void roots(global float *roots) {{
            size_t number = get_global_id(0);
            roots[number] = sqrt(({real})number);
        }}"
    );
    let context = Context::from_device(&device)?;
    let program = Program::create_and_build_from_source(&context, &source, "")?;
    let kernel = Kernel::create(&program, "roots")?;
    let group_size = GROUP_SIZE.min(1 << kernel.get_work_group_size(device.id())?.ilog2());
    println!("{}: {real}, in work-groups of {group_size}", device.name()?);

    let queue = CommandQueue::create_default(&context, 0)?;
    let mut roots = vec![0.0; count];
    // SAFETY: the buffer and the vector have one element for each work-item, and the read blocks.
    unsafe {
        let output = Buffer::<f32>::create(&context, CL_MEM_WRITE_ONLY, count, null_mut())?;
        ExecuteKernel::new(&kernel)
            .set_arg(&output)
            .set_global_work_size(count)
            .set_local_work_size(group_size)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&output, CL_BLOCKING, 0, &mut roots, &[])?;
    }
    Ok(roots)
}

#[test]
fn each_number_has_its_root() {
    assert!((roots(1024).unwrap()[900] - 30.0).abs() < 1e-4);
}
