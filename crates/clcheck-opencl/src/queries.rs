use std::ops::RangeInclusive;

use crate::since::Since::{self, Core, Extension, Promoted};

/// A query of `clGetDeviceInfo` or `clGetPlatformInfo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    /// The name without its `CL_DEVICE_`, or else without its `CL_`.
    pub name: &'static str,
    /// The `param_name`.
    pub number: u32,
    /// The C type of the answer.
    pub answer: AnswerType,
}

/// The C type of the answer to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerType {
    /// A string that ends with a zero.
    Text,
    /// `cl_uint` or `cl_bool`.
    Uint,
    /// `cl_ulong` or a bit field.
    Ulong,
    /// One or more `size_t`, or values of the same size such as handles.
    Sizes,
    /// An array of `cl_name_version`.
    NameVersions,
}

/// The size of the name in a `cl_name_version`, with its closing zero.
pub const CL_NAME_VERSION_MAX_NAME_SIZE: usize = 64;

impl Query {
    /// What brings the query.
    pub fn since(self) -> Since {
        let mut runs = LATER_PLATFORM_QUERIES.iter().chain(LATER_DEVICE_QUERIES);
        runs.find(|run| run.0.contains(&self.number)).map_or(Core(100), |run| run.1)
    }
}

/// The numbers of the device queries that OpenCL 1.0 lacks, including those without a row below.
pub const LATER_DEVICE_QUERIES: &[(RangeInclusive<u32>, Since)] = &[
    (0x1032..=0x1032, Promoted(120, "cl_khr_fp64")),
    (0x1033..=0x1033, Extension("cl_khr_fp16")),
    (0x1034..=0x103D, Core(110)),
    (0x103E..=0x1049, Core(120)),
    (0x104A..=0x104B, Promoted(200, "cl_khr_image2d_from_buffer")),
    (0x104C..=0x105A, Core(200)),
    (0x105B..=0x105B, Promoted(210, "cl_khr_il_program")),
    (0x105C..=0x105D, Core(210)),
    (0x105E..=0x105E, Promoted(300, "cl_khr_extended_versioning")),
    (0x105F..=0x105F, Extension("cl_khr_extended_versioning")),
    (0x1060..=0x1062, Promoted(300, "cl_khr_extended_versioning")),
    (0x1063..=0x1069, Core(300)),
    (0x106A..=0x106E, Promoted(310, "cl_khr_device_uuid")),
    (0x106F..=0x1072, Core(300)),
    (0x1073..=0x1075, Promoted(310, "cl_khr_integer_dot_product")),
    (0x1076..=0x1076, Extension("cl_khr_kernel_clock")),
    (0x12A9..=0x12AA, Extension("cl_khr_command_buffer")),
    (0x4000..=0x400A, Extension("cl_nv_device_attribute_query")),
    (0x4030..=0x4031, Extension("cl_amd_device_attribute_query")),
    (0x4033..=0x404C, Extension("cl_amd_device_attribute_query")),
    (0x40E0..=0x40E0, Extension("cl_khr_spir")),
    (0x4108..=0x4108, Extension("cl_intel_required_subgroup_size")),
    (0x410F..=0x410F, Extension("cl_khr_pci_bus_info")),
    (0x4190..=0x4194, Extension("cl_intel_unified_shared_memory")),
    (0x4231..=0x4233, Extension("cl_ext_float_atomics")),
    (0x4250..=0x4256, Extension("cl_intel_device_attribute_query")),
];

/// The numbers of the platform queries that OpenCL 1.0 lacks.
pub const LATER_PLATFORM_QUERIES: &[(RangeInclusive<u32>, Since)] =
    &[(0x0905..=0x0905, Core(210)), (0x0906..=0x0907, Promoted(300, "cl_khr_extended_versioning"))];

const fn without_prefix(name: &str) -> &str {
    let is_of_device = matches!(name.as_bytes(), [_, _, _, b'D', b'E', b'V', ..]);
    name.split_at(if is_of_device { "CL_DEVICE_".len() } else { "CL_".len() }).1
}

macro_rules! queries {
    ($($name:ident = $number:literal, $answer:ident;)+) => {
        $(#[doc = stringify!($number)] pub const $name: Query = Query {
            name: without_prefix(stringify!($name)), number: $number, answer: AnswerType::$answer,
        };)+
        /// Each query, after its whole name.
        pub const QUERIES: &[(&str, Query)] = &[$((stringify!($name), $name)),+];
    };
}

queries! {
    CL_PLATFORM_PROFILE = 0x0900, Text;
    CL_PLATFORM_VERSION = 0x0901, Text;
    CL_PLATFORM_NAME = 0x0902, Text;
    CL_PLATFORM_VENDOR = 0x0903, Text;
    CL_PLATFORM_EXTENSIONS = 0x0904, Text;
    CL_PLATFORM_HOST_TIMER_RESOLUTION = 0x0905, Ulong;
    CL_PLATFORM_NUMERIC_VERSION = 0x0906, Uint;
    CL_PLATFORM_EXTENSIONS_WITH_VERSION = 0x0907, NameVersions;
    CL_DEVICE_TYPE = 0x1000, Ulong;
    CL_DEVICE_VENDOR_ID = 0x1001, Uint;
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002, Uint;
    CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS = 0x1003, Uint;
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, Sizes;
    CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005, Sizes;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR = 0x1006, Uint;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT = 0x1007, Uint;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT = 0x1008, Uint;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG = 0x1009, Uint;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT = 0x100A, Uint;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B, Uint;
    CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100C, Uint;
    CL_DEVICE_ADDRESS_BITS = 0x100D, Uint;
    CL_DEVICE_MAX_READ_IMAGE_ARGS = 0x100E, Uint;
    CL_DEVICE_MAX_WRITE_IMAGE_ARGS = 0x100F, Uint;
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010, Ulong;
    CL_DEVICE_IMAGE2D_MAX_WIDTH = 0x1011, Sizes;
    CL_DEVICE_IMAGE2D_MAX_HEIGHT = 0x1012, Sizes;
    CL_DEVICE_IMAGE3D_MAX_WIDTH = 0x1013, Sizes;
    CL_DEVICE_IMAGE3D_MAX_HEIGHT = 0x1014, Sizes;
    CL_DEVICE_IMAGE3D_MAX_DEPTH = 0x1015, Sizes;
    CL_DEVICE_IMAGE_SUPPORT = 0x1016, Uint;
    CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017, Sizes;
    CL_DEVICE_MAX_SAMPLERS = 0x1018, Uint;
    CL_DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019, Uint;
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B, Ulong;
    CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 0x101D, Uint;
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E, Ulong;
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F, Ulong;
    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020, Ulong;
    CL_DEVICE_MAX_CONSTANT_ARGS = 0x1021, Uint;
    CL_DEVICE_LOCAL_MEM_TYPE = 0x1022, Uint;
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023, Ulong;
    CL_DEVICE_ERROR_CORRECTION_SUPPORT = 0x1024, Uint;
    CL_DEVICE_ENDIAN_LITTLE = 0x1026, Uint;
    CL_DEVICE_COMPILER_AVAILABLE = 0x1028, Uint;
    CL_DEVICE_EXECUTION_CAPABILITIES = 0x1029, Ulong;
    CL_DEVICE_QUEUE_PROPERTIES = 0x102A, Ulong;
    CL_DEVICE_NAME = 0x102B, Text;
    CL_DEVICE_VENDOR = 0x102C, Text;
    CL_DRIVER_VERSION = 0x102D, Text;
    CL_DEVICE_PROFILE = 0x102E, Text;
    CL_DEVICE_VERSION = 0x102F, Text;
    CL_DEVICE_EXTENSIONS = 0x1030, Text;
    CL_DEVICE_PLATFORM = 0x1031, Sizes;
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032, Ulong;
    CL_DEVICE_HALF_FP_CONFIG = 0x1033, Ulong;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF = 0x1034, Uint;
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035, Uint;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR = 0x1036, Uint;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT = 0x1037, Uint;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038, Uint;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG = 0x1039, Uint;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A, Uint;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B, Uint;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF = 0x103C, Uint;
    CL_DEVICE_OPENCL_C_VERSION = 0x103D, Text;
    CL_DEVICE_LINKER_AVAILABLE = 0x103E, Uint;
    CL_DEVICE_IMAGE_MAX_BUFFER_SIZE = 0x1040, Sizes;
    CL_DEVICE_IMAGE_MAX_ARRAY_SIZE = 0x1041, Sizes;
    CL_DEVICE_PARENT_DEVICE = 0x1042, Sizes;
    CL_DEVICE_PARTITION_MAX_SUB_DEVICES = 0x1043, Uint;
    CL_DEVICE_PARTITION_TYPE = 0x1046, Sizes;
    CL_DEVICE_REFERENCE_COUNT = 0x1047, Uint;
    CL_DEVICE_IMAGE_PITCH_ALIGNMENT = 0x104A, Uint;
    CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104C, Uint;
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 0x104D, Sizes;
    CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES = 0x104E, Ulong;
    CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE = 0x104F, Uint;
    CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE = 0x1050, Uint;
    CL_DEVICE_MAX_ON_DEVICE_QUEUES = 0x1051, Uint;
    CL_DEVICE_MAX_ON_DEVICE_EVENTS = 0x1052, Uint;
    CL_DEVICE_SVM_CAPABILITIES = 0x1053, Ulong;
    CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 0x1054, Sizes;
    CL_DEVICE_MAX_PIPE_ARGS = 0x1055, Uint;
    CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS = 0x1056, Uint;
    CL_DEVICE_PIPE_MAX_PACKET_SIZE = 0x1057, Uint;
    CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 0x1058, Uint;
    CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 0x1059, Uint;
    CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 0x105A, Uint;
    CL_DEVICE_IL_VERSION = 0x105B, Text;
    CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105C, Uint;
    CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105D, Uint;
    CL_DEVICE_NUMERIC_VERSION = 0x105E, Uint;
    CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR = 0x105F, Uint;
    CL_DEVICE_EXTENSIONS_WITH_VERSION = 0x1060, NameVersions;
    CL_DEVICE_ILS_WITH_VERSION = 0x1061, NameVersions;
    CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION = 0x1062, NameVersions;
    CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES = 0x1063, Ulong;
    CL_DEVICE_ATOMIC_FENCE_CAPABILITIES = 0x1064, Ulong;
    CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065, Uint;
    CL_DEVICE_OPENCL_C_ALL_VERSIONS = 0x1066, NameVersions;
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067, Sizes;
    CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068, Uint;
    CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069, Uint;
    CL_DEVICE_OPENCL_C_FEATURES = 0x106F, NameVersions;
    CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES = 0x1070, Ulong;
    CL_DEVICE_PIPE_SUPPORT = 0x1071, Uint;
    CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED = 0x1072, Text;
    CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR = 0x1073, Ulong;
    CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR = 0x1076, Ulong;
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, Uint;
    CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0x4001, Uint;
    CL_DEVICE_REGISTERS_PER_BLOCK_NV = 0x4002, Uint;
    CL_DEVICE_WARP_SIZE_NV = 0x4003, Uint;
    CL_DEVICE_GPU_OVERLAP_NV = 0x4004, Uint;
    CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005, Uint;
    CL_DEVICE_INTEGRATED_MEMORY_NV = 0x4006, Uint;
    CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD = 0x4031, Sizes;
    CL_DEVICE_BOARD_NAME_AMD = 0x4038, Text;
    CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD = 0x4040, Uint;
    CL_DEVICE_SIMD_WIDTH_AMD = 0x4041, Uint;
    CL_DEVICE_WAVEFRONT_WIDTH_AMD = 0x4043, Uint;
    CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108, Sizes;
    CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4231, Ulong;
    CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4232, Ulong;
    CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT = 0x4233, Ulong;
}
