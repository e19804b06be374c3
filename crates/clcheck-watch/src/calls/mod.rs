//! Judges an application's calls: what a device must refuse, and why a driver did refuse.

mod arguments;
mod explain;
mod formats;
mod images;
mod launch;
mod memory;

#[cfg(test)]
mod tests;
mod violation;

use std::sync::Arc;

use clcheck_device::error_name;
use clcheck_frontend::types::basic::{Access, Space};
use clcheck_frontend::{Parameter, ParameterKind, Signature};
use clcheck_judge::Judgement;
use clcheck_opencl::{CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
use clcheck_profile::Profile;
use clcheck_profile::behaviour::Effect;
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::{Site, words};

pub use self::explain::explain;
use self::images::NewImage;
use self::launch::Launch;
pub(crate) use self::violation::BrokenRule;
use crate::protocol::{self, Call, KernelName};

/// The program that a call's kernel is in, as it reads on the device.
pub struct Program<'a> {
    /// One for each part of a linked program; none if its source was not seen.
    pub judgements: Vec<&'a Judgement>,
    /// The oldest language that a part is compiled as.
    pub language: Version,
    /// The options that the application gave for each part.
    pub options: Vec<&'a str>,
}

/// Why a device refuses a call.
#[derive(Debug)]
pub struct Refusal {
    /// It has no place of its own. Its labels point into the kernel.
    pub problem: Problem,
    /// The specification's error code.
    pub status: i32,
    /// Whether the device's driver is known to take the call all the same.
    pub is_overlooked: bool,
}

/// The outcome of one of a call's checks.
type Checked = Result<(), Box<Refusal>>;

/// What the specification makes the device refuse. A value that its profile lacks is not enforced.
pub fn judge(call: &Call, program: Option<&Program>, device: &Profile) -> Option<Refusal> {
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

/// The problem of a call that a device accepts, but that is hardly ever meant or may fail.
/// `knows_limit` says whether the application has asked for the kernel's largest work-group.
pub fn doubt(
    call: &Call,
    program: Option<&Program>,
    device: &Profile,
    knows_limit: bool,
) -> Option<Problem> {
    match call {
        Call::SetArgument { kernel, index, argument } => {
            arguments::doubt(signature(program, kernel)?, *index, *argument)
        }
        Call::Launch { kernel, arguments, global, local, .. } if !knows_limit => {
            Launch::new(kernel, program, arguments, global, local.as_deref()).doubt(device)
        }
        _ => None,
    }
}

/// The largest work-group of a kernel on a device.
pub fn group_limit(
    program: Option<&Program>,
    kernel: &KernelName,
    device: &Profile,
) -> Option<u64> {
    launch::group_limit(signature(program, kernel), device)
}

/// What the layer needs to know of a kernel's parameters.
pub fn parameters(program: &Program, kernel: &KernelName) -> Vec<protocol::Parameter> {
    let describe = |own: &Parameter| protocol::Parameter {
        name: own.name.clone(),
        takes_object: !matches!(
            own.kind,
            ParameterKind::Value { .. }
                | ParameterKind::Unknown
                | ParameterKind::Pointer { space: Space::Local, .. }
        ),
        is_constant: matches!(own.kind, ParameterKind::Pointer { space: Space::Constant, .. }),
        forbidden_flags: match own.kind {
            ParameterKind::Image { access: Access::ReadOnly, .. } => CL_MEM_WRITE_ONLY,
            ParameterKind::Image { access: Access::WriteOnly, .. } => CL_MEM_READ_ONLY,
            _ => 0,
        },
        reads: own.reads,
        writes: own.writes,
    };
    signature(Some(program), kernel).iter().flat_map(|own| &own.parameters).map(describe).collect()
}

fn signature<'a>(program: Option<&Program<'a>>, kernel: &KernelName) -> Option<&'a Signature> {
    program?.judgements.iter().find_map(|judgement| judgement.signature(&kernel.name))
}

/// The problem of a call, with the error code that goes with it.
#[derive(Debug)]
struct WithStatus {
    kind: Arc<dyn Kind>,
    status: i32,
    /// Whether the driver returned that code, or else the specification demands it.
    is_returned: bool,
}

impl Kind for WithStatus {
    fn class(&self) -> (Code, Impact) {
        self.kind.class()
    }

    fn capability(&self) -> Option<&str> {
        self.kind.capability()
    }

    fn subject(&self) -> Option<String> {
        self.kind.subject()
    }

    fn words(&self, context: &Context) -> Words {
        let lead =
            if self.is_returned { "the driver returned" } else { "the specification's error is" };
        self.kind.words(context).note(format!("{lead} {}", error_name(self.status)))
    }
}

fn with_status(problem: Problem, status: i32, is_returned: bool) -> Problem {
    Problem::new(WithStatus { kind: problem.kind, status, is_returned }, problem.site)
}

fn refuse(status: i32, problem: impl Into<Problem>) -> Checked {
    refuse_unless(false, status, problem.into())
}

fn refuse_unless(is_overlooked: bool, status: i32, problem: Problem) -> Checked {
    Err(Box::new(Refusal { problem: with_status(problem, status, false), status, is_overlooked }))
}

fn is_known_for(device: &Profile, effect: Effect) -> bool {
    device.behaviour(effect).is_some()
}

/// Adds a label in the kernel's text.
fn marking(problem: impl Into<Problem>, site: &Site, label: impl Into<String>) -> Problem {
    let mut problem = problem.into();
    problem.site.add_note(site.place.clone(), label);
    problem
}

/// A kernel's name for a message. The application may have given any text.
fn quoted(name: &str) -> String {
    format!("`{}`", words::shorten(name, 80))
}
