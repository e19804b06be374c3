//! The one table of queries. Reading devices and clinfo's output, saving profiles and answering as
//! another device all follow it, so a new query is a new row.

use self::AnswerType::*;
use self::Fallback::*;
use crate::since::Since::{self, Core, Extension, Promoted};
use crate::spellings::*;

/// A query of `clGetDeviceInfo` or `clGetPlatformInfo`, or the one of a kernel that clinfo shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    /// The `param_name`.
    pub number: u32,
    /// The name without its `CL_DEVICE_`, or else without its `CL_`.
    pub name: &'static str,
    /// The C type of the answer.
    pub answer: AnswerType,
    /// What brings the query.
    pub since: Since,
    /// The answer of a device whose profile has none.
    pub fallback: Fallback,
    /// What starts its row in clinfo's output, besides its name.
    pub labels: &'static [&'static str],
}

/// The C type of the answer to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerType {
    /// A string that ends with a zero.
    Text,
    /// `cl_bool`.
    Bool,
    /// `cl_uint`.
    Uint,
    /// `cl_ulong`.
    Ulong,
    /// `size_t`, or a handle.
    Size,
    /// A `cl_uint` that has one of these values.
    Choice(Spellings),
    /// A bit field.
    Bits(Spellings),
    /// A bit field that clinfo shows as the indices of its bits.
    BitIndices,
    /// An array or a struct of `cl_uint`.
    Uints,
    /// An array of `size_t`.
    Sizes,
    /// An array of `cl_uint` with these values.
    UintList(Spellings),
    /// An array of properties, which are as wide as `size_t`, with these values.
    SizeList(Spellings),
    /// An array of `cl_name_version`.
    NameVersions,
    /// An array of `cl_queue_family_properties_intel`.
    QueueFamilies,
}

impl AnswerType {
    /// The bytes of the answer, if it is one number.
    pub fn width(self) -> Option<usize> {
        match self {
            Bool | Uint | Choice(_) => Some(size_of::<u32>()),
            Ulong | Bits(_) | BitIndices => Some(size_of::<u64>()),
            Size => Some(size_of::<usize>()),
            _ => None,
        }
    }
}

/// The answer of a device whose profile has none, and whose other answers do not suggest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// Zero, or an empty text or list.
    Zero,
    /// This answer.
    Is(&'static str),
    /// That of the device that does the work.
    StandIn,
    /// This answer, with the device's position for `#`. No profile keeps the true one, since it
    /// identifies a machine or changes with time.
    Private(&'static str),
    /// Only the driver can answer, since the query is about a handle.
    Driver,
}

/// The size of the name in a `cl_name_version`, with its closing zero.
pub const CL_NAME_VERSION_MAX_NAME_SIZE: usize = 64;

impl Query {
    /// Every query.
    pub fn all() -> impl Iterator<Item = Self> {
        QUERIES.iter().map(|(_, query)| *query)
    }

    /// The query with this `param_name`.
    pub fn of_number(number: u32) -> Option<Self> {
        Self::all().find(|query| query.number == number)
    }

    /// Whether it is a query of `clGetPlatformInfo`.
    pub fn is_of_platform(self) -> bool {
        self.name.starts_with("PLATFORM_")
    }

    /// Whether a profile keeps the answer.
    pub fn is_kept(self) -> bool {
        !matches!(self.fallback, Private(_) | Driver)
    }

    /// Its key in a saved profile, such as `max_mem_alloc_size`.
    pub fn key(self) -> String {
        self.name.to_ascii_lowercase()
    }
}

impl PartialOrd for Query {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Query {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.number.cmp(&other.number)
    }
}

const fn without_prefix(name: &str) -> &str {
    let is_of_device = matches!(name.as_bytes(), [_, _, _, b'D', b'E', b'V', ..]);
    name.split_at(if is_of_device { "CL_DEVICE_".len() } else { "CL_".len() }).1
}

macro_rules! queries {
    ($($name:ident = $number:literal, $answer:expr, $since:expr, $fallback:expr, $labels:expr;)+) => {
        $(#[doc = stringify!($number)] pub const $name: Query = Query {
            name: without_prefix(stringify!($name)), number: $number, answer: $answer,
            since: $since, fallback: $fallback, labels: &$labels,
        };)+
        /// Each query, after its whole name.
        pub static QUERIES: &[(&str, Query)] = &[$((stringify!($name), $name)),+];
    };
}

queries! {
    CL_PLATFORM_PROFILE = 0x0900, Text, Core(100), Is("FULL_PROFILE"), ["Platform Profile"];
    CL_PLATFORM_VERSION = 0x0901, Text, Core(100), Zero, ["Platform Version"];
    CL_PLATFORM_NAME = 0x0902, Text, Core(100), Is("Generic"), ["Platform Name"];
    CL_PLATFORM_VENDOR = 0x0903, Text, Core(100), Is("Generic"), ["Platform Vendor"];
    CL_PLATFORM_EXTENSIONS = 0x0904, Text, Core(100), Zero, ["Platform Extensions"];
    CL_PLATFORM_HOST_TIMER_RESOLUTION = 0x0905, Ulong, Core(210), Zero,
        ["Platform Host timer resolution"];
    CL_PLATFORM_NUMERIC_VERSION = 0x0906, Uint, Promoted(300, "cl_khr_extended_versioning"), Zero,
        ["Platform Numeric Version"];
    CL_PLATFORM_EXTENSIONS_WITH_VERSION = 0x0907, NameVersions, Promoted(300, "cl_khr_extended_versioning"), Zero,
        ["Platform Extensions with Version"];
    CL_PLATFORM_ICD_SUFFIX_KHR = 0x0920, Text, Extension("cl_khr_icd"), Is("ICD"),
        ["Platform Extensions function suffix"];
    CL_PLATFORM_SEMAPHORE_TYPES_KHR = 0x2036, UintList(SEMAPHORE_TYPES), Extension("cl_khr_semaphore"), Is("1"),
        ["Platform Semaphore types"];
    CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x2037, UintList(SEMAPHORE_HANDLES), Extension("cl_khr_external_semaphore"), Zero,
        ["Platform External semaphore import types"];
    CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x2038, UintList(SEMAPHORE_HANDLES), Extension("cl_khr_external_semaphore"), Zero,
        ["Platform External semaphore export types"];
    CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x2044, UintList(MEMORY_HANDLES), Extension("cl_khr_external_memory"), Zero,
        ["Platform External memory handle types"];
    CL_PLATFORM_MAX_KEYS_AMD = 0x403C, Size, Extension("cl_amd_object_metadata"), Zero,
        ["Platform Max metadata object keys (AMD)"];
    CL_DEVICE_TYPE = 0x1000, Bits(TYPES), Core(100), Is("4"), ["Device Type"];
    CL_DEVICE_VENDOR_ID = 0x1001, Uint, Core(100), Zero, ["Device Vendor ID", "Vendor ID:"];
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002, Uint, Core(100), Is("1"), ["Max compute units"];
    CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS = 0x1003, Uint, Core(100), Is("3"),
        ["Max work item dimensions", "Max work items dimensions"];
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, Size, Core(100), StandIn, ["Max work group size"];
    CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005, Sizes, Core(100), StandIn,
        ["Max work item sizes", "Max work items[0]", "CL_DEVICE_MAX_WORK_GROUP_SIZES"];
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR = 0x1006, Uint, Core(100), Is("1"),
        ["Preferred vector width char", "Preferred / native vector sizes"];
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT = 0x1007, Uint, Core(100), Is("1"),
        ["Preferred vector width short"];
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT = 0x1008, Uint, Core(100), Is("1"),
        ["Preferred vector width int"];
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG = 0x1009, Uint, Core(100), Is("1"),
        ["Preferred vector width long"];
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT = 0x100A, Uint, Core(100), Is("1"),
        ["Preferred vector width float"];
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B, Uint, Core(100), StandIn,
        ["Preferred vector width double"];
    CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100C, Uint, Core(100), Is("1000"), ["Max clock frequency"];
    CL_DEVICE_ADDRESS_BITS = 0x100D, Uint, Core(100), StandIn, ["Address bits"];
    CL_DEVICE_MAX_READ_IMAGE_ARGS = 0x100E, Uint, Core(100), StandIn,
        ["Max number of read image args", "Max number of images read arguments"];
    CL_DEVICE_MAX_WRITE_IMAGE_ARGS = 0x100F, Uint, Core(100), StandIn,
        ["Max number of write image args", "Max number of images write arguments"];
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010, Ulong, Core(100), StandIn, ["Max memory allocation"];
    CL_DEVICE_IMAGE2D_MAX_WIDTH = 0x1011, Size, Core(100), StandIn,
        ["Max 2D image size", "Max image 2D width"];
    CL_DEVICE_IMAGE2D_MAX_HEIGHT = 0x1012, Size, Core(100), StandIn,
        ["Max 2D image height", "Max image 2D height"];
    CL_DEVICE_IMAGE3D_MAX_WIDTH = 0x1013, Size, Core(100), StandIn,
        ["Max 3D image size", "Max image 3D width"];
    CL_DEVICE_IMAGE3D_MAX_HEIGHT = 0x1014, Size, Core(100), StandIn,
        ["Max 3D image height", "Max image 3D height"];
    CL_DEVICE_IMAGE3D_MAX_DEPTH = 0x1015, Size, Core(100), StandIn,
        ["Max 3D image depth", "Max image 3D depth"];
    CL_DEVICE_IMAGE_SUPPORT = 0x1016, Bool, Core(100), StandIn, ["Image support"];
    CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017, Size, Core(100), StandIn,
        ["Max size of kernel argument"];
    CL_DEVICE_MAX_SAMPLERS = 0x1018, Uint, Core(100), StandIn,
        ["Max number of samplers per kernel", "Max samplers within kernel"];
    CL_DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019, Uint, Core(100), StandIn,
        ["Alignment of base address", "Alignment (bits) of base address"];
    CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE = 0x101A, Uint, Core(100), Is("128"),
        ["Minimum alignment for any data type", "Minimum alignment (bytes) for any datatype"];
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B, Bits(FLOATS), Core(100), StandIn,
        ["Single-precision Floating-point support", "Single precision floating point capability"];
    CL_DEVICE_GLOBAL_MEM_CACHE_TYPE = 0x101C, Choice(CACHES), Core(100), Zero,
        ["Global Memory cache type", "Cache type:"];
    CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 0x101D, Uint, Core(100), Zero,
        ["Global Memory cache line size", "Global Memory cache line", "Cache line size:"];
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E, Ulong, Core(100), Zero,
        ["Global Memory cache size", "Cache size:"];
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F, Ulong, Core(100), StandIn, ["Global memory size"];
    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020, Ulong, Core(100), StandIn,
        ["Max constant buffer size", "Constant buffer size"];
    CL_DEVICE_MAX_CONSTANT_ARGS = 0x1021, Uint, Core(100), StandIn, ["Max number of constant args"];
    CL_DEVICE_LOCAL_MEM_TYPE = 0x1022, Choice(LOCAL_MEMORIES), Core(100), Is("2"),
        ["Local memory type"];
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023, Ulong, Core(100), StandIn, ["Local memory size"];
    CL_DEVICE_ERROR_CORRECTION_SUPPORT = 0x1024, Bool, Core(100), Zero,
        ["Error Correction support"];
    CL_DEVICE_PROFILING_TIMER_RESOLUTION = 0x1025, Size, Core(100), Is("1000"),
        ["Profiling timer resolution"];
    CL_DEVICE_ENDIAN_LITTLE = 0x1026, Bool, Core(100), StandIn, ["Device endianess"];
    CL_DEVICE_AVAILABLE = 0x1027, Bool, Core(100), Is("1"), ["Device Available", "Available:"];
    CL_DEVICE_COMPILER_AVAILABLE = 0x1028, Bool, Core(100), Is("1"), ["Compiler Available"];
    CL_DEVICE_EXECUTION_CAPABILITIES = 0x1029, Bits(EXECUTIONS), Core(100), Is("1"),
        ["Execution capabilities"];
    CL_DEVICE_QUEUE_PROPERTIES = 0x102A, Bits(QUEUES), Core(100), Is("2"),
        ["Queue properties", "Queue properties (on host)", "Queue on Host properties:", "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"];
    CL_DEVICE_NAME = 0x102B, Text, Core(100), Zero, ["Device Name", "Name:"];
    CL_DEVICE_VENDOR = 0x102C, Text, Core(100), Is("Generic"), ["Device Vendor", "Vendor:"];
    CL_DRIVER_VERSION = 0x102D, Text, Core(100), Is("1.0"), ["Driver Version"];
    CL_DEVICE_PROFILE = 0x102E, Text, Core(100), Is("FULL_PROFILE"), ["Device Profile", "Profile:"];
    CL_DEVICE_VERSION = 0x102F, Text, Core(100), Zero, ["Device Version", "Version:"];
    CL_DEVICE_EXTENSIONS = 0x1030, Text, Core(100), Zero, ["Device Extensions", "Extensions:"];
    CL_DEVICE_PLATFORM = 0x1031, Size, Core(100), Driver, [];
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032, Bits(FLOATS), Promoted(120, "cl_khr_fp64"), StandIn,
        ["Double-precision Floating-point support"];
    CL_DEVICE_HALF_FP_CONFIG = 0x1033, Bits(FLOATS), Extension("cl_khr_fp16"), StandIn,
        ["Half-precision Floating-point support"];
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF = 0x1034, Uint, Core(110), StandIn, [];
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035, Bool, Core(110), Zero,
        ["Unified memory for Host and Device"];
    CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR = 0x1036, Uint, Core(110), Is("1"),
        ["Native vector width char"];
    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT = 0x1037, Uint, Core(110), Is("1"),
        ["Native vector width short"];
    CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038, Uint, Core(110), Is("1"),
        ["Native vector width int"];
    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG = 0x1039, Uint, Core(110), Is("1"),
        ["Native vector width long"];
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A, Uint, Core(110), Is("1"),
        ["Native vector width float"];
    CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B, Uint, Core(110), StandIn,
        ["Native vector width double"];
    CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF = 0x103C, Uint, Core(110), StandIn, [];
    CL_DEVICE_OPENCL_C_VERSION = 0x103D, Text, Core(110), StandIn, ["Device OpenCL C Version"];
    CL_DEVICE_LINKER_AVAILABLE = 0x103E, Bool, Core(120), Is("1"), ["Linker Available"];
    CL_DEVICE_BUILT_IN_KERNELS = 0x103F, Text, Core(120), Zero, ["Built-in kernels"];
    CL_DEVICE_IMAGE_MAX_BUFFER_SIZE = 0x1040, Size, Core(120), StandIn,
        ["Max size for 1D images from buffer"];
    CL_DEVICE_IMAGE_MAX_ARRAY_SIZE = 0x1041, Size, Core(120), StandIn,
        ["Max 1D or 2D image array size"];
    CL_DEVICE_PARENT_DEVICE = 0x1042, Size, Core(120), Driver, [];
    CL_DEVICE_PARTITION_MAX_SUB_DEVICES = 0x1043, Uint, Core(120), Zero,
        ["Max number of sub-devices"];
    CL_DEVICE_PARTITION_PROPERTIES = 0x1044, SizeList(PARTITIONS), Core(120), Is("0"),
        ["Supported partition types"];
    CL_DEVICE_PARTITION_AFFINITY_DOMAIN = 0x1045, Bits(DOMAINS), Core(120), Zero,
        ["Supported affinity domains"];
    CL_DEVICE_PARTITION_TYPE = 0x1046, Sizes, Core(120), Driver, [];
    CL_DEVICE_REFERENCE_COUNT = 0x1047, Uint, Core(120), Driver, [];
    CL_DEVICE_PREFERRED_INTEROP_USER_SYNC = 0x1048, Bool, Core(120), Is("1"),
        ["Prefer user sync for interop"];
    CL_DEVICE_PRINTF_BUFFER_SIZE = 0x1049, Size, Core(120), Is("1048576"), ["printf() buffer size"];
    CL_DEVICE_IMAGE_PITCH_ALIGNMENT = 0x104A, Uint, Promoted(200, "cl_khr_image2d_from_buffer"), Zero,
        ["Pitch alignment for 2D image buffers"];
    CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT = 0x104B, Uint, Promoted(200, "cl_khr_image2d_from_buffer"), Zero,
        ["Base address alignment for 2D image buffers"];
    CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104C, Uint, Core(200), Zero,
        ["Max number of read/write image args", "Max read/write image args"];
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 0x104D, Size, Core(200), Zero,
        ["Max size for global variable", "Max global variable size"];
    CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES = 0x104E, Bits(QUEUES), Core(200), Zero,
        ["Queue properties (on device)", "Queue on Device properties:"];
    CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE = 0x104F, Uint, Core(200), Zero,
        ["Preferred size", "Queue on device preferred size:"];
    CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE = 0x1050, Uint, Core(200), Zero,
        ["Max size", "Queue on device max size:"];
    CL_DEVICE_MAX_ON_DEVICE_QUEUES = 0x1051, Uint, Core(200), Zero,
        ["Max queues on device", "Max on device queues:"];
    CL_DEVICE_MAX_ON_DEVICE_EVENTS = 0x1052, Uint, Core(200), Zero,
        ["Max events on device", "Max on device events"];
    CL_DEVICE_SVM_CAPABILITIES = 0x1053, Bits(SHARINGS), Core(200), StandIn,
        ["Shared Virtual Memory (SVM) capabilities", "SVM capabilities:"];
    CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 0x1054, Size, Core(200), Zero,
        ["Preferred total size of global vars", "Max global variable preferred total size"];
    CL_DEVICE_MAX_PIPE_ARGS = 0x1055, Uint, Core(200), Zero,
        ["Max number of pipe args", "Max pipe arguments"];
    CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS = 0x1056, Uint, Core(200), Zero,
        ["Max active pipe reservations", "Max pipe active reservations"];
    CL_DEVICE_PIPE_MAX_PACKET_SIZE = 0x1057, Uint, Core(200), Zero, ["Max pipe packet size"];
    CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 0x1058, Uint, Core(200), Zero,
        ["Preferred alignment for atomics", "Preferred platform atomic alignment"];
    CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 0x1059, Uint, Core(200), Zero,
        ["Preferred global atomic alignment"];
    CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 0x105A, Uint, Core(200), Zero,
        ["Preferred local atomic alignment"];
    CL_DEVICE_IL_VERSION = 0x105B, Text, Promoted(210, "cl_khr_il_program"), Zero, ["IL version"];
    CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105C, Uint, Core(210), Zero, ["Max sub-groups per work group"];
    CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105D, Bool, Core(210), Zero,
        ["Sub-group independent forward progress"];
    CL_DEVICE_NUMERIC_VERSION = 0x105E, Uint, Promoted(300, "cl_khr_extended_versioning"), Zero,
        ["Device Numeric Version"];
    CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR = 0x105F, Uint, Extension("cl_khr_extended_versioning"), Zero,
        ["Device OpenCL C Numeric Version"];
    CL_DEVICE_EXTENSIONS_WITH_VERSION = 0x1060, NameVersions, Promoted(300, "cl_khr_extended_versioning"), Zero,
        ["Device Extensions with Version"];
    CL_DEVICE_ILS_WITH_VERSION = 0x1061, NameVersions, Promoted(300, "cl_khr_extended_versioning"), Zero,
        ["ILs with version"];
    CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION = 0x1062, NameVersions, Promoted(300, "cl_khr_extended_versioning"), Zero,
        ["Built-in kernels with version"];
    CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES = 0x1063, Bits(ATOMICS), Core(300), Zero,
        ["Atomic memory capabilities"];
    CL_DEVICE_ATOMIC_FENCE_CAPABILITIES = 0x1064, Bits(ATOMICS), Core(300), Zero,
        ["Atomic fence capabilities"];
    CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065, Bool, Core(300), Zero,
        ["Non-uniform work-groups"];
    CL_DEVICE_OPENCL_C_ALL_VERSIONS = 0x1066, NameVersions, Core(300), StandIn,
        ["Device OpenCL C all versions"];
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067, Size, Core(300), Is("1"),
        ["Preferred work group size multiple (device)"];
    CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068, Bool, Core(300), Zero,
        ["Work-group collective functions"];
    CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069, Bool, Core(300), Zero,
        ["Generic address space support"];
    CL_DEVICE_UUID_KHR = 0x106A, Uints, Promoted(310, "cl_khr_device_uuid"), Private("0x68636c63 0x6b6365 0 #"),
        ["Device UUID"];
    CL_DRIVER_UUID_KHR = 0x106B, Uints, Promoted(310, "cl_khr_device_uuid"), Private("0x68636c63 0x6b6365 1 #"),
        ["Driver UUID"];
    CL_DEVICE_LUID_VALID_KHR = 0x106C, Bool, Promoted(310, "cl_khr_device_uuid"), Zero,
        ["Valid Device LUID"];
    CL_DEVICE_LUID_KHR = 0x106D, Uints, Promoted(310, "cl_khr_device_uuid"), Private("0 #"),
        ["Device LUID"];
    CL_DEVICE_NODE_MASK_KHR = 0x106E, Uint, Promoted(310, "cl_khr_device_uuid"), Zero,
        ["Device Node Mask"];
    CL_DEVICE_OPENCL_C_FEATURES = 0x106F, NameVersions, Core(300), Zero,
        ["Device OpenCL C features"];
    CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES = 0x1070, Bits(ENQUEUES), Core(300), Zero,
        ["Device enqueue capabilities"];
    CL_DEVICE_PIPE_SUPPORT = 0x1071, Bool, Core(300), Zero, ["Pipe support"];
    CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED = 0x1072, Text, Core(300), Is("v0000-01-01-00"),
        ["Latest conformance test passed", "Latest comfornace test passed"];
    CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR = 0x1073, Bits(DOT_PRODUCTS), Promoted(310, "cl_khr_integer_dot_product"), Zero, [];
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR = 0x1074, Uints, Promoted(310, "cl_khr_integer_dot_product"), Is("0 0 0 0 0 0"), [];
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR = 0x1075, Uints, Promoted(310, "cl_khr_integer_dot_product"), Is("0 0 0 0 0 0"), [];
    CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR = 0x1076, Bits(CLOCKS), Extension("cl_khr_kernel_clock"), Zero, [];
    CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11B3, Size, Core(100), Is("1"),
        ["Preferred work group size multiple", "Preferred work group size multiple (kernel)", "Kernel Preferred work group size multiple"];
    CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR = 0x12A9, Bits(COMMAND_BUFFERS), Extension("cl_khr_command_buffer"), Zero,
        ["Command buffer capabilities"];
    CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12AA, Bits(QUEUES), Extension("cl_khr_command_buffer"), Zero,
        ["Required queue properties for command buffer"];
    CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR = 0x12B0, Bits(DISPATCHES), Extension("cl_khr_command_buffer_mutable_dispatch"), Zero,
        ["Mutable dispatch capabilities"];
    CL_DEVICE_TERMINATE_CAPABILITY_KHR = 0x2031, Bits(TERMINATIONS), Extension("cl_khr_terminate_context"), Is("1"),
        ["Terminate capability (2.x and later)"];
    CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR = 0x2035, Uint, Extension("cl_khr_subgroup_named_barrier"), Is("8"),
        ["Max named sub-group barriers"];
    CL_DEVICE_SEMAPHORE_TYPES_KHR = 0x204C, UintList(SEMAPHORE_TYPES), Extension("cl_khr_semaphore"), Is("1"),
        ["Semaphore types"];
    CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x204D, UintList(SEMAPHORE_HANDLES), Extension("cl_khr_external_semaphore"), Zero,
        ["External semaphore import types"];
    CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x204E, UintList(SEMAPHORE_HANDLES), Extension("cl_khr_external_semaphore"), Zero,
        ["External semaphore export types"];
    CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x204F, UintList(MEMORY_HANDLES), Extension("cl_khr_external_memory"), Zero,
        ["External memory handle types"];
    CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR = 0x2052, UintList(MEMORY_HANDLES), Extension("cl_khr_external_memory"), Zero,
        ["External memory assume linear img handle types"];
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, Uint, Extension("cl_nv_device_attribute_query"), Is("5"),
        ["Compute Capability (NV)", "Compute Capability Major (NV)"];
    CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0x4001, Uint, Extension("cl_nv_device_attribute_query"), Zero,
        ["Compute Capability Minor (NV)"];
    CL_DEVICE_REGISTERS_PER_BLOCK_NV = 0x4002, Uint, Extension("cl_nv_device_attribute_query"), Is("65536"),
        ["Registers per block (NV)"];
    CL_DEVICE_WARP_SIZE_NV = 0x4003, Uint, Extension("cl_nv_device_attribute_query"), Is("32"),
        ["Warp size (NV)"];
    CL_DEVICE_GPU_OVERLAP_NV = 0x4004, Bool, Extension("cl_nv_device_attribute_query"), Zero,
        ["Concurrent copy and kernel execution (NV)"];
    CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005, Bool, Extension("cl_nv_device_attribute_query"), Zero,
        ["Kernel execution timeout (NV)"];
    CL_DEVICE_INTEGRATED_MEMORY_NV = 0x4006, Bool, Extension("cl_nv_device_attribute_query"), Zero,
        ["Integrated memory (NV)"];
    CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV = 0x4007, Uint, Extension("cl_nv_device_attribute_query"), Is("1"),
        ["Number of async copy engines"];
    CL_DEVICE_PCI_BUS_ID_NV = 0x4008, Uint, Extension("cl_nv_device_attribute_query"), Private("#"),
        ["Device Topology (NV)", "Device PCI bus (NV)"];
    CL_DEVICE_PCI_SLOT_ID_NV = 0x4009, Uint, Extension("cl_nv_device_attribute_query"), Private("0"),
        ["Device PCI slot (NV)"];
    CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A, Uint, Extension("cl_nv_device_attribute_query"), Private("0"),
        ["Device PCI domain (NV)"];
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD = 0x4030, Size, Extension("cl_amd_device_attribute_query"), Is("256"),
        ["Preferred work group size (AMD)"];
    CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD = 0x4031, Size, Extension("cl_amd_device_attribute_query"), Zero,
        ["Max work group size (AMD)"];
    CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT = 0x4032, Uint, Extension("cl_ext_atomic_counters_32"), Is("8"),
        ["Max number of atomic counters"];
    CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD = 0x4033, Size, Extension("cl_amd_device_attribute_query"), Is("16384"),
        ["Preferred constant buffer size (AMD)"];
    CL_DEVICE_PCIE_ID_AMD = 0x4034, Uint, Extension("cl_amd_device_attribute_query"), Zero,
        ["Device PCI-e ID (AMD)"];
    CL_DEVICE_PROFILING_TIMER_OFFSET_AMD = 0x4036, Ulong, Extension("cl_amd_device_attribute_query"), Private("0"),
        ["Profiling timer offset since Epoch (AMD)"];
    CL_DEVICE_TOPOLOGY_AMD = 0x4037, Uints, Extension("cl_amd_device_attribute_query"), Private("1 0 0 0 0 0x#00"),
        ["Device Topology (AMD)", "Device Topology"];
    CL_DEVICE_BOARD_NAME_AMD = 0x4038, Text, Extension("cl_amd_device_attribute_query"), Zero,
        ["Device Board Name (AMD)", "Board name"];
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD = 0x4039, Sizes, Extension("cl_amd_device_attribute_query"), Private("0 0"),
        ["Global free memory (AMD)"];
    CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD = 0x4040, Uint, Extension("cl_amd_device_attribute_query"), Is("4"),
        ["SIMD per compute unit (AMD)"];
    CL_DEVICE_SIMD_WIDTH_AMD = 0x4041, Uint, Extension("cl_amd_device_attribute_query"), Is("16"),
        ["SIMD width (AMD)"];
    CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD = 0x4042, Uint, Extension("cl_amd_device_attribute_query"), Is("1"),
        ["SIMD instruction width (AMD)"];
    CL_DEVICE_WAVEFRONT_WIDTH_AMD = 0x4043, Uint, Extension("cl_amd_device_attribute_query"), Is("64"),
        ["Wavefront width (AMD)"];
    CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD = 0x4044, Uint, Extension("cl_amd_device_attribute_query"), Is("4"),
        ["Global memory channels (AMD)"];
    CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD = 0x4045, Uint, Extension("cl_amd_device_attribute_query"), Is("4"),
        ["Global memory banks per channel (AMD)"];
    CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD = 0x4046, Uint, Extension("cl_amd_device_attribute_query"), Is("256"),
        ["Global memory bank width (AMD)"];
    CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD = 0x4047, Uint, Extension("cl_amd_device_attribute_query"), Is("65536"),
        ["Local memory size per CU (AMD)", "Local memory syze per CU (AMD)"];
    CL_DEVICE_LOCAL_MEM_BANKS_AMD = 0x4048, Uint, Extension("cl_amd_device_attribute_query"), Is("32"),
        ["Local memory banks (AMD)"];
    CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD = 0x4049, Bool, Extension("cl_amd_device_attribute_query"), Zero,
        ["Thread trace supported (AMD)"];
    CL_DEVICE_GFXIP_MAJOR_AMD = 0x404A, Uint, Extension("cl_amd_device_attribute_query"), Is("9"),
        ["Graphics IP (AMD)", "Graphics IP MAJOR (AMD)"];
    CL_DEVICE_GFXIP_MINOR_AMD = 0x404B, Uint, Extension("cl_amd_device_attribute_query"), Zero,
        ["Graphics IP MINOR (AMD)"];
    CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD = 0x404C, Uint, Extension("cl_amd_device_attribute_query"), Is("2"),
        ["Number of async queues (AMD)"];
    CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD = 0x404D, Uint, Extension("cl_amd_device_attribute_query"), Zero,
        ["Max real-time compute queues (AMD)"];
    CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD = 0x404E, Uint, Extension("cl_amd_device_attribute_query"), Zero,
        ["Max real-time compute units (AMD)"];
    CL_DEVICE_PARTITION_TYPES_EXT = 0x4055, SizeList(EXT_PARTITIONS), Extension("cl_ext_device_fission"), Zero,
        ["Supported partition types (ext)"];
    CL_DEVICE_AFFINITY_DOMAINS_EXT = 0x4056, SizeList(EXT_DOMAINS), Extension("cl_ext_device_fission"), Zero,
        ["Supported affinity domains (ext)"];
    CL_DEVICE_ME_VERSION_INTEL = 0x407E, Uint, Extension("cl_intel_advanced_motion_estimation"), Is("1"),
        ["Motion Estimation accelerator version (Intel)"];
    CL_DEVICE_NUM_P2P_DEVICES_AMD = 0x4088, Uint, Extension("cl_amd_copy_buffer_p2p"), Private("0"),
        ["Number of P2P devices (AMD)"];
    CL_DEVICE_P2P_DEVICES_AMD = 0x4089, Sizes, Extension("cl_amd_copy_buffer_p2p"), Private(""),
        ["P2P devices (AMD)"];
    CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM = 0x40A0, Size, Extension("cl_qcom_ext_host_ptr"), Zero,
        ["External memory padding (QCOM)"];
    CL_DEVICE_PAGE_SIZE_QCOM = 0x40A1, Size, Extension("cl_qcom_ext_host_ptr"), Is("4096"),
        ["Page size (QCOM)"];
    CL_DEVICE_SVM_CAPABILITIES_ARM = 0x40B6, Bits(SHARINGS), Extension("cl_arm_shared_virtual_memory"), Is("1"),
        ["Shared Virtual Memory (SVM) capabilities (ARM)"];
    CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM = 0x40BF, BitIndices, Extension("cl_arm_core_id"), Is("1"),
        ["Available core IDs", "Available core IDs (ARM)"];
    CL_DEVICE_SPIR_VERSIONS = 0x40E0, Text, Extension("cl_khr_spir"), Is("1.2"), ["SPIR versions"];
    CL_DEVICE_CORE_TEMPERATURE_ALTERA = 0x40F3, Uint, Extension("cl_altera_device_temperature"), Private("50"),
        ["Core Temperature (Altera)"];
    CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL = 0x4104, Uints, Extension("cl_intel_simultaneous_sharing"), Zero,
        ["Simultaneous interops"];
    CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL = 0x4105, Uint, Extension("cl_intel_simultaneous_sharing"), Zero,
        ["Number of simultaneous interops (Intel)"];
    CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108, Sizes, Extension("cl_intel_required_subgroup_size"), Is("8 16 32"),
        ["Sub-group sizes (Intel)"];
    CL_DEVICE_AVC_ME_VERSION_INTEL = 0x410B, Uint, Extension("cl_intel_device_side_avc_motion_estimation"), Is("1"),
        ["Device-side AVC Motion Estimation version"];
    CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL = 0x410C, Bool, Extension("cl_intel_device_side_avc_motion_estimation"), Zero,
        ["Supports texture sampler use"];
    CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL = 0x410D, Bool, Extension("cl_intel_device_side_avc_motion_estimation"), Zero,
        ["Supports preemption"];
    CL_DEVICE_PCI_BUS_INFO_KHR = 0x410F, Uints, Extension("cl_khr_pci_bus_info"), Private("0 # 0 0"),
        ["Device PCI bus info (KHR)"];
    CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL = 0x417E, Size, Extension("cl_intel_planar_yuv"), Is("2048"),
        ["Max planar YUV image size", "Max planar YUV image width"];
    CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL = 0x417F, Size, Extension("cl_intel_planar_yuv"), Is("2048"),
        ["Max planar YUV image height"];
    CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL = 0x418B, QueueFamilies, Extension("cl_intel_command_queue_families"), Is("rcs:1:3:0"),
        ["Device queue families"];
    CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL = 0x4190, Bits(USM_ACCESSES), Extension("cl_intel_unified_shared_memory"), Is("1"),
        ["Host USM capabilities (Intel)"];
    CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL = 0x4191, Bits(USM_ACCESSES), Extension("cl_intel_unified_shared_memory"), Is("1"),
        ["Device USM capabilities (Intel)"];
    CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4192, Bits(USM_ACCESSES), Extension("cl_intel_unified_shared_memory"), Zero,
        ["Single-Device USM caps (Intel)"];
    CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4193, Bits(USM_ACCESSES), Extension("cl_intel_unified_shared_memory"), Zero,
        ["Cross-Device USM caps (Intel)"];
    CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL = 0x4194, Bits(USM_ACCESSES), Extension("cl_intel_unified_shared_memory"), Zero,
        ["Shared System USM caps (Intel)"];
    CL_DEVICE_JOB_SLOTS_ARM = 0x41E0, BitIndices, Extension("cl_arm_job_slot_selection"), Is("1"),
        ["Available job slots (ARM)"];
    CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM = 0x41E4, Bits(SCHEDULINGS), Extension("cl_arm_scheduling_controls"), Zero,
        ["Scheduling controls (ARM)"];
    CL_DEVICE_MAX_WARP_COUNT_ARM = 0x41EA, Uint, Extension("cl_arm_scheduling_controls"), Zero,
        ["Max warps/CU (ARM)"];
    CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM = 0x41EB, Uints, Extension("cl_arm_scheduling_controls"), Zero,
        ["Supported reg allocs (ARM)"];
    CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM = 0x41EE, Bits(ARM_TERMINATIONS), Extension("cl_arm_controlled_kernel_termination"), Zero,
        ["Controlled termination caps. (ARM)"];
    CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT = 0x4230, Uint, Extension("cl_ext_cxx_for_opencl"), Is("0x400000"),
        ["Device C++ for OpenCL Numeric Version"];
    CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4231, Bits(FLOAT_ATOMICS), Extension("cl_ext_float_atomics"), Zero,
        ["Single-precision Floating-point atomic capabilities"];
    CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4232, Bits(FLOAT_ATOMICS), Extension("cl_ext_float_atomics"), Zero,
        ["Double-precision Floating-point atomic capabilities"];
    CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT = 0x4233, Bits(FLOAT_ATOMICS), Extension("cl_ext_float_atomics"), Zero,
        ["Half-precision Floating-point atomic capabilities"];
    CL_DEVICE_IP_VERSION_INTEL = 0x4250, Uint, Extension("cl_intel_device_attribute_query"), Zero,
        ["Device IP (Intel)"];
    CL_DEVICE_ID_INTEL = 0x4251, Uint, Extension("cl_intel_device_attribute_query"), Zero,
        ["Device ID (Intel)"];
    CL_DEVICE_NUM_SLICES_INTEL = 0x4252, Uint, Extension("cl_intel_device_attribute_query"), Is("1"),
        ["Slices (Intel)"];
    CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL = 0x4253, Uint, Extension("cl_intel_device_attribute_query"), Is("1"),
        ["Sub-slices per slice (Intel)"];
    CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL = 0x4254, Uint, Extension("cl_intel_device_attribute_query"), Is("8"),
        ["EUs per sub-slice (Intel)"];
    CL_DEVICE_NUM_THREADS_PER_EU_INTEL = 0x4255, Uint, Extension("cl_intel_device_attribute_query"), Is("7"),
        ["Threads per EU (Intel)"];
    CL_DEVICE_FEATURE_CAPABILITIES_INTEL = 0x4256, Bits(INTEL_FEATURES), Extension("cl_intel_device_attribute_query"), Zero,
        ["Feature capabilities (Intel)"];
}
