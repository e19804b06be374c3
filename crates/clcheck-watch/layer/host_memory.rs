//! The host's memory in transfers that do not block, from the call until the application waits.
//!
//! A read is held back by giving the driver memory of the layer's own, which is copied to the
//! application's when that learns of the read's end. The driver itself is never held up, so nothing
//! can hang. A read is held back only if it ends without the application's help, and it is let
//! through before anything but the application could use its data.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use clcheck_opencl::*;

use crate::call_sites::CallSite;
use crate::fingerprint::{Change, Fingerprint, Pages};
use crate::model::Id;
use crate::model::accesses::{Access, OpenRace};
use crate::model::order::Clock;
use crate::model::region::Region;
use crate::pointers::List;
use crate::protocol::rules::Rule;
use crate::types::Handle;
use crate::{driver, os, state};

/// How many transfers are followed at once. The oldest gives way.
const MOST_TRANSFERS: usize = 128;

/// The data of a read that is held back, and the layer's reference to its event.
pub struct HeldRead {
    pub data: Vec<u8>,
    pub event: Handle,
}

/// The last reference is never dropped under a lock.
impl Drop for HeldRead {
    fn drop(&mut self) {
        driver::clReleaseEvent(self.event);
    }
}

pub struct Transfer {
    /// Its use of the host's memory.
    pub access: Access,
    pub context: Option<Id>,
    /// The memory at the call, unless something other than the host may change it.
    pub fingerprint: Option<Fingerprint>,
    pub held: Option<Arc<HeldRead>>,
    /// Whether the application must wait for it to get its data.
    pub needs_wait: bool,
}

#[derive(Default)]
pub struct HostMemory {
    transfers: VecDeque<Transfer>,
    /// The reads that gave way, and may still change any memory.
    forgotten: Clock,
    /// How many mappings and host pointers have each range. Commands may use those by themselves.
    shared: BTreeMap<(usize, usize), usize>,
    longest_shared: usize,
    /// The user events that are not set. They let the host act between a call and its transfer.
    pub unset_events: usize,
    pub pending_callbacks: usize,
    /// Whether kernels may use any host memory, or signal the host through it.
    pub is_open_to_kernels: bool,
}

impl HostMemory {
    /// Whether only the host and one new transfer can use some memory.
    pub fn is_private(&self, region: &Region) -> bool {
        let Range { start, end } = region.bounds();
        let mut near = self.shared.range((start.saturating_sub(self.longest_shared), 0)..(end, 0));
        let is_changed = |own: &Transfer| {
            own.access.what.writes && own.access.what.region.overlap(region).is_some()
        };
        region.is_span()
            && start < end
            && self.unset_events == 0
            && !self.is_open_to_kernels
            && self.forgotten.is_done()
            && !near.any(|((_, own_end), _)| *own_end > start)
            && !self.transfers.iter().any(is_changed)
    }

    /// Notes that something other than the host may change some memory.
    pub fn excuse(&mut self, region: &Region) {
        for transfer in
            self.transfers.iter_mut().filter(|own| own.access.what.region.overlap(region).is_some())
        {
            transfer.fingerprint = None;
        }
    }

    pub fn share(&mut self, range: &Range<usize>) {
        self.excuse(&Region::span(range.start, range.len()));
        self.longest_shared = self.longest_shared.max(range.len());
        *self.shared.entry((range.start, range.end)).or_default() += 1;
    }

    pub fn unshare(&mut self, range: &Range<usize>) {
        if let Some(count) =
            self.shared.remove(&(range.start, range.end)).filter(|count| *count > 1)
        {
            self.shared.insert((range.start, range.end), count - 1);
        }
    }

    /// Stops judging the transfers so far, since the application may learn of their end unseen.
    pub fn trust_all(&mut self) {
        for transfer in &mut self.transfers {
            (transfer.fingerprint, transfer.needs_wait) = (None, false);
        }
    }

    /// Reports the races of a new transfer with the pending ones.
    pub fn compare(&self, access: &Access, clock: &Clock, open: &mut Vec<OpenRace>) {
        for earlier in &self.transfers {
            access.compare(clock, &earlier.access, "host memory", open);
        }
    }

    pub fn add(&mut self, transfer: Transfer) {
        // One that is held back stays, which `may_hold` keeps to a few.
        if self.transfers.len() >= MOST_TRANSFERS
            && let Some(index) = self.transfers.iter().position(|own| own.held.is_none())
            && let Some(oldest) = self.transfers.remove(index)
            && oldest.access.what.writes
        {
            self.forgotten.add(&oldest.access.stamp);
            self.forgotten.join(&Clock::default());
        }
        self.transfers.push_back(transfer);
    }

    /// Whether a read into private memory may be held back. A callback must never wait for a read.
    pub fn may_hold(&self) -> bool {
        let held = || self.transfers.iter().filter(|own| own.held.is_some()).count();
        state::holds_back() && self.pending_callbacks == 0 && held() < MOST_TRANSFERS / 2
    }

    /// Reports the reads that can no longer be waited for: those of a context, or else all.
    pub fn report_end(&mut self, context: Option<Id>) {
        let is_ended = |own: &Transfer| context.is_none() || own.context == context;
        let (ended, rest): (VecDeque<_>, _) =
            std::mem::take(&mut self.transfers).into_iter().partition(is_ended);
        self.transfers = rest;
        for transfer in ended {
            if transfer.needs_wait && !transfer.access.stamp.is_done() {
                transfer.access.author.report(Rule::NeverWaitedFor, &[]).tell();
            }
            // The driver may still write there.
            std::mem::forget(transfer.held);
        }
    }
}

impl Transfer {
    /// Reports what the host has done to the memory, and returns whether it is as it was.
    fn verify(&mut self, is_settled: bool, pages: &mut Pages) -> bool {
        let Some(change) = self.fingerprint.take().and_then(|own| own.change(is_settled, pages))
        else {
            return true;
        };
        let rule =
            if change == Change::MayBeFreed { Rule::HostMayBeFreed } else { Rule::HostChanged };
        let how = if change == Change::Altered { "changed or freed" } else { "freed" };
        self.access.author.report(rule, &[&how]).labelled([&CallSite::here()]).tell();
        false
    }
}

/// Gives the application the data of some reads that are held back.
pub fn let_through(is_due: impl Fn(&Transfer) -> bool) {
    if !state::holds_back() {
        return;
    }
    let due: Vec<_> = state::model()
        .host
        .transfers
        .iter()
        .filter(|own| is_due(own))
        .filter_map(|own| own.held.clone())
        .collect();
    for read in &due {
        let is_complete = driver::clWaitForEvents(List::new(&[read.event])) == CL_SUCCESS;
        // The copy is made under the lock, so that no other thread's wait returns before it.
        let mut model = state::model();
        let is_it =
            |own: &&mut Transfer| own.held.as_ref().is_some_and(|held| Arc::ptr_eq(held, read));
        let Some(transfer) = model.host.transfers.iter_mut().find(is_it) else { continue };
        transfer.held = None;
        if transfer.verify(true, &mut Pages::default()) && is_complete {
            os::write_host_memory(transfer.access.what.region.start, &read.data);
            if transfer.access.stamp.is_done() {
                transfer
                    .access
                    .author
                    .report(Rule::HeldBack, &[])
                    .labelled([&CallSite::here()])
                    .tell();
            }
        }
    }
}

/// Lets the reads into some memory through, before a command uses that memory.
pub fn let_through_into(region: &Region) {
    let_through(|own| own.access.what.region.overlap(region).is_some());
}

/// Stops following host memory, since kernels may now use any of it.
pub fn open_to_kernels() {
    state::model().host.is_open_to_kernels = true;
    let_through(|_| true);
    state::model().host.trust_all();
}

/// Notes that the application has learnt of the end of all that a clock has.
pub fn observe(clock: &Clock) {
    clock.mark_done();
    if state::sanitizes() {
        crate::sanitizer::logs::collect();
    }
    let_through(|own| own.access.stamp.is_done());
    let mut pages = Pages::default();
    state::model().host.transfers.retain_mut(|transfer| {
        let is_over = transfer.held.is_none() && transfer.access.stamp.is_done();
        if is_over {
            transfer.verify(!transfer.access.what.writes, &mut pages);
        }
        !is_over
    });
}
