//! Platforms, devices and contexts.

use std::sync::Arc;

use super::lifetimes;
use super::prelude::*;
use crate::devices::in_turn;
use crate::model::{Context, Object};
use crate::protocol::Request;
use crate::report::{Author, Values};
use crate::{devices, overrides};

hooks! {
    clGetPlatformIDs(platforms: Room<Handle>, count: Slot<u32>) -> Status = |check, next| {
        room(check, platforms, count, "platforms");
        let status = check.make(|| overrides::platforms(platforms, count).unwrap_or_else(next));
        if status == CL_PLATFORM_NOT_FOUND_KHR {
            check.settle();
        }
        status
    };
    clGetDeviceIDs(platform: Handle, types: u64, devices: Room<Handle>, count: Slot<u32>) -> Status = |check, next| {
        room(check, devices, count, "devices");
        search(check, types, || overrides::devices(platform, types, devices, count).unwrap_or_else(|| in_turn(next)))
    };
    clCreateSubDevices(device: Handle, properties: Properties<isize>, devices: Room<Handle>, count: Slot<u32>) -> Status = |check, _| {
        partition(check, device, properties, devices.capacity(), devices.is_null());
        let mut made = 0;
        let status = check.make(|| clCreateSubDevices(device, properties, devices, Slot::new(&mut made)));
        if status == CL_SUCCESS {
            count.write(made);
            track_sub_devices(check, device, devices.written(made as usize));
        }
        status
    };
    clGetHostTimer(device: Handle, host: Slot<u64>) -> Status = |check, next| {
        has_timers(check, device);
        check.not_null(host.is_null(), "host_timestamp");
        check.make(next)
    };
    clGetDeviceAndHostTimer(device: Handle, own: Slot<u64>, host: Slot<u64>) -> Status = |check, next| {
        has_timers(check, device);
        check.not_null(own.is_null(), "device_timestamp");
        check.not_null(host.is_null(), "host_timestamp");
        check.make(next)
    };
    clUnloadPlatformCompiler(platform: Handle) -> Status = |check, next| {
        check.require_or(CL_INVALID_PLATFORM, platform != 0, Rule::Null, &[&"platform"]);
        check.make(next)
    };

    clCreateContext(properties: Properties<usize>, devices: List<Handle>, notify: Handle, data: Handle) -> Created = |check, next| {
        context_arguments(check, properties, notify, data);
        let listed = check.full_list(devices, "devices");
        listed.iter().for_each(|device| _ = check.is_device(*device, "devices"));
        check.require_or(CL_INVALID_DEVICE, overrides::share_platform(&listed), Rule::BadValue, &[&"devices of two platforms", &"devices", &"of one platform"]);
        let created = check.make(next);
        track(check, created)
    };
    clCreateContextFromType(properties: Properties<usize>, types: u64, notify: Handle, data: Handle) -> Created = |check, next| {
        context_arguments(check, properties, notify, data);
        let create = |devices: &[Handle]| driver::clCreateContext(properties, List::new(devices), notify, data);
        let created = search(check, types, || overrides::context(&properties.pairs(), types, create).unwrap_or_else(|| in_turn(next)));
        track(check, created)
    };
}

/// Requires that a function which lists things is asked for them or for their count.
pub fn room<T: Copy>(check: &mut Check, room: Room<T>, count: Slot<u32>, name: &str) {
    check.require(room.is_null() || room.capacity() > 0, Rule::BadCount, &[&0, &name, &"not null"]);
    check.require(!room.is_null() || !count.is_null(), Rule::NothingAsked, &[&name]);
}

/// Looks for devices of some types. To find none is no mistake, but a test may then skip itself.
fn search<R: Outcome>(check: &mut Check, types: u64, next: impl FnOnce() -> R) -> R {
    let names: Vec<_> =
        DEVICE_TYPES.0.iter().filter(|(_, bit, _)| types & bit != 0).map(|row| row.0).collect();
    let values: Values = &[&Hex(types), &"device_type", &"some of CL_DEVICE_TYPE_*"];
    check.require_or(CL_INVALID_DEVICE_TYPE, !names.is_empty(), Rule::BadValue, values);
    let outcome = check.make(next);
    let is_found = outcome.status() == CL_SUCCESS;
    if check.is_valid() && (is_found || outcome.status() == CL_DEVICE_NOT_FOUND) {
        check.require(is_found, Rule::NoDevice, &[&names.join(" or ")]);
        if types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU) == CL_DEVICE_TYPE_GPU {
            decisions::tell(Request::GpuSearch { is_found });
        }
    }
    outcome
}

fn has_timers(check: &mut Check, device: Handle) {
    check.device = check.is_device(device, "device").then(|| devices::get(device)).flatten();
    check.needs("a timer that is tied to the host's", |own| own.has_timers);
}

fn context_arguments(
    check: &mut Check,
    properties: Properties<usize>,
    notify: Handle,
    data: Handle,
) {
    let pairs = properties.pairs();
    let known = [CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC];
    check.properties(pairs.iter().map(|[name, _]| *name as u64), &known, CL_INVALID_PROPERTY);
    let has_null = pairs.contains(&[CL_CONTEXT_PLATFORM as usize, 0]);
    check.require_or(CL_INVALID_PLATFORM, !has_null, Rule::Null, &[&"CL_CONTEXT_PLATFORM"]);
    for [_, value] in pairs.iter().filter(|own| own[0] == CL_CONTEXT_INTEROP_USER_SYNC as usize) {
        let values: Values = &[value, &"CL_CONTEXT_INTEROP_USER_SYNC", &"CL_TRUE or CL_FALSE"];
        check.require_or(CL_INVALID_PROPERTY, *value <= 1, Rule::BadValue, values);
    }
    check.require(notify != 0 || data == 0, Rule::DataWithoutCallback, &[]);
}

fn track(check: &mut Check, created: Created) -> Created {
    if created.handle == 0 {
        return created;
    }
    let handles = devices::of_context(created.handle);
    let devices: Vec<_> = handles.iter().filter_map(|own| devices::get(*own)).collect();
    let made = Author { device: devices.first().cloned(), ..check.author() };
    let mut model = state::model();
    let id = model.new_id();
    let is_sub_device = |own: &(_, &mut Object)| own.1.kind == Kind::Device;
    let parts: Vec<_> =
        handles.iter().filter_map(|own| Some(model.find(*own).filter(is_sub_device)?.0)).collect();
    let context = Some(Arc::new(Context { id, devices }));
    model.insert(
        id,
        created.handle,
        Object::new(Kind::Context, made, context, Details::None, parts),
    );
    created
}

fn partition(
    check: &mut Check,
    device: Handle,
    properties: Properties<isize>,
    room: usize,
    is_counting: bool,
) {
    check.device = check.is_device(device, "in_device").then(|| devices::get(device)).flatten();
    check.not_null(properties.is_null(), "properties");
    let Some(device) = check.device.clone() else { return };
    check.needs("sub-devices", |own| own.has(CL_DEVICE_PARTITION_MAX_SUB_DEVICES));
    let units = device.number(CL_DEVICE_MAX_COMPUTE_UNITS).map_or(isize::MAX, |own| own as isize);
    let words = properties.words(1);
    if let (Some(scheme), Some(offered)) = (words.first(), &device.partitions) {
        check.require_or(
            CL_INVALID_VALUE,
            offered.contains(&(*scheme as usize)),
            Rule::Lacks,
            &[&"this way of partitioning"],
        );
    }
    let count = match words.split_first().map(|(scheme, rest)| (*scheme as u32, rest)) {
        Some((CL_DEVICE_PARTITION_EQUALLY, [size])) if *size > 0 => (units / size) as usize,
        Some((CL_DEVICE_PARTITION_BY_COUNTS, sizes)) => {
            let total = sizes.iter().fold(0isize, |total, size| total.saturating_add(*size));
            let is_met = total <= units && sizes.iter().all(|size| *size > 0);
            let (given, wanted) =
                (format!("the counts {sizes:?}"), format!("positive, and at most {units} in all"));
            check.require_or(
                CL_INVALID_DEVICE_PARTITION_COUNT,
                is_met,
                Rule::BadValue,
                &[&given, &"properties", &wanted],
            );
            sizes.len()
        }
        _ => 0,
    };
    check.value(is_counting || room >= count, "num_devices", room, &format!("at least {count}"));
}

fn track_sub_devices(check: &mut Check, parent: Handle, made: List<Handle>) {
    let parent =
        state::model().find(parent).filter(|(_, own)| own.kind == Kind::Device).map(|(id, _)| id);
    for handle in made.to_vec().unwrap_or_default() {
        state::model().devices.remove(&handle);
        lifetimes::track(
            check,
            Created { handle, status: CL_SUCCESS },
            Kind::Device,
            Details::None,
            parent,
        );
    }
}
