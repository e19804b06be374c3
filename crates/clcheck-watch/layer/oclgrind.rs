//! Keeps Oclgrind from taking what the host has written for uninitialised.
//!
//! Oclgrind 21.10 knows a buffer to be written only if one plain write covers all of it. It misses
//! fills, `CL_MEM_USE_HOST_PTR` and most mappings, and a partial write makes it forget the rest. So
//! before a launch, each buffer that the host has written to is mapped whole for writing and
//! unmapped, which changes no byte. A buffer that the host never touched is still tracked.

use clcheck_opencl::*;

use crate::driver;
use crate::model::Details;
use crate::model::Id;
use crate::model::memory::Shape;
use crate::pointers::{List, Slot};
use crate::state::{self, SETUP};
use crate::types::{Handle, Status};

/// Calls `next` with the events to wait for, after the commands that mark these storages.
pub fn launch(
    queue: Handle,
    storages: &[Id],
    waits: List<Handle>,
    next: impl FnOnce(List<Handle>) -> Status,
) -> Status {
    if !SETUP.get().is_some_and(|setup| setup.finds_uninitialised) || !waits.is_consistent() {
        return next(waits);
    }
    // An application that has closed the socket may have closed Oclgrind's log too.
    state::connection().repair();
    let written = |id: &Id| {
        let mut model = state::model();
        let is_written = std::mem::take(&mut model.storages.get_mut(id)?.is_newly_written);
        match model.details(*id)? {
            Details::Memory(own) if is_written && own.shape == Shape::Buffer => Some(own.handle),
            _ => None,
        }
    };
    let marks: Vec<_> = storages
        .iter()
        .filter_map(written)
        .filter_map(|buffer| mark(queue, buffer, waits))
        .collect();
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
