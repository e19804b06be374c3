//! What the layer needs of the system that the standard library does not offer.

use std::ffi::{c_int, c_void};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

const MSG_NOSIGNAL: c_int = 0x4000;

unsafe extern "C" {
    fn send(socket: c_int, bytes: *const u8, length: usize, flags: c_int) -> isize;
    fn backtrace(addresses: *mut *mut c_void, room: c_int) -> c_int;
    pub safe fn pthread_atfork(
        before: extern "C" fn(),
        in_parent: extern "C" fn(),
        in_child: extern "C" fn(),
    ) -> c_int;
}

/// Writes to a socket without the `SIGPIPE` that would end an application if the command has gone.
pub struct Quiet<'a>(pub &'a UnixStream);

impl Write for Quiet<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the pointer and the length are those of one slice.
        let sent = unsafe { send(self.0.as_raw_fd(), bytes.as_ptr(), bytes.len(), MSG_NOSIGNAL) };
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
