//! The `clGet*Info` functions.

use std::ops::RangeInclusive;

use super::prelude::*;
use super::{buffers, events, kernels, lifetimes};
use crate::model::EventSource;
use crate::model::memory::{Memory, Shape};
use crate::{binaries, devices, host_memory, overrides, programs, work_groups};

/// The numbers of the core queries end here. Each function has a run of its own below it.
const END_OF_CORE: u32 = 0x1290;

/// The queries that return handles, which the application may then use.
const OF_HANDLES: [u32; 15] = [
    CL_DEVICE_PARENT_DEVICE.number,
    CL_CONTEXT_DEVICES,
    CL_QUEUE_CONTEXT,
    CL_QUEUE_DEVICE,
    CL_QUEUE_DEVICE_DEFAULT,
    CL_MEM_CONTEXT,
    CL_MEM_ASSOCIATED_MEMOBJECT,
    CL_IMAGE_BUFFER,
    CL_SAMPLER_CONTEXT,
    CL_PROGRAM_CONTEXT,
    CL_PROGRAM_DEVICES,
    CL_KERNEL_CONTEXT,
    CL_KERNEL_PROGRAM,
    CL_EVENT_COMMAND_QUEUE,
    CL_EVENT_CONTEXT,
];

hooks! {
    clGetPlatformInfo(platform: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        let next = |own: Answer| devices::platform_info(platform, name, own);
        ask(check, 0x0900..=0x092F, name, answer, next)
    };
    clGetDeviceInfo(device: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        if check.is_device(device, "device") && state::overrides().is_some() {
            check.device = devices::get(device);
            overrides::note_query(device, name);
        }
        ask(check, 0x1000..=0x107F, name, answer, |own| devices::info(device, name, own))
    };
    clGetContextInfo(context: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        check.object(context, Kind::Context, "context");
        ask(check, 0x1080..=0x108F, name, answer, |own| clGetContextInfo(context, name, own))
    };
    clGetCommandQueueInfo(queue: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        check.object(queue, Kind::Queue, "command_queue");
        ask(check, 0x1090..=0x109F, name, answer, |own| clGetCommandQueueInfo(queue, name, own))
    };
    clGetMemObjectInfo(memory: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        let hidden = buffers::memory(check, memory, "memobj").and_then(|own| of_own_copy(&own, name));
        let next = |own: Answer| hidden.as_ref().map_or_else(|| clGetMemObjectInfo(memory, name, own), |bytes| own.give(bytes));
        ask(check, 0x1100..=0x110F, name, answer, next)
    };
    clGetImageInfo(image: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        buffers::shaped(check, image, "image", "an image", |own| matches!(own, Shape::Image(_)));
        ask(check, 0x1110..=0x111F, name, answer, |own| clGetImageInfo(image, name, own))
    };
    clGetPipeInfo(pipe: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        buffers::shaped(check, pipe, "pipe", "a pipe", |own| own == Shape::Pipe);
        ask(check, 0x1120..=0x112F, name, answer, |own| clGetPipeInfo(pipe, name, own))
    };
    clGetSamplerInfo(sampler: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        check.object(sampler, Kind::Sampler, "sampler");
        ask(check, 0x1150..=0x115F, name, answer, |own| clGetSamplerInfo(sampler, name, own))
    };
    clGetProgramInfo(program: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        check.object(program, Kind::Program, "program");
        if matches!(name, CL_PROGRAM_NUM_KERNELS | CL_PROGRAM_KERNEL_NAMES) {
            check.require(!programs::is_unbuilt(program), Rule::NotBuilt, &[&"built"]);
        }
        let next = |own: Answer| programs::info(program, name, own).unwrap_or_else(|| clGetProgramInfo(program, name, own));
        let status = ask(check, 0x1160..=0x116F, name, answer, next);
        if (status, name) == (CL_SUCCESS, CL_PROGRAM_BINARIES) {
            binaries::note_taken(program, answer.value);
        }
        status
    };
    clGetProgramBuildInfo(program: Handle, device: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        check.object(program, Kind::Program, "program");
        check.own_device(device, "device", "program");
        let next = |own: Answer| programs::build_info(program, name, own).or_else(|| build_log(program, device, name, own)).unwrap_or_else(|| clGetProgramBuildInfo(program, device, name, own));
        ask(check, 0x1181..=0x118F, name, answer, next)
    };
    clGetKernelInfo(kernel: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        check.object(kernel, Kind::Kernel, "kernel");
        ask(check, 0x1190..=0x1195, name, answer, |own| clGetKernelInfo(kernel, name, own))
    };
    clGetKernelArgInfo(kernel: Handle, index: u32, name: u32, answer: Answer) -> Status = |check, _| {
        if let Some((own, count)) = kernels::read(check, kernel, |own| (own.name.clone(), own.arguments.len())) {
            let parameters = format!("{count} parameter{}", if count == 1 { "" } else { "s" });
            check.require((index as usize) < count, Rule::NoParameter, &[&index, &own, &parameters]);
        }
        ask(check, 0x1196..=0x119A, name, answer, |own| clGetKernelArgInfo(kernel, index, name, own))
    };
    clGetKernelWorkGroupInfo(kernel: Handle, device: Handle, name: u32, answer: Answer) -> Status = |check, _| {
        kernel_on_device(check, kernel, device);
        let next = |own: Answer| work_groups::info(kernel, device, name, own);
        ask(check, 0x11B0..=0x11B7, name, answer, next)
    };
    clGetKernelSubGroupInfo(kernel: Handle, device: Handle, name: u32, input: Bytes, answer: Answer) -> Status = |check, _| {
        kernel_on_device(check, kernel, device);
        check.needs("sub-groups", |own| own.has(CL_DEVICE_MAX_NUM_SUB_GROUPS));
        let needs_input = !matches!(name, CL_KERNEL_MAX_NUM_SUB_GROUPS | CL_KERNEL_COMPILE_NUM_SUB_GROUPS) && name < 0x4000;
        check.not_null(needs_input && input.is_null(), "input_value");
        ask(check, 0x11B8..=0x11BA, name, answer, |own| clGetKernelSubGroupInfo(kernel, device, name, input, own))
    };
    clGetEventInfo(event: Handle, name: u32, answer: Answer) -> Status
        = |check, _| event_info(check, event, name, answer, |own| clGetEventInfo(event, name, own));
    clGetEventProfilingInfo(event: Handle, name: u32, answer: Answer) -> Status
        = |check, _| profile(check, event, name, answer, |own| clGetEventProfilingInfo(event, name, own));
}

/// Makes a query, whose number must be in the function's own run or else an extension's.
fn ask(
    check: &mut Check,
    own: RangeInclusive<u32>,
    name: u32,
    answer: Answer,
    next: impl Fn(Answer) -> Status,
) -> Status {
    if name < END_OF_CORE && !own.contains(&name) {
        check.value(false, "param_name", query_name(name), "one of this function's queries");
    }
    let mut own_size = 0;
    let needs_size = answer.size.is_null() && !answer.value.is_null();
    let answer =
        Answer { size: if needs_size { Slot::new(&mut own_size) } else { answer.size }, ..answer };
    let status = check.make(|| next(answer));
    if !check.is_valid() {
        return status;
    }
    let mut needed = answer.size.read().filter(|_| status == CL_SUCCESS).unwrap_or(0);
    // A query that has no answer is refused even when it is asked only for the size.
    let has_answer = status == CL_SUCCESS
        || (status == CL_INVALID_VALUE
            && next(Answer { value: Room::NULL, size: Slot::new(&mut needed) }) == CL_SUCCESS);
    let capacity = answer.value.capacity();
    if has_answer && !answer.value.is_null() && capacity < needed {
        check.require(false, Rule::AnswerTooLarge, &[&needed, &query_name(name), &capacity]);
    } else if matches!(
        status,
        CL_INVALID_VALUE | CL_KERNEL_ARG_INFO_NOT_AVAILABLE | CL_INVALID_OPERATION
    ) {
        check.require(false, Rule::NoAnswer, &[&query_name(name)]);
    } else if status == CL_SUCCESS && OF_HANDLES.contains(&name) {
        let bytes = answer.value.written(needed).to_vec().unwrap_or_default();
        bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(Handle::from_ne_bytes)
            .for_each(lifetimes::give_back);
    }
    status
}

fn query_name(number: u32) -> String {
    let query = QUERIES.iter().find(|(_, own)| own.number == number).map(|(name, _)| *name);
    query
        .or(ENUMERATORS.name(number))
        .map_or(format!("the query {}", Hex(number.into())), str::to_owned)
}

fn build_log(program: Handle, device: Handle, name: u32, answer: Answer) -> Option<Status> {
    let ask =
        |program, name, own: Answer| driver::clGetProgramBuildInfo(program, device, name, own);
    let log = (name == CL_PROGRAM_BUILD_LOG)
        .then(|| overrides::build_log(|| driver::text(ask, program, name)))??;
    Some(answer.give_text(log.as_bytes()))
}

fn kernel_on_device(check: &mut Check, kernel: Handle, device: Handle) {
    check.object(kernel, Kind::Kernel, "kernel");
    if device != 0 {
        check.device = check.own_device(device, "device", "kernel");
    }
}

/// The answers that would show that the driver has a copy of a host-pointer buffer.
fn of_own_copy(memory: &Memory, name: u32) -> Option<Vec<u8>> {
    let address = memory.copied_from?;
    match name {
        CL_MEM_FLAGS => Some(memory.flags.to_ne_bytes().into()),
        CL_MEM_HOST_PTR => Some(address.to_ne_bytes().into()),
        CL_MEM_MAP_COUNT => {
            let model = state::model();
            let own = model
                .storages
                .get(&memory.storage)?
                .mappings
                .iter()
                .filter(|own| own.object == memory.id);
            Some((own.count() as u32).to_ne_bytes().into())
        }
        _ => None,
    }
}

fn event_info(
    check: &mut Check,
    event: Handle,
    name: u32,
    answer: Answer,
    next: impl Fn(Answer) -> Status,
) -> Status {
    let found = events::find(check, event).map(|(_, event)| event);
    let shown = match found.as_ref().map(|own| own.source) {
        Some(EventSource::Command { shown_type, .. }) if name == CL_EVENT_COMMAND_TYPE => {
            shown_type
        }
        _ => None,
    };
    if name == CL_EVENT_REFERENCE_COUNT {
        // The layer's own reference would show.
        host_memory::let_through(|own| own.held.as_ref().is_some_and(|held| held.event == event));
    }
    let next =
        |own: Answer| shown.map_or_else(|| next(own), |shown| own.give(&shown.to_ne_bytes()));
    let status = ask(check, 0x11D0..=0x11DF, name, answer, next);
    if let (Some(event), CL_SUCCESS, CL_EVENT_COMMAND_EXECUTION_STATUS) = (found, status, name)
        && let Some(Ok(bytes)) =
            answer.value.written(size_of::<i32>()).to_vec().map(<[u8; 4]>::try_from)
        && i32::from_ne_bytes(bytes) <= CL_COMPLETE
    {
        host_memory::observe(&event.clock);
    }
    status
}

fn profile(
    check: &mut Check,
    event: Handle,
    name: u32,
    answer: Answer,
    next: impl Fn(Answer) -> Status,
) -> Status {
    let found = events::find(check, event).map(|(_, event)| event);
    match found.as_ref().map(|own| own.source) {
        Some(EventSource::User) => check.require(false, Rule::NoProfile, &[&"it is a user event"]),
        Some(EventSource::Command { is_profiled, .. }) => check.require(
            is_profiled,
            Rule::NoProfile,
            &[&"its queue lacks CL_QUEUE_PROFILING_ENABLE"],
        ),
        None => true,
    };
    decisions::risky(check, 0);
    let status = ask(check, 0x1280..=0x128F, name, answer, next);
    check.require(
        status != CL_PROFILING_INFO_NOT_AVAILABLE,
        Rule::NoProfile,
        &[&"its command is not complete"],
    );
    // A command has times only once it is complete.
    if let Some(event) = found.filter(|_| status == CL_SUCCESS && name >= CL_PROFILING_COMMAND_END)
    {
        host_memory::observe(&event.clock);
    }
    status
}
