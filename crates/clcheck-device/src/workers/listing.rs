//! Lists the devices of every driver.

use std::collections::BTreeSet;
use std::time::Duration;

use clcheck_judge::profile::answers::Answers;
use clcheck_text::words;

use super::connection::Failure;
use super::device::Device;
use super::os;
use super::pool::Pool;
use super::protocol::{Reply, Request};

/// A platform, with or without devices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Platform {
    /// Its name.
    pub name: String,
    /// Its extensions.
    pub extensions: Option<BTreeSet<String>>,
}

/// Something wrong with a driver, named by its file where that is known.
#[derive(Clone, Debug)]
pub enum ListingError {
    /// It died or hung.
    Failed(String, Failure),
    /// It answered with an error.
    Refused(String, String),
    /// It is installed, but the loader gets no platform from it.
    NoPlatform(String),
}

/// All that is installed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// The devices.
    pub devices: Vec<Device>,
    /// The platforms.
    pub platforms: Vec<Platform>,
    /// The drivers that could not be listed in full.
    pub errors: Vec<ListingError>,
    lacks_loader: bool,
}

impl Listing {
    /// Why there is no device, and how to get one.
    pub fn explain_absence(&self) -> String {
        let names: Vec<&str> =
            self.platforms.iter().map(|platform| platform.name.as_str()).collect();
        let reason = match names[..] {
            _ if self.lacks_loader => {
                "the OpenCL loader library is not installed, or cannot be opened".into()
            }
            [] if self.errors.is_empty() => "no OpenCL platform (driver) is installed".into(),
            [] => "no installed driver offers a platform".into(),
            [name] => format!("the platform {name} has no device"),
            _ => format!("the platforms {} have no device", words::list(&names, "and")),
        };
        let rusticl =
            if names.contains(&"rusticl") { "set `RUSTICL_ENABLE=llvmpipe`, or " } else { "" };
        format!("{reason}. To get one, {rusticl}{}", os::installation_advice())
    }
}

impl Pool {
    /// Loads every driver, each in its own process, and asks for its devices.
    pub fn list(&self, limit: Duration) -> Listing {
        let parts: Vec<Listing> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..self.drivers.len())
                .map(|driver| scope.spawn(move || self.list_driver(driver, limit)))
                .collect();
            threads
                .into_iter()
                .map(|thread| {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        let mut all = Listing::default();
        for part in parts {
            for mut device in part.devices {
                device.platform += all.platforms.len();
                device.profile.id = words::unique(&device.profile.id, |id| {
                    all.devices.iter().any(|other| other.profile.id == id)
                });
                all.devices.push(device);
            }
            all.platforms.extend(part.platforms);
            all.errors.extend(part.errors);
            all.lacks_loader |= part.lacks_loader;
        }
        all
    }

    fn list_driver(&self, driver: usize, limit: Duration) -> Listing {
        let mut listing = Listing::default();
        let file = self.drivers[driver].name.clone();
        let name = file.clone().unwrap_or_else(|| "the OpenCL loader".into());
        let count = match self.ask(driver, &Request::CountPlatforms, limit) {
            Ok(Reply::Platforms(count)) => count,
            other => {
                listing.note(name, other);
                return listing;
            }
        };
        if count == 0 {
            listing.errors.extend(file.map(ListingError::NoPlatform));
        }
        // Platforms are asked one at a time, so that a crash in one does not hide the others.
        for platform in 0..count {
            let name = if count > 1 {
                format!("platform {} of {name}", platform + 1)
            } else {
                name.clone()
            };
            let (own_name, extensions, devices) =
                match self.ask(driver, &Request::Describe { platform }, limit) {
                    Ok(Reply::Platform { name, extensions, devices }) => {
                        (name, extensions, devices)
                    }
                    other => {
                        listing.note(name, other);
                        continue;
                    }
                };
            for (index, device) in devices.into_iter().enumerate() {
                match device {
                    Ok(device) => listing.devices.push(Device {
                        profile: Answers::from_iter(device.answers).profile(),
                        extension_bytes: device.extension_bytes,
                        platform: listing.platforms.len(),
                        address: (driver, platform, index),
                    }),
                    Err(reason) => listing.errors.push(ListingError::Refused(name.clone(), reason)),
                }
            }
            let extensions =
                extensions.map(|all| all.split_whitespace().map(str::to_owned).collect());
            listing.platforms.push(Platform { name: own_name, extensions });
        }
        listing
    }
}

impl Listing {
    fn note(&mut self, driver: String, outcome: Result<Reply, Failure>) {
        match outcome {
            Ok(Reply::Refused(reason)) => self.errors.push(ListingError::Refused(driver, reason)),
            Ok(_) => self.lacks_loader = true,
            Err(failure) => self.errors.push(ListingError::Failed(driver, failure)),
        }
    }
}
