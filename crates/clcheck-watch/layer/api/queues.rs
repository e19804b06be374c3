//! Queues, and the commands that only order others.

use super::lifetimes;
use super::prelude::*;
use crate::command::clock_of;
use crate::host_memory;
use crate::model::Queue;

const OF_HOST: u64 = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
/// The bits that neither the specification nor a vendor uses.
const UNUSED: u64 = 0xFFF0;

hooks! {
    clCreateCommandQueue(context: Handle, device: Handle, properties: u64) -> Created = |check, next| {
        check.value(properties & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == 0, "properties", Hex(properties), "for a queue on the host");
        create(check, context, device, properties, next)
    };
    clCreateCommandQueueWithProperties(context: Handle, device: Handle, properties: Properties<u64>) -> Created = |check, next| {
        let pairs = properties.pairs();
        check.properties(pairs.iter().map(|[name, _]| *name), &[CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE], CL_INVALID_VALUE);
        let given = |wanted: u32| pairs.iter().find(|[name, _]| *name == u64::from(wanted)).map(|[_, value]| *value);
        let bits = given(CL_QUEUE_PROPERTIES).unwrap_or(0);
        let is_sized = given(CL_QUEUE_SIZE).is_some();
        check.require(!is_sized || bits & CL_QUEUE_ON_DEVICE != 0, Rule::MissingFlag, &[&"CL_QUEUE_SIZE", &"CL_QUEUE_ON_DEVICE"]);
        create(check, context, device, bits, next)
    };
    clSetCommandQueueProperty(queue: Handle, properties: u64, enables: u32, old: Slot<u64>) -> Status = |check, next| {
        let id = check.object(queue, Kind::Queue, "command_queue");
        check.value(properties & !OF_HOST == 0, "properties", Hex(properties), "some of CL_QUEUE_*_ENABLE");
        // OpenCL 1.1 withdrew it, and the drivers that stand in crash on it.
        let status = check.make(|| if state::overrides().is_some() { CL_INVALID_OPERATION } else { next() });
        if let (Some(id), CL_SUCCESS) = (id, status) && let Some(Details::Queue(own)) = state::model().details(id) {
            own.properties = if enables != 0 { own.properties | properties } else { own.properties & !properties };
        }
        status
    };
    clSetDefaultDeviceCommandQueue(context: Handle, device: Handle, queue: Handle) -> Status = |check, next| {
        check.object(context, Kind::Context, "context");
        check.device = check.own_device(device, "device", "context");
        let replaces = |bits: u64| bits & CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT != 0;
        check.needs("a replaceable default queue", |own| own.number(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES).map(replaces));
        check.object(queue, Kind::Queue, "command_queue");
        check.make(next)
    };

    clFlush(queue: Handle) -> Status = |check, next| {
        check.object(queue, Kind::Queue, "command_queue");
        check.make(next)
    };
    clFinish(queue: Handle) -> Status = |check, next| {
        let enqueued = check.read(queue, Kind::Queue, "command_queue", |_, object| match &object.details {
            Details::Queue(own) => Some(own.order.all.clone()),
            _ => None,
        });
        let status = check.make(next);
        enqueued.iter().filter(|_| status == CL_SUCCESS).for_each(host_memory::observe);
        status
    };

    clEnqueueMarker(queue: Handle, event: Slot<Handle>) -> Status = |check, next| {
        check.not_null(event.is_null(), "event");
        mark(check, queue, List::NULL, event, false, next)
    };
    clEnqueueBarrier(queue: Handle) -> Status = |check, next| mark(check, queue, List::NULL, Slot::NULL, true, next);
    clEnqueueWaitForEvents(queue: Handle, events: List<Handle>) -> Status = |check, next| {
        let listed = check.full_list(events, "event_list");
        clock_of(check, &listed, "event_list", CL_INVALID_EVENT);
        mark(check, queue, events, Slot::NULL, true, next)
    };
    clEnqueueMarkerWithWaitList(queue: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |check, next| mark(check, queue, waits, event, false, next);
    clEnqueueBarrierWithWaitList(queue: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status
        = |check, next| mark(check, queue, waits, event, true, next);
}

fn create(
    check: &mut Check,
    context: Handle,
    device: Handle,
    properties: u64,
    next: impl FnOnce() -> Created,
) -> Created {
    check.object(context, Kind::Context, "context");
    check.device = check.own_device(device, "device", "context");
    check.value(properties & UNUSED == 0, "properties", Hex(properties), "some of CL_QUEUE_*");
    let name = |bit| QUEUE_PROPERTIES.name(bit).unwrap_or_default();
    for (bit, needed) in [
        (CL_QUEUE_ON_DEVICE_DEFAULT, CL_QUEUE_ON_DEVICE),
        (CL_QUEUE_ON_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    ] {
        check.require(
            properties & bit == 0 || properties & needed != 0,
            Rule::MissingFlag,
            &[&name(bit), &name(needed)],
        );
    }
    let is_on_device = properties & CL_QUEUE_ON_DEVICE != 0;
    let query = if is_on_device {
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
    } else {
        CL_DEVICE_QUEUE_PROPERTIES
    };
    let lacking = check
        .device
        .as_ref()
        .and_then(|own| own.number(query))
        .map_or(0, |offered| properties & OF_HOST & !offered);
    let what = if is_on_device { CL_QUEUE_ON_DEVICE } else { lacking & lacking.wrapping_neg() };
    check.require_or(CL_INVALID_QUEUE_PROPERTIES, lacking == 0, Rule::Lacks, &[&name(what)]);

    let created = check.make(next);
    // A device has one default queue, which is retained when it is asked for again.
    if let Some((_, known)) =
        state::model().find(created.handle).filter(|(_, own)| is_on_device && own.references > 0)
    {
        known.references += 1;
        return created;
    }
    let queue = Queue {
        device: check.device.clone(),
        properties,
        order: Default::default(),
        workspace: Default::default(),
    };
    lifetimes::track(check, created, Kind::Queue, Details::Queue(queue.into()), None)
}

/// Enqueues a marker or a barrier. With no wait list, it follows all of its queue's commands.
fn mark(
    check: &mut Check,
    queue: Handle,
    waits: List<Handle>,
    event: Slot<Handle>,
    is_barrier: bool,
    next: impl FnOnce() -> Status,
) -> Status {
    let mut command = Command::new(check, queue, waits, event);
    command.role.follows_all |= waits.count() == 0;
    command.role.is_barrier = is_barrier;
    command.submit(next)
}
