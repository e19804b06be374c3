//! Which bytes of a buffer have ever been stored.
//!
//! The host's writes are kept as ranges. A buffer that those do not cover gets a shadow with a byte
//! for each byte, which twins read and mark. The host's ranges are marked there before a launch,
//! from a queue of their own, so a mark may come early but never late.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Launch, Workspace};
use crate::driver::{self, Owned};
use crate::model::memory::Memory;
use crate::pointers::{List, Slot};
use crate::protocol::{Obstacle, Request, Unseen};
use crate::types::Status;
use crate::{decisions, state};

/// Disjoint ranges that do not touch, by their starts.
#[derive(Clone, Default)]
struct Ranges(BTreeMap<usize, usize>);

impl Ranges {
    fn add(&mut self, Range { mut start, mut end }: Range<usize>) {
        while let Some((&own_start, &own_end)) =
            self.0.range(..=end).next_back().filter(|(_, own)| **own >= start)
        {
            self.0.remove(&own_start);
            (start, end) = (start.min(own_start), end.max(own_end));
        }
        self.0.insert(start, end);
    }
}

/// The state of a storage that is not known to be wholly stored.
#[derive(Default)]
pub struct Unstored {
    size: usize,
    written: Ranges,
    /// Those that the shadow may lack.
    unmarked: Ranges,
    /// How often they have changed.
    changes: u64,
    shadow: Option<Arc<Owned>>,
}

impl Unstored {
    pub fn new(size: usize) -> Self {
        Self { size, ..Self::default() }
    }

    /// Notes the host's write. Returns whether the host has now written everything.
    pub fn write(&mut self, rows: impl Iterator<Item = Range<usize>>) -> bool {
        for row in rows {
            self.written.add(row.clone());
            self.unmarked.add(row);
        }
        self.changes += 1;
        self.written.0.get(&0).is_some_and(|end| *end >= self.size)
    }
}

/// Takes all of an object's storage for stored, since something writes it unseen.
pub fn trust(memory: &Memory) {
    if let Some(storage) = state::model().storages.get_mut(&memory.storage) {
        storage.unstored = None;
    }
}

fn with<T>(memory: &Memory, visit: impl FnOnce(&mut Unstored) -> T) -> Option<T> {
    state::model().storages.get_mut(&memory.storage)?.unstored.as_mut().map(visit)
}

/// The shadow of an object's storage with all the host's marks, unless it is wholly stored.
pub(super) fn shadow(
    launch: &Launch,
    workspace: &mut Workspace,
    memory: &Memory,
) -> Result<Option<Arc<Owned>>, Obstacle> {
    // With these, the host may write after this call and still before the launch.
    let is_order_open = {
        let model = state::model();
        model.host.unset_events > 0 || model.has_unseen_commands
    };
    if (is_order_open || state::is_in_callback()) && with(memory, |_| ()).is_some() {
        decisions::tell(Request::Unseen { what: Unseen::StoredBytes });
        trust(memory);
    }
    let Some((size, known, unmarked, changes)) =
        with(memory, |own| (own.size, own.shadow.clone(), own.unmarked.clone(), own.changes))
    else {
        return Ok(None);
    };
    if known.is_some() && unmarked.0.is_empty() {
        return Ok(known);
    }
    let marked = mark(launch, workspace, known, size, &unmarked)
        .map_err(|status| Obstacle::NoRoom { status })?;
    Ok(with(memory, |own| {
        // Another thread may have made a shadow, or added ranges, in the meantime.
        let shadow = Arc::clone(own.shadow.get_or_insert(Arc::clone(&marked)));
        if Arc::ptr_eq(&shadow, &marked) && own.changes == changes {
            own.unmarked = Ranges::default();
        }
        shadow
    }))
}

fn mark(
    launch: &Launch,
    workspace: &mut Workspace,
    known: Option<Arc<Owned>>,
    size: usize,
    ranges: &Ranges,
) -> Result<Arc<Owned>, Status> {
    let [context, device] = launch.context_and_device();
    let queue = match workspace.side_queue.take() {
        Some(queue) => queue,
        None => Owned::new(
            driver::clCreateCommandQueue(context, device, 0),
            driver::clReleaseCommandQueue,
        )?,
    };
    let (queue, size) = (workspace.side_queue.insert(queue).handle, size.next_multiple_of(16));
    let fill = |shadow: &Owned, pattern: &[u8], range| {
        driver::succeeded(driver::fill(
            queue,
            shadow.handle,
            pattern,
            range,
            List::NULL,
            Slot::NULL,
        ))
    };
    let shadow = match known {
        Some(shadow) => shadow,
        None => {
            let shadow = Owned::buffer(context, size)?;
            fill(&shadow, &[0; 16], 0..size)?;
            shadow.into()
        }
    };
    ranges.0.iter().try_for_each(|(start, end)| fill(&shadow, &[1], *start..*end))?;
    driver::succeeded(driver::clFinish(queue)).map(|()| shadow)
}
