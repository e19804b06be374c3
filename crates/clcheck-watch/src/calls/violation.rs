//! A rule that the layer found broken, as a problem.

use clcheck_device::error_name;
use clcheck_program::Code;
use clcheck_report::{Context, Evidence, Impact, Kind, Problem, Words};

use crate::protocol::CallResult;
use crate::protocol::rules::{Class, Rule};

#[derive(Debug)]
pub(crate) struct BrokenRule {
    pub(crate) function: String,
    pub(crate) rule: Rule,
    pub(crate) values: Vec<String>,
    pub(crate) result: CallResult,
}

impl BrokenRule {
    pub(crate) fn problem(self) -> Problem {
        let evidence = match (self.rule.row().class, self.result) {
            (Class::Released | Class::Race, _) => Evidence::Seen,
            (Class::PossibleRace, _) => Evidence::Suspected,
            (Class::Probe | Class::HeldBack, _) => Evidence::Circumstantial,
            (_, CallResult::Unaffected) => Evidence::Predicted,
            (_, CallResult::Taken { .. }) => Evidence::Tolerated,
            _ => Evidence::Refused,
        };
        Problem::from(self).with(evidence)
    }
}

impl Kind for BrokenRule {
    fn class(&self) -> (Code, Impact) {
        match self.rule.row().class {
            Class::Invalid | Class::Overlooked | Class::Refusal => {
                (Code::InvalidCall, Impact::Breaks)
            }
            Class::Probe => (Code::InvalidCall, Impact::Risk),
            Class::Lacking => (Code::MissingCapability, Impact::Breaks),
            Class::Argument => (Code::ArgumentMismatch, Impact::Breaks),
            Class::TooNew => (Code::ApiVersion, Impact::Breaks),
            Class::NewerThanDevice => (Code::ApiVersion, Impact::Risk),
            Class::Released => (Code::UseAfterRelease, Impact::Breaks),
            Class::KeptAlive => (Code::UseAfterRelease, Impact::Risk),
            Class::Leak => (Code::Leak, Impact::Risk),
            Class::Overcommitted => (Code::LimitExceeded, Impact::Risk),
            Class::Race | Class::PossibleRace => (Code::Unsynchronised, Impact::Breaks),
            Class::HeldBack => (Code::Unsynchronised, Impact::Risk),
        }
    }

    /// Calls from one line that differ only in their numbers are one mistake.
    fn subject(&self) -> Option<String> {
        let names = self
            .values
            .iter()
            .filter(|value| !value.starts_with(|c: char| c.is_ascii_digit() || c == '['));
        Some(format!("{} {:?} {:?}", self.function, self.rule, Vec::from_iter(names)))
    }

    fn words(&self, context: &Context) -> Words {
        let (row, mut values) = (self.rule.row(), self.values.iter().map(String::as_str));
        let device = if context.device.is_empty() { "the device" } else { context.device };
        // The values are the application's text, so they are never searched for a placeholder.
        let mut fill = |template: &str| {
            let mut parts = template.split("{}").map(|part| part.replace("{device}", device));
            let first = parts.next().unwrap_or_default();
            parts.fold(first, |text, part| text + values.next().unwrap_or_default() + &part)
        };
        let message = format!("`{}` {}", self.function, fill(row.words));
        let note = match self.result {
            CallResult::Pending => Some("the driver never returned from this call".into()),
            CallResult::Returned { status } => {
                Some(format!("the driver returned {}", error_name(status)))
            }
            CallResult::Withheld { status } if row.class == Class::Released => Some(format!(
                "the driver was not given it, and the call returned {}",
                error_name(status)
            )),
            CallResult::Taken { status } | CallResult::Withheld { status } => {
                Some(format!("the specification's error is {}", error_name(status)))
            }
            CallResult::Unaffected => None,
        };
        Words { help: row.help.first().map(|help| fill(help)), ..Words::new(message).notes(note) }
    }
}
