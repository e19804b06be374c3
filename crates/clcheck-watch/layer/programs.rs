//! Programs: what they are made from, and the answers to queries about them.

use clcheck_opencl::*;

use crate::check::Check;
use crate::model::program::{BuildState, Program, ProgramIds, ProgramInput};
use crate::model::{Details, Kind, Object};
use crate::pointers::Answer;
use crate::types::{Created, Handle, Outcome, Status};
use crate::{devices, driver, plan, state};

pub const BUILT_IN: &str = "built-in kernels";
pub const IL: &str = "SPIR-V";

/// Reads or changes a live program. `visit` must not call the driver.
pub fn with<R>(program: Handle, visit: impl FnOnce(&mut Program) -> Option<R>) -> Option<R> {
    match &mut state::model().find(program)?.1.details {
        Details::Program(program) => visit(program),
        _ => None,
    }
}

/// A new program of a call's, for the model.
pub fn object(check: &mut Check, context: Handle, input: ProgramInput) -> Object {
    let details = Details::Program(
        Program {
            context,
            input,
            binary: None,
            state: BuildState::default(),
            twins: Default::default(),
        }
        .into(),
    );
    Object::new(Kind::Program, check.author(), check.context().cloned(), details, None)
}

fn track(check: &mut Check, created: Created, context: Handle, input: ProgramInput) -> Created {
    let object = object(check, context, input);
    state::model().add(created.handle, object);
    created
}

pub fn opaque(
    check: &mut Check,
    context: Handle,
    what: &'static str,
    next: impl FnOnce() -> Created,
) -> Created {
    let created = check.make(next);
    track(check, created, context, ProgramInput::Opaque(what))
}

/// Tracks a program whose creation the layer missed, so that it is reported as unchecked.
pub fn adopt(check: &mut Check, handle: Handle) {
    if handle != 0
        && with(handle, |_| Some(())).is_none()
        && let Some(context) = driver::word(driver::clGetProgramInfo, handle, CL_PROGRAM_CONTEXT)
    {
        let created = Created { handle, status: CL_SUCCESS };
        track(check, created, context, ProgramInput::Opaque("an extension's function"));
    }
}

/// Whether it is made from source, and the application has never tried to build or compile it.
pub fn is_unbuilt(program: Handle) -> bool {
    with(program, |own| Some(matches!(own.input, ProgramInput::Source(_)) && !own.state.is_tried))
        .unwrap_or(false)
}

pub fn prelude() -> Option<&'static str> {
    state::overrides()
        .map(|overrides| overrides.prelude.as_str())
        .filter(|prelude| !prelude.is_empty())
}

pub fn from_source(
    check: &mut Check,
    context: Handle,
    source: Option<Vec<u8>>,
    next: impl FnOnce() -> Created,
) -> Created {
    if let Some(status) = check.refusal() {
        return Created::failure(status);
    }
    let Some(source) = source else {
        let created = next();
        adopt(check, created.handle);
        return created;
    };
    let created = match prelude() {
        Some(prelude) => {
            // A compiler takes a byte order mark only at the very start.
            let own = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source);
            driver::create_program(context, &[prelude.as_bytes(), own].concat())
        }
        None => next(),
    };
    track(check, created, context, ProgramInput::Source(source))
}

/// A program's numbers. A program that needs no build is announced to the command here.
pub fn ids(handle: Handle) -> ProgramIds {
    let unannounced = with(handle, |program| match program.input {
        ProgramInput::Opaque(_) if program.state.ids.latest().is_none() => Some(program.origin()),
        _ => None,
    });
    if let Some(origin) = unannounced
        && let Some(plan) = plan::announce(origin, &[], devices::of_program(handle))
    {
        with(handle, |program| {
            program.state.ids.set(&plan.device_ids, plan.id);
            Some(())
        });
    }
    with(handle, |program| Some(program.state.ids.clone())).unwrap_or_default()
}

pub fn is_refused(program: Handle) -> bool {
    with(program, |program| Some(program.state.refusal.is_some())).unwrap_or(false)
}

/// Answers `clGetProgramInfo` where the driver's answer would give the layer away.
pub fn info(program: Handle, name: u32, answer: Answer) -> Option<Status> {
    with(program, |program| match (name, &program.input) {
        (CL_PROGRAM_SOURCE, ProgramInput::Source(source)) if prelude().is_some() => {
            Some(answer.give_text(source))
        }
        (CL_PROGRAM_NUM_KERNELS | CL_PROGRAM_KERNEL_NAMES, _)
            if program.state.refusal.is_some() =>
        {
            Some(CL_INVALID_PROGRAM_EXECUTABLE)
        }
        _ => None,
    })
}

/// Like [`info`], for `clGetProgramBuildInfo`.
pub fn build_info(program: Handle, name: u32, answer: Answer) -> Option<Status> {
    with(program, |Program { state, .. }| {
        if name == CL_PROGRAM_BUILD_OPTIONS {
            return Some(answer.give_text(state.hidden_options.as_ref()?));
        }
        let log = state.refusal.as_ref()?;
        match name {
            CL_PROGRAM_BUILD_STATUS => Some(answer.give(&CL_BUILD_ERROR.to_ne_bytes())),
            CL_PROGRAM_BUILD_LOG => Some(answer.give_text(log.as_bytes())),
            CL_PROGRAM_BINARY_TYPE => Some(answer.give(&CL_PROGRAM_BINARY_TYPE_NONE.to_ne_bytes())),
            _ => None,
        }
    })
}
