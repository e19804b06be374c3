//! The socket on which the layers reach the session, with a thread for each process.

use std::collections::HashMap;
use std::fs::Permissions;
use std::io::{self, BufReader};
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use clcheck_text::limits::STACK_BYTES;

use crate::protocol::{LOST_EXTENSION, SOCKET_LINK, wire};
use crate::session::{Gap, Session};

/// How long the connections of processes that have ended may take to close.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Server {
    listener: UnixListener,
    path: PathBuf,
    clients: Mutex<Clients>,
    departure: Condvar,
}

#[derive(Default)]
struct Clients {
    open: HashMap<usize, Arc<UnixStream>>,
    /// The processes that have connected since this list was last taken.
    arrivals: Vec<i32>,
    is_stopped: bool,
}

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    pub(super) fn bind(path: &Path) -> io::Result<Self> {
        let listener = UnixListener::bind(path)?;
        std::fs::set_permissions(path, Permissions::from_mode(0o600))?;
        std::os::unix::fs::symlink(path, path.with_file_name(SOCKET_LINK))?;
        let (clients, departure) = Default::default();
        Ok(Self { listener, path: path.to_owned(), clients, departure })
    }

    /// Answers requests until [`Self::stop`].
    pub(super) fn serve(&self, session: &Mutex<Session<'_>>) {
        std::thread::scope(|scope| {
            for (number, stream) in self.listener.incoming().enumerate() {
                let mut clients = lock(&self.clients);
                if clients.is_stopped {
                    break;
                }
                let started = stream.map(Arc::new).and_then(|stream| {
                    let peer = rustix::net::sockopt::socket_peercred(&*stream);
                    clients.arrivals.extend(peer.map(|peer| peer.pid.as_raw_nonzero().get()));
                    clients.open.insert(number, Arc::clone(&stream));
                    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                    thread.spawn_scoped(scope, move || {
                        converse(&stream, session);
                        lock(&self.clients).open.remove(&number);
                        self.departure.notify_all();
                    })
                });
                if let Err(error) = started {
                    clients.open.remove(&number);
                    drop(clients);
                    lock(session).add_gap(Gap::Disconnected(error.to_string()));
                    // Descriptors or threads have run out, and some may be free in a moment.
                    std::thread::sleep(Duration::from_millis(10));
                }
            }
        });
    }

    pub(super) fn take_arrivals(&self) -> Vec<i32> {
        std::mem::take(&mut lock(&self.clients).arrivals)
    }

    /// Whether a layer has left its mark, since it could not connect or lost its connection.
    pub(super) fn has_lost_client(&self) -> bool {
        self.path.with_extension(LOST_EXTENSION).exists()
    }

    /// Whether any process is still connected.
    pub(super) fn has_clients(&self) -> bool {
        let is_busy = |clients: &mut Clients| !clients.open.is_empty();
        let waited = self.departure.wait_timeout_while(lock(&self.clients), GRACE, is_busy);
        waited.is_ok_and(|(clients, _)| !clients.open.is_empty())
    }

    pub(super) fn stop(&self) {
        let mut clients = lock(&self.clients);
        clients.is_stopped = true;
        for stream in clients.open.values() {
            let _ = stream.shutdown(Shutdown::Both);
        }
        // This ends the wait for the next connection, even if the command has removed the path.
        let _ = rustix::net::shutdown(&self.listener, rustix::net::Shutdown::Both);
        let _ = std::fs::remove_file(&self.path);
        let _ = std::fs::remove_file(self.path.with_file_name(SOCKET_LINK));
    }
}

/// Answers one process until it ends. A layer that loses its connection passes every call on.
fn converse(stream: &UnixStream, session: &Mutex<Session<'_>>) {
    let (mut reader, mut writer) = (BufReader::new(stream), stream);
    let disconnect = |reason: &str| lock(session).add_gap(Gap::Disconnected(reason.into()));
    let mut process = 0;
    loop {
        let request = match wire::receive(&mut reader) {
            Ok(request) => request,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return disconnect("it sent more than clcheck's limit");
            }
            Err(_) => return,
        };
        // A bug in clcheck must neither hang the application nor look like a pass.
        let Ok(reply) =
            catch_unwind(AssertUnwindSafe(|| lock(session).answer(&mut process, request)))
        else {
            return disconnect("clcheck met a bug of its own");
        };
        if wire::send(&mut writer, &reply).is_err() {
            return;
        }
    }
}
