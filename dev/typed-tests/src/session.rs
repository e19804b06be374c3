//! The few OpenCL calls that the comparisons need.
#![allow(unsafe_code)]

use clcheck::KernelSource;
use clcheck::typed::{self, Arguments, Form, Plain};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::types::CL_BLOCKING;

/// A value, or why there is none.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// One device, ready for use.
pub struct Session {
    /// The names of the platform and the device.
    pub title: String,
    /// Whether the device has `double`.
    pub has_double: bool,
    context: Context,
    queue: CommandQueue,
}

impl Session {
    /// One for each device of each platform.
    pub fn all() -> Outcome<Vec<Self>> {
        let mut all = Vec::new();
        for platform in opencl3::platform::get_platforms()? {
            for device in platform.get_devices(CL_DEVICE_TYPE_ALL)?.into_iter().map(Device::new) {
                let context = Context::from_device(&device)?;
                all.push(Self {
                    title: format!("{}: {}", platform.name()?, device.name()?),
                    has_double: device.extensions()?.contains("cl_khr_fp64"),
                    queue: CommandQueue::create_default(&context, 0)?,
                    context,
                });
            }
        }
        Ok(all)
    }

    /// A buffer with these values.
    pub fn buffer<T: Plain>(&self, values: &[T]) -> Outcome<Buffer<T>> {
        let address = values.as_ptr().cast_mut().cast();
        // SAFETY: the driver only reads that many values, before it returns.
        Ok(unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, values.len(), address)? })
    }

    /// All the values of a buffer.
    pub fn read<T: Plain>(&self, buffer: &Buffer<T>) -> Outcome<Vec<T>> {
        let mut values = vec![T::ZERO; buffer.size()? / size_of::<T>()];
        // SAFETY: the call blocks, and any bytes are a valid `T`.
        unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[])? };
        Ok(values)
    }

    /// Builds a program, and runs one work-item of a kernel.
    pub fn launch<F: Form>(&self, source: &KernelSource, with: impl Arguments<F>) -> Outcome<()> {
        // With an option, the driver's kernels are also compared with the bindings.
        let program = typed::opencl3::build_with::<F>(&self.context, source, "", "-D UNUSED")?;
        let kernel = program.bind(with)?;
        // SAFETY: this package's kernels stay within the buffers that they are given.
        unsafe { kernel.execute().set_global_work_size(1).enqueue_nd_range(&self.queue)? }
            .wait()?;
        Ok(())
    }
}
