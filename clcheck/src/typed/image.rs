//! What may stand for an image or a sampler.

use std::ffi::c_void;

/// An image that can be given for a parameter of the dimension `D`.
///
/// The images of `ocl` and `opencl3` do not have their dimension in their type. So they implement
/// this for every `D`, and binding one of another dimension gives an error.
///
/// # Safety
///
/// `handle` must return an image's `cl_mem` that is valid for as long as `self` is borrowed, and
/// `memory_type` that image's own type.
#[diagnostic::on_unimplemented(
    message = "the kernel takes an image of the kind `{D}` here, not `{Self}`",
    label = "not such an image"
)]
pub unsafe trait Image<D: Dimension> {
    /// The `cl_mem`.
    fn handle(&self) -> *mut c_void;

    /// The image's `CL_MEM_TYPE`, or `None` if the driver does not tell.
    fn memory_type(&self) -> Option<u32>;

    /// The object's `cl_context`, if known. Kernels of other contexts refuse it.
    fn context_handle(&self) -> Option<*mut c_void> {
        None
    }
}

/// A sampler.
///
/// # Safety
///
/// `handle` must return a `cl_sampler` that is valid for as long as `self` is borrowed.
#[diagnostic::on_unimplemented(
    message = "the kernel takes a sampler here, not `{Self}`",
    label = "not a sampler"
)]
pub unsafe trait Sampler {
    /// The `cl_sampler`.
    fn handle(&self) -> *mut c_void;

    /// The object's `cl_context`, if known. Kernels of other contexts refuse it.
    fn context_handle(&self) -> Option<*mut c_void> {
        None
    }
}

/// A kind of image, such as [`Image2d`].
pub trait Dimension {
    /// The `CL_MEM_TYPE` of such images.
    const MEMORY_TYPE: u32;
}

macro_rules! dimensions {
    ($($marker:ident $memory_type:literal $name:literal,)*) => {
        $(
            #[doc = concat!("The dimension of an `", $name, "`.")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum $marker {}

            impl Dimension for $marker {
                const MEMORY_TYPE: u32 = $memory_type;
            }
        )*

        /// The type that OpenCL C has for images of this `CL_MEM_TYPE`.
        pub(super) fn type_name(memory_type: u32) -> &'static str {
            match memory_type {
                $($memory_type => $name,)*
                _ => "object of another kind",
            }
        }
    };
}

// Written out, so that users of the macro alone need not compile `clcheck-opencl`.
dimensions! {
    Image2d 0x10F1 "image2d_t",
    Image3d 0x10F2 "image3d_t",
    Image2dArray 0x10F3 "image2d_array_t",
    Image1d 0x10F4 "image1d_t",
    Image1dArray 0x10F5 "image1d_array_t",
    Image1dBuffer 0x10F6 "image1d_buffer_t",
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_dimension_has_the_number_of_its_memory_type() {
        for kind in ["1d", "1d_array", "1d_buffer", "2d", "2d_array", "3d"] {
            let constant = format!("CL_MEM_OBJECT_IMAGE{}", kind.to_uppercase());
            let number = clcheck_opencl::ENUMERATORS.value(&constant).unwrap();
            assert_eq!(super::type_name(number), format!("image{kind}_t"));
        }
    }
}
