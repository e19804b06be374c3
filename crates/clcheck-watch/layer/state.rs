//! All of the layer's state, and its handling across a `fork`.
//!
//! The child of a `fork` lacks the threads that would release a lock, so every lock is held across
//! it. No other module may have a lock or a lazy value; a test checks that.

use std::any::Any;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::cl::Handle;
use crate::connection::Connection;
use crate::driver::Table;
use crate::mask::Search;
use crate::protocol::{Decision, Mask, Request};
use crate::work::Work;
use crate::{objects, os};

// These three are set only in `clInitLayer`, before any hook can run.
pub static NEXT_TABLE: OnceLock<Table> = OnceLock::new();
pub static OWN_TABLE: OnceLock<Table> = OnceLock::new();
pub static SETUP: OnceLock<Setup> = OnceLock::new();

// An extension's functions go straight to the driver. These say what such a function may have done.
pub static MAKES_UNSEEN_OBJECTS: AtomicBool = AtomicBool::new(false);
pub static SETS_UNSEEN_ARGUMENTS: AtomicBool = AtomicBool::new(false);

/// What is kept from the start, since an application may change its environment.
pub struct Setup {
    pub socket: PathBuf,
    pub mask: Option<Mask>,
    /// Whether the driver is Oclgrind, with its check for uninitialised values.
    pub finds_uninitialised: bool,
}

/// What the layer remembers. Its lock is never held while the command or the driver is called.
pub struct Records {
    pub objects: BTreeMap<Handle, objects::Entry>,
    pub decisions: HashMap<Request, Decision, BuildHasherDefault<DefaultHasher>>,
    /// The builds whose callback is still to come, by the `user_data` that the driver has.
    pub pending_builds: BTreeMap<Handle, Arc<Work>>,
    /// The buffers that the host has stored in since a kernel last had them.
    pub stored_buffers: BTreeSet<Handle>,
    /// The buffer for each kernel and index. Handles are reused, which bounds its size.
    pub kernel_buffers: BTreeMap<(Handle, u32), Handle>,
    pub device_search: Search,
}

struct Locks {
    connection: Mutex<Connection>,
    records: Mutex<Records>,
}

static LOCKS: Locks = Locks {
    connection: Mutex::new(Connection::new()),
    records: Mutex::new(Records {
        objects: BTreeMap::new(),
        decisions: HashMap::with_hasher(BuildHasherDefault::new()),
        pending_builds: BTreeMap::new(),
        stored_buffers: BTreeSet::new(),
        kernel_buffers: BTreeMap::new(),
        device_search: Search::NotStarted,
    }),
};

pub fn connection() -> MutexGuard<'static, Connection> {
    lock(&LOCKS.connection)
}

pub fn records() -> MutexGuard<'static, Records> {
    lock(&LOCKS.records)
}

/// Locks, even after a panic in another thread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    /// The guards of a `fork`. There is no destructor, so a thread can fork while it ends.
    static HELD: ManuallyDrop<Cell<Option<Box<dyn Any>>>> =
        const { ManuallyDrop::new(Cell::new(None)) };
}

pub fn prepare_for_forks() {
    extern "C" fn before() {
        // The pattern names every field, so a new lock cannot be left out.
        let Locks { connection, records } = &LOCKS;
        let guards = (lock(connection), lock(records));
        HELD.with(|held| held.set(Some(Box::new(guards))));
    }
    extern "C" fn in_parent() {
        HELD.with(|held| held.set(None));
    }
    extern "C" fn in_child() {
        in_parent();
        connection().leave_to_parent();
        records().device_search.abandon();
    }
    os::pthread_atfork(before, in_parent, in_child);
}
