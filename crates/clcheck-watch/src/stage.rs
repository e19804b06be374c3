//! Which devices each run of the command sees.

use std::ffi::OsString;
use std::sync::OnceLock;

use clcheck_device::workers::Pool;
use clcheck_profile::Profile;
use clcheck_report::{CannotCheck, Notice, Problem, Results, TargetKind};
use clcheck_runner::{Live, resolve_profiles, select_devices};
use clcheck_settings::Settings;

use crate::Watch;
use crate::protocol::{DeviceName, Overrides};
use crate::stand_in::{self, StandIn};

/// The machine's drivers, listed when they are first needed.
pub(crate) struct Drivers<'a> {
    watch: &'a Watch,
    /// The command's variables, which may choose its loader and its drivers.
    variables: Vec<(OsString, OsString)>,
    live: OnceLock<Live>,
}

impl<'a> Drivers<'a> {
    pub(crate) fn new(watch: &'a Watch, variables: Vec<(OsString, OsString)>) -> Self {
        Self { watch, variables, live: OnceLock::new() }
    }

    pub(crate) fn live(&self) -> &Live {
        self.live.get_or_init(|| {
            let pool = Pool::with_variables(&self.variables);
            Live::of_pool(pool, self.watch.cache.clone(), self.watch.settings.time_limit())
        })
    }
}

/// What one run of the command sees.
#[derive(Default)]
pub(crate) enum Stage {
    /// The machine as it is.
    #[default]
    Machine,
    /// One of its devices, and no other.
    Only(Box<Profile>),
    /// Another device, for which one of the machine's does the work.
    As(Box<Emulation>),
}

/// A device that the machine lacks, and the one that stands in for it.
pub(crate) struct Emulation {
    /// The wanted device's index among the run's targets.
    pub(crate) target: usize,
    id: String,
    pub(crate) real: Profile,
    pub(crate) stand_in: StandIn,
}

impl Stage {
    /// What to say before the run, unless it is a plain one.
    pub(crate) fn title(&self) -> Option<String> {
        match self {
            Self::Machine => None,
            Self::Only(device) => Some(format!("running on {}", device.title())),
            Self::As(emulation) => {
                Some(format!("running as {}, on {}", emulation.id, emulation.real.title()))
            }
        }
    }

    /// The id of the one device that the run sees.
    pub(crate) fn device(&self) -> Option<&str> {
        match self {
            Self::Machine => None,
            Self::Only(device) => Some(&device.id),
            Self::As(emulation) => Some(&emulation.id),
        }
    }

    /// A folder's name that differs for every view of the devices, unless they are as usual.
    pub(crate) fn build_name(&self) -> Option<String> {
        let id = self.device()?;
        // Two profiles may have one id, and a profile's file may be edited.
        let hash = clcheck_text::hash(self.overrides());
        let plain = id.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        Some(format!("{}-{:08x}", String::from_iter(plain), hash as u32))
    }

    pub(crate) fn emulation(&self) -> Option<&Emulation> {
        match self {
            Self::As(emulation) => Some(emulation),
            _ => None,
        }
    }

    pub(crate) fn overrides(&self) -> Option<Overrides> {
        match self {
            Self::Machine => None,
            Self::Only(device) => Some(only(device)),
            Self::As(emulation) => Some(emulation.stand_in.overrides()),
        }
    }
}

/// The name by which the layer knows a device.
pub(crate) fn name_of(device: &Profile) -> DeviceName {
    let platform = device.platform.as_deref().unwrap_or_default();
    let (_, name) = device.board_and_device_names();
    DeviceName { platform: platform.trim().to_owned(), device: name.trim().to_owned() }
}

/// Overrides that change no answer, and only hide the other devices.
fn only(device: &Profile) -> Overrides {
    let bits = [("cpu", 1 << 1), ("gpu", 1 << 2), ("accelerator", 1 << 3), ("custom", 1 << 4)];
    let own = bits.iter().filter(|(name, _)| device.types.iter().any(|own| own == name));
    Overrides {
        real: name_of(device),
        versions: None,
        device_type: own.map(|(_, bit)| bit).sum(),
        device_answers: Vec::new(),
        platform_answers: Vec::new(),
        largest_work_group: None,
        image_formats: None,
        prelude: String::new(),
    }
}

/// One stage for each run. The devices to stand in for become the run's first targets.
pub(crate) fn plan(
    settings: &Settings,
    drivers: &Drivers<'_>,
    results: &mut Results,
) -> Result<Vec<Stage>, Vec<Problem>> {
    let wanted = resolve_profiles(settings, results);
    if !results.problems.is_empty() {
        return Err(std::mem::take(&mut results.problems));
    }
    if wanted.is_empty() && settings.devices.is_none() {
        return Ok(vec![Stage::Machine]);
    }
    let listing = &drivers.live().listing;
    let real = select_devices(settings, Some(listing), results);
    if !results.problems.is_empty() {
        return Err(std::mem::take(&mut results.problems));
    }
    if wanted.is_empty() {
        return Ok(real.into_iter().map(|(_, device)| Stage::Only(device.into())).collect());
    }
    let real: Vec<&Profile> = real.iter().map(|(_, device)| device).collect();
    let mut stages = Vec::new();
    for profile in wanted {
        if results.targets.iter().any(|known| *known.profile == profile) {
            continue;
        }
        let Some(chosen) = stand_in::choose(&profile, &real) else {
            let message = format!("no OpenCL device can stand in for {}", profile.id);
            return Err(vec![CannotCheck::new(message).note(listing.explain_absence()).into()]);
        };
        let target = results.add_target(profile, TargetKind::StandIn);
        let (profile, real) = (&results.targets[target].profile, real[chosen]);
        let stand_in = StandIn::new(profile, real, name_of(real));
        let emulation = Emulation { target, id: profile.id.clone(), real: real.clone(), stand_in };
        stages.push(Stage::As(emulation.into()));
    }
    let stand_ins: Vec<_> =
        stages.iter().filter_map(Stage::emulation).map(|own| &own.stand_in).collect();
    results.notices.extend(stand_in::notices(&stand_ins).into_iter().map(Notice::Other));
    Ok(stages)
}
