//! What extensions make and do. Their own functions go straight to the driver.

use super::buffers::{self, NewMemory};
use super::lifetimes;
use super::prelude::*;
use crate::host_memory;
use crate::model::memory::Shape;
use crate::protocol::{Request, Unseen};

/// A part of a function's name, and the kind of object that such a function makes.
const MAKERS: [(&str, Option<Kind>); 9] = [
    ("clCreateCommandBuffer", None),
    ("clCreateSemaphore", None),
    ("clCreateCommandQueue", Some(Kind::Queue)),
    ("clCreateEvent", Some(Kind::Event)),
    ("clCreateProgram", Some(Kind::Program)),
    ("clCreateSubDevices", Some(Kind::Device)),
    ("clEnqueue", Some(Kind::Event)),
    ("clCreate", Some(Kind::Memory)),
    ("clImport", Some(Kind::Memory)),
];

hooks! {
    clGetExtensionFunctionAddress(name: Text) -> Handle = |check, next| look_up(check, name, next);
    clGetExtensionFunctionAddressForPlatform(platform: Handle, name: Text) -> Handle = |check, next| look_up(check, name, next);

    clCreateFromGLBuffer(context: Handle, flags: u64, buffer: u32) -> Created = |check, next| foreign(check, context, flags, next);
    clCreateFromGLRenderbuffer(context: Handle, flags: u64, buffer: u32) -> Created = |check, next| foreign(check, context, flags, next);
    clCreateFromGLTexture(context: Handle, flags: u64, target: u32, level: i32, texture: u32) -> Created = |check, next| foreign(check, context, flags, next);
    clCreateFromGLTexture2D(context: Handle, flags: u64, target: u32, level: i32, texture: u32) -> Created = |check, next| foreign(check, context, flags, next);
    clCreateFromGLTexture3D(context: Handle, flags: u64, target: u32, level: i32, texture: u32) -> Created = |check, next| foreign(check, context, flags, next);
    clCreateFromEGLImageKHR(context: Handle, display: Handle, image: Handle, flags: u64, properties: Handle) -> Created = |check, next| foreign(check, context, flags, next);
    clCreateEventFromGLsyncKHR(context: Handle, sync: Handle) -> Created = |check, next| foreign_event(check, context, next);
    clCreateEventFromEGLSyncKHR(context: Handle, sync: Handle, display: Handle) -> Created = |check, next| foreign_event(check, context, next);
    clEnqueueAcquireGLObjects(queue: Handle, objects: List<Handle>, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| Command::new(check, queue, waits, event).submit(next);
    clEnqueueReleaseGLObjects(queue: Handle, objects: List<Handle>, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| Command::new(check, queue, waits, event).submit(next);
    clEnqueueAcquireEGLObjectsKHR(queue: Handle, objects: List<Handle>, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| Command::new(check, queue, waits, event).submit(next);
    clEnqueueReleaseEGLObjectsKHR(queue: Handle, objects: List<Handle>, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| Command::new(check, queue, waits, event).submit(next);
}

/// Notes what the application can do unseen, once it has the address of an extension's function.
fn look_up(check: &mut Check, name: Text, next: impl FnOnce() -> Handle) -> Handle {
    let (address, name) = (check.make(next), name.lossy());
    check.settle();
    if address == 0 {
        if crate::overrides::may_have_function(&name) {
            check.author().report(Rule::NoAnswer, &[&name]).tell();
        }
        return address;
    }
    let kind = MAKERS.iter().find(|(start, _)| name.starts_with(start)).and_then(|(_, kind)| *kind);
    let enqueues = name.starts_with("clEnqueue");
    let mut model = state::model();
    let new_kind = kind.filter(|kind| !model.unseen_kinds.contains(kind));
    model.unseen_kinds.extend(new_kind);
    model.has_unseen_arguments |= name.starts_with("clSetKernelArg");
    model.has_unseen_commands |= enqueues;
    drop(model);
    if enqueues || name.starts_with("clSetKernelArg") {
        host_memory::open_to_kernels();
    }
    if name.starts_with("clCommandNDRangeKernel") {
        decisions::tell(Request::Unseen { what: Unseen::CommandBuffers });
    } else if enqueues {
        decisions::tell(Request::Unseen { what: Unseen::Commands });
    }
    address
}

fn foreign(
    check: &mut Check,
    context: Handle,
    flags: u64,
    next: impl FnOnce() -> Created,
) -> Created {
    check.object(context, Kind::Context, "context");
    let created = check.make(next);
    buffers::track(check, created, NewMemory::new(Shape::Unknown, flags, 0))
}

/// The application may end such an event at any time, as it may a user event.
fn foreign_event(check: &mut Check, context: Handle, next: impl FnOnce() -> Created) -> Created {
    check.object(context, Kind::Context, "context");
    host_memory::open_to_kernels();
    let created = check.make(next);
    lifetimes::track(check, created, Kind::Event, Details::None, None)
}
