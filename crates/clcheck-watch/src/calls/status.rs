//! OpenCL's error codes.

macro_rules! statuses {
    ($($name:ident $code:literal,)+) => {
        $(#[doc = concat!("`CL_", stringify!($name), "`.")] pub const $name: i32 = $code;)+

        /// A code's name in the specification, or else its number.
        pub fn name(status: i32) -> String {
            match status {
                $($name => concat!("CL_", stringify!($name)).into(),)+
                _ => format!("error {status}"),
            }
        }
    };
}

statuses! {
    MEM_OBJECT_ALLOCATION_FAILURE -4,
    OUT_OF_RESOURCES -5,
    OUT_OF_HOST_MEMORY -6,
    IMAGE_FORMAT_NOT_SUPPORTED -10,
    MISALIGNED_SUB_BUFFER_OFFSET -13,
    INVALID_VALUE -30,
    INVALID_MEM_OBJECT -38,
    INVALID_IMAGE_FORMAT_DESCRIPTOR -39,
    INVALID_IMAGE_SIZE -40,
    INVALID_SAMPLER -41,
    INVALID_KERNEL_NAME -46,
    INVALID_ARG_INDEX -49,
    INVALID_ARG_VALUE -50,
    INVALID_ARG_SIZE -51,
    INVALID_KERNEL_ARGS -52,
    INVALID_WORK_DIMENSION -53,
    INVALID_WORK_GROUP_SIZE -54,
    INVALID_WORK_ITEM_SIZE -55,
    INVALID_GLOBAL_OFFSET -56,
    INVALID_OPERATION -59,
    INVALID_BUFFER_SIZE -61,
    INVALID_GLOBAL_WORK_SIZE -63,
    INVALID_IMAGE_DESCRIPTOR -65,
    INVALID_DEVICE_QUEUE -70,
    MAX_SIZE_RESTRICTION_EXCEEDED -72,
}
