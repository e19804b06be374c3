//! The functions that the layer knows, and its entry points for the loader.
//!
//! A row has a function's index in `cl_icd_dispatch`, its parameters, and what the layer does in
//! its place, where `next` makes the same call to the driver. Each row also defines a function of
//! its name, which calls the driver. Rows under `creators` leave out the last parameter,
//! `errcode_ret`.
//!
//! Calling a hook or a row's function is unsafe: the parameters must be as OpenCL demands. A row
//! relies on that to join each array with the count that OpenCL gives it, and hands only such
//! joined values to the safe code of the other modules.

#![allow(clippy::too_many_arguments, reason = "the signatures are OpenCL's")]

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::builds::{self, Step};
use crate::cl::{self, Created, Handle, ImageDescription, ImageFormat, Outcome, Status};
use crate::driver::{self, ENTRIES, Table};
use crate::pointers::{self, Answer, Callback, In, List, Notify, One, Out, Room, Slot, Text};
use crate::protocol::{Argument, Request, Unseen};
use crate::state::{self, NEXT_TABLE, OWN_TABLE};
use crate::{connection, decisions, devices, kernels, mask, memory, objects, os, programs, shadow};

/// Keeps a panic from reaching the application as anything but a failed call.
pub fn guarded<R: Outcome>(hook: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(hook)).unwrap_or_else(|_| {
        // A second panic has been printed like the first, and can be told to nobody.
        let _ = catch_unwind(|| decisions::tell(Request::Unseen { what: Unseen::Panic }));
        R::failure(cl::OUT_OF_HOST_MEMORY)
    })
}

/// # Safety
///
/// As for [`List::from_raw`].
unsafe fn list<T: Copy>(count: u32, start: In<T>) -> List<T> {
    // SAFETY: the caller vouches for the count.
    unsafe { List::from_raw(count as usize, start) }
}

/// # Safety
///
/// As for [`List::from_raw`] and [`Callback::from_raw`].
unsafe fn step<'a>(
    count: u32,
    devices: In<'a, Handle>,
    options: Text<'a>,
    notify: Notify,
    data: Handle,
) -> Step<'a> {
    // SAFETY: the caller vouches for the count and the callback.
    unsafe {
        Step { devices: list(count, devices), options, callback: Callback::from_raw(notify, data) }
    }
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
        $(pub unsafe fn $name($($parameter: $type),+) -> $result {
            type Function = unsafe extern "C" fn($($type),+) -> $result;
            // SAFETY: the row has the signature that cl_icd.h gives for its index.
            match unsafe { driver::function::<Function>($index) } {
                // SAFETY: the caller keeps to OpenCL's contract.
                Some(function) => unsafe { function($($parameter),+) },
                None => Outcome::failure(cl::INVALID_OPERATION),
            }
        })+

        $(pub unsafe fn $c_name($($c_parameter: $c_type),+) -> Created {
            type Function = unsafe extern "C" fn($($c_type),+, &mut Status) -> Handle;
            // SAFETY: the row has the signature that cl_icd.h gives for its index.
            let Some(function) = (unsafe { driver::function::<Function>($c_index) }) else {
                return Created::failure(cl::INVALID_OPERATION);
            };
            let mut status = cl::SUCCESS;
            // SAFETY: the caller keeps to OpenCL's contract.
            let handle = unsafe { function($($c_parameter),+, &mut status) };
            Created { handle, status }
        })+

        fn hooks() -> Table {
            let mut table = [0; ENTRIES];
            $({
                unsafe extern "C" fn hook($($parameter: $type),+) -> $result {
                    // SAFETY: these are the application's own parameters.
                    let $next = || unsafe { $name($($parameter),+) };
                    guarded(|| $hook)
                }
                table[$index] = hook as *const () as usize;
            })+
            $({
                unsafe extern "C" fn hook(
                    $($c_parameter: $c_type),+,
                    status: Slot<Status>,
                ) -> Handle {
                    // SAFETY: these are the application's own parameters.
                    let $c_next = || unsafe { $c_name($($c_parameter),+) };
                    let created: Created = guarded(|| $c_hook);
                    status.write(created.status);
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
        0 platform_ids(room: u32, platforms: Out<Handle>, count: Slot<u32>) -> Status
            = |next| mask::platforms(unsafe { Room::from_raw(room as usize, platforms) }, count)
                .unwrap_or_else(next);
        1 platform_info(platform: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>)
            -> Status
            = |next| {
                let answer = unsafe { Answer::from_raw(room, value, size) };
                mask::platform_info(platform, name, answer).unwrap_or_else(next)
            };
        2 device_ids(platform: Handle, types: u64, room: u32, devices: Out<Handle>,
            count: Slot<u32>) -> Status
            = |next| {
                let devices = unsafe { Room::from_raw(room as usize, devices) };
                let status = mask::devices(platform, types, devices, count).unwrap_or_else(next);
                devices::searched(types, status)
            };
        3 device_info(device: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>)
            -> Status
            = |next| {
                let answer = unsafe { Answer::from_raw(room, value, size) };
                mask::device_info(device, name, answer).unwrap_or_else(next)
            };
        8 context_info(context: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>)
            -> Status = |next| next();
        10 retain_queue(queue: Handle) -> Status = |next| objects::retain(queue, next);
        11 release_queue(queue: Handle) -> Status = |next| objects::release(queue, next);
        12 queue_info(queue: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>)
            -> Status = |next| next();
        17 retain_memory(memory: Handle) -> Status = |next| objects::retain(memory, next);
        18 release_memory(memory: Handle) -> Status = |next| objects::release(memory, next);
        19 image_formats(context: Handle, flags: u64, kind: u32, room: u32,
            formats: Out<ImageFormat>, count: Slot<u32>) -> Status
            = |next| {
                let formats = unsafe { Room::from_raw(room as usize, formats) };
                mask::image_formats(context, flags, kind, formats, count).unwrap_or_else(next)
            };
        20 memory_info(memory: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>)
            -> Status = |next| next();
        23 retain_sampler(sampler: Handle) -> Status = |next| objects::retain(sampler, next);
        24 release_sampler(sampler: Handle) -> Status = |next| objects::release(sampler, next);
        28 retain_program(program: Handle) -> Status = |next| objects::retain(program, next);
        29 release_program(program: Handle) -> Status = |next| objects::release(program, next);
        30 build_program(program: Handle, count: u32, devices: In<Handle>, options: Text,
            notify: Notify, data: Handle) -> Status
            = |next| {
                let step = unsafe { step(count, devices, options, notify, data) };
                builds::build(program, step)
                    .unwrap_or_else(|| decisions::unchecked(Unseen::Build, next()))
            };
        32 program_info(program: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>)
            -> Status
            = |next| {
                let answer = unsafe { Answer::from_raw(room, value, size) };
                programs::info(program, name, answer).unwrap_or_else(next)
            };
        33 build_info(program: Handle, device: Handle, name: u32, room: usize, value: Out<u8>,
            size: Slot<usize>) -> Status
            = |next| {
                let answer = unsafe { Answer::from_raw(room, value, size) };
                programs::build_info(program, name, answer).unwrap_or_else(next)
            };
        35 create_kernels(program: Handle, room: u32, kernels: Out<Handle>, count: Slot<u32>)
            -> Status
            = |_| {
                let kernels = unsafe { Room::from_raw(room as usize, kernels) };
                kernels::create_all(program, kernels, count)
            };
        36 retain_kernel(kernel: Handle) -> Status = |next| objects::retain(kernel, next);
        37 release_kernel(kernel: Handle) -> Status = |next| objects::release(kernel, next);
        38 set_argument(kernel: Handle, index: u32, size: usize, value: In<u8>) -> Status
            = |next| {
                let value = unsafe { List::from_raw(size, value) };
                let status = kernels::set(kernel, index, memory::argument(value), next);
                shadow::set(kernel, index, value, status)
            };
        39 kernel_info(kernel: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>)
            -> Status = |next| next();
        40 work_group_info(kernel: Handle, device: Handle, name: u32, room: usize, value: Out<u8>,
            size: Slot<usize>) -> Status
            = |next| mask::work_group_info(name, unsafe { Room::from_raw(room, value) }, next);
        44 release_event(event: Handle) -> Status = |next| next();
        49 write_buffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize,
            host: Handle, count: u32, waits: In<Handle>, event: Slot<Handle>) -> Status
            = |next| shadow::stored(buffer, next());
        50 copy_buffer(queue: Handle, from: Handle, to: Handle, from_offset: usize,
            to_offset: usize, size: usize, count: u32, waits: In<Handle>, event: Slot<Handle>)
            -> Status = |next| shadow::stored(to, next());
        54 image_to_buffer(queue: Handle, from: Handle, to: Handle, origin: Handle, region: Handle,
            offset: usize, count: u32, waits: In<Handle>, event: Slot<Handle>) -> Status
            = |next| shadow::stored(to, next());
        58 unmap(queue: Handle, memory: Handle, host: Handle, count: u32, waits: In<Handle>,
            event: Slot<Handle>) -> Status = |next| next();
        59 launch(queue: Handle, kernel: Handle, dimensions: u32, offset: In<usize>,
            global: In<usize>, local: In<usize>, count: u32, waits: In<Handle>, event: Slot<Handle>)
            -> Status
            = |_| {
                let sizes = unsafe { (list(dimensions, global), list(dimensions, local)) };
                let waits = unsafe { list(count, waits) };
                let next = |waits: List<Handle>| unsafe {
                    let (count, waits) = (waits.count() as u32, waits.start());
                    launch(queue, kernel, dimensions, offset, global, local, count, waits, event)
                };
                kernels::launch(queue, kernel, sizes.0, sizes.1, || {
                    shadow::launch(queue, kernel, waits, next)
                })
            };
        60 task(queue: Handle, kernel: Handle, count: u32, waits: In<Handle>, event: Slot<Handle>)
            -> Status
            = |_| kernels::launch(queue, kernel, List::new(&[1]), List::new(&[1]), || {
                shadow::launch(queue, kernel, unsafe { list(count, waits) }, |waits| unsafe {
                    task(queue, kernel, waits.count() as u32, waits.start(), event)
                })
            });
        65 extension(name: Text) -> Handle = |next| memory::extension(name, next());
        87 write_rectangle(queue: Handle, buffer: Handle, blocks: u32, origin: Handle,
            host_origin: Handle, region: Handle, row: usize, slice: usize, host_row: usize,
            host_slice: usize, host: Handle, count: u32, waits: In<Handle>, event: Slot<Handle>)
            -> Status = |next| shadow::stored(buffer, next());
        88 copy_rectangle(queue: Handle, from: Handle, to: Handle, from_origin: Handle,
            to_origin: Handle, region: Handle, from_row: usize, from_slice: usize, to_row: usize,
            to_slice: usize, count: u32, waits: In<Handle>, event: Slot<Handle>) -> Status
            = |next| shadow::stored(to, next());
        98 compile_program(program: Handle, count: u32, devices: In<Handle>, options: Text,
            header_count: u32, headers: In<Handle>, names: In<Text>, notify: Notify, data: Handle)
            -> Status
            = |next| {
                let step = unsafe { step(count, devices, options, notify, data) };
                let headers = unsafe { list(header_count, headers) };
                let names = unsafe { list(header_count, names) };
                builds::compile(program, headers, names, step)
                    .unwrap_or_else(|| decisions::unchecked(Unseen::Build, next()))
            };
        102 fill_buffer(queue: Handle, buffer: Handle, pattern: Handle, pattern_size: usize,
            offset: usize, size: usize, count: u32, waits: In<Handle>, event: Slot<Handle>)
            -> Status = |next| shadow::stored(buffer, next());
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
            = |next| {
                let create = |device| unsafe {
                    create_context(properties, 1, List::new(&[device]).start(), notify, data)
                };
                devices::searched(types, mask::context(types, create).unwrap_or_else(next))
            };
        14 create_buffer(context: Handle, flags: u64, size: usize, host: Handle)
            = |next| memory::buffer(context, size, next);
        15 create_image_2d(context: Handle, flags: u64, format: One<ImageFormat>, width: usize,
            height: usize, pitch: usize, host: Handle)
            = |next| {
                let description = memory::describe(cl::MEM_OBJECT_IMAGE2D, width, height, 1);
                memory::image(context, flags, format.read(), Some(description), next)
            };
        16 create_image_3d(context: Handle, flags: u64, format: One<ImageFormat>, width: usize,
            height: usize, depth: usize, row_pitch: usize, slice_pitch: usize, host: Handle)
            = |next| {
                let description = memory::describe(cl::MEM_OBJECT_IMAGE3D, width, height, depth);
                memory::image(context, flags, format.read(), Some(description), next)
            };
        22 create_sampler(context: Handle, is_normalised: u32, addressing: u32, filter: u32)
            = |next| memory::track(next(), Argument::Sampler);
        26 program_from_source(context: Handle, count: u32, strings: In<In<u8>>,
            lengths: In<usize>)
            = |next| {
                let source = unsafe { pointers::join_source(count, strings, lengths) };
                programs::from_source(context, source, next)
            };
        27 program_from_binary(context: Handle, count: u32, devices: In<Handle>, lengths: Handle,
            binaries: Handle, statuses: Handle)
            = |next| programs::opaque(next(), context, "a binary");
        34 create_kernel(program: Handle, name: Text) = |next| kernels::create(program, name, next);
        56 map_buffer(queue: Handle, buffer: Handle, blocks: u32, flags: u64, offset: usize,
            size: usize, count: u32, waits: In<Handle>, event: Slot<Handle>)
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
        96 create_image(context: Handle, flags: u64, format: One<ImageFormat>,
            description: One<ImageDescription>, host: Handle)
            = |next| memory::image(context, flags, format.read(), description.read(), next);
        97 program_from_built_ins(context: Handle, count: u32, devices: In<Handle>, names: Text)
            = |next| programs::opaque(next(), context, "built-in kernels");
        99 link_program(context: Handle, count: u32, devices: In<Handle>, options: Text,
            part_count: u32, parts: In<Handle>, notify: Notify, data: Handle)
            = |next| {
                let step = unsafe { step(count, devices, options, notify, data) };
                builds::link(context, unsafe { list(part_count, parts) }, step)
                    .unwrap_or_else(|| decisions::unchecked(Unseen::Build, next()))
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
            format: One<ImageFormat>, description: One<ImageDescription>, host: Handle)
            = |next| memory::image(context, flags, format.read(), description.read(), next);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    name: u32,
    room: usize,
    value: Out<u8>,
    size: Slot<usize>,
) -> Status {
    // SAFETY: the loader gives that much room.
    let answer = unsafe { Answer::from_raw(room, value, size) };
    match name {
        cl::LAYER_API_VERSION => answer.give(&cl::LAYER_API_VERSION_100.to_ne_bytes()),
        cl::LAYER_NAME => answer.give_text(b"clcheck"),
        _ => cl::INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    count: u32,
    next: In<usize>,
    own_count: Slot<u32>,
    own: Slot<*const usize>,
) -> Status {
    guarded(|| {
        // An older loader has a shorter table, and a newer one fills in the rest of ours.
        let count = ENTRIES.min(count as usize);
        // SAFETY: the loader's table has at least that many entries.
        let Some(given) = (unsafe { List::from_raw(count, next) }).to_vec() else {
            return cl::INVALID_VALUE;
        };
        let mut table = [0; ENTRIES];
        table[..count].copy_from_slice(&given);
        // The layer has one next table, so it can stand in only one chain.
        if own_count.is_null() || own.is_null() || NEXT_TABLE.set(table).is_err() {
            return cl::INVALID_VALUE;
        }
        state::prepare_for_forks();
        if connection::open() {
            os::pass_layer_on();
            for (entry, hook) in table.iter_mut().zip(hooks()) {
                if *entry != 0 && hook != 0 {
                    *entry = hook;
                }
            }
        }
        own_count.write(count as u32);
        own.write(OWN_TABLE.get_or_init(|| table).as_ptr());
        cl::SUCCESS
    })
}

/// Khronos's loader skips a layer that lacks this.
#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayerWithProperties(
    count: u32,
    next: In<usize>,
    own_count: Slot<u32>,
    own: Slot<*const usize>,
    _properties: Handle,
) -> Status {
    // SAFETY: the loader gives both functions the same parameters.
    unsafe { clInitLayer(count, next, own_count, own) }
}

/// A loader that calls `clInitLayerWithProperties` expects this too. There is nothing to flush.
#[unsafe(no_mangle)]
extern "C" fn clDeinitLayer() -> Status {
    cl::SUCCESS
}
