//! The process's connection to the command.

use std::collections::BTreeSet;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::os::{self, Socket};
use crate::protocol::{
    LOST_EXTENSION, Mask, Reply, Request, SANITIZER_VARIABLE, SOCKET_LINK, SOCKET_VARIABLE, Unseen,
    WORKER_VARIABLE, wire,
};
use crate::state::{self, SETUP, Setup};

pub struct Connection {
    link: Link,
    /// Each ticket, with the hash of each stack that was sent for it.
    pub sent_stacks: BTreeSet<(u32, u64)>,
}

enum Link {
    /// Not yet made, as in the child of a `fork`.
    Closed,
    Open(Socket),
    /// The command has gone, so every call is passed on.
    Lost,
}

/// Greets the command. Returns whether it answered.
pub fn open() -> bool {
    if env::var_os(WORKER_VARIABLE).is_some() {
        return false;
    }
    let linked = || fs::read_link(os::layer_path()?.with_file_name(SOCKET_LINK)).ok();
    let Some(socket) = env::var_os(SOCKET_VARIABLE).map(PathBuf::from).or_else(linked) else {
        return false;
    };
    let Ok((stream, mask)) = greet(&socket) else {
        mark_as_lost(&socket);
        return false;
    };
    let finds_uninitialised = env::var_os(SANITIZER_VARIABLE).is_some();
    SETUP.get_or_init(|| Setup { socket, mask, finds_uninitialised });
    state::connection().link = Link::Open(stream);
    true
}

fn greet(socket: &Path) -> io::Result<(Socket, Option<Mask>)> {
    let mut stream = Socket::new(UnixStream::connect(socket)?)?;
    match exchange(&mut stream, &Request::Hello)? {
        Reply::Setup { mask } => Ok((stream, mask)),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

fn exchange(stream: &mut Socket, request: &Request) -> io::Result<Reply> {
    wire::send(stream, request)?;
    wire::receive(stream)
}

/// Tells the command without a descriptor, since those may have run out.
fn mark_as_lost(socket: &Path) {
    // This fails if the mark is there already, or the command has gone.
    let _ = fs::create_dir(socket.with_extension(LOST_EXTENSION));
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
        self.send(request).unwrap_or_else(|_| {
            self.link = Link::Lost;
            mark_as_lost(&SETUP.get()?.socket);
            None
        })
    }

    /// Connects again if the application has closed the socket, as one does that closes every file.
    pub fn repair(&mut self) {
        if matches!(&self.link, Link::Open(stream) if !stream.is_intact()) {
            self.link = Link::Closed;
            self.ask(&Request::Unseen { what: Unseen::ClosedFiles });
        }
    }

    fn send(&mut self, request: &Request) -> io::Result<Option<Reply>> {
        self.repair();
        if let (Link::Closed, Some(setup)) = (&self.link, SETUP.get()) {
            self.link = Link::Open(greet(&setup.socket)?.0);
        }
        match &mut self.link {
            Link::Open(stream) => exchange(stream, request).map(Some),
            Link::Closed | Link::Lost => Ok(None),
        }
    }

    /// Makes the child of a `fork` open a connection of its own when it needs one.
    pub fn leave_to_parent(&mut self) {
        self.link = Link::Closed;
    }
}
