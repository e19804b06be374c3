//! The machine's devices, with the cache in front of their drivers.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use clcheck_device::workers::{
    BuildReply, BuildRequest, Failure, Listing, ListingError, Platform, Pool, probe,
};
use clcheck_frontend::Outline;
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Notice, Problem, Words};
use clcheck_text::words;

use crate::cache::{self, Cache};

type Macros = Option<Arc<BTreeMap<String, i64>>>;

/// By device and language. Each has a lock of its own, so that one probe does not hold up another.
type Probes = HashMap<(usize, Version), Arc<OnceLock<Macros>>>;

/// What a driver said, and whether it said so in an earlier run.
pub(crate) struct Answer {
    pub(crate) reply: Result<BuildReply, Failure>,
    pub(crate) is_cached: bool,
}

/// The listed devices.
pub struct Live {
    /// What is installed.
    pub listing: Listing,
    /// The workers.
    pub pool: Pool,
    cache: Option<Cache>,
    has_written: AtomicBool,
    macros: Mutex<Probes>,
}

impl Live {
    /// Loads the drivers.
    pub fn list(cache: Option<Cache>, limit: Duration) -> Self {
        Self::of_pool(Pool::find(), cache, limit)
    }

    /// Loads the drivers of a pool.
    pub fn of_pool(pool: Pool, cache: Option<Cache>, limit: Duration) -> Self {
        Self {
            listing: pool.list(limit),
            pool,
            cache,
            has_written: AtomicBool::new(false),
            macros: Mutex::default(),
        }
    }

    pub(crate) fn build(
        &self,
        device: usize,
        request: BuildRequest,
        outline: &Outline,
        limit: Duration,
    ) -> Answer {
        let device = &self.listing.devices[device];
        let entry = self.cache.as_ref().and_then(|cache| {
            Some((
                cache,
                cache::key(env!("CARGO_PKG_VERSION"), &device.profile, &request, outline)?,
            ))
        });
        if let Some(reply) = entry.as_ref().and_then(|(cache, key)| cache.get(key)) {
            return Answer { reply: Ok(reply), is_cached: true };
        }
        let reply = self.pool.build(device, request, limit);
        // Running out of memory or losing the device may not happen again, so it is not cached.
        let lasts = |reply: &&BuildReply| match reply {
            BuildReply::Built(_) => true,
            BuildReply::Refused { error, log } => {
                !error.contains("OUT_OF") && log.contains("error")
            }
            BuildReply::NoKernel { .. } | BuildReply::Unusable(_) => false,
        };
        if let (Some((cache, key)), Some(reply)) = (entry, reply.as_ref().ok().filter(lasts)) {
            cache.put(&key, reply);
            self.has_written.store(true, Ordering::Relaxed);
        }
        Answer { reply, is_cached: false }
    }

    /// The macros that a device's compiler defines in a language, if it can be made to tell.
    pub fn macros(&self, device: usize, language: Version, limit: Duration) -> Macros {
        let slot = Arc::clone(
            self.macros
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry((device, language))
                .or_default(),
        );
        let profile = &self.listing.devices[device].profile;
        let ask = || {
            let reply = self
                .build(device, probe::request(profile, language), &Outline::default(), limit)
                .reply
                .ok()?;
            probe::defined(profile, &reply).map(Arc::new)
        };
        slot.get_or_init(ask).clone()
    }

    /// A problem for each driver that failed while it was listed.
    pub fn listing_problems(&self) -> Vec<Problem> {
        // Only the audit reports the common errors.
        self.listing.errors.iter().filter(|error| !error.is_common()).map(listing_problem).collect()
    }

    /// A notice for each platform that surprisingly has no device, while others have.
    pub(crate) fn listing_notices(&self) -> Vec<Notice> {
        if self.listing.devices.is_empty() {
            return Vec::new();
        }
        let notice = |platform: &Platform| {
            let remedy = platform.remedy().map(|remedy| format!("; {remedy}")).unwrap_or_default();
            let name = &platform.name;
            Notice::Other(format!(
                "the platform {name} has no device, so nothing was built on it{remedy}"
            ))
        };
        let empty = self.listing.empty_platforms();
        empty.filter(|platform| !platform.is_often_empty()).map(notice).collect()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        if self.has_written.load(Ordering::Relaxed)
            && let Some(cache) = &self.cache
        {
            cache.trim();
        }
    }
}

#[derive(Debug)]
struct NotListed(ListingError);

/// The problem of a driver that could not be listed.
pub fn listing_problem(error: &ListingError) -> Problem {
    NotListed(error.clone()).into()
}

impl Kind for NotListed {
    fn class(&self) -> (Code, Impact) {
        let (ListingError::Failed(_, failure) | ListingError::FailedTogether(failure)) = &self.0
        else {
            return (Code::DriverLoad, Impact::Risk);
        };
        match failure {
            Failure::Died { .. } => (Code::DriverCrash, Impact::Risk),
            Failure::TimedOut { .. } => (Code::DriverTimeout, Impact::Risk),
            Failure::NotStarted(_) => (Code::CannotCheck, Impact::Unchecked),
        }
    }

    fn words(&self, _: &Context) -> Words {
        match &self.0 {
            ListingError::Failed(driver, failure) => {
                let message = format!("the driver `{driver}` {} while its devices were listed", failure.describe());
                failure_words(failure, message).note("its devices were not checked")
            }
            ListingError::Refused(driver, reason) => Words::new(format!("cannot list every device of `{driver}`: {reason}")),
            ListingError::NoPlatform(driver) => Words::new(format!("the driver `{driver}` is installed but does not load"))
                .help("its library may be missing, or be for hardware that this machine lacks"),
            ListingError::NotOffered(driver) => Words::new(format!(
                "the driver `{driver}` loads alone, but the loader does not offer it to applications"
            ))
            .help("this loader may read another folder, or the driver may clash with another"),
            ListingError::FailedTogether(failure) => {
                let message = format!("with all drivers loaded, as in an application, the process {}", failure.describe());
                failure_words(failure, message).note("only the drivers that load alone were checked")
            }
        }
    }
}

/// A message about a failure, with the driver's last words or the way to wait longer.
pub(crate) fn failure_words(failure: &Failure, message: String) -> Words {
    let words = Words::new(message);
    match failure {
        Failure::Died { last_words, .. } => words.notes(
            last_words.iter().map(|line| format!("it printed: {}", words::shorten(line, 200))),
        ),
        Failure::TimedOut { .. } => {
            words.help("if it is only slow, raise `--timeout` or the `timeout` setting")
        }
        Failure::NotStarted(_) => words,
    }
}
