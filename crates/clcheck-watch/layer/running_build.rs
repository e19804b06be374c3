//! A build that the driver has been given. Its callback may come before or after the call returns.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clcheck_opencl::*;

use crate::model::{Details, Id, Object};
use crate::plan::{self, BuildPlan};
use crate::pointers::{Answer, Callback, List, Text};
use crate::protocol::{Origin, Reply, Request};
use crate::types::{Created, Handle, Status};
use crate::{decisions, devices, driver, state};

/// The arguments that `clBuildProgram`, `clCompileProgram` and `clLinkProgram` share.
#[derive(Clone, Copy)]
pub struct BuildArguments<'a> {
    pub devices: List<'a, Handle>,
    pub options: Text<'a>,
    pub callback: Callback,
}

impl BuildArguments<'_> {
    /// Announces the build. `all` lists the default devices.
    pub fn plan(self, origin: Origin, all: impl FnOnce() -> Vec<Handle>) -> Option<BuildPlan> {
        plan::announce(origin, self.options.bytes(), self.devices.to_vec().unwrap_or_else(all))
    }
}

pub struct RunningBuild {
    plan: BuildPlan,
    /// The status that says that the source is at fault.
    failure: Status,
    /// The application's callback.
    callback: Callback,
    /// For a link, the number under which the model has the program until its handle is known.
    linked: Option<Id>,
    is_reported: AtomicBool,
}

impl RunningBuild {
    pub fn new(
        plan: BuildPlan,
        arguments: BuildArguments,
        failure: Status,
        linked: Option<Object>,
    ) -> Arc<Self> {
        let linked = linked.map(|mut object| {
            if let Details::Program(program) = &mut object.details {
                plan.apply(&mut program.state);
            }
            let mut model = state::model();
            let id = model.new_id();
            model.unborn.insert(id, object);
            id
        });
        Arc::new(Self {
            plan,
            failure,
            callback: arguments.callback,
            linked,
            is_reported: false.into(),
        })
    }

    /// Calls the driver with the command's options, and sees that the outcome is reported.
    pub fn run(
        self: Arc<Self>,
        given: BuildArguments,
        next: impl FnOnce(BuildArguments) -> Created,
    ) -> Created {
        let key = state::model().new_id();
        let mut arguments = given;
        if let Some(options) = &self.plan.new_options {
            arguments.options = Text::new(options);
        }
        if !self.callback.is_null() {
            let build = Arc::clone(&self);
            state::model().callbacks.insert(key, Box::new(move |own, _| build.finish(own)));
            arguments.callback = Callback::new(finished, key as Handle);
        }
        let created = next(arguments);
        self.track_linked(created.handle);
        if self.callback.is_null() || created.status != CL_SUCCESS {
            self.report(created.handle, created.status);
        }
        // The build has not begun, so no callback is to come.
        if created.status != CL_SUCCESS && created.status != self.failure {
            state::model().callbacks.remove(&key);
        }
        created
    }

    /// Tracks a linked program, from the callback or the call's result, whichever comes first.
    pub fn track_linked(&self, handle: Handle) {
        // Under one lock, so that the second caller finds the program tracked.
        let mut model = state::model();
        if let Some(object) = self.linked.and_then(|id| model.unborn.remove(&id)) {
            model.add(handle, object);
        }
    }

    /// Tells the command how each device did. `returned` is the call's status, if it is known.
    fn report(&self, program: Handle, returned: Status) {
        if self.is_reported.swap(true, Ordering::Relaxed) {
            return;
        }
        let mut reported = Vec::new();
        for &handle in &self.plan.devices {
            let Some(device) =
                devices::get(handle).and_then(|own| own.id()).filter(|id| !reported.contains(id))
            else {
                continue;
            };
            reported.push(device);
            let query = |program, name, answer: Answer| {
                driver::clGetProgramBuildInfo(program, handle, name, answer)
            };
            let state = driver::fixed(query, program, CL_PROGRAM_BUILD_STATUS);
            let status = match state.map(i32::from_ne_bytes) {
                // The build failed on another device.
                Some(CL_BUILD_SUCCESS)
                    if returned == self.failure && self.plan.device_ids.len() > 1 =>
                {
                    CL_SUCCESS
                }
                Some(CL_BUILD_ERROR) | None if returned == CL_SUCCESS => self.failure,
                _ => returned,
            };
            let log = driver::text(query, program, CL_PROGRAM_BUILD_LOG);
            let built = Request::Built { program: self.plan.id, device, status, log };
            if let Some(Reply::Decision { decision }) = state::ask(&built) {
                decisions::obey(decision);
            }
        }
    }

    /// Runs in the place of the application's callback.
    fn finish(&self, program: Handle) {
        decisions::catch_panic(|| {
            self.track_linked(program);
            self.report(program, CL_SUCCESS);
            CL_SUCCESS
        });
        self.callback.call(program);
    }
}

extern "C" fn finished(program: Handle, key: Handle) {
    let Some(finish) = state::model().callbacks.remove(&(key as Id)) else { return };
    finish(program, CL_SUCCESS);
}
