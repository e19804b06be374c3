//! Making one real device look like another. Each function returns `None` to let the driver answer.

use std::panic::{catch_unwind, resume_unwind};
use std::time::Duration;

use clcheck_opencl::*;

use crate::pointers::{Answer, Room, Slot};
use crate::protocol::{Overrides, Request};
use crate::state::{self, ask, overrides};
use crate::types::{Created, Handle, ImageFormat, Outcome, Status};
use crate::{devices, driver};

/// The only platform and device that the application sees.
#[derive(Clone, Copy, PartialEq)]
pub struct RealDevice {
    pub platform: Handle,
    pub device: Handle,
}

/// The search for the real device. It starts on first use, since a loader cannot be called while
/// it sets up layers. No lock is held meanwhile, since a starting driver may fork.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DeviceSearch {
    #[default]
    NotStarted,
    Running,
    Done(Option<RealDevice>),
}

fn real(overrides: &Overrides) -> Option<RealDevice> {
    loop {
        let mut model = state::model();
        match model.device_search {
            DeviceSearch::Done(real) => return real,
            DeviceSearch::NotStarted => break model.device_search = DeviceSearch::Running,
            // PoCL hides its devices or crashes while another thread sets them up.
            DeviceSearch::Running => drop(model),
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let found = catch_unwind(|| find(overrides));
    state::model().device_search = DeviceSearch::Done(*found.as_ref().unwrap_or(&None));
    found.unwrap_or_else(|panic| resume_unwind(panic))
}

fn find(overrides: &Overrides) -> Option<RealDevice> {
    for platform in driver::list(driver::clGetPlatformIDs).ok()? {
        let list = |devices: Room<_>, count: Slot<_>| {
            driver::clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices, count)
        };
        for device in driver::list(list).unwrap_or_default() {
            if devices::name(device).as_ref() == Some(&overrides.real) {
                return Some(RealDevice { platform, device });
            }
        }
    }
    ask(&Request::NoDevice);
    None
}

/// Answers as `clGetPlatformIDs` and `clGetDeviceIDs` do.
fn list_one(found: Result<Handle, Status>, handles: Room<Handle>, count: Slot<u32>) -> Status {
    let is_invalid = if handles.is_null() { count.is_null() } else { handles.capacity() == 0 };
    if is_invalid {
        return CL_INVALID_VALUE;
    }
    count.write(u32::from(found.is_ok()));
    match found {
        Ok(handle) => {
            handles.write(&[handle]);
            CL_SUCCESS
        }
        Err(status) => status,
    }
}

fn device_of_type(overrides: &Overrides, types: u64) -> Result<Handle, Status> {
    if DEVICE_TYPES.0.iter().all(|(_, bit, _)| types & bit == 0) {
        return Err(CL_INVALID_DEVICE_TYPE);
    }
    match real(overrides) {
        Some(real) if types & (overrides.device_type | CL_DEVICE_TYPE_DEFAULT) != 0 => {
            Ok(real.device)
        }
        _ => Err(CL_DEVICE_NOT_FOUND),
    }
}

pub fn platforms(platforms: Room<Handle>, count: Slot<u32>) -> Option<Status> {
    let found = real(overrides()?).map(|real| real.platform).ok_or(CL_PLATFORM_NOT_FOUND_KHR);
    Some(list_one(found, platforms, count))
}

/// The platform that a call means. Loaders take null for the default platform.
fn own_platform(overrides: &Overrides, platform: Handle) -> Option<Handle> {
    real(overrides).map(|real| real.platform).filter(|own| platform == 0 || platform == *own)
}

pub fn devices(
    platform: Handle,
    types: u64,
    devices: Room<Handle>,
    count: Slot<u32>,
) -> Option<Status> {
    let overrides = overrides()?;
    if own_platform(overrides, platform).is_none() {
        return Some(CL_INVALID_PLATFORM);
    }
    Some(list_one(device_of_type(overrides, types), devices, count))
}

pub fn context(types: u64, create: impl FnOnce(Handle) -> Created) -> Option<Created> {
    Some(match device_of_type(overrides()?, types) {
        Ok(device) => create(device),
        Err(status) => Created::failure(status),
    })
}

fn look_up(answers: &[(u32, Option<Vec<u8>>)], name: u32, answer: Answer) -> Option<Status> {
    let (_, bytes) = answers.iter().find(|(known, _)| *known == name)?;
    Some(bytes.as_ref().map_or(CL_INVALID_VALUE, |bytes| answer.give(bytes)))
}

pub fn platform_info(platform: Handle, name: u32, answer: Answer) -> Option<Status> {
    let overrides = overrides()?;
    let Some(platform) = own_platform(overrides, platform) else {
        return Some(CL_INVALID_PLATFORM);
    };
    look_up(&overrides.platform_answers, name, answer)
        .or_else(|| Some(driver::clGetPlatformInfo(platform, name, answer)))
}

pub fn device_info(device: Handle, name: u32, answer: Answer) -> Option<Status> {
    const OF_SUB_DEVICES: [Query; 4] = [
        CL_DEVICE_MAX_COMPUTE_UNITS,
        CL_DEVICE_PARENT_DEVICE,
        CL_DEVICE_PARTITION_TYPE,
        CL_DEVICE_REFERENCE_COUNT,
    ];
    let overrides = overrides()?;
    let own = real(overrides)?.device;
    if device != own
        && (OF_SUB_DEVICES.iter().any(|query| query.number == name) || devices::root(device) != own)
    {
        return None;
    }
    look_up(&overrides.device_answers, name, answer)
}

pub fn work_group_info(name: u32, value: Room<u8>, next: impl FnOnce() -> Status) -> Status {
    let status = next();
    if status == CL_SUCCESS
        && matches!(name, CL_KERNEL_WORK_GROUP_SIZE | CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        && let Some(most) = overrides().and_then(|overrides| overrides.largest_work_group)
        && let Some(size) = value.written(size_of::<usize>()).to_handle()
        && size as u64 > most
    {
        value.write(&(most as usize).to_ne_bytes());
    }
    status
}

pub fn image_formats(
    context: Handle,
    flags: u64,
    kind: u32,
    formats: Room<ImageFormat>,
    count: Slot<u32>,
) -> Option<Status> {
    let allowed = overrides()?.image_formats.as_ref()?;
    if formats.capacity() == 0 && !formats.is_null() {
        return None;
    }
    let mut listed = driver::list(|formats, count| {
        driver::clGetSupportedImageFormats(context, flags, kind, formats, count)
    })
    .ok()?;
    listed.retain(|format| allowed.contains(&(format.order, format.channel_type)));
    count.write(listed.len() as u32);
    formats.write(&listed);
    Some(CL_SUCCESS)
}
