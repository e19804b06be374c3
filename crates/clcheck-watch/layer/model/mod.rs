//! The model of the application's objects and commands. Its size follows the live objects.
//!
//! The layer counts references itself, and takes an object for dead just before the driver frees
//! it. So an address that the driver uses again is never taken for the old object.

pub mod accesses;
pub mod kernel;
pub mod memory;
pub mod order;
pub mod program;
pub mod region;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use clcheck_opencl::*;

use self::accesses::OpenRace;
use self::kernel::Kernel;
use self::memory::{Memory, Storage};
use self::order::{Clock, QueueOrder};
use self::program::Program;
use crate::call_sites::CallSite;
use crate::devices::Device;
use crate::hashing::Table;
use crate::host_memory::HostMemory;
use crate::overrides::RealDevice;
use crate::protocol::{DeviceId, KernelName};
use crate::report::Author;
use crate::sanitizer::Workspace;
use crate::sanitizer::logs::Log;
use crate::types::{Handle, Status};

/// How many dead objects are remembered, to tell where they were made and released.
const MOST_DEAD: usize = 4096;

/// An object's number, which is never used again.
pub type Id = u64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A sub-device.
    Device,
    Context,
    Queue,
    Memory,
    /// An allocation of shared virtual memory, whose handle is its address.
    Svm,
    Sampler,
    Program,
    Kernel,
    Event,
}

impl Kind {
    /// What to call one, and the status for a handle that is none.
    fn row(self) -> (&'static str, Status) {
        match self {
            Self::Device => ("a device", CL_INVALID_DEVICE),
            Self::Context => ("a context", CL_INVALID_CONTEXT),
            Self::Queue => ("a queue", CL_INVALID_COMMAND_QUEUE),
            Self::Memory => ("a memory object", CL_INVALID_MEM_OBJECT),
            Self::Svm => ("a shared allocation", CL_INVALID_VALUE),
            Self::Sampler => ("a sampler", CL_INVALID_SAMPLER),
            Self::Program => ("a program", CL_INVALID_PROGRAM),
            Self::Kernel => ("a kernel", CL_INVALID_KERNEL),
            Self::Event => ("an event", CL_INVALID_EVENT),
        }
    }

    pub fn noun(self) -> &'static str {
        self.row().0
    }

    pub fn status(self) -> Status {
        self.row().1
    }
}

pub struct Context {
    pub id: Id,
    pub devices: Vec<Arc<Device>>,
}

pub struct Queue {
    pub device: Option<Arc<Device>>,
    pub properties: u64,
    pub order: QueueOrder,
    pub workspace: Workspace,
}

#[derive(Clone)]
pub struct Event {
    /// What has happened once it is complete.
    pub clock: Clock,
    pub source: EventSource,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EventSource {
    /// A command, with the type to report if the driver got another command in its place.
    Command {
        is_profiled: bool,
        shown_type: Option<u32>,
    },
    User,
}

#[derive(Default)]
pub enum Details {
    /// There is nothing more to know, or the object is dead.
    #[default]
    None,
    Queue(Box<Queue>),
    Memory(Arc<Memory>),
    Program(Box<Program>),
    Kernel(Arc<Kernel>),
    Event(Event),
}

pub struct Object {
    pub kind: Kind,
    pub context: Option<Arc<Context>>,
    pub details: Details,
    pub made: Author,
    released: Option<CallSite>,
    /// The application's references.
    pub references: u32,
    /// How many objects and pending callbacks keep it alive.
    pub holders: u32,
    /// Whether OpenCL has given the handle back since its last release, as a query does.
    pub is_given_back: bool,
    /// The objects that it keeps alive.
    keeps: Vec<Id>,
    handle: Handle,
}

impl Object {
    /// It keeps its context alive, and these other objects.
    pub fn new(
        kind: Kind,
        made: Author,
        context: Option<Arc<Context>>,
        details: Details,
        others: impl IntoIterator<Item = Id>,
    ) -> Self {
        let own_context = context.as_ref().filter(|_| kind != Kind::Context).map(|own| own.id);
        let keeps = own_context.into_iter().chain(others).collect();
        Self {
            kind,
            context,
            details,
            made,
            released: None,
            references: 1,
            holders: 0,
            is_given_back: false,
            keeps,
            handle: 0,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.references > 0 || self.holders > 0
    }

    /// Whether the application has no right to the handle, although the object lives.
    pub fn is_only_kept(&self) -> bool {
        self.references == 0 && !self.is_given_back
    }

    /// Where it was made and, if so, released.
    pub fn lifetime(&self) -> impl Iterator<Item = &CallSite> {
        [&self.made.site].into_iter().chain(&self.released)
    }

    /// Takes one of the application's references.
    pub fn release(&mut self, site: impl FnOnce() -> CallSite) {
        self.references -= 1;
        if self.references == 0 {
            (self.released, self.is_given_back) = (Some(site()), false);
        }
    }
}

/// What to do when the driver calls back, with a handle and a status.
pub type PendingCallback = Box<dyn FnOnce(Handle, Status) + Send>;

#[derive(Default)]
pub struct Model {
    pub objects: Table<Id, Object>,
    handles: Table<Handle, Id>,
    /// The programs of links that have not yet returned a handle.
    pub unborn: Table<Id, Object>,
    dead: VecDeque<Id>,
    last_id: Id,
    /// The kinds of object that an extension's function may make, where the layer cannot see it.
    pub unseen_kinds: Vec<Kind>,
    /// Whether such a function may set a kernel's arguments.
    pub has_unseen_arguments: bool,
    /// Whether such a function may enqueue commands, so that their order is not known.
    pub has_unseen_commands: bool,
    pub devices: Table<Handle, Arc<Device>>,
    /// Whether a thread is looking for devices.
    pub is_searching: bool,
    /// The device that stands in for the shown ones, once it has been looked for.
    pub real_device: Option<Option<RealDevice>>,
    pub owners: crate::several::Owners,
    /// The command's answers on kernels' largest work-groups.
    pub group_limits: Table<(KernelName, DeviceId), Option<u64>>,
    /// The bytes behind each memory object that has no parent.
    pub storages: Table<Id, Storage>,
    /// The bytes that are allocated on each root device.
    pub allocated: Table<Handle, u64>,
    /// The allocations of shared virtual memory, by address.
    pub svm: BTreeMap<usize, Arc<Memory>>,
    pub host: HostMemory,
    pub open_races: Vec<OpenRace>,
    /// The logs of the sanitizer's launches that are under way.
    pub logs: Vec<Arc<Log>>,
    /// By the `user_data` that the driver has in the place of the application's.
    pub callbacks: Table<Id, PendingCallback>,
}

impl Model {
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn insert(&mut self, id: Id, handle: Handle, mut object: Object) {
        object.handle = handle;
        object.keeps.retain(|kept| {
            let kept = self.objects.get_mut(kept).filter(|own| own.is_alive());
            kept.map(|own| own.holders += 1).is_some()
        });
        self.objects.insert(id, object);
        // Nothing leads to a dead event whose address is in use again, and events are many.
        if let Some(old) = self.handles.insert(handle, id)
            && self.objects.get(&old).is_some_and(|own| own.kind == Kind::Event && !own.is_alive())
        {
            self.objects.remove(&old);
        }
    }

    /// Adds an object, unless the driver has made none.
    pub fn add(&mut self, handle: Handle, object: Object) {
        if handle != 0 {
            let id = self.new_id();
            self.insert(id, handle, object);
        }
    }

    /// The last object that had a handle, which may be dead.
    pub fn find(&mut self, handle: Handle) -> Option<(Id, &mut Object)> {
        let id = *self.handles.get(&handle)?;
        Some((id, self.objects.get_mut(&id)?))
    }

    pub fn details(&mut self, id: Id) -> Option<&mut Details> {
        self.objects.get_mut(&id).map(|object| &mut object.details)
    }

    /// Buries an object if nothing keeps it alive, and then the objects that only it kept. Returns
    /// the id and the details of each.
    pub fn collect(&mut self, id: Id) -> Vec<(Id, Kind, Details)> {
        let (mut buried, mut first, mut candidates) = (Vec::new(), Some(id), Vec::new());
        while let Some(id) = first.take().or_else(|| candidates.pop()) {
            let Some(object) = self.objects.get_mut(&id).filter(|own| !own.is_alive()) else {
                continue;
            };
            buried.push((id, object.kind, std::mem::take(&mut object.details)));
            for kept in std::mem::take(&mut object.keeps) {
                if let Some(object) = self.objects.get_mut(&kept) {
                    object.holders -= 1;
                    candidates.extend((!object.is_alive()).then_some(kept));
                }
            }
            self.dead.push_back(id);
        }
        while self.dead.len() > MOST_DEAD + buried.len()
            && let Some(id) = self.dead.pop_front()
        {
            let handle = self.objects.remove(&id).map(|object| object.handle);
            if let Some(handle) = handle.filter(|handle| self.handles.get(handle) == Some(&id)) {
                self.handles.remove(&handle);
            }
        }
        buried
    }

    /// The allocation of shared virtual memory that holds an address.
    pub fn svm_at(&self, address: usize) -> Option<(usize, Arc<Memory>)> {
        let (start, memory) = self.svm.range(..=address).next_back()?;
        (address - start < memory.size).then(|| (address - start, Arc::clone(memory)))
    }
}
