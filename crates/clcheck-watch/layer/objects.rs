//! The objects that the application holds.
//!
//! The layer counts references itself, and forgets an object just before the driver frees it. So
//! an address that the driver uses again is never taken for the old object.

use clcheck_opencl::*;

use crate::protocol::Argument;
use crate::records::{Object, Records, Tracked};
use crate::state;
use crate::types::{Created, Handle, Status};

/// Tracks an object if the driver has made it.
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
    if let Some(tracked) = parent.and_then(|parent| objects.get_mut(&parent)) {
        tracked.references += 1;
    }
    objects.insert(handle, Tracked { object, references: 1, parent });
}

/// Reads or changes an object, if it is known. `visit` must not call the driver or the command.
pub fn with<R>(handle: Handle, visit: impl FnOnce(&mut Object) -> Option<R>) -> Option<R> {
    visit(&mut state::records().objects.get_mut(&handle)?.object)
}

/// What an object is as a kernel's argument, if the object is known and can be an argument.
pub fn as_argument(handle: Handle) -> Option<Argument> {
    with(handle, |object| match object {
        Object::Argument(argument) => Some(*argument),
        _ => None,
    })
}

pub fn retain(handle: Handle, next: impl FnOnce() -> Status) -> Status {
    let status = next();
    if status == CL_SUCCESS
        && let Some(tracked) = state::records().objects.get_mut(&handle)
    {
        tracked.references += 1;
    }
    status
}

pub fn release(handle: Handle, next: impl FnOnce() -> Status) -> Status {
    drop_reference(handle);
    next()
}

fn drop_reference(mut handle: Handle) {
    let objects = &mut state::records().objects;
    while let Some(tracked) = objects.get_mut(&handle) {
        tracked.references -= 1;
        if tracked.references > 0 {
            return;
        }
        match objects.remove(&handle).and_then(|tracked| tracked.parent) {
            Some(parent) => handle = parent,
            None => return,
        }
    }
}
