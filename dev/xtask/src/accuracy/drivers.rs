//! The installed drivers, as compilers to compare with.

use std::time::Duration;

use clcheck_device::workers::{BuildReply, BuildRequest};
use clcheck_profile::Profile;
use clcheck_runner::Live;

use super::answer::Answer;
use super::inputs::Input;
use crate::{Result, cache};

pub const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Driver<'a> {
    pub name: &'static str,
    pub profile: Profile,
    live: &'a Live,
    index: usize,
}

impl<'a> Driver<'a> {
    /// The first device whose id starts with `name`.
    pub fn find(live: &'a Live, name: &'static str) -> Result<Self> {
        let devices = &live.listing.devices;
        let index = devices.iter().position(|device| device.profile.id.starts_with(name));
        let index = index.ok_or(format!("no {name} device; see dev/xtask/README.md"))?;
        let mut profile = devices[index].profile.clone();
        for language in profile.known_languages() {
            if let Some(defined) = live.macros(index, language, TIME_LIMIT) {
                profile.set_macros(language, &defined);
            }
        }
        Ok(Self { name, profile, live, index })
    }

    pub fn answer(&self, input: &Input) -> Result<Answer> {
        let device = &self.live.listing.devices[self.index];
        let version = device.profile.driver.as_deref().unwrap_or_default();
        let question = [&device.profile.name, version, &input.options, &input.source];
        let reply: std::result::Result<BuildReply, String> = cache::answer(&question, || {
            let request = BuildRequest {
                source: input.source.clone(),
                options: input.options.clone(),
                ..BuildRequest::default()
            };
            match self.live.pool.build(device, request, TIME_LIMIT) {
                Ok(BuildReply::Unusable(reason)) => Err(format!("{}: {reason}", self.name).into()),
                reply => Ok(reply.map_err(|failure| format!("the driver {}", failure.describe()))),
            }
        })?;
        Ok(match reply {
            Ok(BuildReply::Built(kernels)) => Answer { errors: Vec::new(), kernels },
            Ok(BuildReply::Refused { log, .. }) | Err(log) => Answer::refusal(&log),
            Ok(other) => Answer::refusal(&format!("{other:?}")),
        })
    }
}
