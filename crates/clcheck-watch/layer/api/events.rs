//! Events, and the ways in which an application learns that a command has ended.

use super::lifetimes;
use super::prelude::*;
use crate::command::clock_of;
use crate::host_memory;
use crate::model::accesses::open_gate;
use crate::model::order::Clock;
use crate::model::{Event, EventSource, Id};
use crate::pointers::EventNotify;

hooks! {
    clWaitForEvents(events: List<Handle>) -> Status = |check, next| {
        let events = check.full_list(events, "event_list");
        let clock = clock_of(check, &events, "event_list", CL_INVALID_EVENT);
        let status = check.make(next);
        if matches!(status, CL_SUCCESS | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
            host_memory::observe(&clock);
        }
        status
    };
    clCreateUserEvent(context: Handle) -> Created = |check, next| {
        check.object(context, Kind::Context, "context");
        let created = check.make(next);
        state::model().host.unset_events += usize::from(created.handle != 0);
        let event = Event { clock: Clock::of_user_event(), source: EventSource::User };
        lifetimes::track(check, created, Kind::Event, Details::Event(event), None)
    };
    clSetUserEventStatus(event: Handle, status: i32) -> Status = |check, next| set_status(check, event, status, next);
    clSetEventCallback(event: Handle, when: i32, notify: EventNotify, data: Handle) -> Status = |check, next| {
        let found = find(check, event);
        check.not_null(notify.is_null(), "pfn_notify");
        let wanted = "CL_COMPLETE, CL_RUNNING or CL_SUBMITTED";
        check.value(matches!(when, CL_COMPLETE | CL_RUNNING | CL_SUBMITTED), "command_exec_callback_type", when, wanted);
        let Some((id, found)) = found.filter(|_| check.is_valid()) else { return check.make(next) };
        let key = expect_callback(id, move |event, status| {
            if when == CL_COMPLETE {
                host_memory::observe(&found.clock);
            }
            move || notify.call(event, status, data)
        });
        let status = check.make(|| clSetEventCallback(event, when, EventNotify::new(called_back), key as Handle));
        if status != CL_SUCCESS {
            state::model().callbacks.remove(&key);
            end_callback(id);
        }
        status
    };
}

pub fn find(check: &mut Check, event: Handle) -> Option<(Id, Event)> {
    check.read(event, Kind::Event, "event", |id, object| match &object.details {
        Details::Event(event) => Some((id, event.clone())),
        _ => None,
    })
}

fn set_status(
    check: &mut Check,
    event: Handle,
    status: i32,
    next: impl FnOnce() -> Status,
) -> Status {
    let event = find(check, event).map(|(_, event)| event);
    let is_users = event.as_ref().is_none_or(|own| own.source == EventSource::User);
    check.require_or(
        CL_INVALID_EVENT,
        is_users,
        Rule::BadValue,
        &[&"a command's event", &"event", &"a user event"],
    );
    check.value(status <= CL_COMPLETE, "execution_status", status, "CL_COMPLETE or negative");
    let gate = event.map(|own| own.clock.gates().pop());
    check.require(!matches!(gate, Some(None)), Rule::StatusSetTwice, &[]);
    if let Some(status) = check.refusal() {
        return status;
    }
    // This comes first, since the commands may end before the driver returns.
    if let Some(gate) = gate.flatten().filter(|_| check.is_valid()) {
        let mut model = state::model();
        model.host.unset_events = model.host.unset_events.saturating_sub(1);
        open_gate(&gate, status == CL_COMPLETE, &mut model.open_races);
    }
    next()
}

/// Keeps an event alive for a callback. `prepare` runs first, and gives the application's part.
fn expect_callback<F: FnOnce()>(
    event: Id,
    prepare: impl FnOnce(Handle, Status) -> F + Send + 'static,
) -> Id {
    let run = move |handle, status| {
        lifetimes::give_back(handle);
        state::in_callback(|| prepare(handle, status)());
        end_callback(event);
    };
    let mut model = state::model();
    model.host.pending_callbacks += 1;
    model.objects.entry(event).and_modify(|object| object.holders += 1);
    let key = model.new_id();
    model.callbacks.insert(key, Box::new(run));
    drop(model);
    host_memory::let_through(|_| true);
    key
}

fn end_callback(event: Id) {
    let mut model = state::model();
    model.host.pending_callbacks -= 1;
    model.objects.entry(event).and_modify(|object| object.holders -= 1);
    lifetimes::collect(&mut model, event);
}

extern "C" fn called_back(event: Handle, status: Status, key: Handle) {
    let Some(run) = state::model().callbacks.remove(&(key as Id)) else { return };
    decisions::catch_panic(|| run(event, status));
}
