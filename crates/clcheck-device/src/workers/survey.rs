//! Asks the loader what it offers, and finds the driver that gives each platform alone.

use std::time::Duration;

use clcheck_profile::answers::Answers;
use clcheck_text::words;

use super::connection::Failure;
use super::device::Device;
use super::listing::{Listing, ListingError, Platform};
use super::pool::Pool;
use super::protocol::{Reply, Request};

/// A platform as one worker sees it.
struct FoundPlatform {
    platform: Platform,
    devices: Vec<Device>,
}

impl FoundPlatform {
    /// What tells this platform from another, in any process.
    fn identity(&self) -> (&str, Vec<(&str, Option<&str>)>) {
        let profiles = self.devices.iter().map(|device| &device.profile);
        let devices = profiles.map(|profile| (profile.name.as_str(), profile.driver.as_deref()));
        (&self.platform.name, devices.collect())
    }

    fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.identity() == self.identity())
    }
}

/// All that one worker sees.
#[derive(Default)]
struct Survey {
    found: Vec<FoundPlatform>,
    errors: Vec<ListingError>,
    lacks_loader: bool,
}

impl Survey {
    fn note(&mut self, driver: String, outcome: Result<Reply, Failure>) {
        match outcome {
            Ok(Reply::Refused(reason)) => self.errors.push(ListingError::Refused(driver, reason)),
            Ok(_) => self.lacks_loader = true,
            Err(failure) => self.errors.push(ListingError::Failed(driver, failure)),
        }
    }
}

impl Pool {
    /// Lists the devices that the loader offers, and those in a folder that the user has chosen.
    pub fn list(&self, limit: Duration) -> Listing {
        let mut surveys = self.survey_all(limit);
        let loader = surveys.remove(0);
        // A loader that fails may leave out any driver, so its list then rules none out.
        let is_whole = loader.errors.is_empty();
        let (mut found, mut errors) = (Vec::new(), Vec::new());
        for (driver, mut alone) in self.drivers[1..].iter().zip(surveys) {
            if is_whole && !driver.is_chosen {
                let had_platform = !alone.found.is_empty();
                alone.found.retain(|own| own.is_among(&loader.found));
                if had_platform && alone.found.is_empty() {
                    errors.extend(driver.name.clone().map(ListingError::NotOffered));
                }
                alone.errors.retain(|error| matches!(error, ListingError::NoPlatform(_)));
            }
            add_new(&mut found, alone.found);
            errors.extend(alone.errors);
        }
        errors.extend(unexplained(loader.errors, &errors, !found.is_empty()));
        add_new(&mut found, loader.found);
        let mut listing =
            Listing { errors, lacks_loader: loader.lacks_loader, ..Listing::default() };
        found.into_iter().for_each(|found| add_platform(&mut listing, found));
        listing
    }

    fn survey_all(&self, limit: Duration) -> Vec<Survey> {
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..self.drivers.len())
                .map(|driver| scope.spawn(move || self.survey(driver, limit)))
                .collect();
            let ends = threads.into_iter().map(|thread| thread.join());
            ends.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        })
    }

    fn survey(&self, driver: usize, limit: Duration) -> Survey {
        let mut survey = Survey::default();
        let file = self.drivers[driver].name.clone();
        let name = file.clone().unwrap_or_else(|| "the OpenCL loader".into());
        let count = match self.ask(driver, &Request::CountPlatforms, limit) {
            Ok(Reply::Platforms(count)) => count,
            other => {
                survey.note(name, other);
                return survey;
            }
        };
        if count == 0 {
            survey.errors.extend(file.map(ListingError::NoPlatform));
        }
        // Platforms are asked one at a time, so that a crash in one does not hide the others.
        for platform in 0..count {
            let title = match count {
                1 => name.clone(),
                _ => format!("platform {} of {name}", platform + 1),
            };
            let outcome = self.ask(driver, &Request::Describe { platform }, limit);
            let Ok(Reply::Platform { name, extensions, devices: replies }) = outcome else {
                survey.note(title, outcome);
                continue;
            };
            let mut devices = Vec::new();
            for (index, reply) in replies.into_iter().enumerate() {
                match reply {
                    Ok(reply) => devices.push(Device {
                        profile: Answers::from_iter(reply.answers).profile(),
                        extension_bytes: reply.extension_bytes,
                        platform,
                        address: (driver, platform, index),
                    }),
                    Err(reason) => survey.errors.push(ListingError::Refused(title.clone(), reason)),
                }
            }
            let extensions =
                extensions.map(|all| all.split_whitespace().map(str::to_owned).collect());
            survey.found.push(FoundPlatform { platform: Platform { name, extensions }, devices });
        }
        survey
    }
}

/// Adds the platforms that no earlier worker has given.
fn add_new(known: &mut Vec<FoundPlatform>, mut more: Vec<FoundPlatform>) {
    more.retain(|found| !found.is_among(known));
    known.extend(more);
}

/// The loader's errors, unless a driver alone shows their cause.
fn unexplained(
    loaders: Vec<ListingError>,
    drivers: &[ListingError],
    works_alone: bool,
) -> Vec<ListingError> {
    let is_cause = |error| matches!(error, &ListingError::Failed(..) | &ListingError::Refused(..));
    if drivers.iter().any(is_cause) {
        return Vec::new();
    }
    let reword = |error| match error {
        ListingError::Failed(_, failure) if works_alone => ListingError::FailedTogether(failure),
        other => other,
    };
    loaders.into_iter().map(reword).collect()
}

fn add_platform(listing: &mut Listing, found: FoundPlatform) {
    for mut device in found.devices {
        device.platform = listing.platforms.len();
        device.profile.id = words::unique(&device.profile.id, |id| {
            listing.devices.iter().any(|other| other.profile.id == id)
        });
        listing.devices.push(device);
    }
    listing.platforms.push(found.platform);
}
