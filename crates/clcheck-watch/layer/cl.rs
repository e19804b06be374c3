//! The few of OpenCL's types and constants that the layer needs, without their `CL_` prefix.

/// An object, or any other pointer that is only passed on.
pub type Handle = usize;
pub type Status = i32;

/// What a function that makes an object returns, with what it writes to `errcode_ret`.
#[derive(Clone, Copy)]
pub struct Created {
    pub handle: Handle,
    pub status: Status,
}

/// What a call returns.
pub trait Outcome {
    fn failure(status: Status) -> Self;
    fn status(&self) -> Status;
}

impl Outcome for Status {
    fn failure(status: Status) -> Self {
        status
    }

    fn status(&self) -> Status {
        *self
    }
}

impl Outcome for Created {
    fn failure(status: Status) -> Self {
        Self { handle: 0, status }
    }

    fn status(&self) -> Status {
        self.status
    }
}

/// `clSVMAlloc` has no error code, only a null pointer.
impl Outcome for Handle {
    fn failure(_: Status) -> Self {
        0
    }

    fn status(&self) -> Status {
        if *self == 0 { MEM_OBJECT_ALLOCATION_FAILURE } else { SUCCESS }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ImageFormat {
    pub order: u32,
    pub channel_type: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ImageDescription {
    pub kind: u32,
    /// Width, height, depth and array size.
    pub sizes: [usize; 4],
    pub pitches: [usize; 2],
    pub mip_levels: u32,
    pub samples: u32,
    pub parent: Handle,
}

pub const SUCCESS: Status = 0;
pub const DEVICE_NOT_FOUND: Status = -1;
pub const MEM_OBJECT_ALLOCATION_FAILURE: Status = -4;
pub const OUT_OF_HOST_MEMORY: Status = -6;
pub const BUILD_PROGRAM_FAILURE: Status = -11;
pub const COMPILE_PROGRAM_FAILURE: Status = -15;
pub const LINK_PROGRAM_FAILURE: Status = -17;
pub const INVALID_VALUE: Status = -30;
pub const INVALID_DEVICE_TYPE: Status = -31;
pub const INVALID_PLATFORM: Status = -32;
pub const INVALID_PROGRAM_EXECUTABLE: Status = -45;
pub const INVALID_OPERATION: Status = -59;
pub const PLATFORM_NOT_FOUND_KHR: Status = -1001;

pub const BUILD_SUCCESS: i32 = 0;
pub const BUILD_ERROR: i32 = -2;
pub const PROGRAM_BINARY_TYPE_NONE: u32 = 0;

pub const DEVICE_TYPE_DEFAULT: u64 = 1;
pub const DEVICE_TYPE_CPU: u64 = 1 << 1;
pub const DEVICE_TYPE_GPU: u64 = 1 << 2;
pub const DEVICE_TYPE_ALL: u64 = 0xFFFF_FFFF;
/// The default, CPU, GPU, accelerator and custom types.
pub const DEVICE_TYPES: u64 = 0x1F;

pub const PLATFORM_NAME: u32 = 0x0902;
pub const DEVICE_MAX_COMPUTE_UNITS: u32 = 0x1002;
pub const DEVICE_NAME: u32 = 0x102B;
pub const DEVICE_PLATFORM: u32 = 0x1031;
pub const DEVICE_PARENT_DEVICE: u32 = 0x1042;
pub const DEVICE_PARTITION_TYPE: u32 = 0x1046;
pub const DEVICE_REFERENCE_COUNT: u32 = 0x1047;
pub const CONTEXT_DEVICES: u32 = 0x1081;
pub const QUEUE_DEVICE: u32 = 0x1091;
pub const MEM_OBJECT_IMAGE2D: u32 = 0x10F1;
pub const MEM_OBJECT_IMAGE3D: u32 = 0x10F2;
pub const MEM_OBJECT_IMAGE2D_ARRAY: u32 = 0x10F3;
pub const MEM_OBJECT_IMAGE1D_ARRAY: u32 = 0x10F5;
pub const MEM_SIZE: u32 = 0x1102;
pub const PROGRAM_CONTEXT: u32 = 0x1161;
pub const PROGRAM_DEVICES: u32 = 0x1163;
pub const PROGRAM_SOURCE: u32 = 0x1164;
pub const PROGRAM_NUM_KERNELS: u32 = 0x1167;
pub const PROGRAM_KERNEL_NAMES: u32 = 0x1168;
pub const PROGRAM_BUILD_STATUS: u32 = 0x1181;
pub const PROGRAM_BUILD_OPTIONS: u32 = 0x1182;
pub const PROGRAM_BUILD_LOG: u32 = 0x1183;
pub const PROGRAM_BINARY_TYPE: u32 = 0x1184;
pub const KERNEL_FUNCTION_NAME: u32 = 0x1190;
pub const KERNEL_NUM_ARGS: u32 = 0x1191;
pub const KERNEL_WORK_GROUP_SIZE: u32 = 0x11B0;
pub const KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: u32 = 0x11B3;
pub const LAYER_API_VERSION: u32 = 0x4240;
pub const LAYER_NAME: u32 = 0x4241;
pub const LAYER_API_VERSION_100: u32 = 100;
