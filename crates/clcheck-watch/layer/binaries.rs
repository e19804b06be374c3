//! Knowing a binary again, so that a program which is made from it counts as its checked source.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use clcheck_opencl::*;

use crate::pointers::{In, List, Room};
use crate::protocol::Request;
use crate::types::Handle;
use crate::{decisions, devices, driver, programs};

/// # Safety
/// `address` must be null or point to `size` bytes.
#[allow(unsafe_code)]
pub unsafe fn hash(address: Handle, size: usize) -> Option<u64> {
    // SAFETY: `In` is a pointer, and the caller vouches for its bytes.
    let bytes = unsafe { List::from_raw(size, std::mem::transmute::<Handle, In<u8>>(address)) };
    Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes.to_vec()?))
}

/// Tells the command of the binaries that the driver has just written where `pointers` says.
pub fn note_taken(program: Handle, pointers: Room<u8>) {
    let pointers = pointers.written(pointers.capacity()).to_vec().unwrap_or_default();
    let addresses = pointers.as_chunks().0.iter().copied().map(Handle::from_ne_bytes);
    let sizes = driver::handles(driver::clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    let ids = programs::ids(program);
    for ((address, size), device) in addresses.zip(sizes).zip(devices::of_program(program)) {
        // SAFETY: the driver has written that many bytes there.
        #[allow(unsafe_code)]
        let hash = unsafe { hash(address, size) };
        if let Some((hash, program)) =
            hash.zip(devices::get(device).and_then(|own| ids.on(own.id()?)))
        {
            decisions::tell(Request::Binary { hash, program });
        }
    }
}
