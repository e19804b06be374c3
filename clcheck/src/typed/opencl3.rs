//! Typed calls through the `opencl3` crate.
//!
//! Its `Buffer`, `SvmVec`, `Image` and `Sampler` serve as arguments, and [`Bound::execute`]
//! launches a kernel.

use std::ffi::c_void;

use ::opencl3::context::Context;
use ::opencl3::error_codes::ClError;
use ::opencl3::kernel::{self, ExecuteKernel, Kernel};
use ::opencl3::memory::{self, ClMem};
use ::opencl3::program::Program;
use ::opencl3::svm::SvmVec;

use super::build::{self, Describe, Reported};
use super::raw::{RawArgument, RawKernel, RawProgram};
use super::{AnyBuffer, Bound, Buffer, Built, Dimension, Error, Form, Image, Memory, Sampler};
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
        let mut program = Program::create_from_source(context, source).map_err(convert)?;
        let Err(error) = program.build(context.devices(), options) else {
            return Ok(program);
        };
        let logs = context.devices().iter().filter_map(|id| program.get_build_log(*id).ok());
        Err(convert(error).with_log(logs.collect::<Vec<_>>().join("\n")))
    })
}

#[cold]
fn convert(error: ClError) -> Error {
    Error::new(error.to_string()).with_status(error.0)
}

impl<F, A> Bound<F, A, Kernel> {
    /// An `ExecuteKernel` that needs only its work sizes.
    ///
    /// One from `ExecuteKernel::new` would panic, since it has not set the arguments itself.
    #[inline]
    pub fn execute(&self) -> ExecuteKernel<'_> {
        let mut launch = ExecuteKernel::new(self);
        launch.num_args = 0;
        launch
    }
}

// SAFETY: `Kernel::create` makes a new kernel of that name.
unsafe impl RawProgram for Program {
    type Kernel = Kernel;

    fn kernel(&self, name: &str, parameters: u32) -> Result<Kernel, Error> {
        let kernel = Kernel::create(self, name).map_err(convert)?;
        let found = kernel.num_args().map_err(convert)?;
        if found != parameters {
            return Err(Error::new(format!("it has {found} parameters, not {parameters}")));
        }
        Ok(kernel)
    }
}

impl Describe for Kernel {
    fn parameter(&self, index: u32) -> Result<Reported, Error> {
        Ok(Reported {
            address: self.get_arg_address_qualifier(index).map_err(convert)?,
            access: self.get_arg_access_qualifier(index).map_err(convert)?,
            type_name: self.get_arg_type_name(index).map_err(convert)?,
        })
    }
}

impl RawKernel for Kernel {
    #[inline]
    unsafe fn set(&self, index: u32, argument: RawArgument) -> Result<(), Error> {
        // SAFETY: the caller promises a valid argument of the right kind.
        let result = unsafe {
            match argument {
                RawArgument::Bytes { size, value } => {
                    kernel::set_kernel_arg(self.get(), index, size, value).map_err(ClError)
                }
                RawArgument::Svm(address) => self.set_arg_svm_pointer(index, address),
            }
        };
        result.map_err(convert)
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        self.context().ok()
    }
}

// SAFETY: the buffer owns its handle.
unsafe impl<T> AnyBuffer for memory::Buffer<T> {
    fn memory(&self) -> Memory {
        Memory::Buffer(self.get())
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        self.context().ok()
    }
}

// SAFETY: its elements are `T`s.
#[diagnostic::do_not_recommend]
unsafe impl<T> Buffer<T> for memory::Buffer<T> {}

// SAFETY: the vector owns its memory, and cannot move it while it is borrowed.
unsafe impl<T> AnyBuffer for SvmVec<'_, T> {
    fn memory(&self) -> Memory {
        // Without memory, the vector would make a slice from a null pointer.
        if self.cap() == 0 { Memory::Null } else { Memory::Svm(self.as_ptr().cast()) }
    }
}

// SAFETY: its elements are `T`s.
#[diagnostic::do_not_recommend]
unsafe impl<T> Buffer<T> for SvmVec<'_, T> {}

// SAFETY: the image owns its handle.
unsafe impl<D: Dimension> Image<D> for memory::Image {
    fn handle(&self) -> *mut c_void {
        self.get()
    }

    fn memory_type(&self) -> Option<u32> {
        self.mem_type().ok()
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        self.context().ok()
    }
}

// SAFETY: the sampler owns its handle.
unsafe impl Sampler for memory::Sampler {
    fn handle(&self) -> *mut c_void {
        self.get()
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        self.context().ok()
    }
}
