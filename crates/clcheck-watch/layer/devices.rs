//! Real devices, and the command's numbers for them.

use crate::cl::{self, Created, Handle, Outcome};
use crate::objects::{self, Object};
use crate::protocol::{DeviceId, DeviceName, Reply, Request};
use crate::{connection, decisions, driver};

/// The device that a sub-device is a part of, or else the device itself.
pub fn root(mut device: Handle) -> Handle {
    while let Some(parent) = driver::word(driver::device_info, device, cl::DEVICE_PARENT_DEVICE)
        && parent != 0
        && parent != device
    {
        device = parent;
    }
    device
}

pub fn name(device: Handle) -> Option<DeviceName> {
    let platform = driver::word(driver::device_info, device, cl::DEVICE_PLATFORM)?;
    Some(DeviceName {
        platform: driver::text(driver::platform_info, platform, cl::PLATFORM_NAME).trim().into(),
        device: driver::text(driver::device_info, device, cl::DEVICE_NAME).trim().into(),
    })
}

fn known_id(device: Handle) -> Option<DeviceId> {
    objects::with(device, |object| match object {
        Object::Device(id) => Some(*id),
        _ => None,
    })
}

/// A device's number. A sub-device has that of its root.
pub fn id(device: Handle) -> Option<DeviceId> {
    if let Some(id) = known_id(device) {
        return Some(id);
    }
    let device = root(device);
    if let Some(id) = known_id(device) {
        return Some(id);
    }
    let Reply::Id { id } = connection::ask(&Request::Device { name: name(device)? })? else {
        return None;
    };
    objects::add(Created { handle: device, status: cl::SUCCESS }, Object::Device(id), None);
    Some(id)
}

/// The distinct numbers of some devices, unless there are none or one is not valid.
pub fn ids(devices: &[Handle]) -> Option<Vec<DeviceId>> {
    let mut ids: Vec<_> = devices.iter().map(|device| id(*device)).collect::<Option<_>>()?;
    ids.sort_unstable();
    ids.dedup();
    if ids.is_empty() { None } else { Some(ids) }
}

/// Tells the command how a search for a GPU went, since a test may skip itself if there is none.
pub fn searched<R: Outcome>(types: u64, outcome: R) -> R {
    let wants_gpu = types & (cl::DEVICE_TYPE_GPU | cl::DEVICE_TYPE_CPU) == cl::DEVICE_TYPE_GPU;
    if wants_gpu && matches!(outcome.status(), cl::SUCCESS | cl::DEVICE_NOT_FOUND) {
        decisions::tell(Request::GpuSearch { is_found: outcome.status() == cl::SUCCESS });
    }
    outcome
}

pub fn of_context(context: Handle) -> Vec<Handle> {
    driver::handles(driver::context_info, context, cl::CONTEXT_DEVICES)
}

pub fn of_program(program: Handle) -> Vec<Handle> {
    driver::handles(driver::program_info, program, cl::PROGRAM_DEVICES)
}

pub fn of_queue(queue: Handle) -> Option<DeviceId> {
    id(driver::word(driver::queue_info, queue, cl::QUEUE_DEVICE)?)
}
