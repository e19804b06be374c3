//! Asking the command about calls, once for each distinct call.

use std::backtrace::Backtrace;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clcheck_opencl::*;

use crate::protocol::{Call, Decision, Reply, Request, Unseen};
use crate::types::{Outcome, Status};
use crate::{os, state};

/// When this many decisions or stacks are kept, they are dropped, and asked or sent again.
const MOST_KEPT: usize = 8192;

/// Keeps a panic from reaching the application as anything but a failed call.
pub fn catch_panic<R: Outcome>(hook: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(hook)).unwrap_or_else(|_| {
        // A second panic has been printed like the first, and cannot be reported.
        let _ = catch_unwind(|| tell(Request::Unseen { what: Unseen::Panic }));
        R::failure(CL_OUT_OF_HOST_MEMORY)
    })
}

/// Makes a call unless the command refuses it, and reports a refusal by the driver.
pub fn make<R: Outcome>(call: Call, next: impl FnOnce() -> R) -> R {
    let request = Request::Call { call };
    if let Some(status) = obey(decide(&request)) {
        return R::failure(status);
    }
    let outcome = next();
    if let Request::Call { call } = request {
        report(call, outcome.status());
    }
    outcome
}

/// Tells the command if the driver has refused a call.
pub fn report(call: Call, status: Status) {
    if status != CL_SUCCESS {
        obey(decide(&Request::Refused { call, status }));
    }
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
    if let Some(decision) = state::records().decisions.get(request) {
        return *decision;
    }
    let Some(Reply::Decision { decision }) = state::ask(request) else {
        return Decision::default();
    };
    let decisions = &mut state::records().decisions;
    if decisions.len() == MOST_KEPT {
        decisions.clear();
    }
    decisions.insert(request.clone(), decision);
    decision
}

/// Sends a backtrace if the command wants it. Returns the status to refuse the call with, if any.
pub fn obey(decision: Decision) -> Option<Status> {
    if let Some(call_site) = decision.call_site {
        let stack = os::stack_hash();
        // The lock is kept, so that no thread ends the process while another still sends.
        let mut connection = state::connection();
        let sent = &mut connection.sent_stacks;
        if sent.len() == MOST_KEPT {
            sent.clear();
        }
        if sent.insert((call_site, stack)) {
            connection.ask(&Request::Backtrace { call_site, text: backtrace() });
        }
    }
    decision.refusal
}

/// The standard library shortens paths under the current directory, which the command lacks.
fn backtrace() -> String {
    let text = Backtrace::force_capture().to_string();
    match std::env::current_dir() {
        Ok(folder) => text.replace(" at ./", &format!(" at {}", folder.join("").display())),
        Err(_) => text,
    }
}
