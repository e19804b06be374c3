//! Devices, as the application is told about them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use clcheck_opencl::*;

use crate::pointers::Answer;
use crate::protocol::{DeviceId, DeviceName, Reply, Request};
use crate::types::{Handle, Status};
use crate::{driver, overrides, state};

/// The queries that the rules need. They are asked once, since no check may call the driver.
const NEEDED: [Query; 15] = [
    CL_DEVICE_MEM_BASE_ADDR_ALIGN,
    CL_DEVICE_GLOBAL_MEM_SIZE,
    CL_DEVICE_ADDRESS_BITS,
    CL_DEVICE_IMAGE_SUPPORT,
    CL_DEVICE_IMAGE_PITCH_ALIGNMENT,
    CL_DEVICE_QUEUE_PROPERTIES,
    CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
    CL_DEVICE_EXECUTION_CAPABILITIES,
    CL_DEVICE_SVM_CAPABILITIES,
    CL_DEVICE_PIPE_MAX_PACKET_SIZE,
    CL_DEVICE_MAX_NUM_SUB_GROUPS,
    CL_DEVICE_MAX_COMPUTE_UNITS,
    CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
    CL_DEVICE_LINKER_AVAILABLE,
    CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
];

const NO_ID: DeviceId = DeviceId::MAX;

pub struct Device {
    /// The device that it is a part of, or else itself.
    pub root: Handle,
    /// The root's real name.
    pub name: DeviceName,
    /// Its place among the shown devices.
    pub position: u32,
    /// Its version of OpenCL, such as 120.
    pub version: i64,
    extensions: String,
    pub takes_il: bool,
    /// Whether its platform ties devices' timers to the host's, if that is known.
    pub has_timers: Option<bool>,
    /// The ways in which it can be partitioned, if they are known.
    pub partitions: Option<Vec<usize>>,
    /// The names of its built-in kernels with `;` between them, if they are known.
    pub built_in_kernels: Option<String>,
    numbers: [Option<u64>; NEEDED.len()],
    id: AtomicU32,
}

impl Device {
    /// The answer to one of the queries that the rules need, unless the device has none.
    pub fn number(&self, query: Query) -> Option<u64> {
        self.numbers[NEEDED.iter().position(|own| own.number == query.number)?]
    }

    /// Whether that answer is not zero.
    pub fn has(&self, query: Query) -> Option<bool> {
        self.number(query).map(|own| own != 0)
    }

    pub fn lists(&self, extension: &str) -> bool {
        self.extensions.split(' ').any(|own| own == extension)
    }

    /// The bytes that a sub-buffer's origin must be a multiple of.
    pub fn alignment(&self) -> usize {
        (self.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN).unwrap_or(0) as usize / 8).max(1)
    }

    /// The command's number for the root device. Asking makes it one of the run's targets.
    pub fn id(&self) -> Option<DeviceId> {
        if self.id.load(Ordering::Relaxed) == NO_ID
            && let Reply::Id { id } =
                state::ask(&Request::Device { name: self.name.clone(), position: self.position })?
        {
            self.id.store(id, Ordering::Relaxed);
        }
        Some(self.id.load(Ordering::Relaxed)).filter(|id| *id != NO_ID)
    }
}

/// Lets one thread at a time look for devices. PoCL hides them or crashes while another thread sets
/// them up, which is no fault of the application's. No lock is held, since a starting driver may fork.
pub fn in_turn<R>(search: impl FnOnce() -> R) -> R {
    let is_taken = || std::mem::replace(&mut state::model().is_searching, true);
    // The wait is limited, since a driver may call the loader in its turn.
    for _ in (0..10_000).take_while(|_| is_taken()) {
        std::thread::sleep(Duration::from_millis(1));
    }
    let outcome = search();
    state::model().is_searching = false;
    outcome
}

/// `clGetDeviceInfo`, as the application gets it.
pub fn info(device: Handle, name: u32, answer: Answer) -> Status {
    overrides::device_info(device, name, answer)
        .unwrap_or_else(|| driver::clGetDeviceInfo(device, name, answer))
}

/// `clGetPlatformInfo` likewise.
pub fn platform_info(platform: Handle, name: u32, answer: Answer) -> Status {
    overrides::platform_info(platform, name, answer)
        .unwrap_or_else(|| driver::clGetPlatformInfo(platform, name, answer))
}

/// Describes a device, unless the driver does not know the handle.
pub fn get(handle: Handle) -> Option<Arc<Device>> {
    if let Some(device) = state::model().devices.get(&handle) {
        return Some(Arc::clone(device));
    }
    let root = root(handle);
    let name = name(root)?;
    let version = driver::text(info, handle, CL_DEVICE_VERSION.number);
    let digits = version.split(' ').nth(1).unwrap_or_default().replace('.', "");
    let version = digits.parse::<i64>().map_or(i64::MAX, |own| own * 10);
    let extensions = driver::text(info, handle, CL_DEVICE_EXTENSIONS.number);
    let shown = overrides::find_shown(root);
    // An answer that is only plausible is not enforced.
    let is_known = |query: Query| shown.is_none_or(|(_, own)| !own.guessed.contains(&query.number));
    let takes_il = !is_known(CL_DEVICE_IL_VERSION)
        || !driver::text(info, handle, CL_DEVICE_IL_VERSION.number).is_empty();
    let has_timers = driver::word(info, handle, CL_DEVICE_PLATFORM.number)
        .filter(|_| version >= 300 && is_known(CL_PLATFORM_HOST_TIMER_RESOLUTION))
        .and_then(|own| driver::number(platform_info, own, CL_PLATFORM_HOST_TIMER_RESOLUTION))
        .map(|resolution| resolution != 0);
    let numbers =
        NEEDED.map(|query| driver::number(info, handle, query).filter(|_| is_known(query)));
    let (position, schemes) = (shown.map_or(0, |own| own.0), CL_DEVICE_PARTITION_PROPERTIES);
    let partitions = is_known(schemes).then(|| driver::handles(info, handle, schemes.number));
    let built_in = CL_DEVICE_BUILT_IN_KERNELS;
    let built_in_kernels = is_known(built_in).then(|| driver::text(info, handle, built_in.number));
    let device = Arc::new(Device {
        root,
        name,
        position,
        partitions,
        built_in_kernels,
        version,
        extensions,
        takes_il,
        has_timers,
        numbers,
        id: NO_ID.into(),
    });
    state::model().devices.insert(handle, Arc::clone(&device));
    Some(device)
}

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

/// The distinct numbers of some devices, unless there is none or the command has gone.
pub fn ids(devices: &[Arc<Device>]) -> Option<Vec<DeviceId>> {
    let mut ids: Vec<_> = devices.iter().map(|device| device.id()).collect::<Option<_>>()?;
    ids.sort_unstable();
    ids.dedup();
    if ids.is_empty() { None } else { Some(ids) }
}

pub fn of_context(context: Handle) -> Vec<Handle> {
    driver::handles(driver::clGetContextInfo, context, CL_CONTEXT_DEVICES)
}

pub fn of_program(program: Handle) -> Vec<Handle> {
    driver::handles(driver::clGetProgramInfo, program, CL_PROGRAM_DEVICES)
}
