//! All of the layer's state, and its handling across a `fork`.
//!
//! The child of a `fork` lacks the threads that would release a lock, so every lock is held across
//! a `fork`. No other module may have a lock or a lazy value; a test checks that.

use std::any::Any;
use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::ManuallyDrop;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

use clcheck_opencl::{DISPATCH_TABLE_LENGTH, Function};

use crate::connection::Connection;
use crate::model::Model;
use crate::protocol::{Overrides, Reply, Request, WORKER_VARIABLE};
use crate::{exit, os};

/// The addresses of functions. A missing function's address is zero.
type DispatchTable = [usize; DISPATCH_TABLE_LENGTH];

// These four are set only in `clInitLayer`, before any hook can run.
pub static NEXT_TABLE: OnceLock<DispatchTable> = OnceLock::new();
/// What the hooks call in the place of the next table, if one real device stands in for several.
pub static SEVERAL_TABLE: OnceLock<DispatchTable> = OnceLock::new();
pub static OWN_TABLE: OnceLock<DispatchTable> = OnceLock::new();
pub static SETUP: OnceLock<Setup> = OnceLock::new();

/// What is kept from the start, since an application may change its environment.
pub struct Setup {
    pub overrides: Option<Overrides>,
    /// Whether to hold reads back, and to give a host-pointer buffer its own copy.
    pub holds_back: bool,
    /// Whether kernels run with checks.
    pub sanitizes: bool,
    /// After how many launches the command is to end.
    pub launches_left: Option<u64>,
}

/// A thread that needs several takes them in this order.
#[derive(Default)]
struct Locks {
    model: Mutex<Model>,
    connection: Mutex<Connection>,
    /// It covers the standard library's own lock for backtraces.
    unwinding: Mutex<()>,
}

/// It is first used in `clInitLayer`.
static LOCKS: LazyLock<Locks> = LazyLock::new(Locks::default);

/// Connects to the command, unless this process is a worker. Returns whether the command answered.
pub fn connect() -> bool {
    let is_worker = std::env::var_os(WORKER_VARIABLE).is_some();
    let Some((opened, Reply::Setup { overrides, holds_back, sanitizes, launches_left })) =
        (!is_worker).then(Connection::open).flatten()
    else {
        return false;
    };
    SETUP.get_or_init(|| Setup { overrides, holds_back, sanitizes, launches_left });
    *connection() = opened;
    true
}

pub fn holds_back() -> bool {
    SETUP.get().is_some_and(|setup| setup.holds_back)
}

pub fn sanitizes() -> bool {
    SETUP.get().is_some_and(|setup| setup.sanitizes)
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// Runs a callback of the application's, within which the layer must not wait for the driver.
pub fn in_callback(run: impl FnOnce()) {
    let outer = IS_IN_CALLBACK.replace(true);
    run();
    IS_IN_CALLBACK.set(outer);
}

pub fn is_in_callback() -> bool {
    IS_IN_CALLBACK.get()
}

/// Whether no thread has a lock just now. A signal's handler may end a thread that has one.
pub fn is_unlocked() -> bool {
    !matches!(LOCKS.model.try_lock(), Err(TryLockError::WouldBlock))
        && !matches!(LOCKS.connection.try_lock(), Err(TryLockError::WouldBlock))
}

pub fn unwinding() -> MutexGuard<'static, ()> {
    lock(&LOCKS.unwinding)
}

/// The command's reply, unless the command has gone.
pub fn ask(request: &Request) -> Option<Reply> {
    connection().ask(request)
}

/// How to make the real device look like another, if the command wants that.
pub fn overrides() -> Option<&'static Overrides> {
    SETUP.get()?.overrides.as_ref()
}

/// The address of a function in the next layer or the driver, if the loader has that function.
pub fn driver_function(function: Function) -> Option<usize> {
    Some(SEVERAL_TABLE.get().or(NEXT_TABLE.get())?[function as usize])
        .filter(|address| *address != 0)
}

pub fn connection() -> MutexGuard<'static, Connection> {
    lock(&LOCKS.connection)
}

pub fn model() -> MutexGuard<'static, Model> {
    lock(&LOCKS.model)
}

/// Locks, even after a panic in another thread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
    /// The guards of a `fork`. There is no destructor, so a thread can fork while it ends.
    static HELD: ManuallyDrop<Cell<Option<Box<dyn Any>>>> =
        const { ManuallyDrop::new(Cell::new(None)) };
}

pub fn prepare_for_forks() {
    extern "C" fn before() {
        // The pattern names every field, so a new lock cannot be left out.
        let Locks { model, connection, unwinding } = &*LOCKS;
        let guards = (lock(model), lock(connection), lock(unwinding));
        HELD.with(|held| held.set(Some(Box::new(guards))));
    }
    extern "C" fn in_parent() {
        HELD.with(|held| held.set(None));
    }
    extern "C" fn in_child() {
        in_parent();
        connection().leave_to_parent();
        exit::leave_to_parent();
        // The child lacks the thread that was searching.
        model().is_searching = false;
    }
    LazyLock::force(&LOCKS);
    os::pthread_atfork(before, in_parent, in_child);
}
