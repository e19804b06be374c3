//! The memory that a twin uses during one launch, and the arguments that describe it.
//!
//! One buffer has the log, the slabs for the groups that run at one time, and the cells of the
//! buffers that the launch may write. A queue keeps it for its next launch.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use clcheck_opencl::*;

use super::{Launch, stored};
use crate::driver::{self, Owned};
use crate::model::Id;
use crate::model::kernel::Value;
use crate::model::memory::{Memory, Shape};
use crate::pointers::List;
use crate::protocol::{Obstacle, Pointee, TwinLayout};
use crate::state;
use crate::types::Handle;

/// The flags of an origin, as the twin's checks have them.
const READ_ONLY: usize = 1 << 20;
const WRITE_ONLY: usize = 1 << 21;

/// How many groups a compute unit may run at one time, on a CPU and elsewhere.
const GROUPS_PER_UNIT: [u64; 2] = [4, 32];

/// What a queue keeps from one launch to the next.
#[derive(Default)]
pub struct Workspace {
    /// With its words.
    buffer: Option<(Owned, usize)>,
    /// The event of the last command that uses the buffer.
    pub(super) last_use: Option<Arc<Owned>>,
    /// A queue that never waits for the application's commands.
    pub(super) side_queue: Option<Owned>,
}

/// An argument that a twin has beyond its kernel's.
pub struct Added {
    pub bytes: Vec<u8>,
    /// The buffer that it names, which another thread may let go of before the launch.
    _kept: Option<Arc<Owned>>,
}

impl Added {
    fn buffer(handle: Handle, kept: Option<Arc<Owned>>) -> Self {
        Self { bytes: handle.to_ne_bytes().into(), _kept: kept }
    }

    fn numbers(numbers: [usize; 4]) -> Result<Self, Obstacle> {
        let word = |own| u32::try_from(own).map(u32::to_ne_bytes).map_err(|_| Obstacle::TooLarge);
        Ok(Self {
            bytes: numbers.into_iter().map(word).collect::<Result<Vec<_>, _>>()?.concat(),
            _kept: None,
        })
    }
}

impl Workspace {
    /// Returns the scratch buffer, the event after which it is clear, and the twin's added arguments.
    pub(super) fn prepare(
        &mut self,
        launch: &Launch,
        layout: &TwinLayout,
    ) -> Result<(Handle, Owned, Vec<Added>), Obstacle> {
        let (mut local_bytes, mut local_starts) =
            (layout.local_bytes.unwrap_or(0) as usize, BTreeMap::new());
        for (index, given) in launch.kernel.arguments.iter().enumerate() {
            if let (Some(Pointee::Local), Some(Value::Size(size))) =
                (layout.pointees.get(index), &given.value)
            {
                local_starts.insert(index, (local_bytes, *size));
                local_bytes = local_bytes.saturating_add(size.next_multiple_of(4));
            }
        }
        let slabs = if layout.local_bytes.is_some() { slab_count(launch) } else { 0 };
        let owners = (layout.fixed_words as usize).next_multiple_of(layout.slot_words as usize);
        let first_slab = owners + slabs * layout.slot_words as usize;
        let slab_words = (layout.vote_words as usize + (local_bytes >> layout.local_shift))
            .next_multiple_of(layout.slot_words as usize);
        let mut words = first_slab + slabs * slab_words;
        let mut cells = BTreeMap::new();
        for (storage, bytes) in written_bytes(launch) {
            cells.insert(storage, (words, bytes.start));
            words += (bytes.len() >> layout.global_shift) + 1;
        }

        let mut added = vec![Added::numbers([slabs, owners, first_slab, slab_words])?];
        for (index, pointee) in
            layout.pointees.iter().enumerate().filter(|(_, own)| **own != Pointee::None)
        {
            if *pointee == Pointee::Local {
                let (start, size) = local_starts.get(&index).ok_or(Obstacle::UnknownArgument)?;
                added.push(Added::numbers([*size, 0, *start, 0])?);
                continue;
            }
            let memory = launch.memories.iter().find(|(own, _)| *own == index).map(|(_, own)| own);
            let value = launch.kernel.arguments.get(index).and_then(|own| own.value.as_ref());
            let Some(memory) = memory.filter(|own| own.shape != Shape::Unknown) else {
                value.filter(|own| own.is_null()).ok_or(Obstacle::UnknownArgument)?;
                added.extend([Added::numbers([0; 4])?, Added::buffer(0, None)]);
                continue;
            };
            let shadow = stored::shadow(launch, self, memory)?;
            let offset = match value {
                Some(Value::Svm(address)) => address - memory.handle,
                _ => shadow.as_ref().map_or(0, |_| memory.origin),
            };
            let first_cell = cells.get(&memory.storage).map_or(0, |(first, start)| {
                first + ((memory.origin - start) >> layout.global_shift)
            });
            added.push(Added::numbers([memory.size, offset, first_cell, flags(memory)])?);
            added.push(Added::buffer(shadow.as_ref().map_or(0, |own| own.handle), shadow));
        }
        let (buffer, cleared) = self
            .clear(launch, words.next_multiple_of(4))
            .map_err(|status| Obstacle::NoRoom { status })?;
        added.insert(0, Added::buffer(buffer, None));
        Ok((buffer, cleared, added))
    }

    fn clear(&mut self, launch: &Launch, words: usize) -> Result<(Handle, Owned), i32> {
        // The last launch may be waiting for a user event that the application sets only after this one.
        let may_wait = state::model().host.unset_events == 0;
        let buffer = match self.buffer.take().filter(|(_, own)| *own >= words && may_wait) {
            Some(kept) => kept,
            None => {
                self.last_use = None;
                (Owned::buffer(launch.context_and_device()[0], 4 * words)?, words)
            }
        };
        let (handle, last_use) =
            (self.buffer.insert(buffer).0.handle, self.last_use.as_ref().map(|own| [own.handle]));
        let waits = last_use.as_ref().map_or(List::NULL, |own| List::new(own));
        Ok((
            handle,
            Owned::event(|event| {
                driver::fill(launch.queue, handle, &[0; 16], 0..4 * words, waits, event)
            })?,
        ))
    }
}

fn slab_count(launch: &Launch) -> usize {
    let ask =
        |query| driver::number(driver::clGetDeviceInfo, launch.device.root, query).unwrap_or(1);
    let is_cpu = ask(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU != 0;
    (ask(CL_DEVICE_MAX_COMPUTE_UNITS).max(1) * GROUPS_PER_UNIT[usize::from(!is_cpu)]) as usize
}

/// For each storage that the launch may write, the bytes that any of its arguments have.
fn written_bytes(launch: &Launch) -> BTreeMap<Id, Range<usize>> {
    let buffers = || {
        launch
            .memories
            .iter()
            .filter(|(_, own)| matches!(own.shape, Shape::Buffer | Shape::SubBuffer | Shape::Svm))
    };
    let written = buffers().filter(|(index, _)| launch.writes(*index));
    let mut bytes: BTreeMap<_, _> =
        written.map(|(_, own)| (own.storage, own.origin..own.origin)).collect();
    for (_, memory) in buffers() {
        if let Some(all) = bytes.get_mut(&memory.storage) {
            *all = all.start.min(memory.origin)..all.end.max(memory.origin + memory.size);
        }
    }
    bytes
}

fn flags(memory: &Memory) -> usize {
    let flag = |own, bit| if memory.flags & own != 0 { bit } else { 0 };
    flag(CL_MEM_READ_ONLY, READ_ONLY) | flag(CL_MEM_WRITE_ONLY, WRITE_ONLY)
}
