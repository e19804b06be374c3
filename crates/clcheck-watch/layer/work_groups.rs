//! The sizes of a kernel's work-groups on a shown device.

use clcheck_opencl::*;

use crate::model::Details;
use crate::pointers::{Answer, List};
use crate::protocol::{KernelName, Reply, Request};
use crate::types::{Handle, Status};
use crate::{decisions, devices, driver, overrides, state};

/// What a driver of a GPU usually stays within when it chooses a size.
const USUAL: usize = 256;

fn name_of(kernel: Handle, device: Handle) -> Option<KernelName> {
    let device = devices::get(device)?.id()?;
    let mut model = state::model();
    let Details::Kernel(own) = &model.find(kernel)?.1.details else { return None };
    Some(KernelName { program: own.ids.on(device)?, name: own.name.clone() })
}

/// The largest work-group that the shown device allows for a kernel.
fn limit(kernel: Handle, device: Handle) -> Option<usize> {
    overrides::find_shown(device)?.1.versions?;
    let key = (name_of(kernel, device)?, devices::get(device)?.id()?);
    let known = state::model().group_limits.get(&key).copied();
    let size = known.or_else(|| {
        match state::ask(&Request::GroupLimit { kernel: key.0.clone(), device: key.1 })? {
            Reply::Size { size } => Some(size),
            _ => None,
        }
    })?;
    state::model().group_limits.insert(key, size);
    size.map(|size| size as usize)
}

/// `clGetKernelWorkGroupInfo`, as the application gets it.
pub fn info(kernel: Handle, device: Handle, name: u32, answer: Answer) -> Status {
    let status = driver::clGetKernelWorkGroupInfo(kernel, device, name, answer);
    let is_multiple = name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE.number;
    let given =
        answer.value.written(size_of::<usize>()).to_handle().filter(|_| status == CL_SUCCESS);
    let Some(mut size) = given.filter(|_| is_multiple || name == CL_KERNEL_WORK_GROUP_SIZE) else {
        return status;
    };
    // Null stands for the only device.
    let only = || {
        devices::of_context(driver::word(driver::clGetKernelInfo, kernel, CL_KERNEL_CONTEXT)?)
            .first()
            .copied()
    };
    let Some(device) = Some(device).filter(|own| *own != 0).or_else(only) else { return status };
    if is_multiple {
        size = overrides::preferred_multiple(device).unwrap_or(size);
    } else if let Some(kernel) = name_of(kernel, device) {
        decisions::tell(Request::GroupLimitAsked { kernel });
    }
    answer.value.write(&size.min(limit(kernel, device).unwrap_or(size)).to_ne_bytes());
    status
}

/// A work-group that fits the shown device, for a launch that leaves the choice to the driver.
/// `launched` is the kernel itself, or its checked twin.
pub fn choose(
    queue: Handle,
    [kernel, launched]: [Handle; 2],
    global: List<usize>,
) -> Option<Vec<usize>> {
    state::overrides().filter(|_| (1..=3).contains(&global.count()))?;
    let device = driver::word(driver::clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)?;
    let (most, global) = (limit(kernel, device)?, global.to_vec()?);
    let ask = |kernel, name, answer: Answer| {
        driver::clGetKernelWorkGroupInfo(kernel, device, name, answer)
    };
    let required = driver::handles(ask, kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if required.iter().any(|size| *size > 0) {
        return None;
    }
    let mut left = most.min(driver::word(ask, launched, CL_KERNEL_WORK_GROUP_SIZE)?).min(USUAL);
    let sides = driver::handles(devices::info, device, CL_DEVICE_MAX_WORK_ITEM_SIZES.number);
    let side = |(axis, size): (usize, &usize)| {
        let chosen =
            (1..=left.min(*sides.get(axis)?).min(*size)).rfind(|own| size.is_multiple_of(*own))?;
        left /= chosen;
        Some(chosen)
    };
    global.iter().enumerate().map(side).collect()
}
