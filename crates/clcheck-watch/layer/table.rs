//! The functions that the layer knows, and its entry points for the loader.
//!
//! A row has a function's index in `cl_icd_dispatch`, its parameters, and what the layer does in
//! its place, where `next` makes the same call to the driver. Each row also defines a function of
//! its name, which calls the driver. Rows under `creators` leave out the last parameter,
//! `errcode_ret`.

#![allow(clippy::too_many_arguments, reason = "the signatures are OpenCL's")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use crate::builds::{self, Step};
use crate::cl::{self, Created, Handle, ImageDescription, ImageFormat, Outcome, Status};
use crate::driver::{self, ENTRIES, Table};
use crate::pointers::{Answer, In, Notify, Out, Text};
use crate::protocol::Argument;
use crate::{connection, kernels, mask, memory, objects, os, programs, shadow};

/// Keeps a panic from reaching the application as anything but a failed call.
pub fn guarded<R: Outcome>(hook: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(hook)).unwrap_or_else(|_| R::failure(cl::OUT_OF_HOST_MEMORY))
}

macro_rules! table {
    (
        functions {$(
            $index:literal $name:ident($($parameter:ident: $type:ty),+) -> $result:ty
                = |$next:pat_param| $hook:expr;
        )+}
        creators {$(
            $c_index:literal $c_name:ident($($c_parameter:ident: $c_type:ty),+)
                = |$c_next:pat_param| $c_hook:expr;
        )+}
    ) => {
        $(pub fn $name($($parameter: $type),+) -> $result {
            // SAFETY: the row has the signature that cl_icd.h gives for its index.
            match unsafe { driver::function::<extern "C" fn($($type),+) -> $result>($index) } {
                Some(function) => function($($parameter),+),
                None => Outcome::failure(cl::INVALID_OPERATION),
            }
        })+

        $(pub fn $c_name($($c_parameter: $c_type),+) -> Created {
            type Function = extern "C" fn($($c_type),+, &mut Status) -> Handle;
            // SAFETY: the row has the signature that cl_icd.h gives for its index.
            let Some(function) = (unsafe { driver::function::<Function>($c_index) }) else {
                return Created::failure(cl::INVALID_OPERATION);
            };
            let mut status = cl::SUCCESS;
            let handle = function($($c_parameter),+, &mut status);
            Created { handle, status }
        })+

        fn hooks() -> Table {
            let mut table = [0; ENTRIES];
            $({
                extern "C" fn hook($($parameter: $type),+) -> $result {
                    let $next = || $name($($parameter),+);
                    guarded(|| $hook)
                }
                table[$index] = hook as *const () as usize;
            })+
            $({
                extern "C" fn hook($($c_parameter: $c_type),+, status: Out<Status>) -> Handle {
                    let $c_next = || $c_name($($c_parameter),+);
                    let created: Created = guarded(|| $c_hook);
                    status.write(&[created.status]);
                    created.handle
                }
                table[$c_index] = hook as *const () as usize;
            })+
            table
        }
    };
}

table! {
    functions {
        0 platform_ids(room: u32, platforms: Out<Handle>, count: Out<u32>) -> Status
            = |next| mask::platforms(room, platforms, count).unwrap_or_else(next);
        1 platform_info(platform: Handle, name: u32, room: usize, value: Out<u8>, size: Out<usize>)
            -> Status
            = |next| mask::platform_info(platform, name, Answer(room, value, size))
                .unwrap_or_else(next);
        2 device_ids(platform: Handle, types: u64, room: u32, devices: Out<Handle>, count: Out<u32>)
            -> Status
            = |next| mask::devices(platform, types, room, devices, count).unwrap_or_else(next);
        3 device_info(device: Handle, name: u32, room: usize, value: Out<u8>, size: Out<usize>)
            -> Status
            = |next| mask::device_info(device, name, Answer(room, value, size))
                .unwrap_or_else(next);
        8 context_info(context: Handle, name: u32, room: usize, value: Out<u8>, size: Out<usize>)
            -> Status = |next| next();
        10 retain_queue(queue: Handle) -> Status = |next| objects::retain(queue, next);
        11 release_queue(queue: Handle) -> Status = |next| objects::release(queue, next);
        12 queue_info(queue: Handle, name: u32, room: usize, value: Out<u8>, size: Out<usize>)
            -> Status = |next| next();
        17 retain_memory(memory: Handle) -> Status = |next| objects::retain(memory, next);
        18 release_memory(memory: Handle) -> Status = |next| objects::release(memory, next);
        19 image_formats(context: Handle, flags: u64, kind: u32, room: u32,
            formats: Out<ImageFormat>, count: Out<u32>) -> Status
            = |next| mask::image_formats(context, flags, kind, room, formats, count)
                .unwrap_or_else(next);
        20 memory_info(memory: Handle, name: u32, room: usize, value: Out<u8>, size: Out<usize>)
            -> Status = |next| next();
        23 retain_sampler(sampler: Handle) -> Status = |next| objects::retain(sampler, next);
        24 release_sampler(sampler: Handle) -> Status = |next| objects::release(sampler, next);
        28 retain_program(program: Handle) -> Status = |next| objects::retain(program, next);
        29 release_program(program: Handle) -> Status = |next| objects::release(program, next);
        30 build_program(program: Handle, count: u32, devices: In<Handle>, options: Text,
            notify: Notify, data: Handle) -> Status
            = |next| builds::build(program, Step { count, devices, options, notify, data })
                .unwrap_or_else(next);
        32 program_info(program: Handle, name: u32, room: usize, value: Out<u8>, size: Out<usize>)
            -> Status
            = |next| programs::info(program, name, Answer(room, value, size)).unwrap_or_else(next);
        33 build_info(program: Handle, device: Handle, name: u32, room: usize, value: Out<u8>,
            size: Out<usize>) -> Status
            = |next| programs::build_info(program, name, Answer(room, value, size))
                .unwrap_or_else(next);
        35 create_kernels(program: Handle, room: u32, kernels: Out<Handle>, count: Out<u32>)
            -> Status = |_| kernels::create_all(program, room, kernels, count);
        36 retain_kernel(kernel: Handle) -> Status = |next| objects::retain(kernel, next);
        37 release_kernel(kernel: Handle) -> Status = |next| objects::release(kernel, next);
        38 set_argument(kernel: Handle, index: u32, size: usize, value: In<Handle>) -> Status
            = |next| {
                let status = kernels::set(kernel, index, memory::argument(size, value), next);
                shadow::set(kernel, index, size, value, status)
            };
        39 kernel_info(kernel: Handle, name: u32, room: usize, value: Out<u8>, size: Out<usize>)
            -> Status = |next| next();
        40 work_group_info(kernel: Handle, device: Handle, name: u32, room: usize, value: Out<u8>,
            size: Out<usize>) -> Status = |next| mask::work_group_info(name, room, value, next);
        44 release_event(event: Handle) -> Status = |next| next();
        49 write_buffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize,
            host: Handle, count: u32, waits: In<Handle>, event: Out<Handle>) -> Status
            = |next| shadow::stored(buffer, next());
        50 copy_buffer(queue: Handle, from: Handle, to: Handle, from_offset: usize,
            to_offset: usize, size: usize, count: u32, waits: In<Handle>, event: Out<Handle>)
            -> Status = |next| shadow::stored(to, next());
        54 image_to_buffer(queue: Handle, from: Handle, to: Handle, origin: Handle, region: Handle,
            offset: usize, count: u32, waits: In<Handle>, event: Out<Handle>) -> Status
            = |next| shadow::stored(to, next());
        58 unmap(queue: Handle, memory: Handle, host: Handle, count: u32, waits: In<Handle>,
            event: Out<Handle>) -> Status = |next| next();
        59 launch(queue: Handle, kernel: Handle, dimensions: u32, offset: In<usize>,
            global: In<usize>, local: In<usize>, count: u32, waits: In<Handle>, event: Out<Handle>)
            -> Status
            = |_| kernels::launch(queue, kernel, dimensions, global, local, || {
                shadow::launch(queue, kernel, (count, waits), |count, waits| {
                    launch(queue, kernel, dimensions, offset, global, local, count, waits, event)
                })
            });
        60 task(queue: Handle, kernel: Handle, count: u32, waits: In<Handle>, event: Out<Handle>)
            -> Status
            = |_| kernels::launch(queue, kernel, 1, In::new(&[1]), In::new(&[1]), || {
                shadow::launch(queue, kernel, (count, waits), |count, waits| {
                    task(queue, kernel, count, waits, event)
                })
            });
        65 extension(name: Text) -> Handle = |next| memory::extension(name, next());
        87 write_rectangle(queue: Handle, buffer: Handle, blocks: u32, origin: Handle,
            host_origin: Handle, region: Handle, row: usize, slice: usize, host_row: usize,
            host_slice: usize, host: Handle, count: u32, waits: In<Handle>, event: Out<Handle>)
            -> Status = |next| shadow::stored(buffer, next());
        88 copy_rectangle(queue: Handle, from: Handle, to: Handle, from_origin: Handle,
            to_origin: Handle, region: Handle, from_row: usize, from_slice: usize, to_row: usize,
            to_slice: usize, count: u32, waits: In<Handle>, event: Out<Handle>) -> Status
            = |next| shadow::stored(to, next());
        98 compile_program(program: Handle, count: u32, devices: In<Handle>, options: Text,
            header_count: u32, headers: In<Handle>, names: In<Text>, notify: Notify, data: Handle)
            -> Status
            = |next| {
                let step = Step { count, devices, options, notify, data };
                builds::compile(program, header_count, headers, names, step).unwrap_or_else(next)
            };
        102 fill_buffer(queue: Handle, buffer: Handle, pattern: Handle, pattern_size: usize,
            offset: usize, size: usize, count: u32, waits: In<Handle>, event: Out<Handle>) -> Status
            = |next| shadow::stored(buffer, next());
        107 platform_extension(platform: Handle, name: Text) -> Handle
            = |next| memory::extension(name, next());
        126 svm_alloc(context: Handle, flags: u64, size: usize, alignment: u32) -> Handle
            = |next| memory::svm(context, flags, size, next);
        134 set_svm_argument(kernel: Handle, index: u32, pointer: Handle) -> Status
            = |next| kernels::set(kernel, index, Argument::Svm, next);
    }
    creators {
        4 create_context(properties: Handle, count: u32, devices: In<Handle>, notify: Handle,
            data: Handle) = |next| next();
        5 context_from_type(properties: Handle, types: u64, notify: Handle, data: Handle)
            = |next| mask::context(properties, types, notify, data).unwrap_or_else(next);
        14 create_buffer(context: Handle, flags: u64, size: usize, host: Handle)
            = |next| memory::buffer(context, size, next);
        15 create_image_2d(context: Handle, flags: u64, format: In<ImageFormat>, width: usize,
            height: usize, pitch: usize, host: Handle)
            = |next| {
                let description = memory::describe(cl::MEM_OBJECT_IMAGE2D, width, height, 1);
                memory::image(context, flags, format, In::new(&[description]), next)
            };
        16 create_image_3d(context: Handle, flags: u64, format: In<ImageFormat>, width: usize,
            height: usize, depth: usize, row_pitch: usize, slice_pitch: usize, host: Handle)
            = |next| {
                let description = memory::describe(cl::MEM_OBJECT_IMAGE3D, width, height, depth);
                memory::image(context, flags, format, In::new(&[description]), next)
            };
        22 create_sampler(context: Handle, is_normalised: u32, addressing: u32, filter: u32)
            = |next| memory::track(next(), Argument::Sampler);
        26 program_from_source(context: Handle, count: u32, strings: In<Text>, lengths: In<usize>)
            = |next| programs::from_source(context, count, strings, lengths, next);
        27 program_from_binary(context: Handle, count: u32, devices: In<Handle>, lengths: Handle,
            binaries: Handle, statuses: Handle)
            = |next| programs::opaque(next(), context, "a binary");
        34 create_kernel(program: Handle, name: Text) = |next| kernels::create(program, name, next);
        56 map_buffer(queue: Handle, buffer: Handle, blocks: u32, flags: u64, offset: usize,
            size: usize, count: u32, waits: In<Handle>, event: Out<Handle>)
            = |next| shadow::mapped(buffer, flags, next());
        66 from_gl_buffer(context: Handle, flags: u64, buffer: u32)
            = |next| memory::track(next(), Argument::Unknown);
        67 from_gl_texture_2d(context: Handle, flags: u64, target: u32, level: i32, texture: u32)
            = |next| memory::track(next(), Argument::Unknown);
        68 from_gl_texture_3d(context: Handle, flags: u64, target: u32, level: i32, texture: u32)
            = |next| memory::track(next(), Argument::Unknown);
        69 from_gl_renderbuffer(context: Handle, flags: u64, buffer: u32)
            = |next| memory::track(next(), Argument::Unknown);
        82 create_sub_buffer(parent: Handle, flags: u64, kind: u32, region: Handle)
            = |next| memory::sub_buffer(next(), parent);
        96 create_image(context: Handle, flags: u64, format: In<ImageFormat>,
            description: In<ImageDescription>, host: Handle)
            = |next| memory::image(context, flags, format, description, next);
        97 program_from_built_ins(context: Handle, count: u32, devices: In<Handle>, names: Text)
            = |next| programs::opaque(next(), context, "built-in kernels");
        99 link_program(context: Handle, count: u32, devices: In<Handle>, options: Text,
            part_count: u32, parts: In<Handle>, notify: Notify, data: Handle)
            = |next| {
                let step = Step { count, devices, options, notify, data };
                builds::link(context, part_count, parts, step).unwrap_or_else(next)
            };
        108 from_gl_texture(context: Handle, flags: u64, target: u32, level: i32, texture: u32)
            = |next| memory::track(next(), Argument::Unknown);
        119 from_egl_image(context: Handle, display: Handle, image: Handle, flags: u64,
            properties: Handle) = |next| memory::track(next(), Argument::Unknown);
        // A queue on the device can be a kernel's argument.
        123 create_queue(context: Handle, device: Handle, properties: Handle)
            = |next| memory::track(next(), Argument::Unknown);
        124 create_pipe(context: Handle, flags: u64, size: u32, packets: u32, properties: Handle)
            = |next| memory::track(next(), Argument::Pipe);
        133 sampler_with_properties(context: Handle, properties: Handle)
            = |next| memory::track(next(), Argument::Sampler);
        137 clone_kernel(kernel: Handle) = |next| kernels::clone(next(), kernel);
        138 program_from_il(context: Handle, il: Handle, length: usize)
            = |next| programs::opaque(next(), context, "SPIR-V");
        146 buffer_with_properties(context: Handle, properties: Handle, flags: u64, size: usize,
            host: Handle) = |next| memory::buffer(context, size, next);
        147 image_with_properties(context: Handle, properties: Handle, flags: u64,
            format: In<ImageFormat>, description: In<ImageDescription>, host: Handle)
            = |next| memory::image(context, flags, format, description, next);
    }
}

#[unsafe(no_mangle)]
extern "C" fn clGetLayerInfo(name: u32, room: usize, value: Out<u8>, size: Out<usize>) -> Status {
    let answer = Answer(room, value, size);
    match name {
        cl::LAYER_API_VERSION => answer.give(&cl::LAYER_API_VERSION_100.to_ne_bytes()),
        cl::LAYER_NAME => answer.give_text(b"clcheck"),
        _ => cl::INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
extern "C" fn clInitLayer(
    count: u32,
    next: In<usize>,
    own_count: Out<u32>,
    own: Out<*const usize>,
) -> Status {
    static OWN: OnceLock<Table> = OnceLock::new();
    guarded(|| {
        // An older loader has a shorter table, and a newer one fills in the rest of ours.
        let count = ENTRIES.min(count as usize);
        let Some(given) = next.list(count) else { return cl::INVALID_VALUE };
        let mut table = [0; ENTRIES];
        table[..count].copy_from_slice(&given);
        // The layer has one next table, so it can stand in only one chain.
        if own_count.is_null() || own.is_null() || driver::NEXT.set(table).is_err() {
            return cl::INVALID_VALUE;
        }
        if connection::open() {
            os::prepare_for_forks();
            for (entry, hook) in table.iter_mut().zip(hooks()) {
                if *entry != 0 && hook != 0 {
                    *entry = hook;
                }
            }
        }
        own_count.write(&[count as u32]);
        own.write(&[OWN.get_or_init(|| table).as_ptr()]);
        cl::SUCCESS
    })
}

/// Khronos's loader skips a layer that lacks this.
#[unsafe(no_mangle)]
extern "C" fn clInitLayerWithProperties(
    count: u32,
    next: In<usize>,
    own_count: Out<u32>,
    own: Out<*const usize>,
    _properties: Handle,
) -> Status {
    clInitLayer(count, next, own_count, own)
}

/// A loader that calls `clInitLayerWithProperties` expects this too. There is nothing to flush.
#[unsafe(no_mangle)]
extern "C" fn clDeinitLayer() -> Status {
    cl::SUCCESS
}
