//! Making kernels, and setting their arguments.

use std::sync::Arc;

use super::prelude::*;
use super::{lifetimes, svm};
use crate::model::kernel::{Given, Kernel, Value};
use crate::model::memory::Shape;
use crate::model::{Id, Object};
use crate::protocol::{Argument, Call, KernelName, Parameter, Reply, Request};
use crate::{host_memory, programs};

hooks! {
    clCreateKernel(program: Handle, name: Text) -> Created = |check, next| {
        let id = executable(check, program);
        check.not_null(name.is_null(), "kernel_name");
        let created = unless_refused(check, program, next);
        if created.handle != 0 {
            track(check, created.handle, program, id);
        } else if check.is_valid() && !programs::is_refused(program) && let Some(program) = programs::ids(program).latest() {
            decisions::report(check, Call::CreateKernel { kernel: KernelName { program, name: name.lossy() } }, created.status);
        }
        created
    };
    clCreateKernelsInProgram(program: Handle, kernels: Room<Handle>, count: Slot<u32>) -> Status = |check, _| {
        let (id, mut made) = (executable(check, program), 0);
        let status = unless_refused(check, program, || clCreateKernelsInProgram(program, kernels, Slot::new(&mut made)));
        if status == CL_SUCCESS {
            count.write(made);
            kernels.written(made as usize).to_vec().into_iter().flatten().for_each(|kernel| track(check, kernel, program, id));
        } else if check.is_valid() && clCreateKernelsInProgram(program, Room::NULL, Slot::new(&mut made)) == CL_SUCCESS {
            check.value(kernels.capacity() >= made as usize, "num_kernels", kernels.capacity(), &format!("at least {made}"));
        }
        status
    };
    clCloneKernel(kernel: Handle) -> Created = |check, next| {
        let original = read(check, kernel, |own| Arc::clone(own));
        let (created, program) = (check.make(next), original.as_ref().and_then(|own| own.program));
        let details = original.map_or(Details::None, Details::Kernel);
        lifetimes::track(check, created, Kind::Kernel, details, program)
    };

    clSetKernelArg(kernel: Handle, index: u32, value: Bytes) -> Status
        = |check, next| {
        let copy = || value.to_vec().filter(|_| !value.is_null()).map_or(Value::Size(value.count()), |own| Value::Bytes(own.into()));
        set(check, kernel, index, |check, name, parameter| argument(check, value, name, parameter), copy, next)
    };
    clSetKernelArgSVMPointer(kernel: Handle, index: u32, address: Handle) -> Status = |check, next| {
        host_memory::open_to_kernels();
        let describe = |check: &mut Check, _: &str, _: Option<&Parameter>| {
            svm::needs_svm(check);
            (Argument::Svm, state::model().svm_at(address).map(|(_, memory)| memory.id))
        };
        set(check, kernel, index, describe, || Value::Svm(address), next)
    };
    clSetKernelExecInfo(kernel: Handle, name: u32, value: Bytes) -> Status = |check, next| {
        check.object(kernel, Kind::Kernel, "kernel");
        check.not_null(value.is_null() && value.count() > 0, "param_value");
        let size = value.count();
        match name {
            CL_KERNEL_EXEC_INFO_SVM_PTRS => {
                svm::needs_svm(check);
                check.value(size.is_multiple_of(size_of::<Handle>()), "param_value_size", size, "a multiple of a pointer's size")
            }
            CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => {
                let is_wanted = check.value(size == 4, "param_value_size", size, "4") && value.to_vec().is_some_and(|own| own != [0; 4]);
                let has = |bits: u64| !is_wanted || bits & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM != 0;
                check.needs("CL_DEVICE_SVM_FINE_GRAIN_SYSTEM", |own| own.number(CL_DEVICE_SVM_CAPABILITIES).map(has))
            }
            _ => check.value(name > 0x11B7, "param_name", Hex(name.into()), "one of CL_KERNEL_EXEC_INFO_*"),
        };
        host_memory::open_to_kernels();
        let status = check.make(next);
        if status == CL_SUCCESS && state::sanitizes() {
            read(check, kernel, |own| Arc::make_mut(own).execution_info.insert(name, value.to_vec().unwrap_or_default()));
        }
        status
    };
}

/// Requires a kernel, and reads from it.
pub fn read<T>(
    check: &mut Check,
    kernel: Handle,
    read: impl FnOnce(&mut Arc<Kernel>) -> T,
) -> Option<T> {
    check.read(kernel, Kind::Kernel, "kernel", |_, object| match &mut object.details {
        Details::Kernel(kernel) => Some(read(kernel)),
        _ => None,
    })
}

fn executable(check: &mut Check, program: Handle) -> Option<Id> {
    let id = check.object(program, Kind::Program, "program");
    check.require(!programs::is_unbuilt(program), Rule::NotBuilt, &[&"built"]);
    if id.is_none() && check.is_valid() {
        programs::adopt(check, program);
        return check.object(program, Kind::Program, "program");
    }
    id
}

/// The driver may have built a program that the command has refused, which is reported there.
fn unless_refused<R: Outcome>(check: &mut Check, program: Handle, next: impl FnOnce() -> R) -> R {
    if check.is_valid() && programs::is_refused(program) {
        check.settle();
        return R::failure(CL_INVALID_PROGRAM_EXECUTABLE);
    }
    check.make(next)
}

fn track(check: &mut Check, handle: Handle, program: Handle, program_id: Option<Id>) {
    let count =
        driver::fixed(driver::clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS).map(u32::from_ne_bytes);
    let details = count.map_or(Details::None, |count| {
        let (ids, name) = (
            programs::ids(program),
            driver::text(driver::clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME),
        );
        // If the driver counts otherwise, it read the source in a way that the analysis did not.
        let parameters = ids
            .latest()
            .and_then(|id| parameters(program, id, &name))
            .filter(|own| own.len() == count as usize);
        let arguments =
            vec![
                Given { argument: Argument::Unset, object: None, author: None, value: None };
                count as usize
            ];
        Details::Kernel(
            Kernel {
                program: program_id,
                ids,
                name,
                arguments,
                parameters: parameters.unwrap_or_default(),
                execution_info: Default::default(),
            }
            .into(),
        )
    });
    lifetimes::track(
        check,
        Created { handle, status: CL_SUCCESS },
        Kind::Kernel,
        details,
        program_id,
    );
}

fn parameters(handle: Handle, program: u32, name: &str) -> Option<Arc<[Parameter]>> {
    programs::with(handle, |own| own.state.parameters.get(name).cloned()).or_else(|| {
        let Reply::Parameters { parameters } =
            state::ask(&Request::Kernel { kernel: KernelName { program, name: name.into() } })?
        else {
            return None;
        };
        programs::with(handle, |own| {
            Some(Arc::clone(own.state.parameters.entry(name.into()).or_insert(parameters.into())))
        })
    })
}

/// `describe` takes the kernel's name and the parameter, and gives the argument with its object.
/// `copy` reads the whole argument, which is safe once the driver has taken it.
fn set(
    check: &mut Check,
    handle: Handle,
    index: u32,
    describe: impl FnOnce(&mut Check, &str, Option<&Parameter>) -> (Argument, Option<Id>),
    copy: impl FnOnce() -> Value,
    next: impl FnOnce() -> Status,
) -> Status {
    let found = read(check, handle, |own| (own.ids.latest(), Arc::clone(own)));
    let Some((Some(program), kernel)) = found else { return check.make(next) };
    let (argument, object) = describe(check, &kernel.name, kernel.parameters.get(index as usize));
    let author = matches!(argument, Argument::Image { .. }).then(|| check.author());
    // The closure takes the kernel, so that it can be changed below without a copy.
    let call = move || Call::SetArgument {
        kernel: KernelName { program, name: kernel.name.clone() },
        index,
        argument,
    };
    let status = decisions::make(check, call, next);
    if status == CL_SUCCESS
        && let Some((_, Object { details: Details::Kernel(kernel), .. })) =
            state::model().find(handle)
        && let Some(old) = Arc::make_mut(kernel).arguments.get_mut(index as usize)
    {
        *old = Given { argument, object, author, value: state::sanitizes().then(copy) };
    }
    status
}

/// What `clSetKernelArg` is given. Only a handle's worth is read, since the size may be wrong.
fn argument(
    check: &mut Check,
    value: List<u8>,
    kernel: &str,
    parameter: Option<&Parameter>,
) -> (Argument, Option<Id>) {
    let bytes = value.count() as u64;
    if value.is_null() {
        return (Argument::Size { bytes }, None);
    }
    let Some(handle) = value.to_handle() else {
        return (Argument::Value { bytes, is_zero: false }, None);
    };
    let takes_object = parameter.is_some_and(|own| own.takes_object);
    let mut model = state::model();
    let may_be_unseen = handle != 0 && model.unseen_kinds.contains(&Kind::Memory);
    let is_argument = |own: &Object| {
        matches!(own.kind, Kind::Memory | Kind::Sampler | Kind::Queue)
            && (own.is_alive() || takes_object)
    };
    let Some((id, object)) = model.find(handle).filter(|(_, own)| is_argument(own)) else {
        return (
            if may_be_unseen {
                Argument::Unknown
            } else {
                Argument::Value { bytes, is_zero: handle == 0 }
            },
            None,
        );
    };
    let argument = match (&object.details, object.kind) {
        (Details::Memory(memory), _) => {
            if let (Shape::Image(_), Some(parameter)) = (memory.shape, parameter)
                && let Some(flag) = MEM_FLAGS.name(memory.flags & parameter.forbidden_flags)
            {
                check.fail(
                    CL_INVALID_ARG_VALUE,
                    Rule::ImageAccess,
                    &[&flag, &parameter.name, &kernel],
                    [&memory.made],
                );
            }
            memory.as_argument()
        }
        (_, Kind::Sampler) => Argument::Sampler,
        // A queue on the device can be an argument.
        _ => Argument::Unknown,
    };
    let kind = object.kind;
    drop(model);
    // A number may equal a handle by chance, so it is held to an object's rules only if one is due.
    match parameter {
        Some(_) if takes_object => (argument, check.object(handle, kind, "arg_value")),
        Some(_) => (argument, None),
        None => (argument, Some(id)),
    }
}
