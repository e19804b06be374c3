//! The process's connection to the command.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use crate::os::Quiet;
use crate::protocol::{Mask, Reply, Request, SANITIZER_VARIABLE, SOCKET_VARIABLE, wire};
use crate::state::{self, SETUP, Setup};

pub struct Connection {
    link: Link,
    /// Each ticket, with the hash of each stack that was sent for it.
    pub sent_stacks: BTreeSet<(u32, u64)>,
}

enum Link {
    /// Not yet made, as in the child of a `fork`.
    Closed,
    Open(UnixStream),
    /// The command has gone, so every call is passed on.
    Lost,
}

/// Greets the command. Returns whether it answered.
pub fn open() -> bool {
    let Some(socket) = std::env::var_os(SOCKET_VARIABLE).map(PathBuf::from) else { return false };
    let Ok((stream, mask)) = greet(&socket) else { return false };
    let finds_uninitialised = std::env::var_os(SANITIZER_VARIABLE).is_some();
    SETUP.get_or_init(|| Setup { socket, mask, finds_uninitialised });
    state::connection().link = Link::Open(stream);
    true
}

fn greet(socket: &Path) -> io::Result<(UnixStream, Option<Mask>)> {
    let stream = UnixStream::connect(socket)?;
    match exchange(&stream, &Request::Hello)? {
        Reply::Setup { mask } => Ok((stream, mask)),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

fn exchange(mut stream: &UnixStream, request: &Request) -> io::Result<Reply> {
    wire::send(&mut Quiet(stream), request)?;
    wire::receive(&mut stream)
}

/// The device to pretend to be, if any.
pub fn mask() -> Option<&'static Mask> {
    SETUP.get()?.mask.as_ref()
}

/// The command's reply, unless it has gone.
pub fn ask(request: &Request) -> Option<Reply> {
    state::connection().ask(request)
}

impl Connection {
    pub const fn new() -> Self {
        Self { link: Link::Closed, sent_stacks: BTreeSet::new() }
    }

    pub fn ask(&mut self, request: &Request) -> Option<Reply> {
        if let Link::Closed = self.link {
            self.link =
                greet(&SETUP.get()?.socket).map_or(Link::Lost, |(stream, _)| Link::Open(stream));
        }
        let Link::Open(stream) = &self.link else { return None };
        let reply = exchange(stream, request).ok();
        if reply.is_none() {
            // The application may have closed the descriptor, and reused its number.
            std::mem::forget(std::mem::replace(&mut self.link, Link::Lost));
        }
        reply
    }

    /// Makes the child of a `fork` open a connection of its own when it needs one.
    pub fn leave_to_parent(&mut self) {
        self.link = Link::Closed;
    }
}
