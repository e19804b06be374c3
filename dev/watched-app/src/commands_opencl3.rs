//! Mistakes with transfers, lifetimes and order, through `opencl3`. Each has a sound twin.

// The calls that replace the deprecated ones are not in OpenCL 1.2.
#![allow(deprecated)]

use std::ptr::{null, null_mut};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::Kernel;
use opencl3::memory::*;
use opencl3::program::Program;

use crate::scenario::Outcome;

const SOURCE: &str = "kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }";

pub fn play(mistake: &str, is_sound: bool) -> Outcome {
    let device = *get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("there is no device")?;
    let context = Context::from_device(&Device::new(device))?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let kernel =
        Kernel::create(&Program::create_and_build_from_source(&context, SOURCE, "")?, "twice")?;
    let (mut ones, mut data) = ([1; 64], vec![0; 64]);
    // SAFETY: the mistakes are what the scenarios are for.
    unsafe {
        let mut buffer =
            Buffer::<i32>::create(&context, CL_MEM_COPY_HOST_PTR, 64, ones.as_mut_ptr().cast())?;
        match mistake {
            "read-past-end" => drop(queue.enqueue_read_buffer(
                &buffer,
                1,
                if is_sound { 0 } else { 4 },
                &mut data,
                &[],
            )?),
            "later-function" if is_sound => drop(CommandQueue::create_default(&context, 0)?),
            "later-function" => drop(CommandQueue::create_default_with_properties(&context, 0, 0)?),
            "released-argument" => {
                kernel.set_arg(0, &buffer.get())?;
                let _kept = is_sound.then_some(buffer);
                queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &64, null(), &[])?;
            }
            "forgotten-buffers" => {
                for _ in 0..150 {
                    let other = Buffer::<i32>::create(&context, 0, 64, null_mut())?;
                    std::mem::forget((!is_sound).then_some(other));
                }
            }
            "two-queues" => {
                let other = CommandQueue::create_default(&context, 0)?;
                let event = other.enqueue_fill_buffer(&mut buffer, &[2], 0, 256, &[])?;
                other.flush()?;
                queue.enqueue_read_buffer(
                    &buffer,
                    1,
                    0,
                    &mut data,
                    is_sound.then(|| event.get()).as_slice(),
                )?;
                other.finish()?;
            }
            "early-read" => {
                // The memory must outlast a read that nothing waits for.
                let data = data.leak();
                queue.enqueue_read_buffer(&buffer, is_sound.into(), 0, data, &[])?;
                queue.flush()?;
                std::thread::sleep(std::time::Duration::from_millis(200));
                return if std::ptr::read_volatile(&data[9]) == 1 {
                    Ok(())
                } else {
                    Err("stale".into())
                };
            }
            _ => return Err("there is no such scenario".into()),
        }
    }
    Ok(queue.finish()?)
}
