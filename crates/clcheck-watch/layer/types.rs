//! The few of OpenCL's types that the layer needs.

use std::fmt;

use clcheck_opencl::*;

/// An object, or any other pointer that is only passed on.
pub type Handle = usize;
pub type Status = i32;

/// What a function that makes an object returns, with what it writes to `errcode_ret`.
#[derive(Clone, Copy)]
pub struct Created {
    pub handle: Handle,
    pub status: Status,
}

/// The result of a call.
pub trait Outcome {
    fn failure(status: Status) -> Self;
    fn status(&self) -> Status;
}

impl Outcome for Status {
    fn failure(status: Status) -> Self {
        status
    }

    fn status(&self) -> Status {
        *self
    }
}

impl Outcome for Created {
    fn failure(status: Status) -> Self {
        Self { handle: 0, status }
    }

    fn status(&self) -> Status {
        self.status
    }
}

/// `clSVMAlloc` has no status, only a null pointer.
impl Outcome for Handle {
    fn failure(_: Status) -> Self {
        0
    }

    fn status(&self) -> Status {
        if *self == 0 { CL_MEM_OBJECT_ALLOCATION_FAILURE } else { CL_SUCCESS }
    }
}

/// The result of `clSVMFree`.
pub type Nothing = ();

impl Outcome for Nothing {
    fn failure(_: Status) {}

    fn status(&self) -> Status {
        CL_SUCCESS
    }
}

/// Shows a handle or a bit field in a message.
pub struct Hex(pub u64);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#X}", self.0)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ImageFormat {
    pub order: u32,
    pub channel_type: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ImageDescription {
    pub kind: u32,
    /// Width, height, depth and array size.
    pub sizes: [usize; 4],
    pub pitches: [usize; 2],
    pub mip_levels: u32,
    pub samples: u32,
    pub parent: Handle,
}
