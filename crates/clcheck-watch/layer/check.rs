//! The check of one call: its objects, the first rule that it breaks, and what becomes of it.

use std::sync::Arc;

use clcheck_opencl::*;

use crate::call_sites::CallSite;
use crate::decisions;
use crate::devices::{self, Device};
use crate::model::{Context, Id, Kind, Object};
use crate::pointers::List;
use crate::protocol::CallResult;
use crate::protocol::rules::{Class, Rule};
use crate::report::{Author, Report, Values};
use crate::state;
use crate::types::{Handle, Hex, Outcome, Status};

pub struct Check {
    pub function: Function,
    /// The context of the call's first object, with that parameter's name.
    context: Option<(Arc<Context>, &'static str)>,
    /// The device that the call is for, if it has just one.
    pub device: Option<Arc<Device>>,
    site: Option<CallSite>,
    /// The first broken rule, with the specification's status.
    broken: Option<(Report, Status)>,
    /// Whether there is nothing more to say of the call's status.
    is_settled: bool,
}

impl Check {
    /// Runs a hook, and reports what the driver has made of the call.
    pub fn run<R: Outcome>(function: Function, hook: impl FnOnce(&mut Self) -> R) -> R {
        decisions::catch_panic(|| {
            let mut check = Self {
                function,
                context: None,
                device: None,
                site: None,
                broken: None,
                is_settled: false,
            };
            let outcome = hook(&mut check);
            check.finish(outcome.status());
            outcome
        })
    }

    fn finish(&mut self, status: Status) {
        match self.broken.take() {
            _ if self.is_settled => {}
            Some((report, status_due)) if status == CL_SUCCESS => {
                report.send(CallResult::Taken { status: status_due })
            }
            Some((report, _)) => report.send(CallResult::Returned { status }),
            None if status == CL_SUCCESS => {}
            None => {
                let name =
                    STATUSES.name(status).map_or(format!("the status {status}"), str::to_owned);
                self.author().report(Rule::Refused, &[&name]).send(CallResult::Returned { status });
            }
        }
    }

    /// Makes the call, unless a rule that it breaks keeps it from the driver.
    pub fn make<R: Outcome>(&mut self, next: impl FnOnce() -> R) -> R {
        match self.refusal() {
            Some(status) => R::failure(status),
            None => next(),
        }
    }

    /// The status to return in the driver's place. Without one, the driver must be called.
    pub fn refusal(&mut self) -> Option<Status> {
        // A call that names no device is allowed if any of the machine's devices has its function.
        let shown = state::overrides().map_or(&[][..], |own| &own.devices).iter().zip(0..);
        let is_meant = |position| {
            self.devices().is_empty() || self.devices().iter().any(|own| own.position == position)
        };
        let versions = shown
            .filter(|(_, position)| is_meant(*position))
            .filter_map(|(own, _)| own.versions)
            .max();
        if let Some((device, platform)) = versions {
            self.require_version(device.into(), platform.into());
        }
        let (report, status) = self.broken.as_ref()?;
        let is_refused = match report.rule.row().class {
            Class::Released => true,
            Class::Overlooked => false,
            _ => versions.is_some(),
        };
        report.send(if is_refused {
            CallResult::Withheld { status: *status }
        } else {
            CallResult::Pending
        });
        self.is_settled |= is_refused;
        is_refused.then_some(*status)
    }

    fn require_version(&mut self, device: i64, platform: i64) {
        let row = FUNCTIONS.iter().find(|(own, _)| *own == self.function);
        let Some(&(_, Since::Core(first))) = row.filter(|_| device < 310) else { return };
        if first <= device {
            return;
        }
        let [first_name, device_name] =
            [first, device].map(|own| format!("{}.{}", own / 100, own / 10 % 10));
        let rule = if first > platform { Rule::TooNew } else { Rule::NewerThanDevice };
        let report = self.author().report(rule, &[&first_name, &device_name]);
        match rule {
            Rule::TooNew => self.broken = Some((report, rule.row().status)),
            _ => report.tell(),
        }
    }

    /// Says that the call's status has been reported, or means nothing.
    pub fn settle(&mut self) {
        self.is_settled = true;
    }

    pub fn is_valid(&self) -> bool {
        self.broken.is_none()
    }

    pub fn site(&mut self) -> CallSite {
        self.site.get_or_insert_with(CallSite::here).clone()
    }

    pub fn author(&mut self) -> Author {
        let device = self.devices().first().cloned();
        Author { function: self.function, site: self.site(), device }
    }

    pub fn context(&self) -> Option<&Arc<Context>> {
        self.context.as_ref().map(|(context, _)| context)
    }

    /// The devices that the call is for; none if that is not known.
    pub fn devices(&self) -> &[Arc<Device>] {
        match (&self.device, self.context()) {
            (None, Some(context)) => &context.devices,
            (device, _) => device.as_slice(),
        }
    }

    /// Notes a broken rule unless `holds`, which it returns.
    pub fn require(&mut self, holds: bool, rule: Rule, values: Values) -> bool {
        self.require_or(rule.row().status, holds, rule, values)
    }

    /// The same, where the specification's status is not the rule's usual one.
    pub fn require_or(&mut self, status: Status, holds: bool, rule: Rule, values: Values) -> bool {
        if !holds {
            self.fail(status, rule, values, []);
        }
        holds
    }

    /// Notes a broken rule, with the places for its labels. Only a dead handle outranks the first.
    pub fn fail<'a>(
        &mut self,
        status: Status,
        rule: Rule,
        values: Values,
        labels: impl IntoIterator<Item = &'a CallSite>,
    ) {
        if self.is_valid() || rule.row().class == Class::Released {
            self.broken = Some((self.author().report(rule, values).labelled(labels), status));
        }
    }

    /// Changes the status of a rule that has been broken since the call `was_valid`.
    pub fn replace_status(&mut self, was_valid: bool, old: Status, new: Status) {
        if let Some((_, status)) =
            self.broken.as_mut().filter(|(_, status)| was_valid && *status == old)
        {
            *status = new;
        }
    }

    /// Requires that a value is as `wanted` says.
    pub fn value(
        &mut self,
        holds: bool,
        name: &str,
        value: impl std::fmt::Display,
        wanted: &str,
    ) -> bool {
        self.require(holds, Rule::BadValue, &[&value, &name, &wanted])
    }

    pub fn not_null(&mut self, is_null: bool, name: &str) -> bool {
        self.require(!is_null, Rule::Null, &[&name])
    }

    /// Requires a list that is null exactly if its count is zero, and returns its items.
    pub fn list<T: Copy>(&mut self, list: List<T>, name: &str, status: Status) -> Vec<T> {
        let state = if list.is_null() { "null" } else { "not null" };
        self.require_or(
            status,
            list.is_consistent(),
            Rule::BadCount,
            &[&list.count(), &name, &state],
        );
        list.to_vec().unwrap_or_default()
    }

    /// The same for a list that must have items.
    pub fn full_list<T: Copy>(&mut self, list: List<T>, name: &str) -> Vec<T> {
        self.not_null(list.is_null(), name);
        self.list(list, name, CL_INVALID_VALUE)
    }

    /// Requires that some device of the call has a capability. `has` is `None` where that is unknown.
    pub fn needs(&mut self, what: &str, has: impl Fn(&Device) -> Option<bool>) -> bool {
        let is_met =
            self.devices().is_empty() || self.devices().iter().any(|own| has(own) != Some(false));
        self.require(is_met, Rule::Lacks, &[&what])
    }

    /// Requires that at most one of some flags is set.
    pub fn exclusive(&mut self, flags: u64, group: u64, names: Constants<u64>) {
        let mut set = names.0.iter().filter(|(_, bit, _)| flags & group & bit != 0);
        if let (Some(first), Some(second)) = (set.next(), set.next()) {
            self.require(false, Rule::ExclusiveFlags, &[&first.0, &second.0]);
        }
    }

    /// Requires that no name is repeated, and that each is among `known` or an extension's.
    pub fn properties(&mut self, names: impl Iterator<Item = u64>, known: &[u32], status: Status) {
        const FIRST_OF_EXTENSIONS: u64 = 0x1096;
        let mut seen = Vec::new();
        for name in names {
            let is_known = name >= FIRST_OF_EXTENSIONS || known.contains(&(name as u32));
            let shown = ENUMERATORS.name(name as u32).map_or(Hex(name).to_string(), str::to_owned);
            self.require_or(status, is_known, Rule::UnknownProperty, &[&shown]);
            self.require_or(status, !seen.contains(&name), Rule::RepeatedProperty, &[&shown]);
            seen.push(name);
        }
    }

    /// Requires a live object of the call's context, and returns its id if the model has it.
    pub fn object(&mut self, handle: Handle, kind: Kind, name: &'static str) -> Option<Id> {
        self.read(handle, kind, name, |id, _| Some(id))
    }

    /// The same, with something read from the object. `read` must not call the driver.
    pub fn read<T>(
        &mut self,
        handle: Handle,
        kind: Kind,
        name: &'static str,
        read: impl FnOnce(Id, &mut Object) -> Option<T>,
    ) -> Option<T> {
        self.read_or(kind.status(), handle, kind, name, read)
    }

    pub fn read_or<T>(
        &mut self,
        status: Status,
        handle: Handle,
        kind: Kind,
        name: &'static str,
        read: impl FnOnce(Id, &mut Object) -> Option<T>,
    ) -> Option<T> {
        let mut model = state::model();
        // An extension's function may have made an object, even where a dead one was.
        let may_be_unseen = model.unseen_kinds.contains(&kind);
        let found = model
            .find(handle)
            .filter(|(_, own)| own.is_alive() || (own.kind == kind && !may_be_unseen));
        let Some((id, object)) = found else {
            self.require_or(status, handle != 0, Rule::NullObject, &[&name, &kind.noun()]);
            let given = format!("{}, which is no live object,", Hex(handle as u64));
            self.require_or(status, may_be_unseen, Rule::BadValue, &[&given, &name, &kind.noun()]);
            return None;
        };
        if !self.require_or(
            status,
            object.kind == kind,
            Rule::BadValue,
            &[&object.kind.noun(), &name, &kind.noun()],
        ) {
            return None;
        }
        if !object.is_alive() {
            self.fail(status, Rule::Released, &[&kind.noun(), &name], object.lifetime());
            return None;
        }
        self.join(object, name);
        if object.is_only_kept() {
            self.author()
                .report(Rule::KeptAlive, &[&kind.noun(), &name])
                .labelled(object.lifetime())
                .tell();
        }
        read(id, object)
    }

    /// Requires that an object has the context of the call's other objects.
    pub fn join(&mut self, object: &Object, name: &'static str) {
        let Some(own) = &object.context else { return };
        let (context, first) = self.context.get_or_insert_with(|| (Arc::clone(own), name));
        let (is_same, first) = (context.id == own.id, *first);
        self.require(is_same, Rule::OtherContext, &[&first, &name]);
    }

    /// Requires a device. The model has only sub-devices, so any other unknown handle may be one.
    pub fn is_device(&mut self, handle: Handle, name: &'static str) -> bool {
        let is_known = state::model()
            .find(handle)
            .is_some_and(|(_, own)| own.is_alive() || own.kind == Kind::Device);
        (handle != 0 && !is_known) || self.object(handle, Kind::Device, name).is_some()
    }

    /// Requires a device of the call's context. `owner` is what the context is known by.
    pub fn own_device(
        &mut self,
        handle: Handle,
        name: &'static str,
        owner: &str,
    ) -> Option<Arc<Device>> {
        let device = self.is_device(handle, name).then(|| devices::get(handle)).flatten()?;
        // Some drivers list a context's sub-devices as their root.
        let is_own =
            self.context().is_none_or(|own| own.devices.iter().any(|own| own.root == device.root));
        self.require(is_own, Rule::OtherDevice, &[&device.name.device, &name, &owner])
            .then_some(device)
    }
}
