//! What the parent and a worker say to each other: one line of JSON for each message.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// Holds the mark that a worker puts before each reply. Its presence makes a process a worker.
pub(super) const WORKER_VARIABLE: &str = "CLCHECK_WORKER";

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    CountPlatforms,
    Describe { platform: usize },
    Build { platform: usize, device: usize, build: BuildRequest },
    ImageFormats { platform: usize, device: usize },
    NullPlatform,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    /// The handshake: this executable really is a worker.
    Ready,
    /// The reply is still to come, and the driver has got this far.
    Reached(Step),
    /// The OpenCL library cannot be opened.
    NoLoader,
    /// A call failed, for this reason.
    Refused(String),
    Platforms(usize),
    Platform {
        name: String,
        extensions: Option<String>,
        devices: Vec<Result<DeviceReply, String>>,
    },
    Build(BuildReply),
    ImageFormats(BTreeSet<(u32, u32)>),
    NullPlatform(NullPlatform),
}

/// What a driver is doing for a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// Loading, answering queries or making a context. The driver has not seen the program.
    Preparing,
    /// Building the program.
    Building,
    /// Creating the kernel of this name.
    CreatingKernel(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct DeviceReply {
    pub(super) answers: Vec<(String, String)>,
    pub(super) extension_bytes: Option<Vec<u8>>,
}

/// A program to build.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildRequest {
    /// The source.
    pub source: String,
    /// The options.
    pub options: String,
    /// The folder that relative paths in the options start from; empty for the current folder.
    pub folder: String,
    /// The kernels to create if the driver cannot list them, as before OpenCL 1.2.
    pub expected_kernels: Vec<String>,
    /// Whether to list the kernels without creating them.
    pub only_names: bool,
}

/// What a driver made of a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BuildReply {
    /// The program built, and every kernel was created.
    Built(Vec<KernelFigures>),
    /// The program did not build.
    Refused {
        /// The error code, with its name.
        error: String,
        /// The start of the log.
        log: String,
    },
    /// The program built, but a kernel could not be created.
    NoKernel {
        /// The kernel.
        name: String,
        /// The error code, with its name.
        error: String,
    },
    /// The device could not be used, through no fault of the program.
    Unusable(String),
}

/// What a driver says of a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelFigures {
    /// The kernel's name.
    pub name: String,
    /// The largest work-group that the kernel can run in.
    pub largest_work_group: Option<u64>,
    /// The work-items that `reqd_work_group_size` asks for.
    pub required_work_group: Option<u64>,
    /// The kernel's local memory, with the driver's own.
    pub local_memory: Option<u64>,
}

/// What happens, with all drivers loaded, when an application names no platform.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NullPlatform {
    /// The platforms that the loader lists.
    pub platforms: Vec<String>,
    /// The platform that `clGetDeviceIDs(NULL, …)` picks, if it gives a device.
    pub picked: Option<String>,
    /// Why that call gives no device.
    pub error: Option<String>,
    /// For each platform with a device, why `clCreateContext(NULL, …)` fails with it, if it does.
    pub contexts: Vec<(String, Option<String>)>,
}
