//! Retaining and releasing, and the callbacks for an object's end.

use super::prelude::*;
use crate::host_memory;
use crate::model::{Id, Model, Object};

hooks! {
    clRetainContext(own: Handle) -> Status = |check, next| retain(check, own, Kind::Context, "context", next);
    clReleaseContext(own: Handle) -> Status = |check, next| release(check, own, Kind::Context, "context", next);
    clRetainCommandQueue(own: Handle) -> Status = |check, next| retain(check, own, Kind::Queue, "command_queue", next);
    clReleaseCommandQueue(own: Handle) -> Status = |check, next| release(check, own, Kind::Queue, "command_queue", next);
    clRetainMemObject(own: Handle) -> Status = |check, next| retain(check, own, Kind::Memory, "memobj", next);
    clReleaseMemObject(own: Handle) -> Status = |check, next| release(check, own, Kind::Memory, "memobj", next);
    clRetainSampler(own: Handle) -> Status = |check, next| retain(check, own, Kind::Sampler, "sampler", next);
    clReleaseSampler(own: Handle) -> Status = |check, next| release(check, own, Kind::Sampler, "sampler", next);
    clRetainProgram(own: Handle) -> Status = |check, next| retain(check, own, Kind::Program, "program", next);
    clReleaseProgram(own: Handle) -> Status = |check, next| release(check, own, Kind::Program, "program", next);
    clRetainKernel(own: Handle) -> Status = |check, next| retain(check, own, Kind::Kernel, "kernel", next);
    clReleaseKernel(own: Handle) -> Status = |check, next| release(check, own, Kind::Kernel, "kernel", next);
    clRetainEvent(own: Handle) -> Status = |check, next| retain(check, own, Kind::Event, "event", next);
    clReleaseEvent(own: Handle) -> Status = |check, next| release(check, own, Kind::Event, "event", next);
    // A root device has no count.
    clRetainDevice(own: Handle) -> Status = |check, next| match is_counted(check, own) {
        true => retain(check, own, Kind::Device, "device", next),
        false => check.make(next),
    };
    clReleaseDevice(own: Handle) -> Status = |check, next| match is_counted(check, own) {
        true => release(check, own, Kind::Device, "device", next),
        false => check.make(next),
    };

    clSetContextDestructorCallback(context: Handle, notify: Handle, data: Handle) -> Status = |check, next| {
        check.object(context, Kind::Context, "context");
        check.not_null(notify == 0, "pfn_notify");
        check.make(next)
    };
    clSetProgramReleaseCallback(program: Handle, notify: Handle, data: Handle) -> Status = |check, next| {
        check.object(program, Kind::Program, "program");
        check.not_null(notify == 0, "pfn_notify");
        check.make(next)
    };
    clSetMemObjectDestructorCallback(memory: Handle, notify: Handle, data: Handle) -> Status = |check, next| {
        let memory = super::buffers::memory(check, memory, "memobj");
        if let (Some(memory), true) = (memory, check.not_null(notify == 0, "pfn_notify")) {
            expect_destructor(memory.storage);
        }
        check.make(next)
    };
}

/// Tracks an object that the driver has made in the call's context, and that keeps `others` alive.
pub fn track(
    check: &mut Check,
    created: Created,
    kind: Kind,
    details: Details,
    others: impl IntoIterator<Item = Id>,
) -> Created {
    let object = Object::new(kind, check.author(), check.context().cloned(), details, others);
    state::model().add(created.handle, object);
    created
}

fn is_counted(check: &mut Check, device: Handle) -> bool {
    check.is_device(device, "device")
        && state::model().find(device).is_some_and(|(_, own)| own.kind == Kind::Device)
}

fn retain(
    check: &mut Check,
    handle: Handle,
    kind: Kind,
    name: &'static str,
    next: impl FnOnce() -> Status,
) -> Status {
    let id = check.object(handle, kind, name);
    let status = check.make(next);
    if let (Some(id), CL_SUCCESS) = (id, status)
        && let Some(object) = state::model().objects.get_mut(&id)
    {
        object.references += 1;
    }
    status
}

pub fn release(
    check: &mut Check,
    handle: Handle,
    kind: Kind,
    name: &'static str,
    next: impl FnOnce() -> Status,
) -> Status {
    let id = check.object(handle, kind, name);
    if let Some(status) = check.refusal() {
        return status;
    }
    let mut model = state::model();
    if let Some((id, object)) = id.and_then(|id| Some((id, model.objects.get_mut(&id)?))) {
        // The driver would take the reference of the object that keeps this one alive.
        if object.references == 0 {
            check
                .author()
                .report(Rule::KeptAlive, &[&kind.noun(), &name])
                .labelled(object.lifetime())
                .tell();
            return CL_SUCCESS;
        }
        object.release(|| check.site());
        collect(&mut model, id);
    }
    drop(model);
    next()
}

/// Ends the objects that nothing keeps alive any more, beginning with this one.
pub fn collect(model: &mut Model, id: Id) {
    for (id, kind, details) in model.collect(id) {
        if kind == Kind::Context {
            model.host.report_end(Some(id));
        }
        let Details::Memory(memory) = details else { continue };
        if kind == Kind::Svm {
            model.svm.remove(&memory.handle);
        }
        let Some(storage) = model.storages.remove(&id) else { continue };
        storage.report_end();
        let mappings = storage.mappings.iter().map(|own| &own.host);
        mappings
            .chain(storage.host.as_ref().map(|own| &own.range))
            .for_each(|range| model.host.unshare(range));
        if let Some(bytes) = storage.counted_on.and_then(|device| model.allocated.get_mut(&device))
        {
            *bytes -= memory.size as u64;
        }
    }
}

/// Notes that OpenCL has given the application a handle, which it may use while the object lives.
pub fn give_back(handle: Handle) {
    if let Some((_, object)) = state::model().find(handle) {
        object.is_given_back = true;
    }
}

/// The callback tells the application that the object's commands have ended, unseen by the layer.
fn expect_destructor(storage: Id) {
    host_memory::let_through(|_| true);
    let mut model = state::model();
    model.host.trust_all();
    if let Some(storage) = model.storages.get_mut(&storage) {
        storage.has_destructor = true;
    }
}
