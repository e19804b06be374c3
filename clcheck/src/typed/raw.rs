//! Typed calls through raw handles, for any binding.
//!
//! Build the strings that [`source`] gives, wrap the handles in [`RawBuffer`], [`RawImage`] and
//! [`RawSampler`], and call [`set_arguments`]. A binding whose types implement [`RawProgram`] and
//! [`RawKernel`] also works with [`Built`](super::Built).

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use super::image::type_name;
use super::{
    AnyBuffer, Arguments, Buffer, Dimension, Error, Form, Image, Local, Memory, Plain, Sampler,
    Sink,
};
use crate::KernelSource;

/// The source and options of the form `F`, from its declaration or from what `select` chose.
///
/// It is an error if they are not those that the form was generated from.
pub fn source<F: Form>(declaration: &KernelSource) -> Result<KernelSource, Error> {
    let instance = F::INSTANCE.and_then(|name| declaration.instance(name)).unwrap_or(declaration);
    let case = F::VARIANT.and_then(|name| instance.variant(name)).unwrap_or(instance);
    if case.source() == F::SOURCE && case.options() == F::OPTIONS {
        return Ok(*case);
    }
    let cause = match case.name() {
        Some(name) if Some(name) != F::VARIANT.or(F::INSTANCE) => {
            format!("the source that was given is that of `{name}`")
        }
        _ => "the source or the options differ from those that its bindings were generated from"
            .to_owned(),
    };
    Err(Error::new(format!("cannot build {}: {cause}", title::<F>())))
}

/// One argument, as OpenCL takes it. Its pointers are valid only during the call that gets it.
#[derive(Clone, Copy, Debug)]
pub enum RawArgument {
    /// For `clSetKernelArg`.
    Bytes {
        /// Its `arg_size`.
        size: usize,
        /// Its `arg_value`, which is null for local memory and for no buffer.
        value: *const c_void,
    },
    /// For `clSetKernelArgSVMPointer`.
    Svm(*const c_void),
}

/// Calls `set` with the index and the raw form of each argument, and stops at the first error.
///
/// Nothing stays borrowed, so the caller must keep the arguments alive until the launch.
#[inline]
pub fn set_arguments<F: Form, A: Arguments<F>>(
    arguments: &A,
    set: impl FnMut(u32, RawArgument) -> Result<(), Error>,
) -> Result<(), Error> {
    set_in_context(arguments, None, set)
}

/// Like [`set_arguments`], for a kernel whose context has this address.
#[inline]
pub(super) fn set_in_context<F: Form, A: Arguments<F>>(
    arguments: &A,
    context: Option<usize>,
    set: impl FnMut(u32, RawArgument) -> Result<(), Error>,
) -> Result<(), Error> {
    arguments.visit(&mut Setter { set, context }).map_err(|(index, error)| {
        let kernel = A::KERNEL;
        match A::NAMES.get(index as usize) {
            Some(name) => error.during(format_args!("cannot set `{name}` of `{kernel}`")),
            None => error.during(format_args!("cannot set argument {index} of `{kernel}`")),
        }
    })
}

struct Setter<S> {
    set: S,
    context: Option<usize>,
}

impl<S: FnMut(u32, RawArgument) -> Result<(), Error>> Setter<S> {
    #[inline]
    fn set(&mut self, index: u32, argument: RawArgument) -> Result<(), (u32, Error)> {
        (self.set)(index, argument).map_err(|error| (index, error))
    }

    /// A driver may take another driver's handle for its own, and follow the pointers in it.
    #[inline]
    fn check_context(&self, index: u32, own: Option<*mut c_void>) -> Result<(), (u32, Error)> {
        match self.context.zip(own) {
            Some((context, own)) if own.addr() != context => {
                Err((index, Error::new("it belongs to another context than the kernel")))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn bytes_of<T>(&mut self, index: u32, value: &T) -> Result<(), (u32, Error)> {
        let value = ptr::from_ref(value).cast();
        self.set(index, RawArgument::Bytes { size: size_of::<T>(), value })
    }

    #[inline]
    fn memory(&mut self, index: u32, memory: Memory, align: usize) -> Result<(), (u32, Error)> {
        match memory {
            Memory::Buffer(handle) => self.bytes_of(index, &handle),
            Memory::Null => {
                let size = size_of::<*mut c_void>();
                self.set(index, RawArgument::Bytes { size, value: ptr::null() })
            }
            // Memory for a user's own type may be less aligned than the kernel's type.
            Memory::Svm(address) if address.addr() % align != 0 => {
                Err((index, Error::new(format!("the address is not aligned to {align} bytes"))))
            }
            Memory::Svm(address) => self.set(index, RawArgument::Svm(address)),
        }
    }
}

impl<S: FnMut(u32, RawArgument) -> Result<(), Error>> Sink for Setter<S> {
    type Error = (u32, Error);

    #[inline]
    fn value<T: Plain>(&mut self, index: u32, value: &T) -> Result<(), Self::Error> {
        self.bytes_of(index, value)
    }

    #[inline]
    fn buffer<T>(&mut self, index: u32, buffer: &dyn Buffer<T>) -> Result<(), Self::Error> {
        self.check_context(index, buffer.context_handle())?;
        self.memory(index, buffer.memory(), align_of::<T>())
    }

    #[inline]
    fn any_buffer(&mut self, index: u32, buffer: &dyn AnyBuffer) -> Result<(), Self::Error> {
        self.check_context(index, buffer.context_handle())?;
        self.memory(index, buffer.memory(), 1)
    }

    #[inline]
    fn local<T>(&mut self, index: u32, local: Local<T>) -> Result<(), Self::Error> {
        let (count, each) = (local.count(), size_of::<T>());
        match count.checked_mul(each) {
            Some(size) => self.set(index, RawArgument::Bytes { size, value: ptr::null() }),
            None => Err((index, Error::new(format!("{count} times {each} bytes is too much")))),
        }
    }

    #[inline]
    fn image<D: Dimension>(&mut self, index: u32, image: &dyn Image<D>) -> Result<(), Self::Error> {
        self.check_context(index, image.context_handle())?;
        let given = match image.memory_type() {
            Some(given) if given == D::MEMORY_TYPE => return self.bytes_of(index, &image.handle()),
            Some(given) => type_name(given),
            None => "image that the driver cannot describe",
        };
        let taken = type_name(D::MEMORY_TYPE);
        Err((index, Error::new(format!("it takes an {taken}, but was given an {given}"))))
    }

    #[inline]
    fn sampler(&mut self, index: u32, sampler: &dyn Sampler) -> Result<(), Self::Error> {
        self.check_context(index, sampler.context_handle())?;
        self.bytes_of(index, &sampler.handle())
    }
}

/// A binding's program.
///
/// # Safety
///
/// `kernel` must return a new kernel of that name from this program.
pub unsafe trait RawProgram {
    /// The binding's kernel.
    type Kernel: RawKernel;

    /// Makes a kernel, or gives an error if it does not have `parameters` parameters.
    fn kernel(&self, name: &str, parameters: u32) -> Result<Self::Kernel, Error>;
}

/// A binding's kernel.
pub trait RawKernel {
    /// Sets one argument.
    ///
    /// # Safety
    ///
    /// The argument must be valid, and of the kind that the parameter at `index` takes.
    unsafe fn set(&self, index: u32, argument: RawArgument) -> Result<(), Error>;

    /// The kernel's `cl_context`, if known. Arguments of other contexts are refused.
    fn context_handle(&self) -> Option<*mut c_void> {
        None
    }
}

/// A buffer or shared virtual memory with elements of type `T`, which this does not own.
#[derive(Debug)]
pub struct RawBuffer<T>(Memory, PhantomData<T>);

impl<T> RawBuffer<T> {
    /// Wraps a `cl_mem`.
    ///
    /// # Safety
    ///
    /// The handle must be a buffer of `T`s, and stay valid for as long as the result is used.
    pub const unsafe fn new(handle: *mut c_void) -> Self {
        Self(Memory::Buffer(handle), PhantomData)
    }

    /// Wraps an address in shared virtual memory, which may be in the middle of an allocation.
    ///
    /// # Safety
    ///
    /// The device must be able to reach `T`s there for as long as the result is used.
    pub const unsafe fn svm(address: *const T) -> Self {
        Self(Memory::Svm(address.cast()), PhantomData)
    }
}

// SAFETY: the constructors demand it.
unsafe impl<T> AnyBuffer for RawBuffer<T> {
    fn memory(&self) -> Memory {
        self.0
    }
}

// SAFETY: the constructors demand it.
#[diagnostic::do_not_recommend]
unsafe impl<T> Buffer<T> for RawBuffer<T> {}

/// An image of the dimension `D`, which this does not own.
#[derive(Debug)]
pub struct RawImage<D>(*mut c_void, PhantomData<D>);

impl<D: Dimension> RawImage<D> {
    /// Wraps a `cl_mem`.
    ///
    /// # Safety
    ///
    /// The handle must be an image of the dimension `D`, and stay valid while the result is used.
    pub const unsafe fn new(handle: *mut c_void) -> Self {
        Self(handle, PhantomData)
    }
}

// SAFETY: the constructor demands it.
unsafe impl<D: Dimension> Image<D> for RawImage<D> {
    fn handle(&self) -> *mut c_void {
        self.0
    }

    fn memory_type(&self) -> Option<u32> {
        Some(D::MEMORY_TYPE)
    }
}

/// A sampler, which this does not own.
#[derive(Debug)]
pub struct RawSampler(*mut c_void);

impl RawSampler {
    /// Wraps a `cl_sampler`.
    ///
    /// # Safety
    ///
    /// The handle must stay valid for as long as the result is used.
    pub const unsafe fn new(handle: *mut c_void) -> Self {
        Self(handle)
    }
}

// SAFETY: the constructor demands it.
unsafe impl Sampler for RawSampler {
    fn handle(&self) -> *mut c_void {
        self.0
    }
}

/// The form's name in messages.
pub(super) fn title<F: Form>() -> String {
    let program = F::PROGRAM;
    match (F::INSTANCE, F::VARIANT) {
        (None, None) => format!("`{program}`"),
        (Some(case), None) | (None, Some(case)) => format!("`{program}` ({case})"),
        (Some(instance), Some(variant)) => format!("`{program}` ({instance}, {variant})"),
    }
}
