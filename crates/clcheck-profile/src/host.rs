//! What matters to the host's calls and not to a kernel's text, such as the largest allocation.

use std::collections::BTreeSet;

use clcheck_opencl::*;
use clcheck_program::Version;

use crate::answers::Answers;

/// A device's values for the host. What is missing was not reported, and is not enforced.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostValues {
    /// Every answer of the device and of its platform, apart from those that identify a machine.
    pub answers: Answers,
    /// Each channel order and channel type that the device takes for some kind of image and some access.
    pub image_formats: Option<BTreeSet<(u32, u32)>>,
}

impl HostValues {
    /// An answer that is one number, if the device gave it.
    pub fn get(&self, query: Query) -> Option<u64> {
        self.answers.number(query)
    }

    /// An answer that is a limit. Zero stands for the lack of a facility, and limits nothing.
    pub fn limit(&self, query: Query) -> Option<u64> {
        self.get(query).filter(|most| *most > 0)
    }

    /// What the specification guarantees. The sizes of images hold if a device has images at all.
    pub(super) fn minimum(version: Version, embedded: bool) -> Self {
        let is_2_x = (Version::V2_0..Version::V3_0).contains(&version);
        let full_2d = if version >= Version::V2_0 { 16384 } else { 8192 };
        let full_allocation = if version >= Version::V2_0 { 32 << 20 } else { 128 << 20 };
        // Each value, for the full and for the embedded profile.
        let mut rows = vec![
            (CL_DEVICE_MAX_MEM_ALLOC_SIZE, full_allocation, 1 << 20),
            // The largest allocation must be at least a quarter of this.
            (CL_DEVICE_GLOBAL_MEM_SIZE, 4 * full_allocation, 4 << 20),
            (CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3, 3),
            (CL_DEVICE_IMAGE2D_MAX_WIDTH, full_2d, 2048),
            (CL_DEVICE_IMAGE2D_MAX_HEIGHT, full_2d, 2048),
            (CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 65536, 2048),
            (CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 2048, 256),
            // The size of `long16`, or of `int16`.
            (CL_DEVICE_MEM_BASE_ADDR_ALIGN, 1024, 512),
            (
                CL_DEVICE_SINGLE_FP_CONFIG,
                CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN,
                CL_FP_ROUND_TO_NEAREST,
            ),
        ];
        if !embedded {
            rows.extend(
                [
                    CL_DEVICE_IMAGE3D_MAX_WIDTH,
                    CL_DEVICE_IMAGE3D_MAX_HEIGHT,
                    CL_DEVICE_IMAGE3D_MAX_DEPTH,
                ]
                .map(|size| (size, 2048, 0)),
            );
        }
        if version >= Version::V2_0 {
            rows.push((CL_DEVICE_SVM_CAPABILITIES, is_2_x.into(), is_2_x.into()));
        }
        if version >= Version::V3_0 {
            rows.push((CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, 0, 0));
        }
        let numbers = rows.into_iter();
        let numbers =
            numbers.map(|(value, full, small)| (value, if embedded { small } else { full }));
        Self { answers: numbers.collect(), image_formats: None }
    }
}
