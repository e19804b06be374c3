//! Mistakes with transfers, lifetimes and order, through `ocl`. Each has a sound twin.

use ocl::{Buffer, Event, ProQue, Queue, core};

use crate::scenario::Outcome;

const SOURCE: &str = "kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }";

pub fn play(mistake: &str, is_sound: bool) -> Outcome {
    let own = ProQue::builder().src(SOURCE).dims(64).build()?;
    let buffer: Buffer<i32> = own.buffer_builder().copy_host_slice(&[1; 64]).build()?;
    let kernel = own.kernel_builder("twice").arg(&buffer).build()?;
    let mut data = vec![0; 64];
    // SAFETY: the mistakes are what the scenarios are for.
    unsafe {
        match mistake {
            "read-past-end" => {
                let (offset, wait, event) =
                    (usize::from(!is_sound), None::<Event>, None::<&mut Event>);
                core::enqueue_read_buffer(
                    own.queue(),
                    &buffer,
                    true,
                    offset,
                    &mut data,
                    wait,
                    event,
                )?;
            }
            "later-function" if !is_sound => {
                let sampler = clCreateSamplerWithProperties(own.context().as_ptr(), 0, 0);
                return if sampler.is_null() { Err("no sampler".into()) } else { Ok(()) };
            }
            "later-function" => drop(ocl::Sampler::with_defaults(own.context())?),
            "released-argument" => {
                let other: Buffer<i32> = own.buffer_builder().copy_host_slice(&data).build()?;
                core::set_kernel_arg(&kernel, 0, core::ArgVal::mem(&other))?;
                let _kept = is_sound.then_some(other);
                kernel.enq()?;
            }
            "forgotten-buffers" => {
                for _ in 0..150 {
                    let other: Buffer<i32> = own.create_buffer()?;
                    std::mem::forget((!is_sound).then_some(other));
                }
            }
            "two-queues" => {
                let (other, mut event) =
                    (Queue::new(own.context(), own.device(), None)?, Event::empty());
                buffer.cmd().queue(&other).fill(2, None).enew(&mut event).enq()?;
                other.flush()?;
                buffer.read(&mut data).ewait(is_sound.then_some(&event)).enq()?;
                other.finish()?;
            }
            "early-read" => {
                // The memory must outlast a read that nothing waits for.
                let data = data.leak();
                buffer.read(&mut *data).block(is_sound).enq()?;
                own.flush()?;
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
    Ok(own.finish()?)
}

// ocl declares this only with a feature that the other cases must do without.
unsafe extern "C" {
    fn clCreateSamplerWithProperties(
        context: ocl::ffi::cl_context,
        properties: usize,
        status: usize,
    ) -> ocl::ffi::cl_sampler;
}
