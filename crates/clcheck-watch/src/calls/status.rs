//! OpenCL's error codes, without their `CL_`.

pub(super) const MEM_OBJECT_ALLOCATION_FAILURE: i32 = -4;
pub(super) const OUT_OF_RESOURCES: i32 = -5;
pub(super) const OUT_OF_HOST_MEMORY: i32 = -6;
pub(super) const IMAGE_FORMAT_NOT_SUPPORTED: i32 = -10;
pub(super) const MISALIGNED_SUB_BUFFER_OFFSET: i32 = -13;
pub(super) const INVALID_MEM_OBJECT: i32 = -38;
pub(super) const INVALID_IMAGE_FORMAT_DESCRIPTOR: i32 = -39;
pub(super) const INVALID_IMAGE_SIZE: i32 = -40;
pub(super) const INVALID_SAMPLER: i32 = -41;
pub(super) const INVALID_KERNEL_NAME: i32 = -46;
pub(super) const INVALID_ARG_INDEX: i32 = -49;
pub(super) const INVALID_ARG_VALUE: i32 = -50;
pub(super) const INVALID_ARG_SIZE: i32 = -51;
pub(super) const INVALID_KERNEL_ARGS: i32 = -52;
pub(super) const INVALID_WORK_DIMENSION: i32 = -53;
pub(super) const INVALID_WORK_GROUP_SIZE: i32 = -54;
pub(super) const INVALID_WORK_ITEM_SIZE: i32 = -55;
pub(super) const INVALID_GLOBAL_OFFSET: i32 = -56;
pub(super) const INVALID_OPERATION: i32 = -59;
pub(super) const INVALID_BUFFER_SIZE: i32 = -61;
pub(super) const INVALID_GLOBAL_WORK_SIZE: i32 = -63;
pub(super) const INVALID_IMAGE_DESCRIPTOR: i32 = -65;
pub(super) const INVALID_DEVICE_QUEUE: i32 = -70;
pub(super) const MAX_SIZE_RESTRICTION_EXCEEDED: i32 = -72;
