//! Calls to what lies beneath the layer: further layers, and then the driver.

use std::sync::OnceLock;

use crate::cl::{self, Handle, Status};
use crate::pointers::Out;

/// How many functions the dispatch table of OpenCL 3.0 has.
pub const ENTRIES: usize = 149;

/// The addresses of functions. One that is missing is zero.
pub type Table = [usize; ENTRIES];

pub static NEXT: OnceLock<Table> = OnceLock::new();

/// A function of the next table, if it has it.
///
/// # Safety
///
/// `F` must be the pointer type of the function at that index.
pub unsafe fn function<F: Copy>(index: usize) -> Option<F> {
    let address = NEXT.get()?.get(index).filter(|address| **address != 0)?;
    // SAFETY: it is the address of a function of that type.
    Some(unsafe { std::mem::transmute_copy(address) })
}

/// A `clGet*Info` function for one kind of object.
pub trait Query: Fn(Handle, u32, usize, Out<u8>, Out<usize>) -> Status {}
impl<F: Fn(Handle, u32, usize, Out<u8>, Out<usize>) -> Status> Query for F {}

/// An answer of a fixed size.
pub fn fixed<const SIZE: usize>(query: impl Query, of: Handle, name: u32) -> Option<[u8; SIZE]> {
    let mut bytes = [0; SIZE];
    let status = query(of, name, SIZE, Out::new(&mut bytes), Out::NULL);
    (status == cl::SUCCESS).then_some(bytes)
}

/// An answer that is a handle or a size.
pub fn word(query: impl Query, of: Handle, name: u32) -> Option<usize> {
    fixed(query, of, name).map(usize::from_ne_bytes)
}

/// An answer of any size; empty if there is none.
fn bytes(query: impl Query, of: Handle, name: u32) -> Vec<u8> {
    let mut size = 0;
    if query(of, name, 0, Out::NULL, Out::one(&mut size)) != cl::SUCCESS || size == 0 {
        return Vec::new();
    }
    let mut bytes = vec![0; size];
    if query(of, name, size, Out::new(&mut bytes), Out::NULL) != cl::SUCCESS {
        return Vec::new();
    }
    bytes
}

pub fn text(query: impl Query, of: Handle, name: u32) -> String {
    let bytes = bytes(query, of, name);
    let end = bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

pub fn handles(query: impl Query, of: Handle, name: u32) -> Vec<Handle> {
    bytes(query, of, name).as_chunks().0.iter().copied().map(Handle::from_ne_bytes).collect()
}

/// All that a function such as `clGetPlatformIDs` lists.
pub fn list<T: Copy + Default>(
    function: impl Fn(u32, Out<T>, Out<u32>) -> Status,
) -> Result<Vec<T>, Status> {
    let mut count = 0;
    let mut status = function(0, Out::NULL, Out::one(&mut count));
    let mut items = vec![T::default(); count as usize];
    if status == cl::SUCCESS && count > 0 {
        status = function(count, Out::new(&mut items), Out::NULL);
    }
    if status == cl::SUCCESS { Ok(items) } else { Err(status) }
}
