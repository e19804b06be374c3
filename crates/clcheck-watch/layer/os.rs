//! What the layer needs of the system that the standard library does not offer.

use std::env;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use crate::protocol::LAYERS_VARIABLE;

const MSG_NOSIGNAL: c_int = 0x4000;

unsafe extern "C" {
    fn send(socket: c_int, bytes: *const u8, length: usize, flags: c_int) -> isize;
    fn backtrace(addresses: *mut *mut c_void, room: c_int) -> c_int;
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

/// A hash of the innermost return addresses. It costs far less than finding their names and lines.
pub fn stack_hash() -> u64 {
    let mut addresses = [std::ptr::null_mut(); 64];
    // SAFETY: there is room for that many addresses.
    unsafe { backtrace(addresses.as_mut_ptr(), addresses.len() as c_int) };
    let mut hasher = DefaultHasher::new();
    for address in addresses {
        hasher.write_usize(address as usize);
    }
    hasher.finish()
}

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
