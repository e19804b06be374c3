//! The process's connection to the command.

use std::collections::BTreeSet;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::os::{self, Socket};
use crate::protocol::{
    LOST_EXTENSION, Overrides, Reply, Request, SOCKET_LINK, SOCKET_VARIABLE, Unseen, wire,
};

pub struct Connection {
    /// The socket's path is kept, since an application may change its environment.
    path: Option<PathBuf>,
    link: Link,
    /// Each call site, with the hash of each stack that was sent for it.
    pub sent_stacks: BTreeSet<(u32, u64)>,
}

enum Link {
    /// Not yet made, as in the child of a `fork`.
    Closed,
    Open(Socket),
    /// The command has gone, so every call is passed on.
    Lost,
}

fn greet(socket: &Path) -> io::Result<(Socket, Option<Overrides>)> {
    let mut stream = Socket::new(UnixStream::connect(socket)?)?;
    match exchange(&mut stream, &Request::Hello)? {
        Reply::Setup { overrides } => Ok((stream, overrides)),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

fn exchange(stream: &mut Socket, request: &Request) -> io::Result<Reply> {
    wire::send(stream, request)?;
    wire::receive(stream)
}

/// Tells the command without a file descriptor, since descriptors may have run out.
fn mark_as_lost(socket: &Path) {
    // This fails if the mark is there already, or the command has gone.
    let _ = fs::create_dir(socket.with_extension(LOST_EXTENSION));
}

impl Connection {
    pub const fn new() -> Self {
        Self { path: None, link: Link::Closed, sent_stacks: BTreeSet::new() }
    }

    /// Greets the command. If the command answers, returns the connection and the overrides.
    pub fn open() -> Option<(Self, Option<Overrides>)> {
        let linked = || fs::read_link(os::layer_path()?.with_file_name(SOCKET_LINK)).ok();
        let path = env::var_os(SOCKET_VARIABLE).map(PathBuf::from).or_else(linked)?;
        let (stream, overrides) = greet(&path).inspect_err(|_| mark_as_lost(&path)).ok()?;
        Some((Self { path: Some(path), link: Link::Open(stream), ..Self::new() }, overrides))
    }

    pub fn ask(&mut self, request: &Request) -> Option<Reply> {
        self.send(request).unwrap_or_else(|_| {
            self.link = Link::Lost;
            mark_as_lost(self.path.as_ref()?);
            None
        })
    }

    /// Connects again if the application has closed the socket, for example by closing every file.
    pub fn repair(&mut self) {
        if matches!(&self.link, Link::Open(stream) if !stream.is_intact()) {
            self.link = Link::Closed;
            self.ask(&Request::Unseen { what: Unseen::ClosedFiles });
        }
    }

    fn send(&mut self, request: &Request) -> io::Result<Option<Reply>> {
        self.repair();
        if let (Link::Closed, Some(path)) = (&self.link, &self.path) {
            self.link = Link::Open(greet(path)?.0);
        }
        match &mut self.link {
            Link::Open(stream) => exchange(stream, request).map(Some),
            Link::Closed | Link::Lost => Ok(None),
        }
    }

    /// Makes the child of a `fork` open a connection of its own for its next request.
    pub fn leave_to_parent(&mut self) {
        self.link = Link::Closed;
    }
}
