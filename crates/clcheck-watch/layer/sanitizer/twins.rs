//! Builds a kernel's twin at its first launch, and keeps it with the application's program.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

use clcheck_opencl::*;

use super::Launch;
use crate::driver::{self, Owned};
use crate::model::Details;
use crate::pointers::{Callback, List, Text};
use crate::protocol::{Obstacle, Reply, Request, TwinLayout};
use crate::state;
use crate::types::Handle;

/// The twins of one program's kernels.
#[derive(Default)]
pub struct Twins {
    /// By device and source. Kernels that share variables have one source, and so one program.
    programs: HashMap<(Handle, u64), Arc<Owned>>,
    /// By device and name.
    kernels: HashMap<(Handle, String), Built>,
    /// The kernel objects that no launch is using, likewise.
    idle: HashMap<(Handle, String), Vec<Owned>>,
}

type Built = Result<(Arc<TwinLayout>, Arc<Owned>), Option<Obstacle>>;

/// A twin that one launch has to itself.
pub struct Twin {
    pub layout: Arc<TwinLayout>,
    pub kernel: Owned,
    key: (Handle, String),
}

fn with_twins<T>(launch: &Launch, visit: impl FnOnce(&mut Twins) -> T) -> Option<T> {
    match state::model().details(launch.kernel.program?)? {
        Details::Program(program) => Some(visit(&mut program.twins)),
        _ => None,
    }
}

impl Twin {
    pub fn take(launch: &Launch) -> Result<Self, Option<Obstacle>> {
        let [context, device] = launch.context_and_device();
        let key = (device, launch.kernel.name.clone());
        let known = with_twins(launch, |own| own.kernels.get(&key).cloned())
            .ok_or(Obstacle::UnknownArgument)?;
        let built = known.unwrap_or_else(|| {
            let built = build(launch, context, device);
            with_twins(launch, |own| own.kernels.insert(key.clone(), built.clone()));
            built
        });
        let (layout, program) = built?;
        let kernel = match with_twins(launch, |own| own.idle.get_mut(&key)?.pop()).flatten() {
            Some(idle) => idle,
            None => {
                let name = CString::new(&*layout.name).unwrap_or_default();
                let created = driver::clCreateKernel(program.handle, Text::new(&name));
                Owned::new(created, driver::clReleaseKernel)
                    .map_err(|status| Obstacle::Refused { status })?
            }
        };
        Ok(Self { layout, kernel, key })
    }

    pub fn put_back(self, launch: &Launch) {
        with_twins(launch, |own| own.idle.entry(self.key).or_default().push(self.kernel));
    }
}

fn build(launch: &Launch, context: Handle, device: Handle) -> Built {
    let id = launch.device.id().ok_or(None)?;
    let request = Request::Twin { kernel: launch.kernel.name_on(id).ok_or(None)?, device: id };
    let Some(Reply::Twin { source, options, layout }) = state::ask(&request) else {
        return Err(None);
    };
    let key = (device, state::hash(&source));
    if let Some(program) = with_twins(launch, |own| own.programs.get(&key).cloned()).flatten() {
        return Ok((layout.into(), program));
    }
    let program =
        Owned::new(driver::create_program(context, source.as_bytes()), driver::clReleaseProgram);
    let (program, options) = (
        program.map_err(|status| Obstacle::Refused { status })?,
        CString::new(options).unwrap_or_default(),
    );
    let status = driver::clBuildProgram(
        program.handle,
        List::new(&[device]),
        Text::new(&options),
        Callback::NONE,
    );
    if status != CL_SUCCESS {
        let build_info = |own, name, answer: crate::pointers::Answer| {
            driver::clGetProgramBuildInfo(own, device, name, answer)
        };
        return Err(Some(Obstacle::NotBuilt {
            status,
            log: driver::text(build_info, program.handle, CL_PROGRAM_BUILD_LOG),
        }));
    }
    // If another thread was quicker, its program has the variables.
    let program =
        with_twins(launch, |own| Arc::clone(own.programs.entry(key).or_insert(program.into())));
    Ok((layout.into(), program.ok_or(None)?))
}
