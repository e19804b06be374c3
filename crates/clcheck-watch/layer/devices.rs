//! Real devices, and the command's numbers for them.

use clcheck_opencl::*;

use crate::objects;
use crate::protocol::{DeviceId, DeviceName, Reply, Request};
use crate::records::Object;
use crate::types::{Created, Handle, Outcome};
use crate::{decisions, driver, state};

/// The device that a sub-device is a part of, or else the device itself.
pub fn root(mut device: Handle) -> Handle {
    while let Some(parent) =
        driver::word(driver::clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE.number)
        && parent != 0
        && parent != device
    {
        device = parent;
    }
    device
}

pub fn name(device: Handle) -> Option<DeviceName> {
    let platform = driver::word(driver::clGetDeviceInfo, device, CL_DEVICE_PLATFORM.number)?;
    Some(DeviceName {
        platform: driver::text(driver::clGetPlatformInfo, platform, CL_PLATFORM_NAME.number)
            .trim()
            .into(),
        device: driver::text(driver::clGetDeviceInfo, device, CL_DEVICE_NAME.number).trim().into(),
    })
}

fn known_id(device: Handle) -> Option<DeviceId> {
    objects::with(device, |object| match object {
        Object::Device(id) => Some(*id),
        _ => None,
    })
}

/// A device's number. A sub-device has the number of its root device.
pub fn id(device: Handle) -> Option<DeviceId> {
    if let Some(id) = known_id(device) {
        return Some(id);
    }
    let device = root(device);
    if let Some(id) = known_id(device) {
        return Some(id);
    }
    let Reply::Id { id } = state::ask(&Request::Device { name: name(device)? })? else {
        return None;
    };
    objects::add(Created { handle: device, status: CL_SUCCESS }, Object::Device(id), None);
    Some(id)
}

/// The distinct numbers of some devices, unless the list is empty or a device is not valid.
pub fn ids(devices: &[Handle]) -> Option<Vec<DeviceId>> {
    let mut ids: Vec<_> = devices.iter().map(|device| id(*device)).collect::<Option<_>>()?;
    ids.sort_unstable();
    ids.dedup();
    if ids.is_empty() { None } else { Some(ids) }
}

/// Tells the command how a search for a GPU went, since a test may skip itself without a GPU.
pub fn searched<R: Outcome>(types: u64, outcome: R) -> R {
    let wants_gpu = types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU) == CL_DEVICE_TYPE_GPU;
    if wants_gpu && matches!(outcome.status(), CL_SUCCESS | CL_DEVICE_NOT_FOUND) {
        decisions::tell(Request::GpuSearch { is_found: outcome.status() == CL_SUCCESS });
    }
    outcome
}

pub fn of_context(context: Handle) -> Vec<Handle> {
    driver::handles(driver::clGetContextInfo, context, CL_CONTEXT_DEVICES)
}

pub fn of_program(program: Handle) -> Vec<Handle> {
    driver::handles(driver::clGetProgramInfo, program, CL_PROGRAM_DEVICES)
}

pub fn of_queue(queue: Handle) -> Option<DeviceId> {
    id(driver::word(driver::clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)?)
}
