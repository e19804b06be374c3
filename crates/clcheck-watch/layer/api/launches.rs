//! Launching kernels.

use std::sync::Arc;

use super::prelude::*;
use super::{buffers, kernels};
use crate::model::accesses::Use;
use crate::model::kernel::{Given, Kernel};
use crate::model::memory::{Memory, Shape};
use crate::protocol::{Argument, Call, KernelName, Unseen};
use crate::sanitizer::{Launch, stored};
use crate::{host_memory, launch_limit};

/// No device has more dimensions, so sizes past these are not read.
const MOST_DIMENSIONS: usize = 3;

/// The offsets, global sizes and local sizes of a launch.
type Sizes<'a> = [List<'a, usize>; 3];

hooks! {
    clEnqueueNDRangeKernel(queue: Handle, kernel: Handle, work_dim: u32, offset: In<usize>, global: In<usize>, local: In<usize>, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, _| {
        // SAFETY: each array has a size for each dimension.
        let sizes = [offset, global, local].map(|start| unsafe { List::from_raw(work_dim as usize, start) });
        let status = launch(check, [queue, kernel], sizes, waits, event, |launched, waits, event| {
            let chosen = local.is_null().then(|| crate::work_groups::choose(queue, [kernel, launched], sizes[1])).flatten();
            let local = chosen.as_ref().map_or(local, |own| List::new(own).start());
            clEnqueueNDRangeKernel(queue, launched, work_dim, offset, global, local, waits, event)
        });
        launch_limit::count(queue, status)
    };
    clEnqueueTask(queue: Handle, kernel: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, _| {
        let sizes = [List::NULL, List::new(&[1]), List::new(&[1])];
        let status = launch(check, [queue, kernel], sizes, waits, event, |kernel, waits, event| clEnqueueTask(queue, kernel, waits, event));
        launch_limit::count(queue, status)
    };
    clGetKernelSuggestedLocalWorkSize(queue: Handle, kernel: Handle, work_dim: u32, offset: In<usize>, global: In<usize>, local: Slot<usize>) -> Status = |check, next| {
        Command::new(check, queue, List::NULL, Slot::NULL);
        check.object(kernel, Kind::Kernel, "kernel");
        dimensions(check, work_dim as usize);
        check.require_or(CL_INVALID_GLOBAL_WORK_SIZE, !global.is_null(), Rule::Null, &[&"global_work_size"]);
        check.not_null(local.is_null(), "suggested_local_work_size");
        check.make(next)
    };
    clEnqueueNativeKernel(queue: Handle, function: Handle, arguments: Handle, size: usize, buffers: List<Handle>, places: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let command = Command::new(check, queue, waits, event);
        let check = &mut *command.check;
        check.needs("native kernels", |own| own.number(CL_DEVICE_EXECUTION_CAPABILITIES).map(|bits| bits & CL_EXEC_NATIVE_KERNEL != 0));
        check.not_null(function == 0, "user_func");
        check.not_null(arguments == 0 && (size > 0 || buffers.count() > 0), "args");
        check.require(arguments == 0 || size > 0, Rule::Zero, &[&"cb_args"]);
        check.require((places == 0) == (buffers.count() == 0), Rule::BadCount, &[&buffers.count(), &"args_mem_loc", &if places == 0 { "null" } else { "not null" }]);
        for buffer in check.list(buffers, "mem_list", CL_INVALID_VALUE) {
            buffers::buffer(check, buffer, "mem_list").inspect(|own| stored::trust(own));
        }
        host_memory::open_to_kernels();
        command.submit(next)
    };
}

fn dimensions(check: &mut Check, count: usize) {
    check.require_or(CL_INVALID_WORK_DIMENSION, count > 0, Rule::Zero, &[&"work_dim"]);
}

fn launch(
    check: &mut Check,
    [queue, handle]: [Handle; 2],
    [offset, global, local]: Sizes,
    waits: List<Handle>,
    event: Slot<Handle>,
    enqueue: impl Fn(Handle, List<Handle>, Slot<Handle>) -> Status,
) -> Status {
    let (mut command, next) =
        (Command::new(check, queue, waits, event), || enqueue(handle, waits, event));
    let kernel = kernels::read(command.check, handle, |own| Arc::clone(own));
    dimensions(command.check, global.count());
    // Null global sizes mean no work, as zeros do.
    let global = sizes(global).unwrap_or_else(|| vec![0; global.count().min(MOST_DIMENSIONS + 1)]);
    let (local, device) = (sizes(local), command.check.device.clone());
    let most = device
        .as_ref()
        .and_then(|own| own.number(CL_DEVICE_ADDRESS_BITS))
        .map_or(u64::MAX, |bits| u64::MAX >> (64 - bits.clamp(1, 64)));
    for (offset, size) in
        sizes(offset).unwrap_or_default().into_iter().zip(&global).filter(|(offset, _)| *offset > 0)
    {
        let values: Values =
            &[&offset, &"global_work_offset", &"small enough for the last id to fit a `size_t`"];
        command.check.require_or(
            CL_INVALID_GLOBAL_OFFSET,
            offset.checked_add(*size).is_some_and(|end| end <= most),
            Rule::BadValue,
            values,
        );
    }
    let (Some(kernel), Some((id, device))) =
        (kernel, device.and_then(|own| Some((own.id()?, own))))
    else {
        return decisions::unchecked(Unseen::Launch, command.submit(next));
    };
    let memories = arguments(command.check, &kernel);
    let is_empty = global.contains(&0);
    if !is_empty {
        note_uses(&mut command, &kernel, &memories);
    }
    let Some(program) = kernel.ids.on(id) else {
        memories.iter().for_each(|(_, own)| stored::trust(own));
        return decisions::unchecked(Unseen::Launch, command.submit(next));
    };
    let has_unseen = state::model().has_unseen_arguments;
    let given = |(index, Given { argument, .. }): (usize, &Given)| match argument {
        Argument::Unset if has_unseen => Argument::Unknown,
        // Only a `constant` buffer's size is limited.
        Argument::Buffer { .. }
            if !kernel.parameters.get(index).is_some_and(|own| own.is_constant) =>
        {
            Argument::Buffer { bytes: 0 }
        }
        _ => *argument,
    };
    let call = || Call::Launch {
        kernel: KernelName { program, name: kernel.name.clone() },
        device: id,
        arguments: kernel.arguments.iter().enumerate().map(given).collect(),
        global: global.clone(),
        local: local.clone(),
    };
    if !state::sanitizes() || is_empty || !command.check.is_valid() {
        return command.submit_with(|check| decisions::make(check, call, next));
    }
    let (waits, site) = (&waits.to_vec().unwrap_or_default(), command.check.site());
    let launch =
        Launch { queue, kernel: &kernel, device: &device, memories: &memories, waits, event, site };
    command.submit_with(|check| decisions::make(check, call, || launch.run(handle, &enqueue)))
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

/// Requires that a kernel's objects are alive, and returns its memory objects with their indices.
fn arguments(check: &mut Check, kernel: &Kernel) -> Vec<(usize, Arc<Memory>)> {
    let (model, mut memories) = (state::model(), Vec::new());
    for (index, given) in kernel.arguments.iter().enumerate() {
        // An extension's function may have replaced the argument.
        let Some(id) = given.object.filter(|_| !model.has_unseen_arguments) else { continue };
        let object = model.objects.get(&id);
        let lifetime = object.into_iter().flat_map(|own| own.lifetime());
        match object.filter(|own| own.is_alive()) {
            None => check.fail(
                CL_INVALID_KERNEL_ARGS,
                Rule::ReleasedArgument,
                &[&kernel.name, &kernel.argument_name(index)],
                lifetime,
            ),
            Some(object) => {
                if object.is_only_kept() {
                    let values: Values = &[&kernel.name, &kernel.argument_name(index)];
                    check.author().report(Rule::KeptArgument, values).labelled(lifetime).tell();
                }
                if let Details::Memory(memory) = &object.details {
                    memories.push((index, Arc::clone(memory)));
                }
            }
        }
    }
    memories
}

fn note_uses(command: &mut Command, kernel: &Kernel, memories: &[(usize, Arc<Memory>)]) {
    // Without the source, a kernel is taken only to read, so that no race is made up.
    let use_of = |index: usize| {
        kernel.parameters.get(index).map_or((true, false), |own| (own.reads, own.writes))
    };
    for (index, memory) in memories {
        let (reads, writes) = use_of(*index);
        if reads || writes {
            let writes = writes && memory.flags & CL_MEM_READ_ONLY == 0;
            command.uses(memory, Use { region: memory.whole(), reads, writes, is_exact: false });
        }
        let is_reader = |(other, own): &&(usize, Arc<Memory>)| {
            other != index && own.id == memory.id && use_of(*other).0
        };
        if let (Shape::Image(_), true, Some((reader, _))) =
            (memory.shape, writes, memories.iter().find(is_reader))
        {
            let values: Values =
                &[&kernel.name, &kernel.parameters[*reader].name, &kernel.parameters[*index].name];
            let launch = command.check.author();
            let author = kernel.arguments[*index].author.as_ref().unwrap_or(&launch);
            author.report(Rule::ImageReadAndWritten, values).labelled([&launch.site]).tell();
        }
    }
}
