//! Judges an application's calls: what a device must refuse, and why a driver did refuse.

use clcheck_judge::{Finding, Judgement, Level, Profile};
use clcheck_program::{Code, Version};

use crate::protocol::Call;

/// The device that a call is judged for.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    /// What it can do.
    pub profile: &'a Profile,
    /// What to call it in messages.
    pub title: &'a str,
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
}

/// What the specification makes the device refuse. A value that its profile lacks is not enforced.
pub fn judge(call: &Call, _program: Option<&Program>, device: &Device) -> Option<Refusal> {
    let Call::Launch { local: Some(local), .. } = call else { return None };
    let limit = clcheck_frontend::Limit::WorkGroupSize;
    let most = device.profile.limit_for_kernels(limit)?;
    let size = local.iter().fold(1u64, |size, side| size.saturating_mul(*side));
    if size <= most {
        return None;
    }
    let message =
        format!("this launch has {size} {}; {} allows {most}", limit.noun(), device.title);
    let finding = Finding::new(Code::LimitExceeded, Level::Error, message).about(limit.key());
    Some(Refusal { finding, status: -54 })
}

/// The finding for a call that a driver refused with `status`, although [`judge`] had no objection.
pub fn explain(
    call: &Call,
    _program: Option<&Program>,
    _device: &Device,
    status: i32,
) -> Option<Finding> {
    let (Call::CreateKernel { kernel }, -46) = (call, status) else { return None };
    let message = format!("the program has no kernel `{}`", kernel.name);
    Some(Finding::new(Code::UnknownKernel, Level::Error, message))
}
