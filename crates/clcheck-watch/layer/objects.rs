//! The objects that the application holds.
//!
//! The layer counts references itself, and forgets an object just before the driver frees it. So
//! an address that the driver uses again is never taken for the old object.

use crate::cl::{self, Created, Handle, Status};
use crate::kernels::Kernel;
use crate::programs::Program;
use crate::protocol::{Argument, DeviceId};
use crate::state::{self, Records};

pub enum Object {
    /// A buffer, or anything else that can be given to a kernel.
    Argument(Argument),
    Program(Box<Program>),
    Kernel(Box<Kernel>),
    /// A device that is no part of another. It lasts as long as the process.
    Device(DeviceId),
}

pub struct Entry {
    object: Object,
    /// The application's references, and one for each object that has this one as its parent.
    references: usize,
    /// What it keeps alive, and a query can give back: a kernel's program or a sub-buffer's buffer.
    parent: Option<Handle>,
}

/// Keeps an object if the driver has made it.
pub fn add(created: Created, object: Object, parent: Option<Handle>) -> Created {
    insert(&mut state::records(), created.handle, object, parent);
    created
}

pub fn insert(records: &mut Records, handle: Handle, object: Object, parent: Option<Handle>) {
    if handle == 0 {
        return;
    }
    let objects = &mut records.objects;
    let parent = parent.filter(|parent| objects.contains_key(parent));
    if let Some(entry) = parent.and_then(|parent| objects.get_mut(&parent)) {
        entry.references += 1;
    }
    objects.insert(handle, Entry { object, references: 1, parent });
}

/// Reads or changes an object, if it is known. `visit` must not call the driver or the command.
pub fn with<R>(handle: Handle, visit: impl FnOnce(&mut Object) -> Option<R>) -> Option<R> {
    visit(&mut state::records().objects.get_mut(&handle)?.object)
}

pub fn retain(handle: Handle, next: impl FnOnce() -> Status) -> Status {
    let status = next();
    if status == cl::SUCCESS
        && let Some(entry) = state::records().objects.get_mut(&handle)
    {
        entry.references += 1;
    }
    status
}

pub fn release(handle: Handle, next: impl FnOnce() -> Status) -> Status {
    drop_reference(handle);
    next()
}

fn drop_reference(mut handle: Handle) {
    let objects = &mut state::records().objects;
    while let Some(entry) = objects.get_mut(&handle) {
        entry.references -= 1;
        if entry.references > 0 {
            return;
        }
        match objects.remove(&handle).and_then(|entry| entry.parent) {
            Some(parent) => handle = parent,
            None => return,
        }
    }
}
