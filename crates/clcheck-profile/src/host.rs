//! What matters to the host's calls and not to a kernel's text, such as the largest allocation.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_opencl::*;
use clcheck_program::Version;

/// A device's values for the host. What is missing was not reported, and is not enforced.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostValues {
    /// The answers to queries. A bit field is its number, and a boolean is 0 or 1.
    pub numbers: BTreeMap<HostValue, u64>,
    /// Each channel order and channel type that the device takes for some kind of image and some access.
    pub image_formats: Option<BTreeSet<(u32, u32)>>,
}

impl HostValues {
    /// One value, if the device reported it.
    pub fn get(&self, value: HostValue) -> Option<u64> {
        self.numbers.get(&value).copied()
    }

    /// What the specification guarantees. The sizes of images hold if a device has images at all.
    pub(super) fn minimum(version: Version, embedded: bool) -> Self {
        use HostValue::*;
        let is_2_x = (Version::V2_0..Version::V3_0).contains(&version);
        let full_2d = if version >= Version::V2_0 { 16384 } else { 8192 };
        let full_allocation = if version >= Version::V2_0 { 32 << 20 } else { 128 << 20 };
        // Each value, for the full and for the embedded profile.
        let mut rows = vec![
            (LargestAllocation, full_allocation, 1 << 20),
            (WorkItemDimensions, 3, 3),
            (Image2dWidth, full_2d, 2048),
            (Image2dHeight, full_2d, 2048),
            (ImageBufferSize, 65536, 2048),
            (ImageArraySize, 2048, 256),
            // The size of `long16`, or of `int16`.
            (AlignmentBits, 1024, 512),
            (SingleConfig, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST),
        ];
        if !embedded {
            rows.extend([Image3dWidth, Image3dHeight, Image3dDepth].map(|size| (size, 2048, 0)));
        }
        if version >= Version::V2_0 {
            rows.push((Svm, is_2_x.into(), is_2_x.into()));
        }
        if version >= Version::V3_0 {
            rows.push((NonUniformWorkGroups, 0, 0));
        }
        let numbers = rows.into_iter();
        let numbers =
            numbers.map(|(value, full, small)| (value, if embedded { small } else { full }));
        Self { numbers: numbers.collect(), image_formats: None }
    }
}

macro_rules! host_values {
    ($($value:ident: $query:ident,)+) => {
        /// A query whose answer is one number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum HostValue {
            $(#[doc = concat!("`", stringify!($query), "`.")] $value,)+
        }

        impl HostValue {
            /// Every host value.
            pub const ALL: &[Self] = &[$(Self::$value,)+];

            /// The query that asks a device for this value.
            pub fn query(self) -> Query {
                match self {
                    $(Self::$value => $query,)+
                }
            }
        }
    };
}

host_values! {
    LargestAllocation: CL_DEVICE_MAX_MEM_ALLOC_SIZE,
    GlobalMemory: CL_DEVICE_GLOBAL_MEM_SIZE,
    WorkItemDimensions: CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS,
    StatedWorkGroupSize: CL_DEVICE_MAX_WORK_GROUP_SIZE,
    NonUniformWorkGroups: CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
    WorkGroupMultiple: CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
    SubGroups: CL_DEVICE_MAX_NUM_SUB_GROUPS,
    Image2dWidth: CL_DEVICE_IMAGE2D_MAX_WIDTH,
    Image2dHeight: CL_DEVICE_IMAGE2D_MAX_HEIGHT,
    Image3dWidth: CL_DEVICE_IMAGE3D_MAX_WIDTH,
    Image3dHeight: CL_DEVICE_IMAGE3D_MAX_HEIGHT,
    Image3dDepth: CL_DEVICE_IMAGE3D_MAX_DEPTH,
    ImageBufferSize: CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
    ImageArraySize: CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
    Svm: CL_DEVICE_SVM_CAPABILITIES,
    GlobalVariableSize: CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
    PipeArguments: CL_DEVICE_MAX_PIPE_ARGS,
    VendorId: CL_DEVICE_VENDOR_ID,
    ComputeUnits: CL_DEVICE_MAX_COMPUTE_UNITS,
    Clock: CL_DEVICE_MAX_CLOCK_FREQUENCY,
    AlignmentBits: CL_DEVICE_MEM_BASE_ADDR_ALIGN,
    LocalMemoryType: CL_DEVICE_LOCAL_MEM_TYPE,
    CacheSize: CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
    CacheLineSize: CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
    UnifiedMemory: CL_DEVICE_HOST_UNIFIED_MEMORY,
    ErrorCorrection: CL_DEVICE_ERROR_CORRECTION_SUPPORT,
    HalfConfig: CL_DEVICE_HALF_FP_CONFIG,
    SingleConfig: CL_DEVICE_SINGLE_FP_CONFIG,
    DoubleConfig: CL_DEVICE_DOUBLE_FP_CONFIG,
    PreferredChar: CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
    PreferredShort: CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
    PreferredInt: CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
    PreferredLong: CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
    PreferredHalf: CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
    PreferredFloat: CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
    PreferredDouble: CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
    NativeChar: CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
    NativeShort: CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
    NativeInt: CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
    NativeLong: CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
    NativeHalf: CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
    NativeFloat: CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
    NativeDouble: CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
    NvidiaMajor: CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV,
    NvidiaMinor: CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV,
    NvidiaRegisters: CL_DEVICE_REGISTERS_PER_BLOCK_NV,
    NvidiaWarp: CL_DEVICE_WARP_SIZE_NV,
    NvidiaOverlap: CL_DEVICE_GPU_OVERLAP_NV,
    NvidiaTimeout: CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV,
    NvidiaIntegrated: CL_DEVICE_INTEGRATED_MEMORY_NV,
    AmdSimds: CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD,
    AmdSimdWidth: CL_DEVICE_SIMD_WIDTH_AMD,
    AmdWavefront: CL_DEVICE_WAVEFRONT_WIDTH_AMD,
}

impl HostValue {
    /// The value's key in a saved profile, such as `max_mem_alloc_size`.
    pub fn key(self) -> String {
        self.query().name.to_ascii_lowercase()
    }

    /// Whether only a device with images has this value.
    pub fn is_about_images(self) -> bool {
        self.query().name.starts_with("IMAGE")
    }
}
