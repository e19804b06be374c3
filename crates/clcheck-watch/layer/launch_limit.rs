//! `--stop-after`: counts the launches, and holds the application after the last.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use clcheck_opencl::CL_SUCCESS;

use crate::model::{Details, EventSource, Object};
use crate::protocol::Request;
use crate::types::{Handle, Status};
use crate::{driver, sanitizer, state};

static LAUNCHES: AtomicU64 = AtomicU64::new(0);

fn limit() -> Option<u64> {
    state::SETUP.get()?.launches_left
}

/// Passes a launch's status on. After the last one it waits for the command to end this process.
pub fn count(queue: Handle, status: Status) -> Status {
    let Some(limit) = limit() else { return status };
    if status == CL_SUCCESS && LAUNCHES.fetch_add(1, Ordering::Relaxed) + 1 >= limit {
        // The queue cannot finish before the application sets its user events, so it gets until
        // its next launch to do that.
        let can_finish = !state::model().objects.values().any(is_unset_user_event);
        if can_finish {
            driver::clFinish(queue);
        }
        sanitizer::logs::finish();
        let count = LAUNCHES.load(Ordering::Relaxed);
        while (can_finish || count > limit)
            && state::ask(&Request::Launched { count, is_held: true }).is_some()
        {
            std::thread::sleep(Duration::from_millis(100));
        }
    }
    status
}

fn is_unset_user_event(object: &Object) -> bool {
    matches!(&object.details, Details::Event(event) if event.source == EventSource::User && !event.clock.is_done())
}

/// Tells the command what this process has used up, for those that start later.
pub fn report() {
    if limit().is_some() {
        state::ask(&Request::Launched { count: LAUNCHES.load(Ordering::Relaxed), is_held: false });
    }
}
