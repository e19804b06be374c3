//! The pointers that cross OpenCL's interface.
//!
//! These types rest on OpenCL's own contract: a pointer is null, or valid during the call for the
//! count that comes with it. So a count must come from the same call, and none may be kept.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use crate::cl::{self, Handle, Status};

/// Values that the caller gives.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<'a, T>(*const T, PhantomData<&'a T>);

impl<'a, T: Copy> In<'a, T> {
    pub fn new(values: &'a [T]) -> Self {
        Self(values.as_ptr(), PhantomData)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Copies the first `count` values, unless the pointer is null.
    pub fn list(self, count: usize) -> Option<Vec<T>> {
        if self.is_null() {
            return None;
        }
        // SAFETY: the caller of OpenCL gave `count` values. They may be in a packed struct.
        Some((0..count).map(|index| unsafe { self.0.add(index).read_unaligned() }).collect())
    }

    pub fn first(self) -> Option<T> {
        if self.is_null() {
            return None;
        }
        // SAFETY: as in `list`, for one value.
        Some(unsafe { self.0.read_unaligned() })
    }
}

/// A string, which ends with a zero unless a length comes with it.
pub type Text<'a> = In<'a, u8>;

impl<'a> Text<'a> {
    /// The bytes before the zero; none if the pointer is null.
    pub fn bytes(self) -> &'a [u8] {
        if self.is_null() {
            return &[];
        }
        // SAFETY: OpenCL's strings end with a zero.
        unsafe { CStr::from_ptr(self.0.cast::<c_char>()) }.to_bytes()
    }

    pub fn lossy(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

/// Room for values that the caller wants.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Out<'a, T>(*mut T, PhantomData<&'a T>);

impl<'a, T: Copy> Out<'a, T> {
    pub const NULL: Self = Self(std::ptr::null_mut(), PhantomData);

    pub fn new(room: &'a mut [T]) -> Self {
        Self(room.as_mut_ptr(), PhantomData)
    }

    pub fn one(room: &'a mut T) -> Self {
        Self(room, PhantomData)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Writes values for which there is room, unless the pointer is null.
    pub fn write(self, values: &[T]) {
        if self.is_null() {
            return;
        }
        for (index, value) in values.iter().enumerate() {
            // SAFETY: the caller of OpenCL gave room for them.
            unsafe { self.0.add(index).write_unaligned(*value) };
        }
    }

    /// For reading what the driver has written.
    pub fn written(self) -> In<'a, T> {
        In(self.0, PhantomData)
    }
}

/// The last three parameters of every `clGet*Info`.
pub struct Answer<'a>(pub usize, pub Out<'a, u8>, pub Out<'a, usize>);

impl Answer<'_> {
    pub fn give(self, bytes: &[u8]) -> Status {
        let Self(room, value, size) = self;
        if !value.is_null() && room < bytes.len() {
            return cl::INVALID_VALUE;
        }
        value.write(bytes);
        size.write(&[bytes.len()]);
        cl::SUCCESS
    }

    pub fn give_text(self, text: &[u8]) -> Status {
        self.give(&[text, &[0]].concat())
    }
}

/// The `pfn_notify` of a build.
pub type Notify = Option<extern "C" fn(program: Handle, data: Handle)>;
