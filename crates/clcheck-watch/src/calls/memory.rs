//! Whether a device can allocate a buffer, or shared virtual memory.

use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_profile::behaviour::Effect;
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Words};

use super::{Checked, is_known_for, refuse, refuse_unless};

/// The flags of `clSVMAlloc`, each with the bit of `CL_DEVICE_SVM_CAPABILITIES` that it needs.
const SVM_FLAGS: [(u64, u64, &str); 2] = [
    (
        CL_MEM_SVM_FINE_GRAIN_BUFFER,
        CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
        "CL_DEVICE_SVM_FINE_GRAIN_BUFFER",
    ),
    (CL_MEM_SVM_ATOMICS, CL_DEVICE_SVM_ATOMICS, "CL_DEVICE_SVM_ATOMICS"),
];

#[derive(Debug)]
enum MemoryProblem {
    Empty,
    /// The device lacks this bit of `CL_DEVICE_SVM_CAPABILITIES`.
    Lacks(&'static str),
    TooLarge {
        bytes: u64,
        most: u64,
        key: String,
    },
}

const ANY_SVM: &str = "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER";

impl Kind for MemoryProblem {
    fn class(&self) -> (Code, Impact) {
        (
            if let Self::Lacks(_) = self { Code::MissingCapability } else { Code::LimitExceeded },
            Impact::Breaks,
        )
    }

    fn capability(&self) -> Option<&str> {
        match self {
            Self::Empty => None,
            Self::Lacks(name) => Some(name),
            Self::TooLarge { key, .. } => Some(key),
        }
    }

    fn words(&self, context: &Context) -> Words {
        let device = context.device;
        match *self {
            Self::Empty => Words::new("a buffer cannot have 0 bytes")
                .help("allocate one element, or pass a null buffer, when there is no data"),
            Self::Lacks(name) => {
                let what = if name == ANY_SVM { "shared virtual memory" } else { name };
                Words::new(format!("this allocation needs {what}, which {device} lacks"))
                    .help("ask CL_DEVICE_SVM_CAPABILITIES first, and fall back on a buffer")
            }
            Self::TooLarge { bytes, most, .. } => {
                Words::new(format!("this allocation has {bytes} bytes, but {device} allows {most}"))
                    .help("split the data into pieces of at most CL_DEVICE_MAX_MEM_ALLOC_SIZE")
            }
        }
    }
}

pub(super) fn check_buffer(bytes: u64, device: &Profile) -> Checked {
    if bytes == 0 {
        return refuse(CL_INVALID_BUFFER_SIZE, MemoryProblem::Empty);
    }
    let memory = device.host.limit(CL_DEVICE_GLOBAL_MEM_SIZE);
    let is_overlooked = is_known_for(device, Effect::OverlooksLargestAllocation)
        && memory.is_none_or(|memory| bytes <= memory);
    check_size(bytes, device, is_overlooked)
}

pub(super) fn check_svm(flags: u64, bytes: u64, device: &Profile) -> Checked {
    let offered = device.host.get(CL_DEVICE_SVM_CAPABILITIES);
    let is_too_old = device.version.is_some_and(|own| own < Version::V2_0);
    if offered.map_or(is_too_old, |bits| bits == 0) {
        return refuse(CL_INVALID_OPERATION, MemoryProblem::Lacks(ANY_SVM));
    }
    for (flag, bit, name) in SVM_FLAGS {
        if flags & flag != 0 && offered.is_some_and(|bits| bits & bit == 0) {
            return refuse(CL_INVALID_OPERATION, MemoryProblem::Lacks(name));
        }
    }
    check_size(bytes, device, false)
}

fn check_size(bytes: u64, device: &Profile, is_overlooked: bool) -> Checked {
    let largest = device.host.limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    let Some(most) = largest.filter(|most| bytes > *most) else { return Ok(()) };
    refuse_unless(
        is_overlooked,
        CL_INVALID_BUFFER_SIZE,
        MemoryProblem::TooLarge { bytes, most, key: CL_DEVICE_MAX_MEM_ALLOC_SIZE.key() }.into(),
    )
}
