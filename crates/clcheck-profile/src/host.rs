//! What matters to the host's calls and not to a kernel's text, such as the largest allocation.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_program::Version;

/// A device's values for the host. What is missing was not reported, and is not enforced.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostValues {
    /// The answers to queries. A bit field is its number, and a boolean is 0 or 1.
    pub numbers: BTreeMap<HostValue, u64>,
    /// Each channel order and channel type that it takes for some kind of image and some access.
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
            // Rounding to nearest with infinities and NaNs, or rounding to nearest alone.
            (SingleConfig, 0b110, 0b100),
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

/// The C type of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// `cl_uint` or `cl_bool`.
    U32,
    /// `cl_ulong` or a bit field.
    U64,
    /// `size_t`.
    Size,
}

/// Which devices answer a query: those from a version on, and those with an extension.
pub type Gate = (Option<Version>, &'static str);

const ALWAYS: Gate = (Some(Version::V1_0), "");
const FROM_1_1: Gate = (Some(Version::V1_1), "");
const FROM_1_2: Gate = (Some(Version::V1_2), "");
const FROM_2_0: Gate = (Some(Version::V2_0), "");
const FROM_2_1: Gate = (Some(Version::V2_1), "");
const FROM_3_0: Gate = (Some(Version::V3_0), "");
const DOUBLE: Gate = (Some(Version::V1_2), "cl_khr_fp64");
const HALF: Gate = (None, "cl_khr_fp16");
const NVIDIA: Gate = (None, "cl_nv_device_attribute_query");
const AMD: Gate = (None, "cl_amd_device_attribute_query");

/// How `clGetDeviceInfo` is asked for a value.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    /// Its name, without `CL_DEVICE_`.
    pub name: &'static str,
    /// Its number.
    pub code: u32,
    /// The type of its answer.
    pub width: Width,
    /// Which devices answer it.
    pub gate: Gate,
}

macro_rules! host_values {
    ($($value:ident: $name:literal $code:literal $width:ident $gate:ident,)+) => {
        /// A query whose answer is one number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum HostValue {
            $(#[doc = concat!("`CL_DEVICE_", $name, "`.")] $value,)+
        }

        impl HostValue {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$value,)+];

            /// How a device is asked for it.
            pub fn query(self) -> Query {
                match self {
                    $(Self::$value => {
                        Query { name: $name, code: $code, width: Width::$width, gate: $gate }
                    })+
                }
            }
        }
    };
}

host_values! {
    LargestAllocation: "MAX_MEM_ALLOC_SIZE" 0x1010 U64 ALWAYS,
    GlobalMemory: "GLOBAL_MEM_SIZE" 0x101F U64 ALWAYS,
    WorkItemDimensions: "MAX_WORK_ITEM_DIMENSIONS" 0x1003 U32 ALWAYS,
    StatedWorkGroupSize: "MAX_WORK_GROUP_SIZE" 0x1004 Size ALWAYS,
    NonUniformWorkGroups: "NON_UNIFORM_WORK_GROUP_SUPPORT" 0x1065 U32 FROM_3_0,
    WorkGroupMultiple: "PREFERRED_WORK_GROUP_SIZE_MULTIPLE" 0x1067 Size FROM_3_0,
    SubGroups: "MAX_NUM_SUB_GROUPS" 0x105C U32 FROM_2_1,
    Image2dWidth: "IMAGE2D_MAX_WIDTH" 0x1011 Size ALWAYS,
    Image2dHeight: "IMAGE2D_MAX_HEIGHT" 0x1012 Size ALWAYS,
    Image3dWidth: "IMAGE3D_MAX_WIDTH" 0x1013 Size ALWAYS,
    Image3dHeight: "IMAGE3D_MAX_HEIGHT" 0x1014 Size ALWAYS,
    Image3dDepth: "IMAGE3D_MAX_DEPTH" 0x1015 Size ALWAYS,
    ImageBufferSize: "IMAGE_MAX_BUFFER_SIZE" 0x1040 Size FROM_1_2,
    ImageArraySize: "IMAGE_MAX_ARRAY_SIZE" 0x1041 Size FROM_1_2,
    Svm: "SVM_CAPABILITIES" 0x1053 U64 FROM_2_0,
    GlobalVariableSize: "MAX_GLOBAL_VARIABLE_SIZE" 0x104D Size FROM_2_0,
    PipeArguments: "MAX_PIPE_ARGS" 0x1055 U32 FROM_2_0,
    VendorId: "VENDOR_ID" 0x1001 U32 ALWAYS,
    ComputeUnits: "MAX_COMPUTE_UNITS" 0x1002 U32 ALWAYS,
    Clock: "MAX_CLOCK_FREQUENCY" 0x100C U32 ALWAYS,
    AlignmentBits: "MEM_BASE_ADDR_ALIGN" 0x1019 U32 ALWAYS,
    LocalMemoryType: "LOCAL_MEM_TYPE" 0x1022 U32 ALWAYS,
    CacheSize: "GLOBAL_MEM_CACHE_SIZE" 0x101E U64 ALWAYS,
    CacheLineSize: "GLOBAL_MEM_CACHELINE_SIZE" 0x101D U32 ALWAYS,
    UnifiedMemory: "HOST_UNIFIED_MEMORY" 0x1035 U32 FROM_1_1,
    ErrorCorrection: "ERROR_CORRECTION_SUPPORT" 0x1024 U32 ALWAYS,
    HalfConfig: "HALF_FP_CONFIG" 0x1033 U64 HALF,
    SingleConfig: "SINGLE_FP_CONFIG" 0x101B U64 ALWAYS,
    DoubleConfig: "DOUBLE_FP_CONFIG" 0x1032 U64 DOUBLE,
    PreferredChar: "PREFERRED_VECTOR_WIDTH_CHAR" 0x1006 U32 ALWAYS,
    PreferredShort: "PREFERRED_VECTOR_WIDTH_SHORT" 0x1007 U32 ALWAYS,
    PreferredInt: "PREFERRED_VECTOR_WIDTH_INT" 0x1008 U32 ALWAYS,
    PreferredLong: "PREFERRED_VECTOR_WIDTH_LONG" 0x1009 U32 ALWAYS,
    PreferredHalf: "PREFERRED_VECTOR_WIDTH_HALF" 0x1034 U32 FROM_1_1,
    PreferredFloat: "PREFERRED_VECTOR_WIDTH_FLOAT" 0x100A U32 ALWAYS,
    PreferredDouble: "PREFERRED_VECTOR_WIDTH_DOUBLE" 0x100B U32 ALWAYS,
    NativeChar: "NATIVE_VECTOR_WIDTH_CHAR" 0x1036 U32 FROM_1_1,
    NativeShort: "NATIVE_VECTOR_WIDTH_SHORT" 0x1037 U32 FROM_1_1,
    NativeInt: "NATIVE_VECTOR_WIDTH_INT" 0x1038 U32 FROM_1_1,
    NativeLong: "NATIVE_VECTOR_WIDTH_LONG" 0x1039 U32 FROM_1_1,
    NativeHalf: "NATIVE_VECTOR_WIDTH_HALF" 0x103C U32 FROM_1_1,
    NativeFloat: "NATIVE_VECTOR_WIDTH_FLOAT" 0x103A U32 FROM_1_1,
    NativeDouble: "NATIVE_VECTOR_WIDTH_DOUBLE" 0x103B U32 FROM_1_1,
    NvidiaMajor: "COMPUTE_CAPABILITY_MAJOR_NV" 0x4000 U32 NVIDIA,
    NvidiaMinor: "COMPUTE_CAPABILITY_MINOR_NV" 0x4001 U32 NVIDIA,
    NvidiaRegisters: "REGISTERS_PER_BLOCK_NV" 0x4002 U32 NVIDIA,
    NvidiaWarp: "WARP_SIZE_NV" 0x4003 U32 NVIDIA,
    NvidiaOverlap: "GPU_OVERLAP_NV" 0x4004 U32 NVIDIA,
    NvidiaTimeout: "KERNEL_EXEC_TIMEOUT_NV" 0x4005 U32 NVIDIA,
    NvidiaIntegrated: "INTEGRATED_MEMORY_NV" 0x4006 U32 NVIDIA,
    AmdSimds: "SIMD_PER_COMPUTE_UNIT_AMD" 0x4040 U32 AMD,
    AmdSimdWidth: "SIMD_WIDTH_AMD" 0x4041 U32 AMD,
    AmdWavefront: "WAVEFRONT_WIDTH_AMD" 0x4043 U32 AMD,
}

impl HostValue {
    /// Its key in a saved profile, such as `max_mem_alloc_size`.
    pub fn key(self) -> String {
        self.query().name.to_ascii_lowercase()
    }

    /// Whether only a device with images has it.
    pub fn is_about_images(self) -> bool {
        self.query().name.starts_with("IMAGE")
    }
}
