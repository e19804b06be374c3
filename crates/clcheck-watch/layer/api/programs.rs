//! Making, building and linking programs.

use super::prelude::*;
use crate::model::program::ProgramInput;
use crate::protocol::Unseen;
use crate::running_build::BuildArguments;
use crate::{builds, pointers, programs};

hooks! {
    clCreateProgramWithSource(context: Handle, strings: List<In<u8> >, lengths: In<usize>) -> Created = |check, next| {
        check.object(context, Kind::Context, "context");
        let has_null = check.full_list(strings, "strings").iter().any(|string| string.is_null());
        check.value(!has_null, "strings", "a null string", "strings of source");
        // SAFETY: these are the application's own arguments.
        let source = unsafe { pointers::join_source(strings, lengths) };
        programs::from_source(check, context, source, next)
    };
    clCreateProgramWithBinary(context: Handle, devices: List<Handle>, lengths: In<usize>, binaries: In<Handle>, statuses: Handle) -> Created = |check, next| {
        for_devices(check, context, devices);
        let mut firsts = Vec::new();
        for (name, list) in [("lengths", lengths), ("binaries", binaries)] {
            // SAFETY: each list has an item for each device.
            let items = check.full_list(unsafe { List::from_raw(if check.is_valid() { devices.count() } else { 0 }, list) }, name);
            check.value(!items.contains(&0), name, "a zero", "a binary for each device");
            firsts.extend(items.first());
        }
        // SAFETY: the application gives each binary with its length.
        let hash = if let [size, address] = firsts[..] { unsafe { crate::binaries::hash(address, size) } } else { None };
        let created = programs::opaque(check, context, "a binary", next);
        programs::with(created.handle, |own| std::mem::replace(&mut own.binary, hash));
        created
    };
    clCreateProgramWithBuiltInKernels(context: Handle, devices: List<Handle>, names: Text) -> Created = |check, next| {
        for_devices(check, context, devices);
        check.not_null(names.is_null(), "kernel_names");
        for name in names.lossy().split(';').map(str::trim).filter(|name| !name.is_empty()) {
            let has = |all: &String| all.split(';').any(|own| own.trim() == name);
            let is_met = check.devices().is_empty() || check.devices().iter().any(|own| own.built_in_kernels.as_ref().is_none_or(has));
            check.require_or(CL_INVALID_VALUE, is_met, Rule::Lacks, &[&format_args!("the built-in kernel `{name}`")]);
        }
        programs::opaque(check, context, programs::BUILT_IN, next)
    };
    clCreateProgramWithIL(context: Handle, il: Handle, length: usize) -> Created = |check, next| {
        check.object(context, Kind::Context, "context");
        check.needs("an intermediate language", |own| Some(own.takes_il));
        check.not_null(il == 0, "il");
        check.require(length > 0, Rule::Zero, &[&"length"]);
        programs::opaque(check, context, programs::IL, next)
    };
    clSetProgramSpecializationConstant(program: Handle, id: u32, value: Bytes) -> Status = |check, next| {
        check.object(program, Kind::Program, "program");
        check.needs("an intermediate language", |own| Some(own.takes_il));
        made_from(check, program, CL_INVALID_PROGRAM, "a program from SPIR-V", |own| matches!(own, ProgramInput::Opaque(what) if *what != "a binary"));
        check.not_null(value.is_null(), "spec_value");
        check.make(next)
    };

    clBuildProgram(program: Handle, devices: List<Handle>, options: Text, callback: Callback) -> Status = |check, next| {
        let arguments = BuildArguments { devices, options, callback };
        rebuild(check, program, arguments);
        let is_buildable = |own: &ProgramInput| !matches!(own, ProgramInput::Linked(_) | ProgramInput::Opaque(programs::BUILT_IN));
        made_from(check, program, CL_INVALID_OPERATION, "a program from source, SPIR-V or a binary", is_buildable);
        build(check, next, |_| builds::build(program, arguments, |new| clBuildProgram(program, devices, new.options, new.callback)))
    };
    clCompileProgram(program: Handle, devices: List<Handle>, options: Text, headers: List<Handle>, names: In<Text>, callback: Callback) -> Status = |check, next| {
        let arguments = BuildArguments { devices, options, callback };
        rebuild(check, program, arguments);
        let has_source = |own: &ProgramInput| !matches!(own, ProgramInput::Linked(_) | ProgramInput::Opaque(programs::BUILT_IN | "a binary"));
        made_from(check, program, CL_INVALID_OPERATION, "a program from source or SPIR-V", has_source);
        // SAFETY: there is a name for each header, and `builds::compile` keeps their count.
        let listed = unsafe { List::from_raw(headers.count(), names) };
        check.list(listed, "header_include_names", CL_INVALID_VALUE);
        for header in check.list(headers, "input_headers", CL_INVALID_VALUE) {
            check.object(header, Kind::Program, "input_headers");
        }
        build(check, next, |_| {
            builds::compile(program, headers, listed, arguments, |new, headers| clCompileProgram(program, devices, new.options, headers, names, new.callback))
        })
    };
    clLinkProgram(context: Handle, devices: List<Handle>, options: Text, parts: List<Handle>, callback: Callback) -> Created = |check, next| {
        let arguments = BuildArguments { devices, options, callback };
        check.object(context, Kind::Context, "context");
        build_arguments(check, arguments, "context");
        for part in check.full_list(parts, "input_programs") {
            check.object(part, Kind::Program, "input_programs");
            check.require_or(CL_INVALID_OPERATION, !programs::is_unbuilt(part), Rule::NotBuilt, &[&"compiled"]);
        }
        let has_linker = check.devices().iter().all(|own| own.has(CL_DEVICE_LINKER_AVAILABLE) != Some(false));
        check.require_or(CL_LINKER_NOT_AVAILABLE, has_linker, Rule::Lacks, &[&"a linker"]);
        let created = build(check, next, |check| {
            builds::link(check, context, parts, arguments, |new| clLinkProgram(context, devices, new.options, parts, new.callback))
        });
        programs::adopt(check, created.handle);
        created
    };
}

fn for_devices(check: &mut Check, context: Handle, devices: List<Handle>) {
    check.object(context, Kind::Context, "context");
    for device in check.full_list(devices, "device_list") {
        check.own_device(device, "device_list", "context");
    }
}

fn made_from(
    check: &mut Check,
    program: Handle,
    status: Status,
    wanted: &str,
    is_wanted: impl Fn(&ProgramInput) -> bool,
) {
    let given = programs::with(program, |own| match &own.input {
        input if is_wanted(input) => None,
        ProgramInput::Source(_) => Some("source"),
        ProgramInput::Linked(_) => Some("a link"),
        ProgramInput::Opaque(what) => Some(*what),
    });
    if let Some(given) = given {
        check.require_or(
            status,
            false,
            Rule::BadValue,
            &[&format_args!("a program from {given}"), &"program", &wanted],
        );
    }
}

fn build_arguments(check: &mut Check, arguments: BuildArguments, owner: &str) {
    for device in check.list(arguments.devices, "device_list", CL_INVALID_VALUE) {
        check.own_device(device, "device_list", owner);
    }
    check.require(arguments.callback.is_consistent(), Rule::DataWithoutCallback, &[]);
}

/// Requires a program that can be built or compiled anew.
fn rebuild(check: &mut Check, program: Handle, arguments: BuildArguments) {
    // Only its kernels keep a program alive.
    let kernels = check.read(program, Kind::Program, "program", |_, object| Some(object.holders));
    if check.is_valid() {
        programs::adopt(check, program);
    }
    programs::with(program, |own| Some(std::mem::replace(&mut own.state.is_tried, true)));
    build_arguments(check, arguments, "program");
    if let Some(count @ 1..) = kernels {
        check.require(
            false,
            Rule::HasKernels,
            &[&if count == 1 { "a kernel".into() } else { format!("{count} kernels") }],
        );
    }
}

/// Runs `planned` for a call that breaks no rule. That reports the driver's answer by itself.
fn build<R: Outcome>(
    check: &mut Check,
    next: impl FnOnce() -> R,
    planned: impl FnOnce(&mut Check) -> Option<R>,
) -> R {
    if let Some(status) = check.refusal() {
        return R::failure(status);
    }
    match check.is_valid().then(|| planned(check)).flatten() {
        Some(outcome) => {
            check.settle();
            outcome
        }
        None => decisions::unchecked(Unseen::Build, next()),
    }
}
