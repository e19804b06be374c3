//! The worker's side: the only code that loads drivers on its own.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::CString;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::mpsc;

use clcheck_opencl::{CL_CONTEXT_PLATFORM, CL_PLATFORM_EXTENSIONS, CL_PLATFORM_NAME};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_device_ids};
use opencl3::error_codes::{
    CL_PLATFORM_NOT_FOUND_KHR, DLOPEN_FUNCTION_NOT_AVAILABLE, DLOPEN_RUNTIME_LOAD_FAILED,
};
use opencl3::kernel::Kernel;
use opencl3::platform::{Platform, get_platforms};
use opencl3::program::{CL_PROGRAM_BUILD_LOG, Program, build_program, get_program_build_data};

use super::os;
use super::protocol::{
    BuildReply, BuildRequest, DeviceReply, KernelFigures, NullPlatform, Reply, Request, Step,
    WORKER_VARIABLE,
};
use crate::query::{self, describe, platform_text};

/// Errors come first in a log, and nobody reads more than this.
const LOG_BYTES: usize = 1 << 20;

/// If this process was started as a worker, serves its parent and never returns.
///
/// Every executable that uses a [`Pool`](super::Pool) must call it before it does anything else.
pub fn serve_if_worker() {
    let Ok(mark) = std::env::var(WORKER_VARIABLE) else { return };
    let Ok((input, output)) = os::private_channel() else { os::exit_now() };
    let (sender, requests) = mpsc::channel();
    // Reading in a thread of its own notices that the parent has gone even while a driver hangs.
    std::thread::spawn(move || {
        for line in BufReader::new(input).lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        os::exit_now()
    });
    let mut server = Server {
        parent: Parent { mark, output },
        contexts: HashMap::new(),
        home: std::env::current_dir().unwrap_or_default(),
    };
    server.parent.tell(&Reply::Ready);
    for request in requests.iter().map_while(|line| serde_json::from_str(&line).ok()) {
        let reply = server.answer(request);
        server.parent.tell(&reply);
    }
    os::exit_now()
}

struct Parent {
    mark: String,
    output: Box<dyn Write>,
}

impl Parent {
    /// Ends the worker if nobody listens.
    fn tell(&mut self, reply: &Reply) {
        let line = format!("\n{}{}\n", self.mark, serde_json::to_string(reply).unwrap_or_default());
        if self.output.write_all(line.as_bytes()).and_then(|()| self.output.flush()).is_err() {
            os::exit_now()
        }
    }
}

struct Server {
    parent: Parent,
    /// A context can take seconds to make, so each is kept.
    contexts: HashMap<(usize, usize), Context>,
    home: PathBuf,
}

impl Server {
    fn answer(&mut self, request: Request) -> Reply {
        let platforms = match get_platforms().map_err(|error| error.0) {
            Ok(platforms) => platforms,
            Err(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
            Err(DLOPEN_RUNTIME_LOAD_FAILED | DLOPEN_FUNCTION_NOT_AVAILABLE) => {
                return Reply::NoLoader;
            }
            Err(code) => return Reply::Refused(describe(code)),
        };
        let nth =
            |index: usize| platforms.get(index).ok_or_else(|| "the platform has gone".to_owned());
        match request {
            Request::CountPlatforms => Reply::Platforms(platforms.len()),
            Request::Describe { platform } => {
                nth(platform).and_then(describe_platform).unwrap_or_else(Reply::Refused)
            }
            Request::ImageFormats { platform, device } => nth(platform)
                .and_then(|listed| image_formats(listed, device))
                .unwrap_or_else(Reply::Refused),
            Request::NullPlatform => Reply::NullPlatform(null_platform(&platforms)),
            Request::Build { platform, device, build } => {
                let built =
                    nth(platform).and_then(|listed| self.build(listed, (platform, device), &build));
                Reply::Build(built.unwrap_or_else(BuildReply::Unusable))
            }
        }
    }

    fn build(
        &mut self,
        platform: &Platform,
        key: (usize, usize),
        request: &BuildRequest,
    ) -> Result<BuildReply, String> {
        let device = *devices(platform)?.get(key.1).ok_or("the device has gone")?;
        let context = match self.contexts.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(
                context_for(platform, device)
                    .map_err(|error| format!("clCreateContext gave {error}"))?,
            ),
        };
        let options =
            CString::new(&*request.options).map_err(|_| "the options contain a NUL byte")?;
        // If the folder is gone, the driver will report the missing headers, so the error is dropped.
        let _ = std::env::set_current_dir(self.home.join(&request.folder));
        // To OpenCL a length of 0 means "up to the NUL", which a Rust string does not have.
        let source = if request.source.is_empty() { "\n" } else { &request.source };
        self.parent.tell(&Reply::Reached(Step::Building));
        let program = Program::create_from_source(context, source)
            .map_err(|error| format!("clCreateProgramWithSource gave {}", describe(error.0)))?;
        // The binding's own `build` goes on to ask for the kernels' names. If there is no kernel,
        // NVIDIA's driver crashes on that, and PoCL gives uninitialised memory.
        let (id, no_data) = (device.id(), std::ptr::null_mut());
        if let Err(error) = build_program(program.get(), &[id], &options, None, no_data) {
            let log =
                get_program_build_data(program.get(), id, CL_PROGRAM_BUILD_LOG).unwrap_or_default();
            let log = clcheck_profile::answers::c_string(&log[..log.len().min(LOG_BYTES)]);
            return Ok(BuildReply::Refused { error: describe(error), log });
        }
        let names = match program.get_num_kernels() {
            Ok(0) => Ok(String::new()),
            _ => program.get_kernel_names(),
        };
        let names: Vec<String> = match names {
            Ok(names) => names
                .split(';')
                .map(|name| name.trim().replace('\0', ""))
                .filter(|name| !name.is_empty())
                .collect(),
            // A driver of OpenCL 1.1 cannot give them.
            Err(_) => request.expected_kernels.clone(),
        };
        let mut kernels = Vec::new();
        for name in names {
            if request.only_names {
                kernels.push(KernelFigures { name, ..KernelFigures::default() });
                continue;
            }
            self.parent.tell(&Reply::Reached(Step::CreatingKernel(name.clone())));
            kernels.push(match Kernel::create(&program, &name) {
                Ok(kernel) => figures(name, &kernel, device),
                Err(error) => {
                    return Ok(BuildReply::NoKernel { name, error: describe(error.0) });
                }
            });
        }
        // The program is still to be released, for which no kernel is to blame.
        self.parent.tell(&Reply::Reached(Step::Building));
        Ok(BuildReply::Built(kernels))
    }
}

fn devices(platform: &Platform) -> Result<Vec<Device>, String> {
    let ids = platform
        .get_devices(CL_DEVICE_TYPE_ALL)
        .map_err(|error| format!("clGetDeviceIDs gave {}", describe(error.0)))?;
    Ok(ids.into_iter().map(Device::new).collect())
}

fn context_for(platform: &Platform, device: Device) -> Result<Context, String> {
    let properties = [CL_CONTEXT_PLATFORM as isize, platform.id() as isize, 0];
    Context::from_devices(&[device.id()], &properties, None, std::ptr::null_mut())
        .map_err(|error| describe(error.0))
}

fn figures(name: String, kernel: &Kernel, device: Device) -> KernelFigures {
    let required = kernel
        .get_work_group_data(device.id(), opencl3::kernel::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        .ok()
        .and_then(|bytes| {
            let mut sizes = bytes
                .chunks(size_of::<usize>())
                .map(|size| size.try_into().map(usize::from_ne_bytes).ok());
            sizes.try_fold(1u64, |total, size| total.checked_mul(size? as u64))
        });
    KernelFigures {
        name,
        largest_work_group: kernel
            .get_work_group_size(device.id())
            .ok()
            .map(|size| size as u64)
            .filter(|size| *size > 0),
        required_work_group: required.filter(|total| *total > 0),
        local_memory: kernel.get_local_mem_size(device.id()).ok(),
    }
}

fn name_of(platform: *mut std::ffi::c_void) -> String {
    platform_text(platform, CL_PLATFORM_NAME).unwrap_or_else(|| "unnamed platform".into())
}

fn describe_platform(platform: &Platform) -> Result<Reply, String> {
    let describe_device = |device: Device| {
        let answers = query::ask(device)
            .map_err(|code| format!("clGetDeviceInfo gave {}", describe(code)))?;
        Ok(DeviceReply { answers, extension_bytes: query::extension_bytes(device) })
    };
    let devices = devices(platform)?.into_iter().map(describe_device).collect();
    Ok(Reply::Platform {
        name: name_of(platform.id()),
        extensions: platform_text(platform.id(), CL_PLATFORM_EXTENSIONS),
        devices,
    })
}

fn image_formats(platform: &Platform, index: usize) -> Result<Reply, String> {
    let device = *devices(platform)?.get(index).ok_or("the device has gone")?;
    let formats = query::image_formats(&context_for(platform, device)?);
    Ok(Reply::ImageFormats(formats.ok_or("it lists no image format")?))
}

fn null_platform(platforms: &[Platform]) -> NullPlatform {
    let mut report = NullPlatform {
        platforms: platforms.iter().map(|platform| name_of(platform.id())).collect(),
        ..NullPlatform::default()
    };
    match get_device_ids(std::ptr::null_mut(), CL_DEVICE_TYPE_ALL).as_deref() {
        Ok([first, ..]) => report.picked = Device::new(*first).platform().ok().map(name_of),
        Ok([]) => report.error = Some("no device".into()),
        Err(code) => report.error = Some(describe(*code)),
    }
    for platform in platforms {
        if let Some(device) = devices(platform).unwrap_or_default().first() {
            report.contexts.push((
                name_of(platform.id()),
                Context::from_device(device).err().map(|error| describe(error.0)),
            ));
        }
    }
    report
}
