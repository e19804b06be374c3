//! Fetches each twin's log, and sends it once the application could know of the launch's end.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use clcheck_opencl::*;

use super::Launch;
use crate::call_sites::CallSite;
use crate::driver::{self, Owned};
use crate::pointers::{List, Slot};
use crate::protocol::{Request, TwinLayout, Unseen};
use crate::types::{Handle, Status};
use crate::{decisions, state};

/// What the last word of a log has until the driver has written it.
const UNWRITTEN: u32 = u32::MAX;
/// With this many logs under way, a launch first sends those that have come.
const MANY: usize = 256;
/// How many milliseconds the process's end waits for the logs under way.
const PATIENCE: usize = 200;

/// A log that is under way.
pub struct Log {
    layout: Arc<TwinLayout>,
    /// The driver writes these at any time until `fetched` is complete.
    words: Box<[AtomicU32]>,
    launched: Owned,
    fetched: Arc<Owned>,
    site: CallSite,
}

/// Returns the event after which the scratch buffer is free.
pub(super) fn fetch(
    launch: &Launch,
    layout: &Arc<TwinLayout>,
    scratch: Handle,
    launched: Owned,
) -> Result<Arc<Owned>, Status> {
    let words: Box<[AtomicU32]> =
        (0..layout.log_words).map(|_| AtomicU32::new(UNWRITTEN)).collect();
    let (size, host, waits) = (size_of_val(&*words), words.as_ptr() as Handle, [launched.handle]);
    let read = |event: Slot<Handle>| {
        driver::clEnqueueReadBuffer(
            launch.queue,
            scratch,
            0,
            0,
            size,
            host,
            List::new(&waits),
            event,
        )
    };
    let fetched = Arc::new(Owned::event(read)?);
    let log = Log {
        layout: Arc::clone(layout),
        words,
        launched,
        fetched: Arc::clone(&fetched),
        site: launch.site.clone(),
    };
    let count = {
        let logs = &mut state::model().logs;
        logs.push(log.into());
        logs.len()
    };
    if count.is_multiple_of(MANY) {
        collect();
    }
    Ok(fetched)
}

/// Sends the logs of the launches that have ended.
pub fn collect() {
    // A callback must not wait. A later call or the process's end will find the logs.
    if state::is_in_callback() {
        return;
    }
    let status = |event: &Owned| {
        driver::fixed(driver::clGetEventInfo, event.handle, CL_EVENT_COMMAND_EXECUTION_STATUS)
            .map_or(-1, i32::from_ne_bytes)
    };
    // Each stays listed until it is sent, so that no other thread's wait returns before that.
    let logs = state::model().logs.clone();
    let mut ended = Vec::new();
    for log in logs.iter().filter(|own| status(&own.launched) <= CL_COMPLETE) {
        driver::clWaitForEvents(List::new(&[log.fetched.handle]));
        match status(&log.fetched) {
            CL_COMPLETE => log.send(),
            1.. => continue,
            _ if status(&log.launched) == CL_COMPLETE => {
                decisions::tell(Request::Unseen { what: Unseen::Log })
            }
            _ => {}
        }
        ended.push(Arc::as_ptr(log));
    }
    ended.sort_unstable();
    state::model().logs.retain(|own| ended.binary_search(&Arc::as_ptr(own)).is_err());
}

/// Sends the logs that come soon, without the driver, which may have shut down.
pub fn finish() {
    let logs = state::model().logs.clone();
    let has_come = |log: &Arc<Log>| {
        log.words.last().is_some_and(|own| own.load(Ordering::Acquire) != UNWRITTEN)
    };
    for _ in (0..PATIENCE).take_while(|_| !logs.iter().all(has_come)) {
        std::thread::sleep(Duration::from_millis(1));
    }
    for log in &logs {
        if has_come(log) {
            log.send()
        } else {
            decisions::tell(Request::Unseen { what: Unseen::Log })
        }
    }
}

impl Log {
    fn send(&self) {
        let words: Vec<u32> = self.words.iter().map(|own| own.load(Ordering::Acquire)).collect();
        let TwinLayout { id: twin, header_words, record_words, .. } = *self.layout;
        let records =
            words[header_words as usize..].chunks(record_words as usize).take(words[0] as usize);
        // The lock is kept, so that no thread ends the process while another still sends.
        let mut connection = state::connection();
        let news = records.filter(|own| connection.is_first((self.site.hash(), twin, own[0])));
        // Even an empty log shows that the driver can run the twin.
        if (news.count() > 0) | connection.is_first(("launched", twin)) {
            connection.ask(&Request::Log { twin, words, stack: self.site.text() });
        }
    }
}
