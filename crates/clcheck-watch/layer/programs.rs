//! Programs: what they are made from, and what the application is told of them.

use crate::cl::{self, Created, Handle, Status};
use crate::objects::{self, Object};
use crate::pointers::Answer;
use crate::protocol::{DeviceId, Origin, ProgramId, wire};
use crate::{builds, connection, devices, driver};

pub enum Material {
    /// The application's own bytes, without the prelude.
    Source(Vec<u8>),
    Linked(Vec<ProgramId>),
    Opaque(&'static str),
}

/// The command's numbers for a program, oldest first. Each device can have options of its own.
#[derive(Clone, Default)]
pub struct Ids(Vec<(DeviceId, ProgramId)>);

impl Ids {
    pub fn set(&mut self, devices: &[DeviceId], id: ProgramId) {
        self.0.retain(|(device, _)| !devices.contains(device));
        self.0.extend(devices.iter().map(|device| (*device, id)));
    }

    pub fn latest(&self) -> Option<ProgramId> {
        self.0.last().map(|(_, id)| *id)
    }

    pub fn on(&self, device: DeviceId) -> Option<ProgramId> {
        self.0.iter().find(|(own, _)| *own == device).map(|(_, id)| *id)
    }
}

/// What the last build, compilation or link left.
#[derive(Clone, Default)]
pub struct State {
    pub ids: Ids,
    /// The application's options, if the driver did not get just those.
    pub hidden_options: Option<Vec<u8>>,
    /// The log, if the command refused it.
    pub refusal: Option<String>,
}

pub struct Program {
    pub context: Handle,
    pub material: Material,
    pub state: State,
}

impl Program {
    pub fn origin(&self) -> Origin {
        match &self.material {
            // Each byte that is not UTF-8 grows to three.
            Material::Source(bytes) if bytes.len() > wire::MOST_BYTES / 4 => {
                Origin::Opaque { what: "a very large source".into() }
            }
            Material::Source(bytes) => {
                Origin::Source { text: String::from_utf8_lossy(bytes).into_owned() }
            }
            Material::Linked(parts) => Origin::Linked { parts: parts.clone() },
            Material::Opaque(what) => Origin::Opaque { what: (*what).into() },
        }
    }
}

pub fn with<R>(program: Handle, visit: impl FnOnce(&mut Program) -> Option<R>) -> Option<R> {
    objects::with(program, |object| match object {
        Object::Program(program) => visit(program),
        _ => None,
    })
}

fn track(created: Created, context: Handle, material: Material) -> Created {
    let state = State::default();
    objects::add(created, Object::Program(Box::new(Program { context, material, state })), None)
}

pub fn opaque(created: Created, context: Handle, what: &'static str) -> Created {
    track(created, context, Material::Opaque(what))
}

/// Keeps a program that the layer did not see being made, so that it is not taken for checked.
pub fn adopt(handle: Handle) {
    if with(handle, |_| Some(())).is_none()
        && let Some(context) = driver::word(driver::program_info, handle, cl::PROGRAM_CONTEXT)
    {
        opaque(Created { handle, status: cl::SUCCESS }, context, "an extension's function");
    }
}

pub fn prelude() -> Option<&'static str> {
    connection::mask().map(|mask| mask.prelude.as_str()).filter(|prelude| !prelude.is_empty())
}

pub fn from_source(
    context: Handle,
    source: Option<Vec<u8>>,
    next: impl FnOnce() -> Created,
) -> Created {
    let Some(source) = source else { return next() };
    let created = match prelude() {
        Some(prelude) => {
            // A compiler takes a byte order mark only at the very start.
            let own = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source);
            driver::create_program(context, &[prelude.as_bytes(), own].concat())
        }
        None => next(),
    };
    track(created, context, Material::Source(source))
}

/// A program's numbers. The command is told now of one that can be used without being built.
pub fn ids(handle: Handle) -> Ids {
    adopt(handle);
    let unannounced = with(handle, |program| match program.material {
        Material::Opaque(_) if program.state.ids.latest().is_none() => Some(program.origin()),
        _ => None,
    });
    if let Some(origin) = unannounced
        && let Some(plan) = builds::announce(origin, &[], devices::of_program(handle))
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
    with(program, |program| match (name, &program.material) {
        (cl::PROGRAM_SOURCE, Material::Source(source)) if prelude().is_some() => {
            Some(answer.give_text(source))
        }
        (cl::PROGRAM_NUM_KERNELS | cl::PROGRAM_KERNEL_NAMES, _)
            if program.state.refusal.is_some() =>
        {
            Some(cl::INVALID_PROGRAM_EXECUTABLE)
        }
        _ => None,
    })
}

/// Likewise for `clGetProgramBuildInfo`.
pub fn build_info(program: Handle, name: u32, answer: Answer) -> Option<Status> {
    with(program, |Program { state, .. }| {
        if name == cl::PROGRAM_BUILD_OPTIONS {
            return Some(answer.give_text(state.hidden_options.as_ref()?));
        }
        let log = state.refusal.as_ref()?;
        match name {
            cl::PROGRAM_BUILD_STATUS => Some(answer.give(&cl::BUILD_ERROR.to_ne_bytes())),
            cl::PROGRAM_BUILD_LOG => Some(answer.give_text(log.as_bytes())),
            cl::PROGRAM_BINARY_TYPE => {
                Some(answer.give(&cl::PROGRAM_BINARY_TYPE_NONE.to_ne_bytes()))
            }
            _ => None,
        }
    })
}
