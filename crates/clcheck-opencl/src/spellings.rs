//! How clinfo writes the values and bits of answers: by their names under `--raw`, or else in words.

/// Each value or bit, with its name and then its words. Blanks and case do not count.
pub type Spellings = &'static [(u64, &'static [&'static str])];

pub(crate) const TYPES: Spellings = &[
    (1, &["CL_DEVICE_TYPE_DEFAULT", "Default"]),
    (2, &["CL_DEVICE_TYPE_CPU", "CPU"]),
    (4, &["CL_DEVICE_TYPE_GPU", "GPU"]),
    (8, &["CL_DEVICE_TYPE_ACCELERATOR", "Accelerator"]),
    (16, &["CL_DEVICE_TYPE_CUSTOM", "Custom"]),
];

pub(crate) const FLOATS: Spellings = &[
    (1, &["CL_FP_DENORM", "Denormals", "Denorms"]),
    (2, &["CL_FP_INF_NAN", "Infinity and NANs", "Quiet NaNs"]),
    (4, &["CL_FP_ROUND_TO_NEAREST", "Round to nearest", "Round to nearest even"]),
    (8, &["CL_FP_ROUND_TO_ZERO", "Round to zero"]),
    (16, &["CL_FP_ROUND_TO_INF", "Round to infinity", "Round to +ve and infinity"]),
    (32, &["CL_FP_FMA", "IEEE754-2008 fused multiply-add"]),
    (64, &["CL_FP_SOFT_FLOAT", "Support is emulated in software"]),
    (128, &["CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT", "Correctly-rounded divide and sqrt operations"]),
];

pub(crate) const FLOAT_ATOMICS: Spellings = &[
    (0x1, &["CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT", "Global Load/Store"]),
    (0x2, &["CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT", "Global Add"]),
    (0x4, &["CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT", "Global Min/Max"]),
    (0x10000, &["CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT", "Local Load/Store"]),
    (0x20000, &["CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT", "Local Add"]),
    (0x40000, &["CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT", "Local Min/Max"]),
];

pub(crate) const CACHES: Spellings = &[
    (0, &["CL_NONE", "None"]),
    (1, &["CL_READ_ONLY_CACHE", "Read-Only", "Read only"]),
    (2, &["CL_READ_WRITE_CACHE", "Read/Write"]),
];

pub(crate) const LOCAL_MEMORIES: Spellings = &[
    (0, &["CL_NONE", "None"]),
    (1, &["CL_LOCAL", "Local", "Scratchpad"]),
    (2, &["CL_GLOBAL", "Global"]),
];

pub(crate) const EXECUTIONS: Spellings = &[
    (1, &["CL_EXEC_KERNEL", "Run OpenCL kernels", "Execute OpenCL kernels"]),
    (2, &["CL_EXEC_NATIVE_KERNEL", "Run native kernels", "Execute native function"]),
];

pub(crate) const QUEUES: Spellings = &[
    (1, &["CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE", "Out-of-order execution", "Out-of-Order"]),
    (2, &["CL_QUEUE_PROFILING_ENABLE", "Profiling"]),
];

pub(crate) const PARTITIONS: Spellings = &[
    (0, &["CL_NONE", "None"]),
    (0x1086, &["CL_DEVICE_PARTITION_EQUALLY", "equally"]),
    (0x1087, &["CL_DEVICE_PARTITION_BY_COUNTS", "by counts"]),
    (0x1088, &["CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN", "by affinity domain"]),
    (0x4052, &["CL_DEVICE_PARTITION_BY_NAMES_INTEL", "by names (Intel)"]),
];

pub(crate) const EXT_PARTITIONS: Spellings = &[
    (0, &["CL_NONE", "None"]),
    (0x4050, &["CL_DEVICE_PARTITION_EQUALLY_EXT", "equally"]),
    (0x4051, &["CL_DEVICE_PARTITION_BY_COUNTS_EXT", "by counts"]),
    (0x4052, &["CL_DEVICE_PARTITION_BY_NAMES_INTEL_EXT", "by names (Intel)"]),
    (0x4053, &["CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT", "by affinity domain"]),
];

pub(crate) const DOMAINS: Spellings = &[
    (1, &["CL_DEVICE_AFFINITY_DOMAIN_NUMA", "NUMA"]),
    (2, &["CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE", "L4 cache"]),
    (4, &["CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE", "L3 cache"]),
    (8, &["CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE", "L2 cache"]),
    (16, &["CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE", "L1 cache"]),
    (32, &["CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE", "next partitionable"]),
];

pub(crate) const EXT_DOMAINS: Spellings = &[
    (1, &["CL_AFFINITY_DOMAIN_L1_CACHE_EXT", "L1 cache"]),
    (2, &["CL_AFFINITY_DOMAIN_L2_CACHE_EXT", "L2 cache"]),
    (3, &["CL_AFFINITY_DOMAIN_L3_CACHE_EXT", "L3 cache"]),
    (4, &["CL_AFFINITY_DOMAIN_L4_CACHE_EXT", "L4 cache"]),
    (0x10, &["CL_AFFINITY_DOMAIN_NUMA_EXT", "NUMA"]),
    (0x100, &["CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT", "next fissionable"]),
];

pub(crate) const SHARINGS: Spellings = &[
    (
        1,
        &[
            "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER",
            "Coarse-grained buffer sharing",
            "Coarse grain buffer",
        ],
    ),
    (2, &["CL_DEVICE_SVM_FINE_GRAIN_BUFFER", "Fine-grained buffer sharing", "Fine grain buffer"]),
    (4, &["CL_DEVICE_SVM_FINE_GRAIN_SYSTEM", "Fine-grained system sharing", "Fine grain system"]),
    (8, &["CL_DEVICE_SVM_ATOMICS", "Atomics"]),
];

pub(crate) const ATOMICS: Spellings = &[
    (1, &["CL_DEVICE_ATOMIC_ORDER_RELAXED", "relaxed"]),
    (2, &["CL_DEVICE_ATOMIC_ORDER_ACQ_REL", "acquire/release"]),
    (4, &["CL_DEVICE_ATOMIC_ORDER_SEQ_CST", "sequentially-consistent"]),
    (8, &["CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM", "work-item scope"]),
    (16, &["CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP", "work-group scope"]),
    (32, &["CL_DEVICE_ATOMIC_SCOPE_DEVICE", "device scope"]),
    (64, &["CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES", "all-devices scope"]),
];

pub(crate) const ENQUEUES: Spellings = &[
    (1, &["CL_DEVICE_QUEUE_SUPPORTED", "supported"]),
    (2, &["CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT", "replaceable default queue"]),
];

pub(crate) const DOT_PRODUCTS: Spellings = &[
    (1, &["CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR"]),
    (2, &["CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR"]),
];

pub(crate) const CLOCKS: Spellings = &[
    (1, &["CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR"]),
    (2, &["CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR"]),
    (4, &["CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR"]),
];

pub(crate) const COMMAND_BUFFERS: Spellings = &[
    (1, &["CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR", "kernel printf"]),
    (2, &["CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR", "device side enqueue"]),
    (4, &["CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR", "simultaneous use"]),
    (8, &["CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR", "out of order"]),
];

pub(crate) const DISPATCHES: Spellings = &[
    (1, &["CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR", "Global Offset"]),
    (2, &["CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR", "Global Size"]),
    (4, &["CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR", "Local Size"]),
    (8, &["CL_MUTABLE_DISPATCH_ARGUMENTS_KHR", "Arguments"]),
    (16, &["CL_MUTABLE_DISPATCH_EXEC_INFO_KHR", "Exec Info"]),
];

pub(crate) const TERMINATIONS: Spellings =
    &[(1, &["CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR", "Context"])];

pub(crate) const SEMAPHORE_TYPES: Spellings = &[(1, &["CL_SEMAPHORE_TYPE_BINARY_KHR", "Binary"])];

pub(crate) const SEMAPHORE_HANDLES: Spellings = &[
    (0x2055, &["CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR", "Opaque FD"]),
    (0x2056, &["CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR", "Opaque Win32"]),
    (0x2057, &["CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KMT_KHR", "Opaque Win32 KMT"]),
    (0x2058, &["CL_SEMAPHORE_HANDLE_SYNC_FD_KHR", "Sync FD"]),
    (0x2059, &["CL_SEMAPHORE_HANDLE_D3D12_FENCE_KHR", "D3D12 Fence"]),
];

pub(crate) const MEMORY_HANDLES: Spellings = &[
    (0x2060, &["CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR", "Opaque FD"]),
    (0x2061, &["CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR", "Opaque Win32"]),
    (0x2062, &["CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR", "Opaque Win32 KMT"]),
    (0x2063, &["CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KHR", "D3D11 Texture"]),
    (0x2064, &["CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KMT_KHR", "D3D11 Texture KMT"]),
    (0x2065, &["CL_EXTERNAL_MEMORY_HANDLE_D3D12_HEAP_KHR", "D3D12 Heap"]),
    (0x2066, &["CL_EXTERNAL_MEMORY_HANDLE_D3D12_RESOURCE_KHR", "D3D12 Resource"]),
    (0x2067, &["CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR", "DMA buffer"]),
];

pub(crate) const USM_ACCESSES: Spellings = &[
    (1, &["CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL", "USM access"]),
    (2, &["CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL", "USM atomic access"]),
    (4, &["CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL", "USM concurrent access"]),
    (
        8,
        &[
            "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL",
            "USM concurrent atomic access",
        ],
    ),
];

pub(crate) const SCHEDULINGS: Spellings = &[
    (1, &["CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM", "Kernel batching"]),
    (2, &["CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM", "Work-group batch size"]),
    (
        4,
        &[
            "CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM",
            "Work-group batch size modifier",
        ],
    ),
    (8, &["CL_DEVICE_SCHEDULING_DEFERRED_FLUSH_ARM", "Deferred flush"]),
    (16, &["CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM", "Register allocation"]),
    (32, &["CL_DEVICE_SCHEDULING_WARP_THROTTLING_ARM", "Warp throttling"]),
    (
        64,
        &[
            "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_BATCH_QUEUE_SIZE_ARM",
            "Compute unit batch queue size",
        ],
    ),
];

pub(crate) const ARM_TERMINATIONS: Spellings = &[
    (1, &["CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM", "Controlled Success"]),
    (2, &["CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM", "Controlled Failure"]),
    (4, &["CL_DEVICE_CONTROLLED_TERMINATION_QUERY_ARM", "Query"]),
];

pub(crate) const INTEL_FEATURES: Spellings = &[
    (1, &["CL_DEVICE_FEATURE_FLAG_DP4A_INTEL", "DP4A"]),
    (2, &["CL_DEVICE_FEATURE_FLAG_DPAS_INTEL", "DPAS"]),
];
