//! The functions that the layer intercepts. To intercept another, add a row.
//!
//! A row has the function's signature, as [`signature!`] takes it, and what the layer does in the
//! function's place. There `next()` makes the same call to the driver, and the function's own name
//! calls the driver with other arguments. A bare `In` must be passed on with the count it came with.

use clcheck_opencl::*;

use crate::pointers::{self, Answer, Callback, In, List, Notify, One, Out, Room, Slot, Text};
use crate::protocol::{Argument, Unseen};
use crate::running_build::BuildArguments;
use crate::signature::signature;
use crate::types::{Created, Handle, ImageDescription, ImageFormat, Outcome, Status};
use crate::{builds, decisions, devices, driver, host_writes};
use crate::{kernels, memory, objects, overrides, programs};

macro_rules! hooks {
    ($($function:ident $parameters:tt -> $result:ident = |$next:pat_param| $body:expr;)+) => {
        /// Each hook's index in the dispatch table, and its address.
        pub fn all() -> Vec<(usize, usize)> {
            vec![$(signature!(fn $function $parameters -> $result = |$next| $body)),+]
        }
    };
}

hooks! {
    clGetPlatformIDs(platforms: Room<Handle>, count: Slot<u32>) -> Status
        = |next| overrides::platforms(platforms, count).unwrap_or_else(next);
    clGetPlatformInfo(platform: Handle, name: u32, answer: Answer) -> Status
        = |next| overrides::platform_info(platform, name, answer).unwrap_or_else(next);
    clGetDeviceIDs(platform: Handle, types: u64, devices: Room<Handle>, count: Slot<u32>) -> Status
        = |next| {
            let status = overrides::devices(platform, types, devices, count).unwrap_or_else(next);
            devices::searched(types, status)
        };
    clGetDeviceInfo(device: Handle, name: u32, answer: Answer) -> Status
        = |next| overrides::device_info(device, name, answer).unwrap_or_else(next);
    clCreateContextFromType(properties: Handle, types: u64, notify: Handle, data: Handle) -> Created
        = |next| {
            let create =
                |device| driver::clCreateContext(properties, List::new(&[device]), notify, data);
            devices::searched(types, overrides::context(types, create).unwrap_or_else(next))
        };
    clGetExtensionFunctionAddress(name: Text) -> Handle = |next| memory::extension(name, next());
    clGetExtensionFunctionAddressForPlatform(platform: Handle, name: Text) -> Handle
        = |next| memory::extension(name, next());

    clRetainCommandQueue(queue: Handle) -> Status = |next| objects::retain(queue, next);
    clReleaseCommandQueue(queue: Handle) -> Status = |next| objects::release(queue, next);
    clRetainMemObject(memory: Handle) -> Status = |next| objects::retain(memory, next);
    clReleaseMemObject(memory: Handle) -> Status = |next| objects::release(memory, next);
    clRetainSampler(sampler: Handle) -> Status = |next| objects::retain(sampler, next);
    clReleaseSampler(sampler: Handle) -> Status = |next| objects::release(sampler, next);
    clRetainProgram(program: Handle) -> Status = |next| objects::retain(program, next);
    clReleaseProgram(program: Handle) -> Status = |next| objects::release(program, next);
    clRetainKernel(kernel: Handle) -> Status = |next| objects::retain(kernel, next);
    clReleaseKernel(kernel: Handle) -> Status = |next| objects::release(kernel, next);

    clCreateBuffer(context: Handle, flags: u64, size: usize, host: Handle) -> Created
        = |next| memory::buffer(context, size, next);
    clCreateBufferWithProperties(context: Handle, properties: Handle, flags: u64, size: usize,
        host: Handle) -> Created = |next| memory::buffer(context, size, next);
    clCreateSubBuffer(parent: Handle, flags: u64, kind: u32, region: Handle) -> Created
        = |next| memory::sub_buffer(next(), parent);
    clSVMAlloc(context: Handle, flags: u64, size: usize, alignment: u32) -> Handle
        = |next| memory::svm(context, flags, size, next);
    clGetSupportedImageFormats(context: Handle, flags: u64, kind: u32, formats: Room<ImageFormat>,
        count: Slot<u32>) -> Status = |next|
        overrides::image_formats(context, flags, kind, formats, count).unwrap_or_else(next);
    clCreateImage2D(context: Handle, flags: u64, format: One<ImageFormat>, width: usize,
        height: usize, pitch: usize, host: Handle) -> Created
        = |next| {
            let description = memory::describe(CL_MEM_OBJECT_IMAGE2D, width, height, 1);
            memory::image(context, flags, format.read(), Some(description), next)
        };
    clCreateImage3D(context: Handle, flags: u64, format: One<ImageFormat>, width: usize,
        height: usize, depth: usize, row_pitch: usize, slice_pitch: usize, host: Handle) -> Created
        = |next| {
            let description = memory::describe(CL_MEM_OBJECT_IMAGE3D, width, height, depth);
            memory::image(context, flags, format.read(), Some(description), next)
        };
    clCreateImage(context: Handle, flags: u64, format: One<ImageFormat>,
        description: One<ImageDescription>, host: Handle) -> Created
        = |next| memory::image(context, flags, format.read(), description.read(), next);
    clCreateImageWithProperties(context: Handle, properties: Handle, flags: u64,
        format: One<ImageFormat>, description: One<ImageDescription>, host: Handle) -> Created
        = |next| memory::image(context, flags, format.read(), description.read(), next);
    clCreateSampler(context: Handle, is_normalised: u32, addressing: u32, filter: u32) -> Created
        = |next| memory::track(next(), Argument::Sampler);
    clCreateSamplerWithProperties(context: Handle, properties: Handle) -> Created
        = |next| memory::track(next(), Argument::Sampler);
    clCreatePipe(context: Handle, flags: u64, size: u32, packets: u32, properties: Handle)
        -> Created = |next| memory::track(next(), Argument::Pipe);
    // A queue on the device can be a kernel's argument.
    clCreateCommandQueueWithProperties(context: Handle, device: Handle, properties: Handle)
        -> Created = |next| memory::track(next(), Argument::Unknown);
    clCreateFromGLBuffer(context: Handle, flags: u64, buffer: u32) -> Created
        = |next| memory::track(next(), Argument::Unknown);
    clCreateFromGLRenderbuffer(context: Handle, flags: u64, buffer: u32) -> Created
        = |next| memory::track(next(), Argument::Unknown);
    clCreateFromGLTexture(context: Handle, flags: u64, target: u32, level: i32, texture: u32)
        -> Created = |next| memory::track(next(), Argument::Unknown);
    clCreateFromGLTexture2D(context: Handle, flags: u64, target: u32, level: i32, texture: u32)
        -> Created = |next| memory::track(next(), Argument::Unknown);
    clCreateFromGLTexture3D(context: Handle, flags: u64, target: u32, level: i32, texture: u32)
        -> Created = |next| memory::track(next(), Argument::Unknown);
    clCreateFromEGLImageKHR(context: Handle, display: Handle, image: Handle, flags: u64,
        properties: Handle) -> Created = |next| memory::track(next(), Argument::Unknown);

    clCreateProgramWithSource(context: Handle, strings: List<In<u8> >, lengths: In<usize>)
        -> Created = |next| {
            // SAFETY: these are the application's own arguments.
            programs::from_source(context, unsafe { pointers::join_source(strings, lengths) }, next)
        };
    clCreateProgramWithBinary(context: Handle, devices: List<Handle>, lengths: Handle,
        binaries: Handle, statuses: Handle) -> Created
        = |next| programs::opaque(next(), context, "a binary");
    clCreateProgramWithBuiltInKernels(context: Handle, devices: List<Handle>, names: Text)
        -> Created = |next| programs::opaque(next(), context, "built-in kernels");
    clCreateProgramWithIL(context: Handle, il: Handle, length: usize) -> Created
        = |next| programs::opaque(next(), context, "SPIR-V");
    clBuildProgram(program: Handle, devices: List<Handle>, options: Text, callback: Callback)
        -> Status = |next| {
            builds::build(program, BuildArguments { devices, options, callback }, |new| {
                clBuildProgram(program, devices, new.options, new.callback)
            })
            .unwrap_or_else(|| decisions::unchecked(Unseen::Build, next()))
        };
    clCompileProgram(program: Handle, devices: List<Handle>, options: Text, headers: List<Handle>,
        names: In<Text>, callback: Callback) -> Status = |next| {
            // SAFETY: there is a name for each header, and `builds::compile` keeps their count.
            let listed = unsafe { List::from_raw(headers.count(), names) };
            let arguments = BuildArguments { devices, options, callback };
            builds::compile(program, headers, listed, arguments, |new, headers| {
                clCompileProgram(program, devices, new.options, headers, names, new.callback)
            })
            .unwrap_or_else(|| decisions::unchecked(Unseen::Build, next()))
        };
    clLinkProgram(context: Handle, devices: List<Handle>, options: Text, parts: List<Handle>,
        callback: Callback) -> Created = |next| {
            builds::link(context, parts, BuildArguments { devices, options, callback }, |new| {
                clLinkProgram(context, devices, new.options, parts, new.callback)
            })
            .unwrap_or_else(|| decisions::unchecked(Unseen::Build, next()))
        };
    clGetProgramInfo(program: Handle, name: u32, answer: Answer) -> Status
        = |next| programs::info(program, name, answer).unwrap_or_else(next);
    clGetProgramBuildInfo(program: Handle, device: Handle, name: u32, answer: Answer) -> Status
        = |next| programs::build_info(program, name, answer).unwrap_or_else(next);

    clCreateKernel(program: Handle, name: Text) -> Created
        = |next| kernels::create(program, name, next);
    clCreateKernelsInProgram(program: Handle, kernels: Room<Handle>, count: Slot<u32>) -> Status
        = |_| kernels::create_all(program, kernels, count);
    clCloneKernel(kernel: Handle) -> Created = |next| kernels::clone(next(), kernel);
    clSetKernelArg(kernel: Handle, index: u32, value: Bytes) -> Status = |next| {
        let status = kernels::set(kernel, index, memory::argument(value), next);
        host_writes::note_argument(kernel, index, value, status)
    };
    clSetKernelArgSVMPointer(kernel: Handle, index: u32, pointer: Handle) -> Status
        = |next| kernels::set(kernel, index, Argument::Svm, next);
    clGetKernelWorkGroupInfo(kernel: Handle, device: Handle, name: u32, answer: Answer) -> Status
        = |next| overrides::work_group_info(name, answer.value, next);
    clEnqueueNDRangeKernel(queue: Handle, kernel: Handle, work_dim: u32, offset: In<usize>,
        global: In<usize>, local: In<usize>, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |_| {
            // SAFETY: each array has a size for each dimension.
            let sizes = |start| unsafe { List::from_raw(work_dim as usize, start) };
            kernels::launch(queue, kernel, sizes(global), sizes(local), waits, |waits| {
                clEnqueueNDRangeKernel(queue, kernel, work_dim, offset, global, local, waits, event)
            })
        };
    clEnqueueTask(queue: Handle, kernel: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |_| kernels::launch(queue, kernel, List::new(&[1]), List::new(&[1]), waits, |waits| {
            clEnqueueTask(queue, kernel, waits, event)
        });

    clEnqueueWriteBuffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize,
        host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |next| host_writes::note_write(buffer, next());
    clEnqueueWriteBufferRect(queue: Handle, buffer: Handle, blocks: u32, origin: Handle,
        host_origin: Handle, region: Handle, row: usize, slice: usize, host_row: usize,
        host_slice: usize, host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |next| host_writes::note_write(buffer, next());
    clEnqueueFillBuffer(queue: Handle, buffer: Handle, pattern: Handle, pattern_size: usize,
        offset: usize, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |next| host_writes::note_write(buffer, next());
    clEnqueueCopyBuffer(queue: Handle, from: Handle, to: Handle, from_offset: usize,
        to_offset: usize, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |next| host_writes::note_write(to, next());
    clEnqueueCopyBufferRect(queue: Handle, from: Handle, to: Handle, from_origin: Handle,
        to_origin: Handle, region: Handle, from_row: usize, from_slice: usize, to_row: usize,
        to_slice: usize, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |next| host_writes::note_write(to, next());
    clEnqueueCopyImageToBuffer(queue: Handle, from: Handle, to: Handle, origin: Handle,
        region: Handle, offset: usize, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |next| host_writes::note_write(to, next());
    clEnqueueMapBuffer(queue: Handle, buffer: Handle, blocks: u32, flags: u64, offset: usize,
        size: usize, waits: List<Handle>, event: Slot<Handle>) -> Created
        = |next| host_writes::note_mapping(buffer, flags, next());
}
