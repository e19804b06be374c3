//! What the layer remembers about the application's objects and calls.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, DefaultHasher};

use crate::protocol::{Argument, Decision, DeviceId, Origin, ProgramId, Request, wire};
use crate::types::Handle;

/// The lock on these records is never held while the command or the driver is called.
pub struct Records {
    pub objects: BTreeMap<Handle, Tracked>,
    pub decisions: HashMap<Request, Decision, BuildHasherDefault<DefaultHasher>>,
    /// What to do when a build ends, by the `user_data` that the driver has for its callback.
    pub pending_builds: BTreeMap<Handle, Box<dyn FnOnce(Handle) + Send>>,
    /// The buffers that the host has written to since their last launch.
    pub written_buffers: BTreeSet<Handle>,
    /// The buffer for each kernel and index. Handles are reused, which bounds the map's size.
    pub kernel_buffers: BTreeMap<(Handle, u32), Handle>,
    pub device_search: DeviceSearch,
}

pub enum Object {
    /// A buffer, or anything else that can be given to a kernel.
    Argument(Argument),
    Program(Box<Program>),
    Kernel(Box<Kernel>),
    /// A device that is no part of another. It lasts as long as the process.
    Device(DeviceId),
}

pub struct Tracked {
    pub object: Object,
    /// The application's references, and one for each object that has this object as its parent.
    pub references: usize,
    /// A kernel's program or a sub-buffer's buffer, which stays alive for queries to return.
    pub parent: Option<Handle>,
}

#[derive(Clone)]
pub struct Kernel {
    pub program: Handle,
    pub ids: ProgramIds,
    pub name: String,
    pub arguments: Vec<Argument>,
}

pub enum ProgramInput {
    /// The application's own bytes, without the prelude.
    Source(Vec<u8>),
    Linked(Vec<ProgramId>),
    Opaque(&'static str),
}

/// The command's numbers for a program, oldest first. Each device can have options of its own.
#[derive(Clone, Default)]
pub struct ProgramIds(Vec<(DeviceId, ProgramId)>);

impl ProgramIds {
    pub fn set(&mut self, devices: &[DeviceId], id: ProgramId) {
        self.0.retain(|(device, _)| !devices.contains(device));
        self.0.extend(devices.iter().map(|device| (*device, id)));
    }

    pub fn latest(&self) -> Option<ProgramId> {
        self.0.last().map(|(_, id)| *id)
    }

    pub fn on(&self, device: DeviceId) -> Option<ProgramId> {
        self.0.iter().find(|(own, _)| *own == device).map(|(_, id)| *id)
    }
}

/// What the last build, compilation or link left.
#[derive(Clone, Default)]
pub struct BuildState {
    pub ids: ProgramIds,
    /// The application's options, if the driver did not get just those.
    pub hidden_options: Option<Vec<u8>>,
    /// The log, if the command refused the build.
    pub refusal: Option<String>,
}

pub struct Program {
    pub context: Handle,
    pub input: ProgramInput,
    pub state: BuildState,
}

impl Program {
    pub fn origin(&self) -> Origin {
        match &self.input {
            // Each byte that is not UTF-8 grows to three.
            ProgramInput::Source(bytes) if bytes.len() > wire::MOST_BYTES / 4 => {
                Origin::Opaque { what: "a very large source".into() }
            }
            ProgramInput::Source(bytes) => {
                Origin::Source { text: String::from_utf8_lossy(bytes).into_owned() }
            }
            ProgramInput::Linked(parts) => Origin::Linked { parts: parts.clone() },
            ProgramInput::Opaque(what) => Origin::Opaque { what: (*what).into() },
        }
    }
}

/// The only platform and device that the application sees.
#[derive(Clone, Copy, PartialEq)]
pub struct RealDevice {
    pub platform: Handle,
    pub device: Handle,
}

/// The search for the real device. It starts on first use, since a loader cannot be called while
/// it sets up layers. No lock is held meanwhile, since a starting driver may fork.
#[derive(Clone, Copy, PartialEq)]
pub enum DeviceSearch {
    NotStarted,
    Running,
    Done(Option<RealDevice>),
}
