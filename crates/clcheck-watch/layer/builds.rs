//! Building, compiling and linking. A function returns `None` if it cannot describe the call.

use clcheck_opencl::*;

use crate::check::Check;
use crate::model::program::ProgramInput;
use crate::pointers::{List, Text};
use crate::protocol::Origin;
use crate::running_build::{BuildArguments, RunningBuild};
use crate::types::{Created, Handle, Outcome, Status};
use crate::{devices, driver, programs};

pub fn build(
    program: Handle,
    arguments: BuildArguments,
    next: impl FnOnce(BuildArguments) -> Status,
) -> Option<Status> {
    let origin = programs::with(program, |program| Some(program.origin()))?;
    run(program, origin, arguments, CL_BUILD_PROGRAM_FAILURE, next)
}

pub fn compile(
    program: Handle,
    headers: List<Handle>,
    names: List<Text>,
    arguments: BuildArguments,
    next: impl FnOnce(BuildArguments, List<Handle>) -> Status,
) -> Option<Status> {
    let (context, origin) = programs::with(program, |own| Some((own.context, own.origin())))?;
    let read_source = |header: Handle| {
        programs::with(header, |header| match &header.input {
            ProgramInput::Source(source) => Some(source.clone()),
            _ => None,
        })
    };
    let given = headers.to_vec().unwrap_or_default();
    let sources: Vec<_> = given.into_iter().map(read_source).collect::<Option<_>>()?;
    let origin = match origin {
        Origin::Source { text } => {
            let names = names.to_vec().unwrap_or_default().into_iter().map(Text::lossy);
            let texts = sources.iter().map(|source| String::from_utf8_lossy(source).into_owned());
            Origin::Object { text, headers: names.zip(texts).collect() }
        }
        other => other,
    };
    run(program, origin, arguments, CL_COMPILE_PROGRAM_FAILURE, |arguments| {
        // Header programs got the prelude when they were created. Create them again without it.
        let mut bare = Vec::new();
        if programs::prelude().is_some() {
            bare.extend(
                sources.iter().map(|source| driver::create_program(context, source).handle),
            );
        }
        let headers = if bare.is_empty() || bare.contains(&0) { headers } else { List::new(&bare) };
        let status = next(arguments, headers);
        for header in bare {
            driver::clReleaseProgram(header);
        }
        status
    })
}

/// Builds or compiles. `failure` is the status that says that the source is at fault.
fn run(
    program: Handle,
    origin: Origin,
    arguments: BuildArguments,
    failure: Status,
    next: impl FnOnce(BuildArguments) -> Status,
) -> Option<Status> {
    let plan = arguments.plan(origin, || devices::of_program(program))?;
    // The state is set first, since a callback may make kernels before the driver returns.
    let before = programs::with(program, |program| {
        let before = program.state.clone();
        plan.apply(&mut program.state);
        Some(before)
    })?;
    if let Some(status) = plan.refusal {
        arguments.callback.call(program);
        return Some(status);
    }
    let build = RunningBuild::new(plan, arguments, failure, None);
    let status = build
        .run(arguments, |arguments| Created { handle: program, status: next(arguments) })
        .status;
    // The driver has kept the old build, as it does while the program has kernels.
    if status == CL_INVALID_OPERATION {
        programs::with(program, |program| Some(std::mem::replace(&mut program.state, before)));
    } else {
        programs::with(program, |program| Some(std::mem::take(&mut program.twins)));
    }
    Some(status)
}

pub fn link(
    check: &mut Check,
    context: Handle,
    parts: List<Handle>,
    arguments: BuildArguments,
    next: impl FnOnce(BuildArguments) -> Created,
) -> Option<Created> {
    let handles = parts.to_vec().filter(|handles| !handles.is_empty())?;
    if handles.iter().any(|part| programs::is_refused(*part)) {
        return Some(Created::failure(CL_INVALID_OPERATION));
    }
    let ids: Vec<_> =
        handles.iter().map(|part| programs::ids(*part).latest()).collect::<Option<_>>()?;
    let origin = Origin::Linked { parts: ids.clone() };
    let plan = arguments.plan(origin, || devices::of_context(context))?;
    let refusal = plan.refusal;
    let linked = programs::object(check, context, ProgramInput::Linked(ids));
    let build = RunningBuild::new(plan, arguments, CL_LINK_PROGRAM_FAILURE, Some(linked));
    if let Some(status) = refusal {
        // The application needs a program to ask for the log.
        let handle = driver::create_program(context, b"\n").handle;
        build.track_linked(handle);
        arguments.callback.call(handle);
        return Some(Created { handle, status });
    }
    Some(build.run(arguments, next))
}
