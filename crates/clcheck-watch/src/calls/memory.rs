//! Whether a device can allocate a buffer, or shared virtual memory.

use clcheck_profile::behaviour::Effect;
use clcheck_profile::host::HostValue;
use clcheck_program::{Code, Version};

use super::{Checked, Device, error, refuse, refuse_unless, status};

/// The flags of `clSVMAlloc`, each with the bit of `CL_DEVICE_SVM_CAPABILITIES` that it needs.
const SVM_FLAGS: [(u64, u64, &str); 2] = [
    (1 << 10, 1 << 1, "CL_DEVICE_SVM_FINE_GRAIN_BUFFER"),
    (1 << 11, 1 << 3, "CL_DEVICE_SVM_ATOMICS"),
];

pub(super) fn check_buffer(bytes: u64, device: &Device) -> Checked {
    if bytes == 0 {
        let finding = error(Code::LimitExceeded, "a buffer cannot have 0 bytes".into())
            .help("allocate one element, or pass a null buffer, when there is no data");
        return refuse(status::INVALID_BUFFER_SIZE, finding);
    }
    let memory = device.profile.host.get(HostValue::GlobalMemory);
    let is_overlooked = device.is_known_for(Effect::OverlooksLargestAllocation)
        && memory.is_none_or(|memory| bytes <= memory);
    check_size(bytes, device, is_overlooked)
}

pub(super) fn check_svm(flags: u64, bytes: u64, device: &Device) -> Checked {
    let lack = |what: &str, capability: &str| {
        let message = format!("this allocation needs {what}, which {} lacks", device.title);
        let finding = error(Code::MissingCapability, message)
            .about(capability)
            .help("ask CL_DEVICE_SVM_CAPABILITIES first, and fall back on a buffer");
        refuse(status::INVALID_OPERATION, finding)
    };
    let offered = device.profile.host.get(HostValue::Svm);
    let is_too_old = device.profile.version.is_some_and(|own| own < Version::V2_0);
    if offered.map_or(is_too_old, |bits| bits == 0) {
        return lack("shared virtual memory", "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER");
    }
    for (flag, bit, name) in SVM_FLAGS {
        if flags & flag != 0 && offered.is_some_and(|bits| bits & bit == 0) {
            return lack(name, name);
        }
    }
    check_size(bytes, device, false)
}

fn check_size(bytes: u64, device: &Device, is_overlooked: bool) -> Checked {
    let largest = device.profile.host.get(HostValue::LargestAllocation);
    let Some(most) = largest.filter(|most| bytes > *most) else { return Ok(()) };
    let message = format!("this allocation has {bytes} bytes, but {} allows {most}", device.title);
    let finding = error(Code::LimitExceeded, message)
        .about(HostValue::LargestAllocation.key())
        .help("split the data into pieces of at most CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    refuse_unless(is_overlooked, status::INVALID_BUFFER_SIZE, finding)
}
