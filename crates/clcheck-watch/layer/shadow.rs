//! Keeps Oclgrind from taking what the host has stored for uninitialised.
//!
//! Oclgrind 21.10 knows a buffer to be written only if one plain write covers all of it. It misses
//! fills, `CL_MEM_USE_HOST_PTR` and most mappings, and a partial write makes it forget the rest. So
//! before a launch, each buffer that the host has stored in is mapped whole for writing and
//! unmapped, which changes no byte. A buffer that the host never touched is still tracked.

use crate::cl::{self, Handle, Status};
use crate::objects::{self, Object};
use crate::pointers::{List, Slot};
use crate::protocol::Argument;
use crate::state::{self, SETUP};
use crate::{driver, table};

const MEM_FLAGS: u32 = 0x1101;
const MEM_CONTEXT: u32 = 0x1106;
const MEM_ASSOCIATED_MEMOBJECT: u32 = 0x1107;
const MEM_USE_HOST_PTR: u64 = 1 << 3;
const MAP_READ: u64 = 1;
const MAP_WRITE: u64 = 2;

fn is_on() -> bool {
    SETUP.get().is_some_and(|setup| setup.finds_uninitialised)
}

/// Notes the outcome of a command that stores in a buffer.
pub fn stored(buffer: Handle, status: Status) -> Status {
    if is_on() && status == cl::SUCCESS {
        let whole = whole(buffer);
        state::records().stored_buffers.insert(whole);
    }
    status
}

pub fn mapped(buffer: Handle, flags: u64, created: cl::Created) -> cl::Created {
    if flags != MAP_READ {
        stored(buffer, created.status);
    }
    created
}

/// Notes the outcome of `clSetKernelArg`.
pub fn set(kernel: Handle, index: u32, value: List<u8>, status: Status) -> Status {
    if is_on() && status == cl::SUCCESS {
        match value.to_handle().filter(|&handle| is_buffer(handle)) {
            Some(buffer) => state::records().kernel_buffers.insert((kernel, index), buffer),
            None => state::records().kernel_buffers.remove(&(kernel, index)),
        };
    }
    status
}

/// Calls `next` with the events to wait for, after the commands that mark the kernel's buffers.
pub fn launch(
    queue: Handle,
    kernel: Handle,
    waits: List<Handle>,
    next: impl FnOnce(List<Handle>) -> Status,
) -> Status {
    if !is_on() || !waits.is_consistent() {
        return next(waits);
    }
    // An application that has closed the socket may have closed Oclgrind's log too.
    state::connection().repair();
    let indices = (kernel, 0)..=(kernel, u32::MAX);
    let buffers: Vec<Handle> =
        state::records().kernel_buffers.range(indices).map(|(_, each)| *each).collect();
    let mut marks = Vec::new();
    for buffer in buffers.into_iter().filter(|&buffer| is_buffer(buffer)).map(whole) {
        let flags = driver::fixed(driver::memory_info, buffer, MEM_FLAGS).map(u64::from_ne_bytes);
        let was_stored = state::records().stored_buffers.remove(&buffer);
        if was_stored || flags.is_some_and(|flags| flags & MEM_USE_HOST_PTR != 0) {
            marks.extend(mark(queue, buffer, waits));
        }
    }
    if marks.is_empty() {
        return next(waits);
    }
    let events = [waits.to_vec().unwrap_or_default(), marks.clone()].concat();
    let status = next(List::new(&events));
    for event in marks {
        driver::release_event(event);
    }
    status
}

fn is_buffer(handle: Handle) -> bool {
    let is_one =
        |object: &mut Object| Some(matches!(object, Object::Argument(Argument::Buffer { .. })));
    objects::with(handle, is_one) == Some(true)
}

/// The buffer itself, or the one that it is a part of.
fn whole(buffer: Handle) -> Handle {
    let parent = driver::word(driver::memory_info, buffer, MEM_ASSOCIATED_MEMOBJECT);
    parent.filter(|&parent| parent != 0).unwrap_or(buffer)
}

/// Enqueues two commands that leave a buffer as it is, and returns the event of the second.
#[allow(unsafe_code)]
fn mark(queue: Handle, buffer: Handle, waits: List<Handle>) -> Option<Handle> {
    let size = driver::word(driver::memory_info, buffer, cl::MEM_SIZE)?;
    let (count, waits) = (waits.count() as u32, waits.start());
    let (mut first, mut second) = ([0], 0);
    // SAFETY: each list of events has its count, and the only host pointer is the driver's mapping.
    unsafe {
        let event = Slot::new(&mut first[0]);
        let map = table::map_buffer(queue, buffer, 0, MAP_WRITE, 0, size, count, waits, event);
        if map.status == cl::SUCCESS {
            let after = List::new(&first).start();
            table::unmap(queue, buffer, map.handle, 1, after, Slot::new(&mut second));
        } else {
            // The host may not map this buffer, so it is copied there and back.
            let context = driver::word(driver::memory_info, buffer, MEM_CONTEXT)?;
            let spare = table::create_buffer(context, 0, size, 0).handle;
            table::copy_buffer(queue, buffer, spare, 0, 0, size, count, waits, event);
            if first != [0] {
                let (after, event) = (List::new(&first).start(), Slot::new(&mut second));
                table::copy_buffer(queue, spare, buffer, 0, 0, size, 1, after, event);
            }
            table::release_memory(spare);
        }
    }
    driver::release_event(first[0]);
    Some(second).filter(|&event| event != 0)
}
