//! Building, compiling and linking. Each returns `None` to pass on a call that it cannot describe.

use std::ffi::CString;

use crate::cl::{self, Created, Handle, Outcome, Status};
use crate::pointers::{Callback, List, Text};
use crate::programs::{self, Material, State};
use crate::protocol::{DeviceId, Origin, ProgramId, Reply, Request};
use crate::work::Work;
use crate::{connection, decisions, devices, driver};

/// The parameters that the three calls share.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub devices: List<'a, Handle>,
    pub options: Text<'a>,
    pub callback: Callback,
}

impl Step<'_> {
    /// Announces the step, unless its parameters are not valid. `all` lists the default devices.
    fn plan(self, origin: Origin, all: impl FnOnce() -> Vec<Handle>) -> Option<Plan> {
        if !self.devices.is_consistent() || !self.callback.is_consistent() {
            return None;
        }
        let devices = self.devices.to_vec().unwrap_or_else(all);
        announce(origin, self.options.bytes(), devices)
    }
}

/// What the command wants done with a program.
pub struct Plan {
    pub id: ProgramId,
    pub device_ids: Vec<DeviceId>,
    pub devices: Vec<Handle>,
    given_options: Vec<u8>,
    /// The options for the driver, if they are not those given.
    pub new_options: Option<CString>,
    refusal: Option<Status>,
    log: String,
}

impl Plan {
    pub fn apply(&self, state: &mut State) {
        state.ids.set(&self.device_ids, self.id);
        state.refusal = self.refusal.map(|_| self.log.clone());
        let is_hidden = self.new_options.is_some() || self.refusal.is_some();
        state.hidden_options = is_hidden.then(|| self.given_options.clone());
    }
}

pub fn announce(origin: Origin, given: &[u8], devices: Vec<Handle>) -> Option<Plan> {
    let device_ids = devices::ids(&devices)?;
    let told = String::from_utf8_lossy(given);
    let folder = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
    let request =
        Request::Program { origin, options: told.to_string(), folder, devices: device_ids.clone() };
    let Reply::Program { id, options, decision, log } = connection::ask(&request)? else {
        return None;
    };
    let new_options = match options.split_once(&*told) {
        Some(("", "")) => None,
        // The bytes that were given may be a path that is not UTF-8.
        Some((before, after)) => Some([before.as_bytes(), given, after.as_bytes()].concat()),
        None => Some(options.into_bytes()),
    };
    let new_options = new_options.map(CString::new).transpose().ok()?;
    let refusal = decisions::obey(decision);
    Some(Plan { id, device_ids, devices, given_options: given.into(), new_options, refusal, log })
}

pub fn build(program: Handle, step: Step) -> Option<Status> {
    programs::adopt(program);
    let origin = programs::with(program, |program| Some(program.origin()))?;
    run(program, origin, step, cl::BUILD_PROGRAM_FAILURE, |step| driver::build(program, step))
}

pub fn compile(
    program: Handle,
    headers: List<Handle>,
    names: List<Text>,
    step: Step,
) -> Option<Status> {
    programs::adopt(program);
    let (context, origin) = programs::with(program, |own| Some((own.context, own.origin())))?;
    let read_source = |header: Handle| {
        programs::with(header, |header| match &header.material {
            Material::Source(source) => Some(source.clone()),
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
    run(program, origin, step, cl::COMPILE_PROGRAM_FAILURE, |step| {
        // Header programs got the prelude when they were created. Create them again without it.
        let mut bare = Vec::new();
        if programs::prelude().is_some() {
            bare.extend(
                sources.iter().map(|source| driver::create_program(context, source).handle),
            );
        }
        let headers = if bare.is_empty() || bare.contains(&0) { headers } else { List::new(&bare) };
        let status = driver::compile(program, step, headers, names);
        for header in bare {
            driver::release_program(header);
        }
        status
    })
}

/// Builds or compiles. `failure` is the code that says that the source is at fault.
fn run(
    program: Handle,
    origin: Origin,
    step: Step,
    failure: Status,
    next: impl FnOnce(Step) -> Status,
) -> Option<Status> {
    let plan = step.plan(origin, || devices::of_program(program))?;
    // It is set first, since a callback may make kernels before the driver returns.
    let before = programs::with(program, |program| {
        let before = program.state.clone();
        plan.apply(&mut program.state);
        Some(before)
    })?;
    if let Some(status) = plan.refusal {
        step.callback.call(program);
        return Some(status);
    }
    let work = Work::new(plan, step, failure, None);
    let status = work.run(step, |step| Created { handle: program, status: next(step) }).status;
    // The driver has kept the old build, as it does while the program has kernels.
    if status == cl::INVALID_OPERATION {
        programs::with(program, |program| Some(std::mem::replace(&mut program.state, before)));
    }
    Some(status)
}

pub fn link(context: Handle, parts: List<Handle>, step: Step) -> Option<Created> {
    let handles = parts.to_vec().filter(|handles| !handles.is_empty())?;
    if handles.iter().any(|part| programs::is_refused(*part)) {
        return Some(Created::failure(cl::INVALID_OPERATION));
    }
    let ids: Vec<_> =
        handles.iter().map(|part| programs::ids(*part).latest()).collect::<Option<_>>()?;
    let origin = Origin::Linked { parts: ids.clone() };
    let plan = step.plan(origin, || devices::of_context(context))?;
    let refusal = plan.refusal;
    let work = Work::new(plan, step, cl::LINK_PROGRAM_FAILURE, Some((context, ids)));
    if let Some(status) = refusal {
        // The application needs a program to ask for the log.
        let handle = driver::create_program(context, b"\n").handle;
        work.track_linked(handle);
        step.callback.call(handle);
        return Some(Created { handle, status });
    }
    Some(work.run(step, |step| driver::link(context, step, parts)))
}
