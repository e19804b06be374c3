//! A build that the driver has been given. It may end in a callback, before or after the call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::builds::{Plan, Step};
use crate::cl::{self, Created, Handle, Status};
use crate::objects::{self, Object};
use crate::pointers::{Callback, Text};
use crate::programs::{Material, Program, State};
use crate::protocol::{ProgramId, Reply, Request};
use crate::{connection, decisions, devices, driver, state, table};

pub struct Work {
    plan: Plan,
    /// The code that says that the source is at fault.
    failure: Status,
    /// The application's callback.
    callback: Callback,
    /// For a link, its context and parts.
    link: Option<(Handle, Vec<ProgramId>)>,
    is_tracked: AtomicBool,
    is_reported: AtomicBool,
}

impl Work {
    pub fn new(
        plan: Plan,
        step: Step,
        failure: Status,
        link: Option<(Handle, Vec<ProgramId>)>,
    ) -> Arc<Self> {
        let (is_tracked, is_reported) = Default::default();
        Arc::new(Self { plan, failure, callback: step.callback, link, is_tracked, is_reported })
    }

    /// Calls the driver with the command's options, and sees that the outcome is reported.
    pub fn run(self: Arc<Self>, given: Step, next: impl FnOnce(Step) -> Created) -> Created {
        let key = Arc::as_ptr(&self) as Handle;
        let mut step = given;
        if let Some(options) = &self.plan.new_options {
            step.options = Text::new(options);
        }
        if !self.callback.is_null() {
            state::records().pending_builds.insert(key, Arc::clone(&self));
            step.callback = Callback::new(finished, key);
        }
        let created = next(step);
        self.track_linked(created.handle);
        if self.callback.is_null() || created.status != cl::SUCCESS {
            self.report(created.handle, created.status);
        }
        // The build has not begun, so no callback is to come.
        if created.status != cl::SUCCESS && created.status != self.failure {
            state::records().pending_builds.remove(&key);
        }
        created
    }

    /// Keeps the program that a link has made, as soon as its callback or its call gives it.
    pub fn track_linked(&self, handle: Handle) {
        let Some((context, parts)) = &self.link else { return };
        // Under the lock, so that the later of the two finds the program kept.
        let mut records = state::records();
        if !self.is_tracked.swap(true, Ordering::Relaxed) {
            let material = Material::Linked(parts.clone());
            let mut program = Program { context: *context, material, state: State::default() };
            self.plan.apply(&mut program.state);
            objects::insert(&mut records, handle, Object::Program(Box::new(program)), None);
        }
    }

    /// Tells the command how each device did. `returned` is the call's code, if it is known.
    fn report(&self, program: Handle, returned: Status) {
        if self.is_reported.swap(true, Ordering::Relaxed) {
            return;
        }
        let mut reported = Vec::new();
        for &handle in &self.plan.devices {
            let Some(device) = devices::id(handle).filter(|id| !reported.contains(id)) else {
                continue;
            };
            reported.push(device);
            let query = driver::build_info(handle);
            let state = driver::fixed(query, program, cl::PROGRAM_BUILD_STATUS);
            let status = match state.map(i32::from_ne_bytes) {
                // It is another device that has failed.
                Some(cl::BUILD_SUCCESS) if returned == self.failure && self.has_several() => {
                    cl::SUCCESS
                }
                Some(cl::BUILD_ERROR) | None if returned == cl::SUCCESS => self.failure,
                _ => returned,
            };
            let log = driver::text(query, program, cl::PROGRAM_BUILD_LOG);
            let built = Request::Built { program: self.plan.id, device, status, log };
            if let Some(Reply::Decision { decision }) = connection::ask(&built) {
                decisions::obey(decision);
            }
        }
    }

    fn has_several(&self) -> bool {
        self.plan.device_ids.len() > 1
    }
}

extern "C" fn finished(program: Handle, key: Handle) {
    let Some(work) = state::records().pending_builds.remove(&key) else { return };
    table::guarded(|| {
        work.track_linked(program);
        work.report(program, cl::SUCCESS);
        cl::SUCCESS
    });
    work.callback.call(program);
}
