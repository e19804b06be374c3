//! What the generated code says about a program and its kernels' arguments.

use std::fmt::{self, Debug};
use std::marker::PhantomData;

use super::signature::Signature;
use super::{AnyBuffer, Buffer, Dimension, Image, Plain, Sampler};

/// One variant and instance of a program. The generated code has a marker type for each.
pub trait Form: Copy + Default + Debug + PartialEq + Send + Sync + 'static {
    /// The program's name.
    const PROGRAM: &'static str;
    /// The instance's name, if the program has instances.
    const INSTANCE: Option<&'static str>;
    /// The variant's name, if the program has variants.
    const VARIANT: Option<&'static str>;
    /// The source that the bindings were generated from.
    const SOURCE: &'static str;
    /// Its build options.
    const OPTIONS: &'static str;
    /// The kernels that have bindings.
    #[doc(hidden)]
    const KERNELS: &'static [Signature] = &[];
}

/// All the arguments of one kernel, in the form `F` of its program.
///
/// The generated code implements this.
///
/// # Safety
///
/// Drivers trust what they are given. In every program that is built for `F`, the kernel `KERNEL`
/// must have `COUNT` parameters, and `visit` must hand over each with the kind and type that it has.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not hold the arguments of a kernel of `{F}`",
    label = "this is for another program, variant or instance",
    note = "a program takes only arguments of the form that it was built from"
)]
pub unsafe trait Arguments<F: Form> {
    /// The kernel's name.
    const KERNEL: &'static str;
    /// How many parameters the kernel has.
    const COUNT: u32;
    /// The parameters' names in the source, for error messages.
    const NAMES: &'static [&'static str] = &[];

    /// Hands each argument to `sink`, and stops at the first error.
    fn visit<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error>;
}

/// Receives a kernel's arguments, each with its index.
pub trait Sink {
    /// Why an argument was refused.
    type Error;

    /// A scalar, vector, struct, union or enum.
    fn value<T: Plain>(&mut self, index: u32, value: &T) -> Result<(), Self::Error>;
    /// A `global` or `constant` pointer to `T`.
    fn buffer<T>(&mut self, index: u32, buffer: &dyn Buffer<T>) -> Result<(), Self::Error>;
    /// A `global` or `constant` pointer to `void`, or to an incomplete struct.
    fn any_buffer(&mut self, index: u32, buffer: &dyn AnyBuffer) -> Result<(), Self::Error>;
    /// A `local` pointer to `T`.
    fn local<T>(&mut self, index: u32, local: Local<T>) -> Result<(), Self::Error>;
    /// An image.
    fn image<D: Dimension>(&mut self, index: u32, image: &dyn Image<D>) -> Result<(), Self::Error>;
    /// A sampler.
    fn sampler(&mut self, index: u32, sampler: &dyn Sampler) -> Result<(), Self::Error>;
}

/// Local memory for a number of elements of `T`, in each work-group.
pub struct Local<T> {
    count: usize,
    element: PhantomData<T>,
}

impl<T> Local<T> {
    /// Room for `count` elements.
    pub const fn new(count: usize) -> Self {
        Self { count, element: PhantomData }
    }

    /// The number of elements.
    pub const fn count(self) -> usize {
        self.count
    }
}

impl<T> Clone for Local<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<T> {}

impl<T> Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Local").field(&self.count).finish()
    }
}
