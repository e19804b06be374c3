//! Telling the command of a broken rule, once for each place.

use std::fmt::Display;
use std::sync::Arc;

use clcheck_opencl::Function;

use crate::call_sites::CallSite;
use crate::devices::Device;
use crate::protocol::rules::{Class, Rule};
use crate::protocol::{CallResult, Request, Violation};
use crate::state;

/// The values for a rule's words. They are formatted only if the rule is broken.
pub type Values<'a> = &'a [&'a dyn Display];

/// Who did something: a call to a function, from a place.
#[derive(Clone)]
pub struct Author {
    pub function: Function,
    pub site: CallSite,
    pub device: Option<Arc<Device>>,
}

/// A broken rule.
#[derive(Clone)]
pub struct Report {
    pub rule: Rule,
    author: Author,
    values: Vec<String>,
    /// The places for the rule's labels.
    others: Vec<CallSite>,
}

impl Author {
    pub fn report(&self, rule: Rule, values: Values) -> Report {
        let values = values.iter().map(ToString::to_string).collect();
        Report { rule, author: self.clone(), values, others: Vec::new() }
    }
}

impl Report {
    #[must_use]
    pub fn labelled<'a>(mut self, sites: impl IntoIterator<Item = &'a CallSite>) -> Self {
        self.others.extend(sites.into_iter().cloned());
        self
    }

    /// Reports what is no reason to refuse a call.
    pub fn tell(&self) {
        self.send(CallResult::Unaffected);
    }

    pub fn send(&self, result: CallResult) {
        let others: Vec<u64> = self.others.iter().map(CallSite::hash).collect();
        let key = state::hash((self.rule, self.author.site.hash(), others));
        if !state::connection().is_first((key, result)) {
            return;
        }
        let device = self.author.device.as_ref().and_then(|device| device.id());
        let violation = |stacks| Violation {
            key,
            function: format!("{:?}", self.author.function),
            rule: self.rule,
            values: self.values.clone(),
            result,
            device,
            stacks,
        };
        let sites = || [&self.author.site].into_iter().chain(&self.others);
        // The lock is kept, so that no thread ends the process while another still sends.
        let mut connection = state::connection();
        // Looking up a stack's lines is slow, and these matter only if the process fails.
        let class = self.rule.row().class;
        if matches!(class, Class::Probe | Class::HeldBack) {
            connection.keep_for_failure(violation(Vec::new()), sites().cloned().collect());
            if class == Class::Probe {
                connection.ask(&Request::Violation { violation: violation(Vec::new()) });
            }
        } else {
            connection.ask(&Request::Violation {
                violation: violation(sites().map(CallSite::text).collect()),
            });
        }
    }
}
