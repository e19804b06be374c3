//! Making one real device look like another. Each function returns `None` to let the driver answer.

use std::panic::{catch_unwind, resume_unwind};
use std::time::Duration;

use crate::cl::{self, Created, Handle, ImageFormat, Outcome, Status};
use crate::connection::{ask, mask};
use crate::pointers::{Answer, Room, Slot};
use crate::protocol::{Mask, Request};
use crate::{devices, driver, state};

/// The only platform and device that the application sees.
#[derive(Clone, Copy)]
pub struct Real {
    platform: Handle,
    device: Handle,
}

/// The search for the real device. It starts on first use, since the loader cannot be called while
/// it sets up its layers. It is no lock, since a driver may fork while it starts.
#[derive(Clone, Copy)]
pub enum Search {
    NotStarted,
    Running,
    Done(Option<Real>),
}

impl Search {
    /// Lets another thread search, if the searching thread is gone.
    pub fn abandon(&mut self) {
        if let Self::Running = self {
            *self = Self::NotStarted;
        }
    }
}

fn real(mask: &Mask) -> Option<Real> {
    loop {
        let mut records = state::records();
        match records.device_search {
            Search::Done(real) => return real,
            Search::NotStarted => break records.device_search = Search::Running,
            // PoCL hides its devices or crashes while another thread sets them up.
            Search::Running => drop(records),
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let found = catch_unwind(|| find(mask));
    state::records().device_search = Search::Done(*found.as_ref().unwrap_or(&None));
    found.unwrap_or_else(|panic| resume_unwind(panic))
}

fn find(mask: &Mask) -> Option<Real> {
    for platform in driver::platforms().ok()? {
        for device in driver::devices(platform).unwrap_or_default() {
            if devices::name(device).as_ref() == Some(&mask.real) {
                return Some(Real { platform, device });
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
        return cl::INVALID_VALUE;
    }
    count.write(u32::from(found.is_ok()));
    match found {
        Ok(handle) => {
            handles.write(&[handle]);
            cl::SUCCESS
        }
        Err(status) => status,
    }
}

fn device_of_type(mask: &Mask, types: u64) -> Result<Handle, Status> {
    if types & cl::DEVICE_TYPES == 0 {
        return Err(cl::INVALID_DEVICE_TYPE);
    }
    match real(mask) {
        Some(real) if types & (mask.device_type | cl::DEVICE_TYPE_DEFAULT) != 0 => Ok(real.device),
        _ => Err(cl::DEVICE_NOT_FOUND),
    }
}

pub fn platforms(platforms: Room<Handle>, count: Slot<u32>) -> Option<Status> {
    let found = real(mask()?).map(|real| real.platform).ok_or(cl::PLATFORM_NOT_FOUND_KHR);
    Some(list_one(found, platforms, count))
}

/// The platform that a call means. Loaders take null for the default one.
fn own_platform(mask: &Mask, platform: Handle) -> Option<Handle> {
    real(mask).map(|real| real.platform).filter(|own| platform == 0 || platform == *own)
}

pub fn devices(
    platform: Handle,
    types: u64,
    devices: Room<Handle>,
    count: Slot<u32>,
) -> Option<Status> {
    let mask = mask()?;
    if own_platform(mask, platform).is_none() {
        return Some(cl::INVALID_PLATFORM);
    }
    Some(list_one(device_of_type(mask, types), devices, count))
}

pub fn context(types: u64, create: impl FnOnce(Handle) -> Created) -> Option<Created> {
    Some(match device_of_type(mask()?, types) {
        Ok(device) => create(device),
        Err(status) => Created::failure(status),
    })
}

fn look_up(answers: &[(u32, Option<Vec<u8>>)], name: u32, answer: Answer) -> Option<Status> {
    let (_, bytes) = answers.iter().find(|(known, _)| *known == name)?;
    Some(bytes.as_ref().map_or(cl::INVALID_VALUE, |bytes| answer.give(bytes)))
}

pub fn platform_info(platform: Handle, name: u32, answer: Answer) -> Option<Status> {
    let mask = mask()?;
    let Some(platform) = own_platform(mask, platform) else { return Some(cl::INVALID_PLATFORM) };
    look_up(&mask.platform_answers, name, answer)
        .or_else(|| Some(driver::platform_info(platform, name, answer)))
}

pub fn device_info(device: Handle, name: u32, answer: Answer) -> Option<Status> {
    const OF_A_PART: [u32; 4] = [
        cl::DEVICE_MAX_COMPUTE_UNITS,
        cl::DEVICE_PARENT_DEVICE,
        cl::DEVICE_PARTITION_TYPE,
        cl::DEVICE_REFERENCE_COUNT,
    ];
    let mask = mask()?;
    let own = real(mask)?.device;
    if device != own && (OF_A_PART.contains(&name) || devices::root(device) != own) {
        return None;
    }
    look_up(&mask.device_answers, name, answer)
}

pub fn work_group_info(name: u32, value: Room<u8>, next: impl FnOnce() -> Status) -> Status {
    let status = next();
    if status == cl::SUCCESS
        && matches!(
            name,
            cl::KERNEL_WORK_GROUP_SIZE | cl::KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
        )
        && let Some(most) = mask().and_then(|mask| mask.largest_work_group)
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
    let allowed = mask()?.image_formats.as_ref()?;
    if formats.capacity() == 0 && !formats.is_null() {
        return None;
    }
    let mut listed = driver::image_formats(context, flags, kind).ok()?;
    listed.retain(|format| allowed.contains(&(format.order, format.channel_type)));
    count.write(listed.len() as u32);
    formats.write(&listed);
    Some(cl::SUCCESS)
}
