//! Programs and their builds.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::protocol::{DeviceId, Origin, Parameter, ProgramId, wire};
use crate::sanitizer::twins::Twins;
use crate::types::Handle;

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
    /// Whether the application has tried to build, compile or link it.
    pub is_tried: bool,
    /// The parameters of the kernels that have been made, by name.
    pub parameters: BTreeMap<String, Arc<[Parameter]>>,
}

pub struct Program {
    pub context: Handle,
    pub input: ProgramInput,
    /// The hash of the binary that it is made from.
    pub binary: Option<u64>,
    pub state: BuildState,
    pub twins: Twins,
}

impl Program {
    pub fn origin(&self) -> Origin {
        if let Some(hash) = self.binary {
            return Origin::Binary { hash };
        }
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
