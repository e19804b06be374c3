//! A command on its way into a queue: its wait list, the memory that it uses, and its event.

use std::sync::Arc;

use clcheck_opencl::*;

use crate::check::Check;
use crate::fingerprint::{Change, Fingerprint, Pages};
use crate::host_memory::{self, HeldRead, Transfer};
use crate::model::accesses::{Access, Use};
use crate::model::memory::{Memory, Shape, Storage};
use crate::model::order::{Clock, Role};
use crate::model::region::Region;
use crate::model::{Details, Event, EventSource, Id, Kind, Model, Object};
use crate::pointers::{List, Slot};
use crate::protocol::rules::Rule;
use crate::report::{Author, Values};
use crate::types::{Handle, Outcome, Status};
use crate::{driver, state};

pub struct Command<'a> {
    pub check: &'a mut Check,
    queue: Option<Id>,
    /// What it waits for.
    clock: Clock,
    event: Slot<'a, Handle>,
    pub role: Role,
    pub blocks: bool,
    /// The type to report for its event, if the driver gets another command in its place.
    pub shown_type: Option<u32>,
    /// Whether it is a map or an unmap, which may meet other mappings.
    pub is_mapping: bool,
    uses: Vec<(Arc<Memory>, Use)>,
    host: Option<(Use, Option<Fingerprint>)>,
    held: Option<Arc<HeldRead>>,
}

/// All that the events of a list follow. It requires them to be live events of the call's context.
pub fn clock_of(check: &mut Check, events: &[Handle], name: &'static str, status: Status) -> Clock {
    let mut clock = Clock::default();
    for &event in events {
        check.read_or(status, event, Kind::Event, name, |_, object| {
            let Details::Event(event) = &object.details else { return None };
            clock.join(&event.clock);
            Some(())
        });
    }
    clock
}

impl<'a> Command<'a> {
    pub fn new(
        check: &'a mut Check,
        queue: Handle,
        waits: List<Handle>,
        event: Slot<'a, Handle>,
    ) -> Self {
        let found =
            check.read(queue, Kind::Queue, "command_queue", |id, object| match &object.details {
                Details::Queue(queue) => Some((id, queue.device.clone(), queue.properties)),
                _ => None,
            });
        let (queue, properties) = found.map_or((None, 0), |(id, device, properties)| {
            check.device = device;
            (Some(id), properties)
        });
        let values: Values = &[&"a queue on the device", &"command_queue", &"a queue on the host"];
        check.require_or(
            CL_INVALID_COMMAND_QUEUE,
            properties & CL_QUEUE_ON_DEVICE == 0,
            Rule::BadValue,
            values,
        );
        let waits = check.list(waits, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST);
        let clock = clock_of(check, &waits, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST);
        let is_in_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
        let role = Role { follows_all: is_in_order, is_barrier: false };
        Self {
            check,
            queue,
            clock,
            event,
            role,
            blocks: false,
            shown_type: None,
            is_mapping: false,
            uses: Vec::new(),
            host: None,
            held: None,
        }
    }

    /// Notes a use of a memory object. Its region counts from the object's own first byte.
    pub fn uses(&mut self, memory: &Arc<Memory>, what: Use) {
        if memory.shape == Shape::SubBuffer
            && let Some(alignment) = self.check.device.as_ref().map(|own| own.alignment())
        {
            self.check.require(
                memory.origin.is_multiple_of(alignment),
                Rule::Misaligned,
                &[&memory.origin, &alignment],
            );
        }
        self.uses
            .push((Arc::clone(memory), Use { region: what.region.shifted(memory.origin), ..what }));
    }

    /// Requires that the two regions of a copy do not overlap.
    pub fn require_apart(&mut self) {
        if let [(from_memory, from), (to_memory, to)] = &self.uses[..]
            && self.check.is_valid()
            && from_memory.storage == to_memory.storage
            && from.region.overlap(&to.region).is_some()
        {
            let (from, to) = (from.region, to.region);
            self.check.require(
                false,
                Rule::CopyOverlap,
                &[&from.start, &from.end(), &to.start, &to.end()],
            );
        }
    }

    /// Enqueues a transfer from or to host memory. `next` takes the address and the event's slot.
    pub fn transfer(
        mut self,
        host: Region,
        is_read: bool,
        blocks: u32,
        next: impl FnOnce(Handle, Slot<Handle>) -> Status,
    ) -> Status {
        self.check.not_null(host.start == 0, "ptr");
        let event = self.event;
        if !self.check.is_valid() || self.queue.is_none() {
            self.blocks = blocks != 0;
            return self.submit(|| next(host.start, event));
        }
        host_memory::let_through_into(&host);
        let (is_watched, is_held) = {
            let mut model = state::model();
            let has_destructor = |own: &(Arc<Memory>, Use)| {
                model.storages.get(&own.0.storage).is_some_and(|own| own.has_destructor)
            };
            let is_watched = blocks == 0
                && !model.has_unseen_commands
                && !self.uses.iter().any(has_destructor)
                && model.host.is_private(&host);
            if is_read {
                model.host.excuse(&host);
            }
            (is_watched, is_watched && is_read && model.host.may_hold())
        };
        let fingerprint = is_watched.then(|| Fingerprint::take(host.bounds(), state::holds_back()));
        (self.blocks, self.host) = (blocks != 0, Some((Use::exact(host, is_read), fingerprint)));
        if !is_held {
            return self.submit(|| next(host.start, event));
        }
        self.prepare();
        let (mut data, mut own_event) = (vec![0; host.bounds().len()], 0);
        let status =
            self.check.make(|| next(data.as_mut_ptr() as Handle, Slot::new(&mut own_event)));
        if status == CL_SUCCESS {
            if !event.is_null() {
                driver::clRetainEvent(own_event);
                event.write(own_event);
            }
            self.held = Some(Arc::new(HeldRead { data, event: own_event }));
        }
        self.finish(status)
    }

    pub fn submit<R: Outcome>(self, next: impl FnOnce() -> R) -> R {
        self.submit_with(|check| check.make(next))
    }

    /// The same, where `make` decides whether the driver is called.
    pub fn submit_with<R: Outcome>(mut self, make: impl FnOnce(&mut Check) -> R) -> R {
        self.prepare();
        let outcome = make(self.check);
        self.finish(outcome)
    }

    /// Looks at the host's memory and the mappings, before the driver can touch either.
    fn prepare(&mut self) {
        if !self.check.is_valid() {
            self.uses.clear();
        }
        if self.uses.is_empty() {
            return;
        }
        let (author, model) = (self.check.author(), state::model());
        // A user event or an unseen command may put this command before a map, or after an unmap.
        let is_order_known = model.host.unset_events == 0 && !model.has_unseen_commands;
        for (memory, what) in self.uses.iter().filter(|_| is_order_known) {
            let Some(storage) = model.storages.get(&memory.storage) else { continue };
            if !self.is_mapping {
                report_mappings(storage, what, &author);
            }
            // A transfer into the buffer is how the host may announce a change.
            let is_compared = what.reads && !self.is_mapping && storage.mappings.is_empty();
            let Some(host) = &storage.host else { continue };
            let (rule, how) = match host
                .fingerprint
                .change(host.is_settled && is_compared, &mut Pages::default())
            {
                None => continue,
                Some(Change::Unmapped) => (Rule::HostPointerGone, ""),
                Some(Change::Altered) => (Rule::HostPointerChanged, "changed or freed"),
                Some(Change::MayBeFreed) => (Rule::HostPointerChanged, "freed or changed"),
            };
            author.report(rule, &[&how]).labelled([&host.made]).tell();
        }
    }

    fn finish<R: Outcome>(mut self, outcome: R) -> R {
        let status = outcome.status();
        if status == CL_SUCCESS {
            self.record(&mut state::model());
        }
        if self.blocks
            && matches!(status, CL_SUCCESS | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        {
            host_memory::observe(&self.clock);
        }
        outcome
    }

    fn record(&mut self, model: &mut Model) {
        let author = self.check.author();
        let (stamp, is_profiled) = match self.queue.and_then(|id| model.details(id)) {
            Some(Details::Queue(queue)) => (
                Some(queue.order.enqueue(&mut self.clock, self.role)),
                queue.properties & CL_QUEUE_PROFILING_ENABLE != 0,
            ),
            _ => (None, true),
        };
        if let Some(handle) = self.event.read() {
            let source = EventSource::Command { is_profiled, shown_type: self.shown_type };
            let details = Details::Event(Event { clock: self.clock.clone(), source });
            model.add(
                handle,
                Object::new(
                    Kind::Event,
                    author.clone(),
                    self.check.context().cloned(),
                    details,
                    self.queue,
                ),
            );
        }
        model.has_unseen_commands |= stamp.is_none();
        let Some(stamp) = stamp else { return };
        let gates = self.clock.gates();
        let access = |what| Access {
            what,
            stamp: stamp.clone(),
            gates: gates.clone(),
            author: author.clone(),
        };
        let mut has_destructor = false;
        for (memory, what) in &self.uses {
            let Some(storage) = model.storages.get_mut(&memory.storage) else { continue };
            has_destructor |= storage.has_destructor;
            note_use(storage, memory, what, &author);
            if memory.allows_races() || model.has_unseen_commands {
                continue;
            }
            storage.accesses.add(
                access(*what),
                &self.clock,
                memory.shape.noun(),
                &mut model.open_races,
            );
        }
        if let Some((what, fingerprint)) = self.host.take() {
            let access = access(what);
            if !model.has_unseen_commands {
                model.host.compare(&access, &self.clock, &mut model.open_races);
            }
            let needs_wait = what.writes
                && !has_destructor
                && !model.has_unseen_commands
                && !model.host.is_open_to_kernels;
            let context = self.check.context().map(|own| own.id);
            if !self.blocks {
                model.host.add(Transfer {
                    access,
                    context,
                    fingerprint,
                    held: self.held.take(),
                    needs_wait,
                });
            }
        }
    }
}

fn report_mappings(storage: &Storage, what: &Use, author: &Author) {
    for mapping in &storage.mappings {
        if (mapping.writes || what.writes) && mapping.region.overlap(&what.region).is_some() {
            let rule = if what.is_exact { Rule::UsesMapped } else { Rule::MayUseMapped };
            let purpose = if mapping.writes { "writing" } else { "reading" };
            author.report(rule, &[&what.verb(), &purpose]).labelled([&mapping.site]).tell();
        }
    }
}

/// Follows a kernel's result in a host-pointer object, until something reads it.
fn note_use(storage: &mut Storage, memory: &Memory, what: &Use, author: &Author) {
    storage.unstored.take_if(|own| what.writes && what.is_exact && own.write(what.region.rows()));
    let Some(host) = &mut storage.host else { return };
    host.is_settled &= !what.writes;
    if let Some(writer) = host.unread_result.take()
        && what.is_exact
        && memory.copied_from.is_some()
    {
        writer.report(Rule::OwnCopy, &[]).labelled([&author.site]).tell();
    }
    if what.writes && !what.is_exact {
        host.unread_result = Some(author.clone());
    }
}
