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

use crate::protocol::wire;
use crate::session::Session;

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
    is_stopped: bool,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    pub(super) fn bind(path: &Path) -> io::Result<Self> {
        let listener = UnixListener::bind(path)?;
        std::fs::set_permissions(path, Permissions::from_mode(0o600))?;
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
                    lock(session).lose_process(&error.to_string());
                    // Descriptors or threads have run out, and some may be free in a moment.
                    std::thread::sleep(Duration::from_millis(10));
                }
            }
        });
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
    }
}

/// Answers one process until it ends. A layer that loses its connection passes every call on.
fn converse(stream: &UnixStream, session: &Mutex<Session<'_>>) {
    let (mut reader, mut writer) = (BufReader::new(stream), stream);
    loop {
        let request = match wire::receive(&mut reader) {
            Ok(request) => request,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return lock(session).lose_process("it sent more than clcheck's limit");
            }
            Err(_) => return,
        };
        // A bug in clcheck must neither hang the application nor look like a pass.
        let Ok(reply) = catch_unwind(AssertUnwindSafe(|| lock(session).answer(request))) else {
            return lock(session).lose_process("clcheck met a bug of its own");
        };
        if wire::send(&mut writer, &reply).is_err() {
            return;
        }
    }
}
