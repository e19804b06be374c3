//! Judges an application's calls: what a device must refuse, and why a driver did refuse.

mod arguments;
mod explain;
mod formats;
mod images;
mod launch;
mod memory;
mod status;
#[cfg(test)]
mod tests;

use clcheck_device::error_name;
use clcheck_frontend::Signature;
use clcheck_judge::{Finding, Judgement, Level};
use clcheck_profile::Profile;
use clcheck_profile::behaviour::Effect;
use clcheck_program::{Code, Version};
use clcheck_text::{Site, words};

pub use self::explain::explain;
use self::images::NewImage;
use self::launch::Launch;
use crate::protocol::{Call, KernelName};

/// The device that a call is judged for.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    /// What it can do.
    pub profile: &'a Profile,
    /// What to call it in messages.
    pub title: &'a str,
}

impl Device<'_> {
    fn is_known_for(&self, effect: Effect) -> bool {
        self.profile.behaviour(effect).is_some()
    }
}

/// The program that a call's kernel is in, as it reads on the device.
pub struct Program<'a> {
    /// One for each part of a linked program; none if its source was not seen.
    pub judgements: Vec<&'a Judgement>,
    /// The language that it is compiled as.
    pub language: Version,
    /// The options that the application gave.
    pub options: &'a str,
}

/// Why a device refuses a call.
#[derive(Debug)]
pub struct Refusal {
    /// An error without a place of its own. Its labels point into the kernel.
    pub finding: Finding,
    /// The specification's error code.
    pub status: i32,
    /// Whether the device's driver is known to take the call all the same.
    pub is_overlooked: bool,
}

/// The outcome of one of a call's checks.
type Checked = Result<(), Box<Refusal>>;

/// What the specification makes the device refuse. A value that its profile lacks is not enforced.
pub fn judge(call: &Call, program: Option<&Program>, device: &Device) -> Option<Refusal> {
    let checked = match call {
        Call::CreateKernel { .. } => Ok(()),
        Call::SetArgument { kernel, index, argument } => match signature(program, kernel) {
            Some(signature) => arguments::check(signature, *index, *argument, device),
            None => Ok(()),
        },
        Call::Launch { kernel, arguments, global, local, .. } => {
            Launch::new(kernel, program, arguments, global, local.as_deref()).check(device)
        }
        Call::Buffer { bytes, .. } => memory::check_buffer(*bytes, device),
        Call::Svm { flags, bytes, .. } => memory::check_svm(*flags, *bytes, device),
        Call::Image { kind, order, channel_type, sizes, .. } => {
            NewImage { kind: *kind, format: (*order, *channel_type), sizes }.check(device)
        }
    };
    checked.err().map(|refusal| *refusal)
}

/// A warning about a call that devices accept, but that is hardly ever meant.
pub fn doubt(call: &Call, program: Option<&Program>) -> Option<Finding> {
    let Call::SetArgument { kernel, index, argument } = call else { return None };
    arguments::doubt(signature(program, kernel)?, *index, *argument)
}

fn signature<'a>(program: Option<&Program<'a>>, kernel: &KernelName) -> Option<&'a Signature> {
    program?.judgements.iter().find_map(|judgement| judgement.signature(&kernel.name))
}

fn error(code: Code, message: String) -> Finding {
    Finding::new(code, Level::Error, message)
}

fn refuse(status: i32, finding: Finding) -> Checked {
    refuse_unless(false, status, finding)
}

fn refuse_unless(is_overlooked: bool, status: i32, finding: Finding) -> Checked {
    let finding = finding.note(format!("the specification's error is {}", error_name(status)));
    Err(Box::new(Refusal { finding, status, is_overlooked }))
}

/// Adds a label in the kernel's text.
fn marking(mut finding: Finding, site: &Site, label: impl Into<String>) -> Finding {
    finding.site.add_note(site.place.clone(), label);
    finding
}

/// A kernel's name for a message. The application may have given any text.
fn quoted(name: &str) -> String {
    format!("`{}`", words::shorten(name, 80))
}
