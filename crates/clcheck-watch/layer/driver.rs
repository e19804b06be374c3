//! Calls to what lies beneath the layer: further layers, and then the driver.
//!
//! The safe functions here pass each array with its own count, and pass no other pointer but the
//! handles of objects.

use crate::builds::Step;
use crate::cl::{self, Created, Handle, ImageFormat, Status};
use crate::pointers::{Answer, List, Room, Slot, Text};
use crate::state::NEXT_TABLE;
use crate::table;

/// How many functions the dispatch table of OpenCL 3.0 has.
pub const ENTRIES: usize = 149;

/// The addresses of functions. One that is missing is zero.
pub type Table = [usize; ENTRIES];

/// A function of the next table, if it has it.
///
/// # Safety
///
/// `F` must be the pointer type of the function at that index.
pub unsafe fn function<F: Copy>(index: usize) -> Option<F> {
    let address = NEXT_TABLE.get()?.get(index).filter(|address| **address != 0)?;
    // SAFETY: it is the address of a function of that type.
    Some(unsafe { std::mem::transmute_copy(address) })
}

/// A `clGet*Info` function for one kind of object.
pub trait Query: Fn(Handle, u32, Answer) -> Status {}
impl<F: Fn(Handle, u32, Answer) -> Status> Query for F {}

/// An answer of a fixed size.
pub fn fixed<const SIZE: usize>(query: impl Query, of: Handle, name: u32) -> Option<[u8; SIZE]> {
    let mut bytes = [0; SIZE];
    let status = query(of, name, Answer { value: Room::new(&mut bytes), size: Slot::NULL });
    (status == cl::SUCCESS).then_some(bytes)
}

/// An answer that is a handle or a size.
pub fn word(query: impl Query, of: Handle, name: u32) -> Option<usize> {
    fixed(query, of, name).map(usize::from_ne_bytes)
}

/// An answer of any size; empty if there is none.
fn bytes(query: impl Query, of: Handle, name: u32) -> Vec<u8> {
    let mut size = 0;
    let status = query(of, name, Answer { value: Room::NULL, size: Slot::new(&mut size) });
    if status != cl::SUCCESS || size == 0 {
        return Vec::new();
    }
    let mut bytes = vec![0; size];
    if query(of, name, Answer { value: Room::new(&mut bytes), size: Slot::NULL }) != cl::SUCCESS {
        return Vec::new();
    }
    bytes
}

pub fn text(query: impl Query, of: Handle, name: u32) -> String {
    let bytes = bytes(query, of, name);
    let end = bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

pub fn handles(query: impl Query, of: Handle, name: u32) -> Vec<Handle> {
    bytes(query, of, name).as_chunks().0.iter().copied().map(Handle::from_ne_bytes).collect()
}

/// All that a function such as `clGetPlatformIDs` lists.
fn list<T: Copy + Default>(
    function: impl Fn(Room<T>, Slot<u32>) -> Status,
) -> Result<Vec<T>, Status> {
    let mut count = 0;
    let mut status = function(Room::NULL, Slot::new(&mut count));
    let mut items = vec![T::default(); count as usize];
    if status == cl::SUCCESS && count > 0 {
        status = function(Room::new(&mut items), Slot::NULL);
    }
    if status == cl::SUCCESS { Ok(items) } else { Err(status) }
}

macro_rules! queries {
    ($($name:ident),+) => {$(
        pub fn $name(of: Handle, name: u32, Answer { value, size }: Answer) -> Status {
            // SAFETY: the array has that capacity.
            unsafe { table::$name(of, name, value.capacity(), value.start(), size) }
        }
    )+};
}
queries!(
    platform_info,
    device_info,
    context_info,
    queue_info,
    memory_info,
    program_info,
    kernel_info
);

pub fn build_info(device: Handle) -> impl Query + Copy {
    move |program, name, Answer { value, size }: Answer| {
        // SAFETY: the array has that capacity.
        unsafe { table::build_info(program, device, name, value.capacity(), value.start(), size) }
    }
}

pub fn platforms() -> Result<Vec<Handle>, Status> {
    // SAFETY: the array has that capacity.
    list(|room, count| unsafe { table::platform_ids(room.capacity() as u32, room.start(), count) })
}

pub fn devices(platform: Handle) -> Result<Vec<Handle>, Status> {
    // SAFETY: the array has that capacity.
    list(|room, count| unsafe {
        table::device_ids(
            platform,
            cl::DEVICE_TYPE_ALL,
            room.capacity() as u32,
            room.start(),
            count,
        )
    })
}

pub fn image_formats(context: Handle, flags: u64, kind: u32) -> Result<Vec<ImageFormat>, Status> {
    // SAFETY: the array has that capacity.
    list(|room, count| unsafe {
        table::image_formats(context, flags, kind, room.capacity() as u32, room.start(), count)
    })
}

pub fn create_kernels(program: Handle, kernels: Room<Handle>, count: Slot<u32>) -> Status {
    // SAFETY: the array has that capacity.
    unsafe { table::create_kernels(program, kernels.capacity() as u32, kernels.start(), count) }
}

/// Makes a program of exactly this source, which the layer does not track.
pub fn create_program(context: Handle, source: &[u8]) -> Created {
    let text = [source, &[0]].concat();
    let (strings, lengths) = ([List::new(&text).start()], [source.len()]);
    let (strings, lengths) = (List::new(&strings).start(), List::new(&lengths).start());
    // SAFETY: the one string has that length, and ends with a zero in case the length is zero.
    unsafe { table::program_from_source(context, 1, strings, lengths) }
}

pub fn release_program(program: Handle) {
    // SAFETY: the only parameter is a handle.
    unsafe { table::release_program(program) };
}

pub fn release_event(event: Handle) {
    // SAFETY: the only parameter is a handle.
    unsafe { table::release_event(event) };
}

pub fn build(program: Handle, Step { devices, options, callback }: Step) -> Status {
    let (count, (notify, data)) = (devices.count() as u32, callback.into_raw());
    // SAFETY: the array has that count, and the callback has its own data.
    unsafe { table::build_program(program, count, devices.start(), options, notify, data) }
}

pub fn compile(program: Handle, step: Step, headers: List<Handle>, names: List<Text>) -> Status {
    let Step { devices, options, callback } = step;
    let (count, (notify, data)) = (devices.count() as u32, callback.into_raw());
    let header_count = headers.count().min(names.count()) as u32;
    let (devices, headers, names) = (devices.start(), headers.start(), names.start());
    // SAFETY: the arrays have those counts, and the callback has its own data.
    unsafe {
        table::compile_program(
            program,
            count,
            devices,
            options,
            header_count,
            headers,
            names,
            notify,
            data,
        )
    }
}

pub fn link(context: Handle, step: Step, parts: List<Handle>) -> Created {
    let Step { devices, options, callback } = step;
    let (count, (notify, data)) = (devices.count() as u32, callback.into_raw());
    let (devices, part_count, parts) = (devices.start(), parts.count() as u32, parts.start());
    // SAFETY: the arrays have those counts, and the callback has its own data.
    unsafe {
        table::link_program(context, count, devices, options, part_count, parts, notify, data)
    }
}
