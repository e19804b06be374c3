//! Typed calls through the `ocl` crate.
//!
//! Its `Buffer`, `Image` and `Sampler` serve as arguments, and a buffer of its vectors stands for
//! one of clcheck's. Its own check of arguments' types is off, since that refuses right calls.

use std::ffi::{CString, c_void};
use std::ptr;

use ::ocl::core::{
    self, ArgVal, KernelArgInfo, KernelArgInfoResult, MemInfo, MemInfoResult, ProgramBuildInfo,
};
use ::ocl::{Context, Kernel, OclPrm, Program, ffi, prm};

use super::build::{self, Describe, Reported};
use super::raw::{RawArgument, RawKernel, RawProgram};
use super::{AnyBuffer, Buffer, Built, Dimension, Error, Form, Image, Memory, Sampler};
use crate::KernelSource;

/// Builds the form `F` of a program for every device of the context.
///
/// `source` is the whole declaration, or the case of it that `select` chose.
pub fn build<F: Form>(
    context: &Context,
    source: &KernelSource,
) -> Result<Built<F, Program>, Error> {
    build_with(context, source, "", "")
}

/// Builds like [`build`], with `prelude` before the source and `options` after its own.
///
/// They are what `sample_prelude` and `sample_options` stand in for, and it is an error if they
/// change a kernel that has bindings. That check needs OpenCL 1.2, and builds the program a second
/// time if a parameter's type is a struct or a typedef.
pub fn build_with<F: Form>(
    context: &Context,
    source: &KernelSource,
    prelude: &str,
    options: &str,
) -> Result<Built<F, Program>, Error> {
    build::build(source, prelude, options, |source, options| {
        let text = |text| CString::new(text).map_err(|error| Error::new(error.to_string()));
        let (options, devices) = (text(options)?, context.devices());
        let program = core::create_program_with_source(context, &[text(source)?]);
        let program = Program::from(program.map_err(|error| convert(error.into()))?);
        // `ocl`'s own function takes a failed build for a success if the log is empty.
        // SAFETY: the program and the options are valid, and no list means all devices.
        let status = unsafe {
            let (program, options) = (program.as_ptr(), options.as_ptr());
            ffi::clBuildProgram(program, 0, ptr::null(), options, None, ptr::null_mut())
        };
        if status == ffi::CL_SUCCESS {
            return Ok(program);
        }
        let log = |device| program.build_info(device, ProgramBuildInfo::BuildLog).ok();
        let logs: Vec<_> = devices.into_iter().filter_map(log).map(String::from).collect();
        let message = match status {
            ffi::CL_BUILD_PROGRAM_FAILURE => "the driver refused it".into(),
            ffi::CL_INVALID_BUILD_OPTIONS => "the driver refused its options".into(),
            _ => format!("the driver gave the error {status}"),
        };
        Err(Error::new(message).with_status(status).with_log(logs.join("\n")))
    })
}

/// Says in one line what `ocl` says under a banner.
#[cold]
fn convert(error: ::ocl::Error) -> Error {
    match error.api_status() {
        Some(status) => Error::new(format!("{status:?}")).with_status(status as i32),
        None => Error::new(error.to_string()),
    }
}

impl From<Error> for ::ocl::Error {
    fn from(error: Error) -> Self {
        error.to_string().into()
    }
}

// SAFETY: the builder makes a new kernel of that name.
unsafe impl RawProgram for Program {
    type Kernel = Kernel;

    fn kernel(&self, name: &str, parameters: u32) -> Result<Kernel, Error> {
        let mut builder = Kernel::builder();
        builder.program(self).name(name);
        // The builder counts these, but does not give them to the driver.
        for _ in 0..parameters {
            builder.arg(None::<&::ocl::Buffer<u8>>);
        }
        // SAFETY: the generated types take the place of the check.
        unsafe { builder.disable_arg_type_check() }.build().map_err(convert)
    }
}

impl Describe for Kernel {
    fn parameter(&self, index: u32) -> Result<Reported, Error> {
        use KernelArgInfoResult::{AccessQualifier, AddressQualifier, TypeName};

        let ask = |name| self.arg_info(index, name).map_err(convert);
        let address = ask(KernelArgInfo::AddressQualifier)?;
        match (address, ask(KernelArgInfo::AccessQualifier)?, ask(KernelArgInfo::TypeName)?) {
            (AddressQualifier(address), AccessQualifier(access), TypeName(type_name)) => {
                Ok(Reported { address: address as u32, access: access as u32, type_name })
            }
            _ => Err(Error::new("`ocl` answered another question")),
        }
    }
}

impl RawKernel for Kernel {
    #[inline]
    unsafe fn set(&self, index: u32, argument: RawArgument) -> Result<(), Error> {
        let RawArgument::Bytes { size, value } = argument else {
            return Err(Error::new("`ocl` has no shared virtual memory"));
        };
        // SAFETY: the caller promises a valid argument of the right kind.
        unsafe { self.set_arg_unchecked(index, ArgVal::from_raw(size, value, false)) }
            .map_err(convert)
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        // SAFETY: the handle is valid for this query.
        unsafe { context_of(ffi::clGetKernelInfo, self.as_core().as_ptr(), ffi::CL_KERNEL_CONTEXT) }
    }
}

/// A `clGet…Info` function.
type Query = unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32;

/// Asks without `ocl`, which would allocate and retain the context for each argument.
///
/// # Safety
///
/// `handle` must be valid for `query`, and `name` must ask for its context.
#[inline]
unsafe fn context_of(query: Query, handle: *mut c_void, name: u32) -> Option<*mut c_void> {
    let mut context: *mut c_void = ptr::null_mut();
    let (size, value) = (size_of_val(&context), (&raw mut context).cast());
    // SAFETY: there is room for a context.
    (unsafe { query(handle, name, size, value, ptr::null_mut()) } == ffi::CL_SUCCESS)
        .then_some(context)
}

// SAFETY: the buffer owns its handle.
unsafe impl<T: OclPrm> AnyBuffer for ::ocl::Buffer<T> {
    fn memory(&self) -> Memory {
        Memory::Buffer(self.as_core().as_ptr())
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        // SAFETY: the handle is valid for this query.
        unsafe { context_of(ffi::clGetMemObjectInfo, self.as_core().as_ptr(), ffi::CL_MEM_CONTEXT) }
    }
}

// SAFETY: its elements are `T`s.
#[diagnostic::do_not_recommend]
unsafe impl<T: OclPrm> Buffer<T> for ::ocl::Buffer<T> {}

// `ocl`'s vectors are less aligned than a device's, which does not matter in a buffer of their own.
macro_rules! vector_buffers {
    ($($name:ident)*) => {$(
        const _: () = assert!(size_of::<super::$name>() == size_of::<prm::$name>());

        // SAFETY: the sizes are asserted above.
        #[diagnostic::do_not_recommend]
        unsafe impl Buffer<super::$name> for ::ocl::Buffer<prm::$name> {}
    )*};
}

vector_buffers! {
    Char2 Char3 Char4 Char8 Char16
    Uchar2 Uchar3 Uchar4 Uchar8 Uchar16
    Short2 Short3 Short4 Short8 Short16
    Ushort2 Ushort3 Ushort4 Ushort8 Ushort16
    Int2 Int3 Int4 Int8 Int16
    // `ocl`'s `Uint8` holds eight `i8`s by mistake.
    Uint2 Uint3 Uint4 Uint16
    Long2 Long3 Long4 Long8 Long16
    Ulong2 Ulong3 Ulong4 Ulong8 Ulong16
    Float2 Float3 Float4 Float8 Float16
    Double2 Double3 Double4 Double8 Double16
}

// SAFETY: the image owns its handle.
unsafe impl<T: OclPrm, D: Dimension> Image<D> for ::ocl::Image<T> {
    fn handle(&self) -> *mut c_void {
        self.as_core().as_ptr()
    }

    fn memory_type(&self) -> Option<u32> {
        match self.mem_info(MemInfo::Type) {
            Ok(MemInfoResult::Type(memory_type)) => Some(memory_type as u32),
            _ => None,
        }
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        // SAFETY: the handle is valid for this query.
        unsafe { context_of(ffi::clGetMemObjectInfo, self.as_core().as_ptr(), ffi::CL_MEM_CONTEXT) }
    }
}

// SAFETY: the sampler owns its handle.
unsafe impl Sampler for ::ocl::Sampler {
    fn handle(&self) -> *mut c_void {
        // SAFETY: the handle is not released here.
        unsafe { self.as_ptr() }
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        // SAFETY: the handle is valid for this query.
        unsafe { context_of(ffi::clGetSamplerInfo, self.as_ptr(), ffi::CL_SAMPLER_CONTEXT) }
    }
}
