//! The process's connection to the command.

use std::ffi::OsString;
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, OnceLock};

use crate::lock;
use crate::os::Quiet;
use crate::protocol::{Mask, Reply, Request, SOCKET_VARIABLE, wire};

pub enum Connection {
    /// Not yet made, as in the child of a `fork`.
    Closed,
    Open(UnixStream),
    /// The command has gone, so every call is passed on.
    Lost,
}

pub static CONNECTION: Mutex<Connection> = Mutex::new(Connection::Closed);

/// Kept from the start, since an application may change its environment.
static SOCKET: OnceLock<OsString> = OnceLock::new();
static MASK: OnceLock<Mask> = OnceLock::new();

/// Greets the command. Returns whether it answered.
pub fn open() -> bool {
    let Some(socket) = std::env::var_os(SOCKET_VARIABLE) else { return false };
    SOCKET.get_or_init(|| socket);
    let Some(stream) = greet() else { return false };
    *lock(&CONNECTION) = Connection::Open(stream);
    true
}

fn greet() -> Option<UnixStream> {
    let stream = UnixStream::connect(SOCKET.get()?).ok()?;
    if let Reply::Setup { mask: Some(mask) } = exchange(&stream, &Request::Hello).ok()? {
        MASK.get_or_init(|| mask);
    }
    Some(stream)
}

fn exchange(mut stream: &UnixStream, request: &Request) -> io::Result<Reply> {
    wire::send(&mut Quiet(stream), request)?;
    wire::receive(&mut stream)
}

/// The device to pretend to be, if any.
pub fn mask() -> Option<&'static Mask> {
    MASK.get()
}

/// The command's reply, unless it has gone.
pub fn ask(request: &Request) -> Option<Reply> {
    let mut connection = lock(&CONNECTION);
    if let Connection::Closed = *connection {
        *connection = greet().map_or(Connection::Lost, Connection::Open);
    }
    let Connection::Open(stream) = &*connection else { return None };
    let reply = exchange(stream, request).ok();
    if reply.is_none() {
        // The application may have closed the descriptor, and its number may now be another file's.
        std::mem::forget(std::mem::replace(&mut *connection, Connection::Lost));
    }
    reply
}

/// Makes the child of a `fork` open a connection of its own when it needs one.
pub fn leave_to_parent() {
    *lock(&CONNECTION) = Connection::Closed;
}
