//! Plays a scenario through `opencl3`.

// The calls that replace the deprecated ones are not in OpenCL 1.2.
#![allow(deprecated)]

use std::ptr::{null, null_mut};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::Kernel;
use opencl3::memory::*;
use opencl3::program::Program;
use opencl3::types::{CL_FALSE, cl_image_desc, cl_image_format};

use crate::scenario::{Argument, Outcome, Scenario};

pub fn play(scenario: &Scenario) -> Outcome {
    let device = *get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("there is no device")?;
    let context = Context::from_device(&Device::new(device))?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let (source, options) = (scenario.source, scenario.options);
    let program = Program::create_and_build_from_source(&context, source, options)?;
    let kernel = Kernel::create(&program, scenario.kernel)?;

    // The objects must outlive the launch.
    let (mut buffers, mut images, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
    for (index, argument) in (0..).zip(&scenario.arguments) {
        // SAFETY: each pointer covers the size that goes with it. That an argument may not suit
        // its parameter is what some scenarios are for.
        unsafe {
            match *argument {
                Argument::Skipped => {}
                Argument::Int(value) => kernel.set_arg(index, &value)?,
                Argument::Long(value) => kernel.set_arg(index, &value)?,
                Argument::Local(bytes) => kernel.set_arg_local_buffer(index, bytes)?,
                Argument::Buffer(length) => {
                    let mut zeros = vec![0i32; length];
                    let (flags, data) = (CL_MEM_COPY_HOST_PTR, zeros.as_mut_ptr().cast());
                    buffers.push(Buffer::<i32>::create(&context, flags, length, data)?);
                    kernel.set_arg(index, &buffers[buffers.len() - 1].get())?;
                }
                Argument::FreshBuffer(length) => {
                    buffers.push(Buffer::create(&context, CL_MEM_READ_WRITE, length, null_mut())?);
                    kernel.set_arg(index, &buffers[buffers.len() - 1].get())?;
                }
                Argument::Image { width, channels } => {
                    images.push(image(&context, width, channels)?);
                    kernel.set_arg(index, &images[images.len() - 1].get())?;
                }
                Argument::Sampler => {
                    let (addressing, filter) = (CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
                    samplers.push(Sampler::create(&context, CL_FALSE, addressing, filter)?);
                    kernel.set_arg(index, &samplers[samplers.len() - 1].get())?;
                }
            }
        }
    }

    let (global, local) = (&scenario.global, scenario.local.as_ref().map_or(null(), |size| size));
    // SAFETY: both sizes have one dimension. A kernel that goes astray is what some scenarios are for.
    unsafe { queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), global, local, &[])? };
    Ok(queue.finish()?)
}

fn image(context: &Context, width: usize, channels: u8) -> opencl3::Result<Image> {
    let format = cl_image_format {
        image_channel_order: if channels == 3 { CL_RGB } else { CL_RGBA },
        image_channel_data_type: CL_UNORM_INT8,
    };
    // SAFETY: all of its fields are numbers and pointers, for which zero means "none".
    let mut shape: cl_image_desc = unsafe { std::mem::zeroed() };
    (shape.image_type, shape.image_width, shape.image_height) = (CL_MEM_OBJECT_IMAGE2D, width, 1);
    // SAFETY: the format and the shape are live, and there is no host memory.
    unsafe { Image::create(context, CL_MEM_READ_WRITE, &format, &shape, null_mut()) }
}
