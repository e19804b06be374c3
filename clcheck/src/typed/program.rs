//! A program that is tied to its form, and kernels that borrow their arguments.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::raw::{self, RawKernel, RawProgram};
use super::{Arguments, Error, Form};

/// A binding's program `P`, built from the form `F`. It dereferences to that program.
#[derive(Clone, Debug)]
pub struct Built<F, P> {
    program: P,
    /// A program that has a kernel cannot be built again with other options, as safe code in
    /// `ocl::core` could otherwise do.
    _kernel: Option<AnyKernel>,
    form: PhantomData<F>,
}

type AnyKernel = Arc<Mutex<dyn Debug + Send>>;

impl<F: Form, P: RawProgram> Built<F, P> {
    /// Takes a program that was built elsewhere, such as from a cached binary.
    ///
    /// # Safety
    ///
    /// The program must have been built from the source and options of the form `F`, with nothing
    /// added that changes a kernel's parameters or their types, and must not be built again.
    pub unsafe fn assume(program: P) -> Self {
        Self::new(program, None)
    }

    pub(super) fn new(program: P, kernel: Option<AnyKernel>) -> Self {
        Self { program, _kernel: kernel, form: PhantomData }
    }

    /// Makes the kernel that `arguments` belong to, and sets them all.
    ///
    /// To launch a kernel many times, make it once and call [`Bound::set`].
    pub fn bind<A: Arguments<F>>(&self, arguments: A) -> Result<Bound<F, A, P::Kernel>, Error> {
        let kernel = self.program.kernel(A::KERNEL, A::COUNT).map_err(|error| {
            error.during(format_args!(
                "cannot make the kernel `{}` of {}",
                A::KERNEL,
                raw::title::<F>()
            ))
        })?;
        let context = kernel.context_handle().map(<*mut _>::addr);
        Unbound { kernel, context, name: A::KERNEL, form: PhantomData }.bind(arguments)
    }

    /// The binding's program.
    pub fn into_inner(self) -> P {
        self.program
    }
}

impl<F, P> Deref for Built<F, P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.program
    }
}

/// A binding's kernel `K` with all its arguments set. It dereferences to that kernel, and keeps
/// the buffers, images and samplers of the arguments `A` borrowed.
#[derive(Debug)]
pub struct Bound<F, A, K> {
    kernel: K,
    /// The address of its `cl_context`.
    context: Option<usize>,
    arguments: PhantomData<(F, A)>,
}

impl<F: Form, A: Arguments<F>, K: RawKernel> Bound<F, A, K> {
    /// Sets new arguments. Both the old and the new ones stay borrowed.
    ///
    /// After an error, the arguments before the one that failed are new, and the others are old.
    #[inline]
    pub fn set(&mut self, arguments: A) -> Result<(), Error> {
        // SAFETY: the kernel was made from a program of the form `F`, under the name in `A`.
        raw::set_in_context(&arguments, self.context, |index, argument| unsafe {
            self.kernel.set(index, argument)
        })
    }

    /// Ends the borrows, and keeps the kernel for other arguments.
    pub fn unbind(self) -> Unbound<F, K> {
        Unbound { kernel: self.kernel, context: self.context, name: A::KERNEL, form: PhantomData }
    }
}

impl<F, A, K> Deref for Bound<F, A, K> {
    type Target = K;

    fn deref(&self) -> &K {
        &self.kernel
    }
}

/// A kernel that borrows nothing and cannot be launched, so it can be stored beside its buffers.
#[derive(Debug)]
pub struct Unbound<F, K> {
    kernel: K,
    /// The address of its `cl_context`.
    context: Option<usize>,
    name: &'static str,
    form: PhantomData<F>,
}

impl<F: Form, K: RawKernel> Unbound<F, K> {
    /// Sets all the arguments. Those of another kernel give an error.
    pub fn bind<A: Arguments<F>>(self, arguments: A) -> Result<Bound<F, A, K>, Error> {
        if self.name != A::KERNEL {
            let (own, other) = (self.name, A::KERNEL);
            return Err(Error::new(format!(
                "the kernel `{own}` cannot take the arguments of `{other}`"
            )));
        }
        let mut bound =
            Bound { kernel: self.kernel, context: self.context, arguments: PhantomData };
        bound.set(arguments)?;
        Ok(bound)
    }
}
