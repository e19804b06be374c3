//! The layer's own calls to what lies beneath it: further layers, and then the driver.
//!
//! A `Handle` that is given to these functions must be null, or come from the application or the
//! driver.

use std::ops::Range;

use clcheck_opencl::*;

use crate::pointers::{Answer, Callback, In, List, Notify, Out, Properties, Room, Slot, Text};
use crate::signature::signature;
use crate::types::{Created, Handle, ImageFormat, Outcome, Status};

macro_rules! functions {
    ($($function:ident $parameters:tt -> $result:ident;)+) => {
        $(signature!(pub fn $function $parameters -> $result);)+
    };
}

functions! {
    clGetPlatformIDs(platforms: Room<Handle>, count: Slot<u32>) -> Status;
    clGetDeviceIDs(platform: Handle, types: u64, devices: Room<Handle>, count: Slot<u32>) -> Status;
    clGetSupportedImageFormats(context: Handle, flags: u64, kind: u32, formats: Room<ImageFormat>,
        count: Slot<u32>) -> Status;
    clGetPlatformInfo(platform: Handle, name: u32, answer: Answer) -> Status;
    clGetDeviceInfo(device: Handle, name: u32, answer: Answer) -> Status;
    clGetContextInfo(context: Handle, name: u32, answer: Answer) -> Status;
    clGetKernelWorkGroupInfo(kernel: Handle, device: Handle, name: u32, answer: Answer) -> Status;
    clGetProgramInfo(program: Handle, name: u32, answer: Answer) -> Status;
    clGetProgramBuildInfo(program: Handle, device: Handle, name: u32, answer: Answer) -> Status;
    clGetKernelInfo(kernel: Handle, name: u32, answer: Answer) -> Status;
    clCreateContext(properties: Properties<usize>, devices: List<Handle>, notify: Handle, data: Handle)
        -> Created;
    clCreateBuffer(context: Handle, flags: u64, size: usize, host: Handle) -> Created;
    clEnqueueReadBuffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize,
        host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status;
    clEnqueueWriteBuffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize,
        host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status;
    clWaitForEvents(events: List<Handle>) -> Status;
    clRetainEvent(event: Handle) -> Status;
    clReleaseMemObject(memory: Handle) -> Status;
    clReleaseProgram(program: Handle) -> Status;
    clReleaseEvent(event: Handle) -> Status;
    clGetCommandQueueInfo(queue: Handle, name: u32, answer: Answer) -> Status;
    clGetEventInfo(event: Handle, name: u32, answer: Answer) -> Status;
    clCreateCommandQueue(context: Handle, device: Handle, properties: u64) -> Created;
    clFinish(queue: Handle) -> Status;
    clReleaseCommandQueue(queue: Handle) -> Status;
    clBuildProgram(program: Handle, devices: List<Handle>, options: Text, callback: Callback) -> Status;
    clCreateKernel(program: Handle, name: Text) -> Created;
    clSetKernelArg(kernel: Handle, index: u32, value: Bytes) -> Status;
    clSetKernelArgSVMPointer(kernel: Handle, index: u32, address: Handle) -> Status;
    clSetKernelExecInfo(kernel: Handle, name: u32, value: Bytes) -> Status;
    clReleaseKernel(kernel: Handle) -> Status;
}

/// A reference of the layer's own to an object.
pub struct Owned {
    pub handle: Handle,
    release: fn(Handle) -> Status,
}

impl Owned {
    pub fn new(created: Created, release: fn(Handle) -> Status) -> Result<Self, Status> {
        succeeded(created.status).map(|()| Self { handle: created.handle, release })
    }

    pub fn buffer(context: Handle, size: usize) -> Result<Self, Status> {
        Self::new(clCreateBuffer(context, CL_MEM_READ_WRITE, size, 0), clReleaseMemObject)
    }

    /// The event of the command that `enqueue` enqueues.
    pub fn event(enqueue: impl FnOnce(Slot<Handle>) -> Status) -> Result<Self, Status> {
        let mut handle = 0;
        let status = enqueue(Slot::new(&mut handle));
        Self::new(Created { handle, status }, clReleaseEvent)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        (self.release)(self.handle);
    }
}

pub fn succeeded(status: Status) -> Result<(), Status> {
    if status == CL_SUCCESS { Ok(()) } else { Err(status) }
}

pub fn fill(
    queue: Handle,
    buffer: Handle,
    pattern: &[u8],
    bytes: Range<usize>,
    waits: List<Handle>,
    event: Slot<Handle>,
) -> Status {
    signature!(fn clEnqueueFillBuffer(queue: Handle, buffer: Handle, pattern: In<u8>, pattern_size: usize,
        offset: usize, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status);
    clEnqueueFillBuffer(
        queue,
        buffer,
        List::new(pattern).start(),
        pattern.len(),
        bytes.start,
        bytes.len(),
        waits,
        event,
    )
}

/// Makes a program of exactly this source, which the layer does not track.
pub fn create_program(context: Handle, source: &[u8]) -> Created {
    signature!(fn clCreateProgramWithSource(context: Handle, strings: List<In<u8> >,
        lengths: In<usize>) -> Created);
    // The closing zero is needed if the length is zero.
    let text = [source, &[0]].concat();
    let (strings, lengths) = ([List::new(&text).start()], [source.len()]);
    clCreateProgramWithSource(context, List::new(&strings), List::new(&lengths).start())
}

/// A `clGet*Info` function for one kind of object.
pub trait GetInfo: Fn(Handle, u32, Answer) -> Status {}
impl<F: Fn(Handle, u32, Answer) -> Status> GetInfo for F {}

/// An answer of a fixed size.
pub fn fixed<const SIZE: usize>(
    get_info: impl GetInfo,
    of: Handle,
    name: u32,
) -> Option<[u8; SIZE]> {
    let mut bytes = [0; SIZE];
    let status = get_info(of, name, Answer { value: Room::new(&mut bytes), size: Slot::NULL });
    (status == CL_SUCCESS).then_some(bytes)
}

/// An answer that is a handle or a size.
pub fn word(get_info: impl GetInfo, of: Handle, name: u32) -> Option<usize> {
    fixed(get_info, of, name).map(usize::from_ne_bytes)
}

/// The answer to a query of the table that is one number.
pub fn number(get_info: impl GetInfo, of: Handle, query: Query) -> Option<u64> {
    match query.answer.width()? {
        4 => fixed(get_info, of, query.number).map(|own| u32::from_ne_bytes(own).into()),
        _ => fixed(get_info, of, query.number).map(u64::from_ne_bytes),
    }
}

/// An answer of any size; empty if the query fails.
fn bytes(get_info: impl GetInfo, of: Handle, name: u32) -> Vec<u8> {
    let mut size = 0;
    let status = get_info(of, name, Answer { value: Room::NULL, size: Slot::new(&mut size) });
    if status != CL_SUCCESS || size == 0 {
        return Vec::new();
    }
    let mut bytes = vec![0; size];
    if get_info(of, name, Answer { value: Room::new(&mut bytes), size: Slot::NULL }) != CL_SUCCESS {
        return Vec::new();
    }
    bytes
}

pub fn text(get_info: impl GetInfo, of: Handle, name: u32) -> String {
    let bytes = bytes(get_info, of, name);
    let end = bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

pub fn handles(get_info: impl GetInfo, of: Handle, name: u32) -> Vec<Handle> {
    bytes(get_info, of, name).as_chunks().0.iter().copied().map(Handle::from_ne_bytes).collect()
}

/// All that a function such as `clGetPlatformIDs` lists.
pub fn list<T: Copy + Default>(
    function: impl Fn(Room<T>, Slot<u32>) -> Status,
) -> Result<Vec<T>, Status> {
    let mut count = 0;
    let mut status = function(Room::NULL, Slot::new(&mut count));
    let mut items = vec![T::default(); count as usize];
    if status == CL_SUCCESS && count > 0 {
        status = function(Room::new(&mut items), Slot::NULL);
    }
    if status == CL_SUCCESS { Ok(items) } else { Err(status) }
}
