//! What the layer needs of the system that the standard library does not offer.

use std::env;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use crate::protocol::LAYERS_VARIABLE;

pub const EFAULT: i32 = 14;
const MSG_NOSIGNAL: c_int = 0x4000;

unsafe extern "C" {
    fn send(socket: c_int, bytes: *const u8, length: usize, flags: c_int) -> isize;
    fn process_vm_readv(
        process: c_int,
        to: &[usize; 2],
        to_count: usize,
        from: *const [usize; 2],
        from_count: usize,
        flags: usize,
    ) -> isize;
    pub safe fn on_exit(handler: extern "C" fn(c_int, usize), data: usize) -> c_int;
    fn dladdr(address: *const c_void, info: &mut [*const c_char; 4]) -> c_int;
    pub safe fn pthread_atfork(
        before: extern "C" fn(),
        in_parent: extern "C" fn(),
        in_child: extern "C" fn(),
    ) -> c_int;
}

/// A socket whose descriptor the application may close, and then reuse for a file of its own.
pub struct Socket {
    file: ManuallyDrop<File>,
    identity: (u64, u64),
}

impl Socket {
    pub fn new(mut stream: UnixStream) -> io::Result<Self> {
        // A daemon closes its standard streams, and its output must not go to the socket.
        if stream.as_raw_fd() <= 2 {
            stream = stream.try_clone()?;
        }
        let file = File::from(OwnedFd::from(stream));
        Ok(Self { identity: identity(&file)?, file: ManuallyDrop::new(file) })
    }

    /// Whether the descriptor still is this socket.
    pub fn is_intact(&self) -> bool {
        identity(&self.file).is_ok_and(|identity| identity == self.identity)
    }
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.is_intact() {
            // SAFETY: the file is not used again.
            unsafe { ManuallyDrop::drop(&mut self.file) };
        }
    }
}

impl Read for Socket {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.file.read(bytes)
    }
}

impl Write for Socket {
    /// Avoids the `SIGPIPE` that would end the application if the command has gone.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the pointer and the length are those of one slice.
        let sent =
            unsafe { send(self.file.as_raw_fd(), bytes.as_ptr(), bytes.len(), MSG_NOSIGNAL) };
        usize::try_from(sent).map_err(|_| io::Error::last_os_error())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Copies some of the process's own memory, which may have been unmapped.
///
/// # Errors
/// `EFAULT` if it is not all mapped. Any other error means that the system forbids the call.
pub fn read_memory(address: usize, into: &mut [u8]) -> io::Result<()> {
    let (from, to) = ([address, into.len()], [into.as_mut_ptr() as usize, into.len()]);
    // SAFETY: the kernel checks the address, and writes no more than `into` holds.
    let read = unsafe { process_vm_readv(std::process::id() as c_int, &to, 1, &from, 1, 0) };
    match usize::try_from(read) {
        Ok(read) if read == into.len() => Ok(()),
        Ok(_) => Err(io::Error::from_raw_os_error(EFAULT)),
        Err(_) => Err(io::Error::last_os_error()),
    }
}

/// Lets `read` see host memory that the application has just given to a call.
pub fn with_host_memory<R>(range: Range<usize>, read: impl FnOnce(&[u8]) -> R) -> R {
    // SAFETY: the application promises the driver that the range is valid during the call.
    read(unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) })
}

/// Writes to host memory that the application gave to a read which has not been waited for.
pub fn write_host_memory(address: usize, bytes: &[u8]) {
    // SAFETY: the application promises the driver that the range is valid until it has waited.
    unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len()) };
}

/// It runs after the application's own destructors and handlers of `exit`.
#[used]
#[unsafe(link_section = ".fini_array")]
static FINISH: extern "C" fn() = crate::exit::finish;

/// The path that this library was loaded from.
pub fn layer_path() -> Option<PathBuf> {
    // `Dl_info` is four pointers, of which the first is the path.
    let mut info = [std::ptr::null(); 4];
    // SAFETY: the address is only looked up.
    if unsafe { dladdr(layer_path as *const c_void, &mut info) } == 0 || info[0].is_null() {
        return None;
    }
    // SAFETY: the path ends with a zero, and lasts while the library is loaded.
    Some(OsStr::from_bytes(unsafe { CStr::from_ptr(info[0]) }.to_bytes()).into())
}

/// Lists this layer in the environment again. ocl-icd cuts the variable at its first `:`, so that
/// children would get only the first layer.
pub fn pass_layer_on() {
    let (Some(mut layers), Some(own)) = (env::var_os(LAYERS_VARIABLE), layer_path()) else {
        return;
    };
    if !env::split_paths(&layers).any(|layer| layer == own) {
        layers.extend([OsStr::new(":"), own.as_os_str()]);
        // SAFETY: the variable exists, so glibc replaces one pointer and frees nothing that another
        // thread may read.
        unsafe { env::set_var(LAYERS_VARIABLE, layers) };
    }
}
