//! Kernels, their arguments and their launches.

use clcheck_opencl::*;

use crate::pointers::{List, Room, Slot, Text};
use crate::protocol::{Argument, Call, KernelName, Unseen};
use crate::records::{Kernel, Object};
use crate::types::{Created, Handle, Outcome, Status};
use crate::{decisions, devices, driver, host_writes, memory, objects, programs};

/// No device has more dimensions, so sizes past these are not read.
const MOST_DIMENSIONS: usize = 3;

fn with<R>(kernel: Handle, visit: impl FnOnce(&mut Kernel) -> Option<R>) -> Option<R> {
    objects::with(kernel, |object| match object {
        Object::Kernel(kernel) => visit(kernel),
        _ => None,
    })
}

fn track(handle: Handle, program: Handle) {
    let Some(count) = driver::fixed(driver::clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS) else {
        return;
    };
    let kernel = Kernel {
        program,
        ids: programs::ids(program),
        name: driver::text(driver::clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME),
        arguments: vec![Argument::Unset; u32::from_ne_bytes(count) as usize],
    };
    let created = Created { handle, status: CL_SUCCESS };
    objects::add(created, Object::Kernel(Box::new(kernel)), Some(program));
}

pub fn create(program: Handle, name: Text, next: impl FnOnce() -> Created) -> Created {
    if programs::is_refused(program) {
        return Created::failure(CL_INVALID_PROGRAM_EXECUTABLE);
    }
    let created = next();
    if created.handle != 0 {
        track(created.handle, program);
    } else if let Some(program) = programs::ids(program).latest() {
        let kernel = KernelName { program, name: name.lossy() };
        decisions::report(Call::CreateKernel { kernel }, created.status);
    }
    created
}

pub fn create_all(program: Handle, kernels: Room<Handle>, count: Slot<u32>) -> Status {
    if programs::is_refused(program) {
        return CL_INVALID_PROGRAM_EXECUTABLE;
    }
    let mut made = 0;
    let status = driver::clCreateKernelsInProgram(program, kernels, Slot::new(&mut made));
    if status == CL_SUCCESS {
        count.write(made);
        for kernel in kernels.written(made as usize).to_vec().unwrap_or_default() {
            track(kernel, program);
        }
    }
    status
}

pub fn clone(created: Created, original: Handle) -> Created {
    let Some(kernel) = with(original, |kernel| Some(kernel.clone())) else { return created };
    let program = kernel.program;
    objects::add(created, Object::Kernel(Box::new(kernel)), Some(program))
}

pub fn set(
    handle: Handle,
    index: u32,
    argument: Argument,
    next: impl FnOnce() -> Status,
) -> Status {
    let name = with(handle, |kernel| {
        Some(KernelName { program: kernel.ids.latest()?, name: kernel.name.clone() })
    });
    let Some(kernel) = name else { return next() };
    let status = decisions::make(Call::SetArgument { kernel, index, argument }, next);
    if status == CL_SUCCESS {
        with(handle, |kernel| kernel.arguments.get_mut(index as usize).map(|old| *old = argument));
    }
    status
}

pub fn launch(
    queue: Handle,
    kernel: Handle,
    global: List<usize>,
    local: List<usize>,
    waits: List<Handle>,
    next: impl FnOnce(List<Handle>) -> Status,
) -> Status {
    let next = || host_writes::launch(queue, kernel, waits, next);
    let Some(device) = devices::of_queue(queue) else {
        return decisions::unchecked(Unseen::Launch, next());
    };
    // Null global sizes mean no work, as zeros do.
    let global = sizes(global).unwrap_or_else(|| vec![0; global.count().min(MOST_DIMENSIONS + 1)]);
    let local = sizes(local);
    let call = with(kernel, |kernel| {
        let given = |argument: &Argument| match argument {
            Argument::Unset => memory::unset(),
            _ => *argument,
        };
        Some(Call::Launch {
            kernel: KernelName { program: kernel.ids.on(device)?, name: kernel.name.clone() },
            device,
            arguments: kernel.arguments.iter().map(given).collect(),
            global,
            local,
        })
    });
    match call {
        Some(call) => decisions::make(call, next),
        None => decisions::unchecked(Unseen::Launch, next()),
    }
}

/// The sizes of a launch. Too many dimensions are shown as one too many.
fn sizes(given: List<usize>) -> Option<Vec<u64>> {
    let read = given.take(MOST_DIMENSIONS).to_vec()?;
    let mut sizes: Vec<u64> = read.into_iter().map(|size| size as u64).collect();
    if given.count() > MOST_DIMENSIONS {
        sizes.push(1);
    }
    Some(sizes)
}
