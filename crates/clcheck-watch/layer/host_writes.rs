//! Keeps Oclgrind from taking what the host has written for uninitialised.
//!
//! Oclgrind 21.10 knows a buffer to be written only if one plain write covers all of it. It misses
//! fills, `CL_MEM_USE_HOST_PTR` and most mappings, and a partial write makes it forget the rest. So
//! before a launch, each buffer that the host has written to is mapped whole for writing and
//! unmapped, which changes no byte. A buffer that the host never touched is still tracked.

use clcheck_opencl::*;

use crate::driver;
use crate::objects;
use crate::pointers::{List, Slot};
use crate::protocol::Argument;
use crate::state::{self, SETUP};
use crate::types::{Created, Handle, Status};

fn is_on() -> bool {
    SETUP.get().is_some_and(|setup| setup.finds_uninitialised)
}

/// Notes the outcome of a command that writes to a buffer.
pub fn note_write(buffer: Handle, status: Status) -> Status {
    if is_on() && status == CL_SUCCESS {
        let whole = whole(buffer);
        state::records().written_buffers.insert(whole);
    }
    status
}

pub fn note_mapping(buffer: Handle, flags: u64, created: Created) -> Created {
    if flags != CL_MAP_READ {
        note_write(buffer, created.status);
    }
    created
}

/// Notes the outcome of `clSetKernelArg`.
pub fn note_argument(kernel: Handle, index: u32, value: List<u8>, status: Status) -> Status {
    if is_on() && status == CL_SUCCESS {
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
        let flags =
            driver::fixed(driver::clGetMemObjectInfo, buffer, CL_MEM_FLAGS).map(u64::from_ne_bytes);
        let was_written = state::records().written_buffers.remove(&buffer);
        if was_written || flags.is_some_and(|flags| flags & CL_MEM_USE_HOST_PTR != 0) {
            marks.extend(mark(queue, buffer, waits));
        }
    }
    if marks.is_empty() {
        return next(waits);
    }
    let events = [waits.to_vec().unwrap_or_default(), marks.clone()].concat();
    let status = next(List::new(&events));
    for event in marks {
        driver::clReleaseEvent(event);
    }
    status
}

fn is_buffer(handle: Handle) -> bool {
    matches!(objects::as_argument(handle), Some(Argument::Buffer { .. }))
}

/// The buffer itself, or a sub-buffer's parent.
fn whole(buffer: Handle) -> Handle {
    let parent = driver::word(driver::clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    parent.filter(|&parent| parent != 0).unwrap_or(buffer)
}

/// Enqueues two commands that leave a buffer as it is, and returns the event of the second.
fn mark(queue: Handle, buffer: Handle, waits: List<Handle>) -> Option<Handle> {
    let size = driver::word(driver::clGetMemObjectInfo, buffer, CL_MEM_SIZE)?;
    let (mut first, mut second) = ([0], 0);
    let event = Slot::new(&mut first[0]);
    let map = driver::clEnqueueMapBuffer(queue, buffer, 0, CL_MAP_WRITE, 0, size, waits, event);
    if map.status == CL_SUCCESS {
        let (after, event) = (List::new(&first), Slot::new(&mut second));
        driver::clEnqueueUnmapMemObject(queue, buffer, map.handle, after, event);
    } else {
        // The host may not map this buffer, so copy it to a spare buffer and back.
        let context = driver::word(driver::clGetMemObjectInfo, buffer, CL_MEM_CONTEXT)?;
        let spare = driver::clCreateBuffer(context, 0, size, 0).handle;
        driver::clEnqueueCopyBuffer(queue, buffer, spare, 0, 0, size, waits, event);
        if first != [0] {
            let (after, event) = (List::new(&first), Slot::new(&mut second));
            driver::clEnqueueCopyBuffer(queue, spare, buffer, 0, 0, size, after, event);
        }
        driver::clReleaseMemObject(spare);
    }
    driver::clReleaseEvent(first[0]);
    Some(second).filter(|&event| event != 0)
}
