//! The process's connection to the command.

use std::collections::HashSet;
use std::hash::Hash;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::call_sites::CallSite;
use crate::hashing::Table;
use crate::os::{self, Socket};
use crate::protocol::{
    Decision, LOST_EXTENSION, Reply, Request, SOCKET_LINK, SOCKET_VARIABLE, Violation, wire,
};
use crate::state;

/// When this many decisions or stacks are kept, they are dropped, and asked or sent again.
const MOST_KEPT: usize = 8192;

#[derive(Default)]
pub struct Connection {
    /// The socket's path is kept, since an application may change its environment.
    path: Option<PathBuf>,
    link: Link,
    decisions: Table<Request, Decision>,
    /// The keys of the violations and stacks that have been sent.
    sent: HashSet<u64>,
    /// What to send if the process fails, with the stacks for each.
    for_failure: Vec<(Violation, Vec<CallSite>)>,
}

#[derive(Default)]
enum Link {
    /// Not yet made, as in the child of a `fork`.
    #[default]
    Closed,
    Open(Socket),
    /// The command has gone, so every call is passed on.
    Lost,
}

fn greet(socket: &Path) -> io::Result<(Socket, Reply)> {
    let mut stream = Socket::new(UnixStream::connect(socket)?)?;
    let setup = exchange(&mut stream, &Request::Hello { test: nextest_test() })?;
    Ok((stream, setup))
}

/// nextest starts a process for each test, with `--exact NAME`.
fn nextest_test() -> Option<String> {
    env::var_os("NEXTEST")?;
    let name = env::args_os().skip_while(|word| word != "--exact").nth(1)?;
    name.into_string().ok()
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
    /// Greets the command. If the command answers, returns the connection and the reply.
    pub fn open() -> Option<(Self, Reply)> {
        let linked = || fs::read_link(os::layer_path()?.with_file_name(SOCKET_LINK)).ok();
        let path = env::var_os(SOCKET_VARIABLE).map(PathBuf::from).or_else(linked)?;
        let (stream, setup) = greet(&path).inspect_err(|_| mark_as_lost(&path)).ok()?;
        Some((Self { path: Some(path), link: Link::Open(stream), ..Self::default() }, setup))
    }

    /// The command's decision, which is asked for only once.
    pub fn decide(&mut self, request: &Request) -> Decision {
        if let Some(decision) = self.decisions.get(request) {
            return *decision;
        }
        let Some(Reply::Decision { decision }) = self.ask(request) else {
            return Decision::default();
        };
        if self.decisions.len() == MOST_KEPT {
            self.decisions.clear();
        }
        self.decisions.insert(request.clone(), decision);
        decision
    }

    /// Whether something is about to be sent for the first time.
    pub fn is_first(&mut self, key: impl Hash) -> bool {
        if self.sent.len() == MOST_KEPT {
            self.sent.clear();
        }
        self.sent.insert(state::hash(key))
    }

    pub fn keep_for_failure(&mut self, violation: Violation, sites: Vec<CallSite>) {
        if self.for_failure.len() < MOST_KEPT {
            self.for_failure.push((violation, sites));
        }
    }

    /// Tells the command how the process ends.
    pub fn end(&mut self, status: i32) {
        for (mut violation, sites) in
            std::mem::take(&mut self.for_failure).into_iter().filter(|_| status != 0)
        {
            violation.stacks = sites.iter().map(CallSite::text).collect();
            self.ask(&Request::Violation { violation });
        }
        self.ask(&Request::Exit { status });
    }

    pub fn ask(&mut self, request: &Request) -> Option<Reply> {
        self.send(request).unwrap_or_else(|_| {
            self.link = Link::Lost;
            mark_as_lost(self.path.as_ref()?);
            None
        })
    }

    /// Connects again if the application has closed the socket, for example by closing every file.
    fn repair(&mut self) {
        if matches!(&self.link, Link::Open(stream) if !stream.is_intact()) {
            self.link = Link::Closed;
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
