//! Makes one real device into several, for `--as A+B`.
//!
//! The first device and its platform keep the driver's handles, and the others get handles of the
//! layer's own. These functions lie between the hooks and the driver, and exchange the handles both
//! ways. So the rest of the layer sees a driver that has all the devices.

use std::collections::HashMap;

use clcheck_opencl::*;

use crate::overrides::{self, RealDevice};
use crate::pointers::{Answer, In, List, Out, Properties, Room, Slot};
use crate::protocol::MOST_SHOWN;
use crate::types::{Handle, Status};
use crate::{driver, state};

/// The layer's own handles are addresses in here: first those of platforms, then those of devices.
static OWN: [[usize; MOST_SHOWN]; 2] = [[0; MOST_SHOWN]; 2];

/// What the application gave when it made an object. A new object replaces a dead one's entry.
#[derive(Default)]
pub struct Owners {
    /// The devices of each context, and the one device of each queue and sub-device.
    devices: HashMap<Handle, Vec<Handle>>,
    properties: HashMap<Handle, Vec<usize>>,
}

/// The handles of the device at a position, whose platform is that of the device at another.
pub fn handles(real: RealDevice, platform: usize, device: usize) -> RealDevice {
    let own = |kind: usize, position: usize, real| {
        if position == 0 { real } else { (&raw const OWN[kind][position]).addr() }
    };
    RealDevice { platform: own(0, platform, real.platform), device: own(1, device, real.device) }
}

fn position(kind: usize, handle: Handle) -> Option<usize> {
    OWN[kind].iter().position(|own| (&raw const *own).addr() == handle)
}

/// The driver's handle for a platform or a device.
fn real(handle: Handle) -> Handle {
    let found = || overrides::real(state::overrides()?);
    let platform = position(0, handle).and_then(|_| Some(found()?.platform));
    platform.or(position(1, handle).and_then(|_| Some(found()?.device))).unwrap_or(handle)
}

/// The application's own list of devices.
fn listed(count: u32, devices: In<Handle>) -> Vec<Handle> {
    // SAFETY: every caller passes on a count with its own list.
    unsafe { List::from_raw(count as usize, devices) }.to_vec().unwrap_or_default()
}

/// Calls the driver with a list of devices that has the real one once.
fn with_real<R>(count: u32, devices: In<Handle>, call: impl FnOnce(u32, In<Handle>) -> R) -> R {
    let mut all = Vec::new();
    for device in listed(count, devices).into_iter().map(real) {
        if !all.contains(&device) {
            all.push(device);
        }
    }
    if all.is_empty() {
        call(count, devices)
    } else {
        call(all.len() as u32, List::new(&all).start())
    }
}

fn remember(object: Handle, devices: Vec<Handle>) -> Handle {
    state::model().owners.devices.insert(object, devices);
    object
}

fn devices_of(object: Handle) -> Option<Vec<Handle>> {
    state::model().owners.devices.get(&object).cloned().filter(|_| object != 0)
}

fn give(words: &[usize], room: usize, value: Out<u8>, size: Slot<usize>) -> Status {
    give_bytes(&Vec::from_iter(words.iter().flat_map(|own| own.to_ne_bytes())), room, value, size)
}

fn give_bytes(bytes: &[u8], room: usize, value: Out<u8>, size: Slot<usize>) -> Status {
    // SAFETY: every caller passes on the size of the room with its start.
    unsafe { Answer::from_raw(room, value, size) }.give(bytes)
}

/// The platform of a device or of a sub-device.
fn platform_of(device: Handle) -> Option<Handle> {
    let Some(position) = position(1, device) else {
        return platform_of(*devices_of(device)?.first()?);
    };
    let all = state::overrides()?;
    Some(handles(overrides::real(all)?, all.devices.get(position)?.platform as usize, 0).platform)
}

/// Answers for a program, whose devices are those of its context and share one binary.
fn program_info(
    program: Handle,
    name: u32,
    room: usize,
    value: Out<u8>,
    size: Slot<usize>,
) -> Option<Status> {
    let is_of_devices = matches!(
        name,
        CL_PROGRAM_DEVICES | CL_PROGRAM_NUM_DEVICES | CL_PROGRAM_BINARY_SIZES | CL_PROGRAM_BINARIES
    );
    let ask = |program, name, own: Answer| {
        clGetProgramInfo(program, name, own.value.capacity(), own.value.start(), own.size)
    };
    let devices =
        devices_of(is_of_devices.then(|| driver::word(ask, program, CL_PROGRAM_CONTEXT))??)?;
    let shares_binary =
        || devices.len() > 1 && driver::handles(ask, program, CL_PROGRAM_DEVICES).len() == 1;
    Some(match name {
        CL_PROGRAM_DEVICES => give(&devices, room, value, size),
        CL_PROGRAM_NUM_DEVICES => {
            give_bytes(&(devices.len() as u32).to_ne_bytes(), room, value, size)
        }
        _ if !shares_binary() => return None,
        CL_PROGRAM_BINARY_SIZES => {
            give(&vec![driver::word(ask, program, name)?; devices.len()], room, value, size)
        }
        _ => {
            // SAFETY: the room is the application's, and holds a pointer for each device.
            let (room, bytes) =
                (unsafe { Room::from_raw(room, value) }, devices.len() * size_of::<Handle>());
            if !room.is_null() && room.capacity() < bytes {
                return Some(CL_INVALID_VALUE);
            }
            size.write(bytes);
            let mut pointers = room.written(bytes).to_vec().unwrap_or_default();
            let mut statuses = pointers
                .chunks_mut(size_of::<Handle>())
                .map(|own| ask(program, name, Answer { value: Room::new(own), size: Slot::NULL }));
            statuses.find(|status| *status != CL_SUCCESS).unwrap_or(CL_SUCCESS)
        }
    })
}

/// Defines a call to the driver for each row, and `functions`, which lists what takes its place.
/// A parameter that is only passed on is a `usize`.
macro_rules! exchange {
    ($($function:ident($($name:ident: $type:ty),+) -> $result:ty = $body:expr;)+) => {
        $(#[allow(non_snake_case, clippy::too_many_arguments, reason = "the signature is OpenCL's")]
        fn $function($($name: $type),+) -> $result {
            let address = state::NEXT_TABLE.get().map_or(0, |table| table[Function::$function as usize]);
            // SAFETY: the signature is the one in cl_icd.h, and only functions that exist are replaced.
            unsafe { std::mem::transmute::<usize, unsafe extern "C" fn($($type),+) -> $result>(address)($($name),+) }
        })+

        /// Each function's index in the dispatch table, and its address.
        pub fn functions() -> Vec<(usize, usize)> {
            vec![$({
                extern "C" fn own($($name: $type),+) -> $result {
                    $body
                }
                (Function::$function as usize, own as *const () as usize)
            }),+]
        }
    };
}

exchange! {
    clGetPlatformInfo(platform: Handle, name: u32, room: usize, value: usize, size: usize) -> Status
        = clGetPlatformInfo(real(platform), name, room, value, size);
    clUnloadPlatformCompiler(platform: Handle) -> Status = clUnloadPlatformCompiler(real(platform));
    clGetExtensionFunctionAddressForPlatform(platform: Handle, name: usize) -> Handle
        = clGetExtensionFunctionAddressForPlatform(real(platform), name);
    clRetainDevice(device: Handle) -> Status = clRetainDevice(real(device));
    clReleaseDevice(device: Handle) -> Status = clReleaseDevice(real(device));
    clGetHostTimer(device: Handle, host: usize) -> Status = clGetHostTimer(real(device), host);
    clGetDeviceAndHostTimer(device: Handle, own: usize, host: usize) -> Status
        = clGetDeviceAndHostTimer(real(device), own, host);
    clGetDeviceInfo(device: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>) -> Status = {
        let own = match Query::of_number(name) {
            Some(CL_DEVICE_PLATFORM) => platform_of(device).map(|own| vec![own]),
            Some(CL_DEVICE_PARENT_DEVICE) => devices_of(device),
            _ => None,
        };
        own.map_or_else(|| clGetDeviceInfo(real(device), name, room, value, size), |own| give(&own, room, value, size))
    };
    clCreateSubDevices(device: Handle, properties: usize, room: u32, parts: Out<Handle>, count: Slot<u32>) -> Status = {
        let status = clCreateSubDevices(real(device), properties, room, parts, count);
        let made = count.read().filter(|_| status == CL_SUCCESS).unwrap_or(0);
        // SAFETY: the room is the application's own.
        for part in unsafe { Room::from_raw(room as usize, parts) }.written(made as usize).to_vec().unwrap_or_default() {
            remember(part, vec![device]);
        }
        status
    };

    clCreateContext(properties: Properties<usize>, count: u32, devices: In<Handle>, notify: usize, data: usize, status: usize) -> Handle = {
        let given: Vec<usize> = properties.pairs().concat().into_iter().chain([0]).collect();
        let exchanged = Vec::from_iter(given.iter().copied().map(real));
        let own = if properties.is_null() { properties } else { Properties::new(&exchanged) };
        let context = with_real(count, devices, |count, devices| clCreateContext(own, count, devices, notify, data, status));
        state::model().owners.properties.insert(context, if properties.is_null() { Vec::new() } else { given });
        remember(context, listed(count, devices))
    };
    clGetContextInfo(context: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>) -> Status = {
        let properties = state::model().owners.properties.get(&context).cloned();
        match (name, devices_of(context).zip(properties)) {
            (CL_CONTEXT_DEVICES, Some((devices, _))) => give(&devices, room, value, size),
            (CL_CONTEXT_NUM_DEVICES, Some((devices, _))) => give_bytes(&(devices.len() as u32).to_ne_bytes(), room, value, size),
            (CL_CONTEXT_PROPERTIES, Some((_, properties))) => give(&properties, room, value, size),
            _ => clGetContextInfo(context, name, room, value, size),
        }
    };
    clCreateCommandQueue(context: Handle, device: Handle, properties: u64, status: usize) -> Handle
        = remember(clCreateCommandQueue(context, real(device), properties, status), vec![device]);
    clCreateCommandQueueWithProperties(context: Handle, device: Handle, properties: usize, status: usize) -> Handle
        = remember(clCreateCommandQueueWithProperties(context, real(device), properties, status), vec![device]);
    clSetDefaultDeviceCommandQueue(context: Handle, device: Handle, queue: Handle) -> Status
        = clSetDefaultDeviceCommandQueue(context, real(device), queue);
    clGetCommandQueueInfo(queue: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>) -> Status
        = match devices_of(queue).filter(|_| name == CL_QUEUE_DEVICE) {
            Some(device) => give(&device, room, value, size),
            None => clGetCommandQueueInfo(queue, name, room, value, size),
        };

    clCreateProgramWithBinary(context: Handle, count: u32, devices: In<Handle>, lengths: usize, binaries: usize, statuses: Out<Status>, status: usize) -> Handle = {
        // SAFETY: the application has room for a status for each device.
        unsafe { Room::from_raw(count as usize, statuses) }.write(&vec![CL_SUCCESS; count as usize]);
        with_real(count, devices, |count, devices| clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status))
    };
    clCreateProgramWithBuiltInKernels(context: Handle, count: u32, devices: In<Handle>, names: usize, status: usize) -> Handle
        = with_real(count, devices, |count, devices| clCreateProgramWithBuiltInKernels(context, count, devices, names, status));
    clBuildProgram(program: Handle, count: u32, devices: In<Handle>, options: usize, notify: usize, data: usize) -> Status
        = with_real(count, devices, |count, devices| clBuildProgram(program, count, devices, options, notify, data));
    clCompileProgram(program: Handle, count: u32, devices: In<Handle>, options: usize, header_count: u32, headers: usize, names: usize, notify: usize, data: usize) -> Status
        = with_real(count, devices, |count, devices| clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data));
    clLinkProgram(context: Handle, count: u32, devices: In<Handle>, options: usize, part_count: u32, parts: usize, notify: usize, data: usize, status: usize) -> Handle
        = with_real(count, devices, |count, devices| clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status));
    clGetProgramInfo(program: Handle, name: u32, room: usize, value: Out<u8>, size: Slot<usize>) -> Status
        = program_info(program, name, room, value, size).unwrap_or_else(|| clGetProgramInfo(program, name, room, value, size));
    clGetProgramBuildInfo(program: Handle, device: Handle, name: u32, room: usize, value: usize, size: usize) -> Status
        = clGetProgramBuildInfo(program, real(device), name, room, value, size);
    clGetKernelWorkGroupInfo(kernel: Handle, device: Handle, name: u32, room: usize, value: usize, size: usize) -> Status
        = clGetKernelWorkGroupInfo(kernel, real(device), name, room, value, size);
    clGetKernelSubGroupInfo(kernel: Handle, device: Handle, name: u32, length: usize, input: usize, room: usize, value: usize, size: usize) -> Status
        = clGetKernelSubGroupInfo(kernel, real(device), name, length, input, room, value, size);
}
