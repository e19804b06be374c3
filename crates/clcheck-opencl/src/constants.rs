use crate::since::Since::{self, Core, Extension};

/// Constants of one kind: the name of each, its value and what brings it.
#[derive(Clone, Copy, Debug)]
pub struct Constants<T: 'static>(pub &'static [(&'static str, T, Since)]);

impl<T: Copy + PartialEq> Constants<T> {
    /// The name of the first constant with this value.
    pub fn name(self, value: T) -> Option<&'static str> {
        self.0.iter().find(|row| row.1 == value).map(|row| row.0)
    }

    /// The value of the constant with this name.
    pub fn value(self, name: &str) -> Option<T> {
        self.0.iter().find(|row| row.0 == name).map(|row| row.1)
    }
}

/// The names of a channel order and a channel type. A vendor's own constant is shown as its number.
pub fn image_format_names((order, channel_type): (u32, u32)) -> [String; 2] {
    [(CHANNEL_ORDERS, order), (CHANNEL_TYPES, channel_type)]
        .map(|(known, value)| known.name(value).map_or(format!("{value:#X}"), str::to_owned))
}

macro_rules! constants {
    ($(#[$doc:meta] $kind:ident: $type:ty { $($name:ident = $value:expr, $since:expr;)+ })+) => {$(
        $(#[doc = stringify!($since)] pub const $name: $type = $value;)+
        #[$doc]
        pub const $kind: Constants<$type> = Constants(&[$((stringify!($name), $name, $since)),+]);
    )+};
}

constants! {
    /// The statuses that functions return.
    STATUSES: i32 {
        CL_SUCCESS = 0, Core(100);
        CL_DEVICE_NOT_FOUND = -1, Core(100);
        CL_DEVICE_NOT_AVAILABLE = -2, Core(100);
        CL_COMPILER_NOT_AVAILABLE = -3, Core(100);
        CL_MEM_OBJECT_ALLOCATION_FAILURE = -4, Core(100);
        CL_OUT_OF_RESOURCES = -5, Core(100);
        CL_OUT_OF_HOST_MEMORY = -6, Core(100);
        CL_PROFILING_INFO_NOT_AVAILABLE = -7, Core(100);
        CL_MEM_COPY_OVERLAP = -8, Core(100);
        CL_IMAGE_FORMAT_MISMATCH = -9, Core(100);
        CL_IMAGE_FORMAT_NOT_SUPPORTED = -10, Core(100);
        CL_BUILD_PROGRAM_FAILURE = -11, Core(100);
        CL_MAP_FAILURE = -12, Core(100);
        CL_MISALIGNED_SUB_BUFFER_OFFSET = -13, Core(110);
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14, Core(110);
        CL_COMPILE_PROGRAM_FAILURE = -15, Core(120);
        CL_LINKER_NOT_AVAILABLE = -16, Core(120);
        CL_LINK_PROGRAM_FAILURE = -17, Core(120);
        CL_DEVICE_PARTITION_FAILED = -18, Core(120);
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE = -19, Core(120);
        CL_INVALID_VALUE = -30, Core(100);
        CL_INVALID_DEVICE_TYPE = -31, Core(100);
        CL_INVALID_PLATFORM = -32, Core(100);
        CL_INVALID_DEVICE = -33, Core(100);
        CL_INVALID_CONTEXT = -34, Core(100);
        CL_INVALID_QUEUE_PROPERTIES = -35, Core(100);
        CL_INVALID_COMMAND_QUEUE = -36, Core(100);
        CL_INVALID_HOST_PTR = -37, Core(100);
        CL_INVALID_MEM_OBJECT = -38, Core(100);
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR = -39, Core(100);
        CL_INVALID_IMAGE_SIZE = -40, Core(100);
        CL_INVALID_SAMPLER = -41, Core(100);
        CL_INVALID_BINARY = -42, Core(100);
        CL_INVALID_BUILD_OPTIONS = -43, Core(100);
        CL_INVALID_PROGRAM = -44, Core(100);
        CL_INVALID_PROGRAM_EXECUTABLE = -45, Core(100);
        CL_INVALID_KERNEL_NAME = -46, Core(100);
        CL_INVALID_KERNEL_DEFINITION = -47, Core(100);
        CL_INVALID_KERNEL = -48, Core(100);
        CL_INVALID_ARG_INDEX = -49, Core(100);
        CL_INVALID_ARG_VALUE = -50, Core(100);
        CL_INVALID_ARG_SIZE = -51, Core(100);
        CL_INVALID_KERNEL_ARGS = -52, Core(100);
        CL_INVALID_WORK_DIMENSION = -53, Core(100);
        CL_INVALID_WORK_GROUP_SIZE = -54, Core(100);
        CL_INVALID_WORK_ITEM_SIZE = -55, Core(100);
        CL_INVALID_GLOBAL_OFFSET = -56, Core(100);
        CL_INVALID_EVENT_WAIT_LIST = -57, Core(100);
        CL_INVALID_EVENT = -58, Core(100);
        CL_INVALID_OPERATION = -59, Core(100);
        CL_INVALID_GL_OBJECT = -60, Core(100);
        CL_INVALID_BUFFER_SIZE = -61, Core(100);
        CL_INVALID_MIP_LEVEL = -62, Core(100);
        CL_INVALID_GLOBAL_WORK_SIZE = -63, Core(100);
        CL_INVALID_PROPERTY = -64, Core(110);
        CL_INVALID_IMAGE_DESCRIPTOR = -65, Core(120);
        CL_INVALID_COMPILER_OPTIONS = -66, Core(120);
        CL_INVALID_LINKER_OPTIONS = -67, Core(120);
        CL_INVALID_DEVICE_PARTITION_COUNT = -68, Core(120);
        CL_INVALID_PIPE_SIZE = -69, Core(200);
        CL_INVALID_DEVICE_QUEUE = -70, Core(200);
        CL_INVALID_SPEC_ID = -71, Core(220);
        CL_MAX_SIZE_RESTRICTION_EXCEEDED = -72, Core(220);
        CL_PLATFORM_NOT_FOUND_KHR = -1001, Extension("cl_khr_icd");
    }
    /// The values of `cl_build_status`, and the states of a command.
    BUILD_STATUSES: i32 {
        CL_BUILD_SUCCESS = 0, Core(100);
        CL_BUILD_ERROR = -2, Core(100);
        CL_COMPLETE = 0x0, Core(100);
        CL_RUNNING = 0x1, Core(100);
        CL_SUBMITTED = 0x2, Core(100);
    }
    /// The channel orders of images.
    CHANNEL_ORDERS: u32 {
        CL_R = 0x10B0, Core(100);
        CL_A = 0x10B1, Core(100);
        CL_RG = 0x10B2, Core(100);
        CL_RA = 0x10B3, Core(100);
        CL_RGB = 0x10B4, Core(100);
        CL_RGBA = 0x10B5, Core(100);
        CL_BGRA = 0x10B6, Core(100);
        CL_ARGB = 0x10B7, Core(100);
        CL_INTENSITY = 0x10B8, Core(100);
        CL_LUMINANCE = 0x10B9, Core(100);
        CL_Rx = 0x10BA, Core(110);
        CL_RGx = 0x10BB, Core(110);
        CL_RGBx = 0x10BC, Core(110);
        CL_DEPTH = 0x10BD, Core(200);
        CL_DEPTH_STENCIL = 0x10BE, Extension("cl_khr_gl_depth_images");
        CL_sRGB = 0x10BF, Core(200);
        CL_sRGBx = 0x10C0, Core(200);
        CL_sRGBA = 0x10C1, Core(200);
        CL_sBGRA = 0x10C2, Core(200);
        CL_ABGR = 0x10C3, Core(200);
    }
    /// The channel types of images.
    CHANNEL_TYPES: u32 {
        CL_SNORM_INT8 = 0x10D0, Core(100);
        CL_SNORM_INT16 = 0x10D1, Core(100);
        CL_UNORM_INT8 = 0x10D2, Core(100);
        CL_UNORM_INT16 = 0x10D3, Core(100);
        CL_UNORM_SHORT_565 = 0x10D4, Core(100);
        CL_UNORM_SHORT_555 = 0x10D5, Core(100);
        CL_UNORM_INT_101010 = 0x10D6, Core(100);
        CL_SIGNED_INT8 = 0x10D7, Core(100);
        CL_SIGNED_INT16 = 0x10D8, Core(100);
        CL_SIGNED_INT32 = 0x10D9, Core(100);
        CL_UNSIGNED_INT8 = 0x10DA, Core(100);
        CL_UNSIGNED_INT16 = 0x10DB, Core(100);
        CL_UNSIGNED_INT32 = 0x10DC, Core(100);
        CL_HALF_FLOAT = 0x10DD, Core(100);
        CL_FLOAT = 0x10DE, Core(100);
        CL_UNORM_INT24 = 0x10DF, Extension("cl_khr_gl_depth_images");
        CL_UNORM_INT_101010_2 = 0x10E0, Core(210);
    }
    /// The queries about objects other than platforms and devices, and their enumerated answers.
    ENUMERATORS: u32 {
        CL_CONTEXT_DEVICES = 0x1081, Core(100);
        CL_CONTEXT_PROPERTIES = 0x1082, Core(100);
        CL_CONTEXT_NUM_DEVICES = 0x1083, Core(110);
        CL_CONTEXT_PLATFORM = 0x1084, Core(100);
        CL_CONTEXT_INTEROP_USER_SYNC = 0x1085, Core(120);
        CL_DEVICE_PARTITION_EQUALLY = 0x1086, Core(120);
        CL_DEVICE_PARTITION_BY_COUNTS = 0x1087, Core(120);
        CL_QUEUE_CONTEXT = 0x1090, Core(100);
        CL_QUEUE_DEVICE = 0x1091, Core(100);
        CL_QUEUE_PROPERTIES = 0x1093, Core(100);
        CL_QUEUE_SIZE = 0x1094, Core(200);
        CL_QUEUE_DEVICE_DEFAULT = 0x1095, Core(210);
        CL_MEM_OBJECT_IMAGE2D = 0x10F1, Core(100);
        CL_MEM_OBJECT_IMAGE3D = 0x10F2, Core(100);
        CL_MEM_OBJECT_IMAGE2D_ARRAY = 0x10F3, Core(120);
        CL_MEM_OBJECT_IMAGE1D = 0x10F4, Core(120);
        CL_MEM_OBJECT_IMAGE1D_ARRAY = 0x10F5, Core(120);
        CL_MEM_OBJECT_IMAGE1D_BUFFER = 0x10F6, Core(120);
        CL_MEM_FLAGS = 0x1101, Core(100);
        CL_MEM_SIZE = 0x1102, Core(100);
        CL_MEM_HOST_PTR = 0x1103, Core(100);
        CL_MEM_MAP_COUNT = 0x1104, Core(100);
        CL_MEM_CONTEXT = 0x1106, Core(100);
        CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107, Core(110);
        CL_IMAGE_BUFFER = 0x1118, Core(120);
        CL_ADDRESS_NONE = 0x1130, Core(100);
        CL_ADDRESS_CLAMP = 0x1132, Core(100);
        CL_ADDRESS_MIRRORED_REPEAT = 0x1134, Core(110);
        CL_FILTER_NEAREST = 0x1140, Core(100);
        CL_FILTER_LINEAR = 0x1141, Core(100);
        CL_SAMPLER_CONTEXT = 0x1151, Core(100);
        CL_SAMPLER_NORMALIZED_COORDS = 0x1152, Core(100);
        CL_SAMPLER_ADDRESSING_MODE = 0x1153, Core(100);
        CL_SAMPLER_FILTER_MODE = 0x1154, Core(100);
        CL_PROGRAM_CONTEXT = 0x1161, Core(100);
        CL_PROGRAM_NUM_DEVICES = 0x1162, Core(100);
        CL_PROGRAM_DEVICES = 0x1163, Core(100);
        CL_PROGRAM_SOURCE = 0x1164, Core(100);
        CL_PROGRAM_BINARY_SIZES = 0x1165, Core(100);
        CL_PROGRAM_BINARIES = 0x1166, Core(100);
        CL_PROGRAM_NUM_KERNELS = 0x1167, Core(120);
        CL_PROGRAM_KERNEL_NAMES = 0x1168, Core(120);
        CL_PROGRAM_BUILD_STATUS = 0x1181, Core(100);
        CL_PROGRAM_BUILD_OPTIONS = 0x1182, Core(100);
        CL_PROGRAM_BUILD_LOG = 0x1183, Core(100);
        CL_PROGRAM_BINARY_TYPE = 0x1184, Core(120);
        CL_PROGRAM_BINARY_TYPE_NONE = 0x0, Core(120);
        CL_KERNEL_FUNCTION_NAME = 0x1190, Core(100);
        CL_KERNEL_NUM_ARGS = 0x1191, Core(100);
        CL_KERNEL_CONTEXT = 0x1193, Core(100);
        CL_KERNEL_PROGRAM = 0x1194, Core(100);
        CL_KERNEL_ARG_ADDRESS_GLOBAL = 0x119B, Core(120);
        CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119C, Core(120);
        CL_KERNEL_ARG_ADDRESS_CONSTANT = 0x119D, Core(120);
        CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119E, Core(120);
        CL_KERNEL_ARG_ACCESS_NONE = 0x11A3, Core(120);
        CL_KERNEL_WORK_GROUP_SIZE = 0x11B0, Core(100);
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11B1, Core(100);
        CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6, Core(200);
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM = 0x11B7, Core(200);
        CL_KERNEL_MAX_NUM_SUB_GROUPS = 0x11B9, Core(210);
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS = 0x11BA, Core(210);
        CL_EVENT_COMMAND_QUEUE = 0x11D0, Core(100);
        CL_EVENT_COMMAND_TYPE = 0x11D1, Core(100);
        CL_EVENT_REFERENCE_COUNT = 0x11D2, Core(100);
        CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3, Core(100);
        CL_EVENT_CONTEXT = 0x11D4, Core(110);
        CL_COMMAND_MAP_BUFFER = 0x11FB, Core(100);
        CL_COMMAND_UNMAP_MEM_OBJECT = 0x11FD, Core(100);
        CL_BUFFER_CREATE_TYPE_REGION = 0x1220, Core(110);
        CL_PROFILING_COMMAND_END = 0x1283, Core(100);
        CL_LAYER_API_VERSION = 0x4240, Extension("cl_loader_layers");
        CL_LAYER_NAME = 0x4241, Extension("cl_loader_layers");
        CL_LAYER_API_VERSION_100 = 100, Extension("cl_loader_layers");
    }
    /// The bits of `cl_device_type`.
    DEVICE_TYPES: u64 {
        CL_DEVICE_TYPE_DEFAULT = 1, Core(100);
        CL_DEVICE_TYPE_CPU = 1 << 1, Core(100);
        CL_DEVICE_TYPE_GPU = 1 << 2, Core(100);
        CL_DEVICE_TYPE_ACCELERATOR = 1 << 3, Core(100);
        CL_DEVICE_TYPE_CUSTOM = 1 << 4, Core(120);
    }
    /// The bits of `cl_device_fp_config`.
    FP_CONFIG: u64 {
        CL_FP_DENORM = 1, Core(100);
        CL_FP_INF_NAN = 1 << 1, Core(100);
        CL_FP_ROUND_TO_NEAREST = 1 << 2, Core(100);
        CL_FP_ROUND_TO_ZERO = 1 << 3, Core(100);
        CL_FP_ROUND_TO_INF = 1 << 4, Core(100);
        CL_FP_FMA = 1 << 5, Core(100);
        CL_FP_SOFT_FLOAT = 1 << 6, Core(110);
        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7, Core(120);
    }
    /// The bits of `cl_device_svm_capabilities`.
    SVM_CAPABILITIES: u64 {
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1, Core(200);
        CL_DEVICE_SVM_FINE_GRAIN_BUFFER = 1 << 1, Core(200);
        CL_DEVICE_SVM_FINE_GRAIN_SYSTEM = 1 << 2, Core(200);
        CL_DEVICE_SVM_ATOMICS = 1 << 3, Core(200);
    }
    /// The bits of `cl_device_fp_atomic_capabilities_ext`.
    FP_ATOMIC_CAPABILITIES: u64 {
        CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT = 1, Extension("cl_ext_float_atomics");
        CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT = 1 << 1, Extension("cl_ext_float_atomics");
        CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT = 1 << 2, Extension("cl_ext_float_atomics");
        CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT = 1 << 16, Extension("cl_ext_float_atomics");
        CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT = 1 << 17, Extension("cl_ext_float_atomics");
        CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT = 1 << 18, Extension("cl_ext_float_atomics");
    }
    /// The bits of `cl_mem_flags`.
    MEM_FLAGS: u64 {
        CL_MEM_READ_WRITE = 1, Core(100);
        CL_MEM_WRITE_ONLY = 1 << 1, Core(100);
        CL_MEM_READ_ONLY = 1 << 2, Core(100);
        CL_MEM_USE_HOST_PTR = 1 << 3, Core(100);
        CL_MEM_ALLOC_HOST_PTR = 1 << 4, Core(100);
        CL_MEM_COPY_HOST_PTR = 1 << 5, Core(100);
        CL_MEM_HOST_WRITE_ONLY = 1 << 7, Core(120);
        CL_MEM_HOST_READ_ONLY = 1 << 8, Core(120);
        CL_MEM_HOST_NO_ACCESS = 1 << 9, Core(120);
        CL_MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10, Core(200);
        CL_MEM_SVM_ATOMICS = 1 << 11, Core(200);
        CL_MEM_KERNEL_READ_AND_WRITE = 1 << 12, Core(200);
    }
    /// The bits of `cl_map_flags`.
    MAP_FLAGS: u64 {
        CL_MAP_READ = 1, Core(100);
        CL_MAP_WRITE = 1 << 1, Core(100);
        CL_MAP_WRITE_INVALIDATE_REGION = 1 << 2, Core(120);
    }
    /// The bits of `cl_command_queue_properties`.
    QUEUE_PROPERTIES: u64 {
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1, Core(100);
        CL_QUEUE_PROFILING_ENABLE = 1 << 1, Core(100);
        CL_QUEUE_ON_DEVICE = 1 << 2, Core(200);
        CL_QUEUE_ON_DEVICE_DEFAULT = 1 << 3, Core(200);
    }
    /// The bits of other bit fields.
    FLAGS: u64 {
        CL_DEVICE_TYPE_ALL = 0xFFFFFFFF, Core(100);
        CL_DEVICE_QUEUE_SUPPORTED = 1, Core(300);
        CL_DEVICE_ATOMIC_ORDER_RELAXED = 1, Core(300);
        CL_DEVICE_ATOMIC_ORDER_ACQ_REL = 1 << 1, Core(300);
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST = 1 << 2, Core(300);
        CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP = 1 << 4, Core(300);
        CL_DEVICE_ATOMIC_SCOPE_DEVICE = 1 << 5, Core(300);
        CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES = 1 << 6, Core(300);
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR = 1,
            Extension("cl_khr_integer_dot_product");
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR = 1 << 1,
            Extension("cl_khr_integer_dot_product");
        CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR = 1, Extension("cl_khr_kernel_clock");
        CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR = 1 << 1, Extension("cl_khr_kernel_clock");
        CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR = 1 << 2, Extension("cl_khr_kernel_clock");
        CL_MIGRATE_MEM_OBJECT_HOST = 1, Core(120);
        CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT = 1 << 1, Core(300);
        CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED = 1 << 1, Core(120);
        CL_EXEC_NATIVE_KERNEL = 1 << 1, Core(100);
    }
}
