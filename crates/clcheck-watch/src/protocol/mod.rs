//! What the layer in an application and the command say to each other.
//!
//! Both compile this module. Each process has one connection, on which every request gets one
//! reply. The layer checks the [`rules`] by itself, and describes the calls that need a profile or
//! a kernel's source to the command.

pub mod rules;
mod twins;
pub mod wire;

use self::rules::Rule;
pub use self::twins::{Obstacle, Pointee, TwinLayout};
use self::wire::{Wire, message};

/// The variable that holds the path of the command's socket.
pub const SOCKET_VARIABLE: &str = "CLCHECK_WATCH_SOCKET";

/// The variable that marks clcheck's own workers, whose builds are not the application's.
pub const WORKER_VARIABLE: &str = "CLCHECK_WORKER";

/// The variable that lists the layers for a loader.
pub const LAYERS_VARIABLE: &str = "OPENCL_LAYERS";

/// A link to the socket, beside the layer, for a process that lacks [`SOCKET_VARIABLE`].
pub const SOCKET_LINK: &str = "socket";

/// The extension of a folder beside the socket, which a layer makes if it cannot reach the command.
pub const LOST_EXTENSION: &str = "lost";

/// A distinct program: its source, headers and options.
pub type ProgramId = u32;

/// A real device, under the number that the command gave it.
pub type DeviceId = u32;

message! {
    /// From the layer.
    pub enum Request {
        /// The first request on a connection. `test` is set if the process runs only that test.
        /// The reply is `Setup`.
        Hello { test: Option<String> },
        /// The process does not have the one real device. The reply is `Done`.
        NoDevice,
        /// A real device that the process uses, as the shown device at this position. The reply is `Id`.
        Device { name: DeviceName, position: u32 },
        /// A program is about to be built, compiled or linked for these devices. `folder` is the
        /// process's current directory, where a relative `-I` starts. The reply is `Program`.
        Program { origin: Origin, options: String, folder: String, devices: Vec<DeviceId> },
        /// The result of a program's build on one device. The reply is `Decision`.
        Built { program: ProgramId, device: DeviceId, status: i32, log: String },
        /// A call is about to be made. The reply is `Decision`, which holds for every equal call.
        Call { call: Call },
        /// Whether a call would be objected to. It is not made. The reply is `Decision`, with a
        /// refusal if so.
        Screen { call: Call },
        /// The driver refused a call to this function. The reply is `Decision`.
        Refused { function: String, call: Call, status: i32 },
        /// A kernel has been made. The reply is `Parameters`.
        Kernel { kernel: KernelName },
        /// A kernel is about to be launched under the sanitizer. The reply is `Twin`, or `Done` if it
        /// can have none.
        Twin { kernel: KernelName, device: DeviceId },
        /// A twin's first log in a process, or one with something new, from a launch with this stack.
        /// The reply is `Done`.
        Log { twin: u32, words: Vec<u32>, stack: String },
        /// A kernel ran in the place of its twin. The reply is `Done`.
        Unsanitized { kernel: KernelName, device: DeviceId, obstacle: Obstacle, stack: String },
        /// A function in which some drivers have a bug is called, with a size that is rounded down
        /// to a power of two. The reply is `Decision`.
        Risky { function: String, device: DeviceId, bytes: u64 },
        /// The largest work-group of a kernel on a shown device. The reply is `Size`.
        GroupLimit { kernel: KernelName, device: DeviceId },
        /// The application has asked for a kernel's largest work-group. The reply is `Decision`.
        GroupLimitAsked { kernel: KernelName },
        /// The application got a plausible answer from the device at this position. The reply is
        /// `Decision`.
        Guessed { position: u32, query: u32 },
        /// The application has taken a program's binary, with this hash. The reply is `Decision`.
        Binary { hash: u64, program: ProgramId },
        /// A rule was broken. The reply is `Done`.
        Violation { violation: Violation },
        /// Under `--stop-after`, the process has made this many launches in all, and either ends or
        /// waits to be ended. The reply is `Done`.
        Launched { count: u64, is_held: bool },
        /// The process ends with this status. The reply is `Done`.
        Exit { status: i32 },
        /// Where the application made the call that got this call site, as `std::backtrace` prints
        /// it. The reply is `Done`.
        Backtrace { call_site: u32, text: String },
        /// The process has searched for a GPU and for no CPU. The reply is `Decision`.
        GpuSearch { is_found: bool },
        /// The layer could not check something. The reply is `Decision`.
        Unseen { what: Unseen },
    }
}

message! {
    /// What the layer could not check.
    #[derive(Copy)]
    pub enum Unseen {
        /// A build, compilation or link that the driver accepted.
        Build,
        /// A launch that the driver accepted.
        Launch,
        /// A buffer, image or shared allocation that the driver made.
        Allocation,
        /// The launches in command buffers, whose function the application has looked up.
        CommandBuffers,
        /// The commands of an extension, whose function the application has looked up.
        Commands,
        /// A launch under the sanitizer, whose log never came.
        Log,
        /// Which bytes of a buffer are stored, since the host may still write before the launch.
        StoredBytes,
        /// A call in which the layer panicked.
        Panic,
    }
}

message! {
    /// From the command.
    pub enum Reply {
        /// The device to pretend to be, if any, whether to hold transfers back, whether kernels run
        /// with checks, and after how many launches to stop.
        Setup { overrides: Option<Overrides>, holds_back: bool, sanitizes: bool, launches_left: Option<u64> },
        /// The program of a kernel's checked twin.
        Twin { source: String, options: String, layout: TwinLayout },
        /// A kernel's parameters; none if its source was not understood.
        Parameters { parameters: Vec<Parameter> },
        /// A number of work-items, unless there is no known limit.
        Size { size: Option<u64> },
        /// A device's number.
        Id { id: DeviceId },
        /// The options that the driver is to get, and the log of a build that is refused.
        Program { id: ProgramId, options: String, decision: Decision, log: String },
        /// What to do about a call.
        Decision { decision: Decision },
        /// Nothing.
        Done,
    }
}

message! {
    /// What the layer does about a call.
    #[derive(Copy, Default)]
    pub struct Decision {
        /// The error code to return without calling the driver.
        pub refusal: Option<i32>,
        /// If set, the command wants a backtrace from each place that makes this call.
        pub call_site: Option<u32>,
    }
}

message! {
    /// A real device, as its driver names it.
    pub struct DeviceName {
        /// `CL_PLATFORM_NAME`, trimmed.
        pub platform: String,
        /// `CL_DEVICE_NAME`, trimmed.
        pub device: String,
    }
}

message! {
    /// How to make one real device look like others. All other devices and platforms are hidden.
    pub struct Overrides {
        /// The device that does the work.
        pub real: DeviceName,
        /// The devices that the application sees, in order.
        pub devices: Vec<ShownDevice>,
        /// Whole lines to put before every source, to define the device's macros.
        pub prelude: String,
        /// Whether the driver's logs count those lines, in spite of `#line`.
        pub counts_prelude: bool,
    }
}

/// The most devices that an application can be shown.
pub const MOST_SHOWN: usize = 8;

message! {
    /// A device that the application sees.
    #[derive(Default)]
    pub struct ShownDevice {
        /// The position of the first device of its platform, which answers for that platform.
        pub platform: u32,
        /// The versions of the device and of its platform, such as 120. With none, the device
        /// stays itself, and no call is refused.
        pub versions: Option<(u32, u32)>,
        /// The bits of `CL_DEVICE_TYPE` that select the device.
        pub device_type: u64,
        /// Answers to the table's queries; `None` is `CL_INVALID_VALUE`.
        pub answers: Vec<(u32, Option<Vec<u8>>)>,
        /// The queries whose answers are only plausible, and are not enforced.
        pub guessed: Vec<u32>,
        /// The channel orders and types that `clGetSupportedImageFormats` may list, if known.
        pub image_formats: Option<Vec<(u32, u32)>>,
    }
}

message! {
    /// What a program is made from.
    pub enum Origin {
        /// `clBuildProgram` of source, with invalid UTF-8 replaced.
        Source { text: String },
        /// `clCompileProgram`, with each header's name and text.
        Object { text: String, headers: Vec<(String, String)> },
        /// `clLinkProgram`.
        Linked { parts: Vec<ProgramId> },
        /// `clCreateProgramWithBinary`, with the hash of the first binary.
        Binary { hash: u64 },
        /// What the layer cannot read, as in "a binary" or "SPIR-V".
        Opaque { what: String },
    }
}

message! {
    /// A kernel of a built program.
    pub struct KernelName {
        /// The kernel's program.
        pub program: ProgramId,
        /// The kernel's name.
        pub name: String,
    }
}

message! {
    /// What was given for a kernel's parameter.
    #[derive(Copy)]
    pub enum Argument {
        /// Nothing yet.
        Unset,
        /// A size with a null pointer, as for `local` memory.
        Size { bytes: u64 },
        /// Bytes that are no known object. If all are zero, they may be a null buffer.
        Value { bytes: u64, is_zero: bool },
        /// A buffer of this size.
        Buffer { bytes: u64 },
        /// An image, with its `cl_mem_object_type`.
        Image { kind: u32 },
        /// A sampler.
        Sampler,
        /// A pipe.
        Pipe,
        /// A pointer to shared virtual memory.
        Svm,
        /// Perhaps an object from a function that the layer does not see.
        Unknown,
    }
}

message! {
    /// A call that a device may refuse.
    pub enum Call {
        /// `clCreateKernel`. Only a refusal is reported.
        CreateKernel { kernel: KernelName },
        /// `clSetKernelArg` or `clSetKernelArgSVMPointer`.
        SetArgument { kernel: KernelName, index: u32, argument: Argument },
        /// `clEnqueueNDRangeKernel` or `clEnqueueTask`. There are as many arguments as the driver
        /// says that the kernel has.
        Launch {
            kernel: KernelName,
            device: DeviceId,
            arguments: Vec<Argument>,
            global: Vec<u64>,
            local: Option<Vec<u64>>,
        },
        /// A new buffer, in a context of these devices.
        Buffer { devices: Vec<DeviceId>, bytes: u64 },
        /// `clSVMAlloc`.
        Svm { devices: Vec<DeviceId>, flags: u64, bytes: u64 },
        /// A new image. `sizes` are its width, height, depth and array size.
        Image {
            devices: Vec<DeviceId>,
            flags: u64,
            kind: u32,
            order: u32,
            channel_type: u32,
            sizes: Vec<u64>,
        },
    }
}

message! {
    /// What the source says of a kernel's parameter.
    #[derive(Default)]
    pub struct Parameter {
        /// Its name.
        pub name: String,
        /// Whether it takes a buffer, an image, a sampler or a pipe.
        pub takes_object: bool,
        /// Whether it points to `constant` memory.
        pub is_constant: bool,
        /// The flags that an image must not have for this parameter.
        pub forbidden_flags: u64,
        /// Whether the kernel may read through it.
        pub reads: bool,
        /// Whether the kernel may write through it.
        pub writes: bool,
    }
}

message! {
    /// A broken rule.
    pub struct Violation {
        /// The same for every message about one violation. A later message replaces an earlier one.
        pub key: u64,
        /// The function that the words are about.
        pub function: String,
        /// The rule.
        pub rule: Rule,
        /// The values for its words.
        pub values: Vec<String>,
        /// What became of the call.
        pub result: CallResult,
        /// The device, if the call is about one.
        pub device: Option<DeviceId>,
        /// Where the call was made, and then the places for the rule's labels, as `std::backtrace`
        /// prints them.
        pub stacks: Vec<String>,
    }
}

message! {
    /// What became of a call that broke a rule.
    #[derive(Copy)]
    pub enum CallResult {
        /// The driver is about to get it, and may not return.
        Pending,
        /// The driver took it, although the specification demands this status.
        Taken { status: i32 },
        /// The driver returned this status.
        Returned { status: i32 },
        /// The layer returned this status, and the driver did not get it.
        Withheld { status: i32 },
        /// The rule is not about refusing a call.
        Unaffected,
    }
}

impl Violation {
    /// Whether the call has failed, and was no probe.
    pub fn is_refusal(&self) -> bool {
        matches!(self.result, CallResult::Returned { .. } | CallResult::Withheld { .. })
            && self.rule.row().class != rules::Class::Probe
    }
}
