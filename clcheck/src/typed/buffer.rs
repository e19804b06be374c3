//! What may stand for a `global` or `constant` pointer.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use super::Mirrors;

/// How a driver knows a piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// No memory: the kernel gets a null pointer.
    Null,
    /// The `cl_mem` of a buffer.
    Buffer(*mut c_void),
    /// An address in shared virtual memory.
    Svm(*const c_void),
}

/// Memory with elements of any type, which is what a `void *` takes.
///
/// # Safety
///
/// What `memory` returns must be valid for as long as `self` is borrowed.
#[diagnostic::on_unimplemented(
    message = "the kernel takes a buffer here, not `{Self}`",
    label = "not a buffer",
    note = "the buffers of `ocl` and `opencl3` need clcheck's feature of that name"
)]
pub unsafe trait AnyBuffer {
    /// The handle or address to give to the driver.
    fn memory(&self) -> Memory;

    /// The `cl_context` that it belongs to, if that is known. A kernel of another refuses it.
    fn context_handle(&self) -> Option<*mut c_void> {
        None
    }
}

/// Memory with elements of type `T`: a binding's buffer, shared virtual memory, [`Null`], or an
/// `Option` of one of those.
///
/// # Safety
///
/// The elements must have the size of `T` and keep its fields at the same offsets, since whoever
/// launches a kernel counts on that.
#[diagnostic::on_unimplemented(
    message = "the kernel takes a buffer of `{T}` here, not `{Self}`",
    label = "not a buffer of `{T}`"
)]
pub unsafe trait Buffer<T>: AnyBuffer {}

/// A null pointer, in place of any buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Null;

// SAFETY: there is no handle.
unsafe impl AnyBuffer for Null {
    fn memory(&self) -> Memory {
        Memory::Null
    }
}

// SAFETY: there are no elements.
#[diagnostic::do_not_recommend]
unsafe impl<T> Buffer<T> for Null {}

// SAFETY: the buffer inside is borrowed with the option.
unsafe impl<B: AnyBuffer> AnyBuffer for Option<B> {
    fn memory(&self) -> Memory {
        self.as_ref().map_or(Memory::Null, B::memory)
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        self.as_ref()?.context_handle()
    }
}

// SAFETY: it is the buffer inside.
#[diagnostic::do_not_recommend]
unsafe impl<T, B: Buffer<T>> Buffer<T> for Option<B> {}

macro_rules! through_pointers {
    ($($pointer:ty),*) => {$(
        // SAFETY: the buffer lives as long as the pointer to it.
        unsafe impl<B: AnyBuffer + ?Sized> AnyBuffer for $pointer {
            fn memory(&self) -> Memory {
                B::memory(self)
            }

            fn context_handle(&self) -> Option<*mut c_void> {
                B::context_handle(self)
            }
        }

        // SAFETY: it is the buffer pointed to.
        #[diagnostic::do_not_recommend]
        unsafe impl<T, B: Buffer<T> + ?Sized> Buffer<T> for $pointer {}
    )*};
}

through_pointers!(&B, &mut B, Box<B>, Rc<B>, Arc<B>);

/// Lets a buffer of your own type `U` stand for a buffer of the kernel's type `T`, once
/// [`assert_layout!`](crate::assert_layout) has compared the two.
pub fn mirrored<T, U, B, Proof>(buffer: &B) -> &Mirrored<T, B>
where
    U: Mirrors<T, Proof>,
    B: Buffer<U>,
{
    // SAFETY: `Mirrored` is a transparent wrapper of `B`, and the borrow stays the same.
    unsafe { &*ptr::from_ref(buffer).cast() }
}

/// The buffer `B`, seen as a buffer of `T`. [`mirrored`] makes it.
#[derive(Debug)]
#[repr(transparent)]
pub struct Mirrored<T, B>(B, PhantomData<fn() -> T>);

// SAFETY: this is the buffer itself.
unsafe impl<T, B: AnyBuffer> AnyBuffer for Mirrored<T, B> {
    fn memory(&self) -> Memory {
        self.0.memory()
    }

    fn context_handle(&self) -> Option<*mut c_void> {
        self.0.context_handle()
    }
}

// SAFETY: `mirrored` demands `Mirrors`.
#[diagnostic::do_not_recommend]
unsafe impl<T, B: AnyBuffer> Buffer<T> for Mirrored<T, B> {}
