//! Making one real device look like others. Each function returns `None` to let the driver answer.

use clcheck_opencl::*;

use crate::pointers::{Answer, Room, Slot};
use crate::protocol::{Overrides, Request, ShownDevice};
use crate::state::{self, ask, overrides};
use crate::types::{Created, Handle, ImageFormat, Outcome, Status};
use crate::{decisions, devices, driver, several};

/// The platform and device that do the work.
#[derive(Clone, Copy, PartialEq)]
pub struct RealDevice {
    pub platform: Handle,
    pub device: Handle,
}

/// The real device. It is looked for on first use, since a loader cannot be called while it sets up
/// layers.
pub fn real(overrides: &Overrides) -> Option<RealDevice> {
    let known = || state::model().real_device;
    known().unwrap_or_else(|| {
        devices::in_turn(|| {
            let real = known().unwrap_or_else(|| find(overrides));
            state::model().real_device = Some(real);
            real
        })
    })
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
fn list(found: Result<Vec<Handle>, Status>, handles: Room<Handle>, count: Slot<u32>) -> Status {
    let is_invalid = if handles.is_null() { count.is_null() } else { handles.capacity() == 0 };
    if is_invalid {
        return CL_INVALID_VALUE;
    }
    count.write(found.as_ref().map_or(0, |found| found.len() as u32));
    found.map(|found| handles.write(&found)).err().unwrap_or(CL_SUCCESS)
}

/// Each shown device, with the handles that the application has for it and for its platform.
fn shown() -> impl Iterator<Item = (RealDevice, &'static ShownDevice)> {
    let all = overrides().and_then(|own| Some((real(own)?, &own.devices)));
    all.into_iter().flat_map(|(real, all)| {
        all.iter().enumerate().map(move |(position, own)| {
            (several::handles(real, own.platform as usize, position), own)
        })
    })
}

/// The shown device that a device is, or is a part of, after its position.
pub fn find_shown(device: Handle) -> Option<(u32, &'static ShownDevice)> {
    let find = |device| (0..).zip(shown()).find(|(_, (own, _))| own.device == device);
    overrides()?;
    find(device).or_else(|| find(devices::root(device))).map(|(position, (_, own))| (position, own))
}

fn devices_of_type(platform: Handle, types: u64) -> Result<Vec<Handle>, Status> {
    // Loaders take null for the default platform.
    let platform =
        if platform == 0 { shown().next().map(|(own, _)| own.platform) } else { Some(platform) };
    let all: Vec<_> = shown().filter(|(own, _)| Some(own.platform) == platform).collect();
    if all.is_empty() {
        return Err(CL_INVALID_PLATFORM);
    }
    if DEVICE_TYPES.0.iter().all(|(_, bit, _)| types & bit == 0) {
        return Err(CL_INVALID_DEVICE_TYPE);
    }
    let is_wanted = |(index, (_, own)): &(usize, &(_, &ShownDevice))| {
        types & (own.device_type | if *index == 0 { CL_DEVICE_TYPE_DEFAULT } else { 0 }) != 0
    };
    let found =
        Vec::from_iter(all.iter().enumerate().filter(is_wanted).map(|(_, (own, _))| own.device));
    if found.is_empty() { Err(CL_DEVICE_NOT_FOUND) } else { Ok(found) }
}

pub fn platforms(platforms: Room<Handle>, count: Slot<u32>) -> Option<Status> {
    overrides()?;
    let firsts = (0..).zip(shown()).filter(|(position, (_, own))| own.platform == *position);
    let found = Some(Vec::from_iter(firsts.map(|(_, (own, _))| own.platform)))
        .filter(|all| !all.is_empty());
    Some(list(found.ok_or(CL_PLATFORM_NOT_FOUND_KHR), platforms, count))
}

pub fn devices(
    platform: Handle,
    types: u64,
    devices: Room<Handle>,
    count: Slot<u32>,
) -> Option<Status> {
    overrides()?;
    Some(list(devices_of_type(platform, types), devices, count))
}

pub fn context(
    properties: &[[usize; 2]],
    types: u64,
    create: impl FnOnce(&[Handle]) -> Created,
) -> Option<Created> {
    overrides()?;
    let platform = properties.iter().find(|[name, _]| *name == CL_CONTEXT_PLATFORM as usize);
    let found = devices_of_type(platform.map_or(0, |[_, own]| *own), types);
    Some(found.map_or_else(Created::failure, |devices| create(&devices)))
}

/// Whether the devices that are shown among these have one platform.
pub fn share_platform(devices: &[Handle]) -> bool {
    let mut platforms =
        shown().filter(|(own, _)| devices.contains(&own.device)).map(|(_, own)| own.platform);
    platforms.next().is_none_or(|first| platforms.all(|other| other == first))
}

impl ShownDevice {
    /// The answer to a query for which `is_its_own` holds. The stand-in's own never shows through.
    fn answer(
        &self,
        name: u32,
        answer: Answer,
        is_its_own: impl Fn(Query) -> bool,
    ) -> Option<Status> {
        let query = Query::of_number(name).filter(|own| is_its_own(*own));
        self.versions.filter(|_| query.is_none_or(|own| own.fallback != Fallback::Driver))?;
        let found = self.answers.iter().find(|(known, _)| *known == name && query.is_some());
        Some(
            found
                .and_then(|(_, bytes)| bytes.as_ref())
                .map_or(CL_INVALID_VALUE, |bytes| answer.give(bytes)),
        )
    }

    /// Tells the command if the application, and not just the layer, gets a plausible answer.
    fn note_guess(&self, position: u32, query: u32) {
        if self.guessed.contains(&query) {
            decisions::tell(Request::Guessed { position, query });
        }
    }
}

pub fn platform_info(platform: Handle, name: u32, answer: Answer) -> Option<Status> {
    overrides()?;
    let Some((position, (handles, own))) =
        (0..).zip(shown()).find(|(_, (own, _))| platform == 0 || own.platform == platform)
    else {
        return Some(CL_INVALID_PLATFORM);
    };
    own.note_guess(position, name);
    own.answer(name, answer, Query::is_of_platform)
        .or_else(|| Some(driver::clGetPlatformInfo(handles.platform, name, answer)))
}

pub fn device_info(device: Handle, name: u32, answer: Answer) -> Option<Status> {
    let (_, own) = find_shown(device)?;
    if name == CL_DEVICE_MAX_COMPUTE_UNITS.number && devices::root(device) != device {
        return None;
    }
    own.answer(name, answer, |query| {
        !query.is_of_platform() && query != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    })
}

pub fn note_query(device: Handle, name: u32) {
    find_shown(device).inspect(|(position, own)| own.note_guess(*position, name));
}

/// Whether a function seems to be of an extension that a shown device lists, as
/// `clCreateSemaphoreWithPropertiesKHR` is of `cl_khr_semaphore`.
pub fn may_have_function(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_its_own = |extension: &str| {
        let mut words = extension.split('_').skip(1);
        words.next().is_some_and(|vendor| name.ends_with(vendor))
            && words.any(|word| word.len() > 4 && name.contains(word))
    };
    let answers = overrides().into_iter().flat_map(|own| &own.devices).flat_map(|own| &own.answers);
    let mut lists = answers
        .filter(|(query, _)| *query == CL_DEVICE_EXTENSIONS.number)
        .flat_map(|(_, bytes)| bytes);
    lists.any(|list| String::from_utf8_lossy(list).split([' ', '\0']).any(is_its_own))
}

/// The multiple that a kernel's work-groups should be of.
pub fn preferred_multiple(device: Handle) -> Option<usize> {
    let query = CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE.number;
    note_query(device, query);
    let (_, bytes) = find_shown(device)?.1.answers.iter().find(|(known, _)| *known == query)?;
    Some(usize::from_ne_bytes(bytes.as_deref()?.try_into().ok()?))
}

pub fn image_formats(
    context: Handle,
    flags: u64,
    kind: u32,
    formats: Room<ImageFormat>,
    count: Slot<u32>,
) -> Option<Status> {
    overrides()?.devices.first()?.versions?;
    if formats.capacity() == 0 && !formats.is_null() {
        return None;
    }
    let mut listed = driver::list(|formats, count| {
        driver::clGetSupportedImageFormats(context, flags, kind, formats, count)
    })
    .ok()?;
    for device in devices::of_context(context) {
        let (_, own) = find_shown(device)?;
        let lacks = |query| driver::number(devices::info, device, query).is_none_or(|own| own == 0);
        let writes_3d = devices::get(device)?.lists("cl_khr_3d_image_writes");
        if (flags & CL_MEM_KERNEL_READ_AND_WRITE != 0 && lacks(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS))
            || (kind == CL_MEM_OBJECT_IMAGE3D
                && flags & CL_MEM_WRITE_ONLY != 0
                && !writes_3d
                && own.versions?.0 >= 300)
        {
            listed.clear();
        }
        listed.retain(|format| {
            own.image_formats
                .as_ref()
                .is_none_or(|all| all.contains(&(format.order, format.channel_type)))
        });
    }
    count.write(listed.len() as u32);
    formats.write(&listed);
    Some(CL_SUCCESS)
}

/// A build's log with the application's own line numbers, if the driver counts the prelude too.
pub fn build_log(read: impl FnOnce() -> String) -> Option<String> {
    let lines = overrides().filter(|own| own.counts_prelude)?.prelude.lines().count();
    // A line starts with a place such as `input.cl:759:2:`.
    let renumbered = |line: &str| {
        let (file, rest) =
            line.split_once(':').filter(|(file, _)| matches!(*file, "input.cl" | "<kernel>"))?;
        let (number, rest) = rest.split_once(':')?;
        Some(format!("{file}:{}:{rest}", number.parse::<usize>().ok()?.checked_sub(lines)?))
    };
    Some(read().split_inclusive('\n').map(|line| renumbered(line).unwrap_or(line.into())).collect())
}
