//! Asking the command about the calls that need a profile or a kernel's source.
//!
//! Every limit is an upper bound. So a call is first screened with its sizes rounded up, and that
//! answer holds for all the calls that round to the same. Only a call near a limit, or past it, is
//! asked about by itself.

use std::panic::{AssertUnwindSafe, catch_unwind};

use clcheck_opencl::*;

use crate::call_sites::CallSite;
use crate::check::Check;
use crate::protocol::{Argument, Call, Decision, Request, Unseen};
use crate::state;
use crate::types::{Outcome, Status};

/// Keeps a panic from reaching the application as anything but a failed call.
pub fn catch_panic<R: Outcome>(hook: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(hook)).unwrap_or_else(|_| {
        // A second panic has been printed like the first, and cannot be reported.
        let _ = catch_unwind(|| tell(Request::Unseen { what: Unseen::Panic }));
        R::failure(CL_OUT_OF_HOST_MEMORY)
    })
}

/// Makes a call that breaks no rule unless the command refuses it, and reports the driver's refusal.
pub fn make<R: Outcome>(check: &mut Check, call: impl Fn() -> Call, next: impl FnOnce() -> R) -> R {
    if let Some(status) = check.refusal() {
        return R::failure(status);
    }
    if !check.is_valid() {
        return next();
    }
    check.settle();
    if decide(&Request::Screen { call: rounded(call()) }).refusal.is_some()
        && let Some(status) = obey(decide(&Request::Call { call: call() }))
    {
        return R::failure(status);
    }
    let outcome = next();
    if outcome.status() != CL_SUCCESS {
        report(check, call(), outcome.status());
    }
    outcome
}

/// Tells the command that the driver has refused a call.
pub fn report(check: &mut Check, call: Call, status: Status) {
    check.settle();
    obey(decide(&Request::Refused { function: format!("{:?}", check.function), call, status }));
}

/// Tells the command of a call to a function that the table of drivers' bugs names.
pub fn risky(check: &Check, bytes: usize) {
    if let Some(device) = check.devices().first().and_then(|own| own.id()) {
        let bytes = bytes.checked_ilog2().map_or(0, |bit| 1 << bit);
        obey(decide(&Request::Risky { function: format!("{:?}", check.function), device, bytes }));
    }
}

/// A call that is refused whenever this one is, and that many calls share.
fn rounded(mut call: Call) -> Call {
    let coarsely = |size: &mut u64| {
        if *size > 0 {
            *size = size.checked_next_power_of_two().unwrap_or(u64::MAX);
        }
    };
    let round = |argument: &mut Argument| match argument {
        Argument::Buffer { bytes } => coarsely(bytes),
        // Kernels often come close to the limit on local memory, so four bits of this size are kept.
        Argument::Size { bytes } => {
            let step = 1 << (u64::BITS - bytes.leading_zeros()).saturating_sub(4);
            *bytes = bytes.checked_next_multiple_of(step).unwrap_or(u64::MAX);
        }
        _ => {}
    };
    match &mut call {
        Call::CreateKernel { .. } => {}
        Call::SetArgument { argument, .. } => round(argument),
        Call::Buffer { bytes, .. } | Call::Svm { bytes, .. } => coarsely(bytes),
        Call::Image { sizes, .. } => sizes.iter_mut().for_each(coarsely),
        Call::Launch { arguments, global, local, .. } => {
            arguments.iter_mut().for_each(round);
            // What matters of a global size is whether it is empty, too wide or uneven.
            for (axis, size) in
                global.iter_mut().enumerate().filter(|(_, size)| (1..1 << 32).contains(&**size))
            {
                let group =
                    local.as_ref().and_then(|own| own.get(axis)).map_or(1, |own| *own.max(&1));
                *size = group.saturating_add(u64::from(*size % group != 0));
            }
        }
    }
    call
}

/// Tells the command of a call that could not be described, if the driver has accepted it.
pub fn unchecked<R: Outcome>(what: Unseen, outcome: R) -> R {
    if outcome.status() == CL_SUCCESS {
        tell(Request::Unseen { what });
    }
    outcome
}

/// Sends a request that needs no answer, unless it has been sent.
pub fn tell(request: Request) {
    decide(&request);
}

fn decide(request: &Request) -> Decision {
    state::connection().decide(request)
}

/// Sends a backtrace if the command wants it. Returns the status to refuse the call with, if any.
pub fn obey(decision: Decision) -> Option<Status> {
    if let Some(call_site) = decision.call_site {
        let site = CallSite::here();
        // The lock is kept, so that no thread ends the process while another still sends.
        let mut connection = state::connection();
        if connection.is_first((site.hash(), call_site)) {
            connection.ask(&Request::Backtrace { call_site, text: site.text() });
        }
    }
    decision.refusal
}
