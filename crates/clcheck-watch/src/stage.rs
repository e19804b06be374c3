//! Which devices each run of the command sees.

use std::ffi::OsString;
use std::sync::OnceLock;

use clcheck_device::workers::Pool;
use clcheck_profile::Profile;
use clcheck_profile::answers::TYPE_NAMES;
use clcheck_report::{CannotCheck, Notice, Problem, Results, TargetKind};
use clcheck_runner::{Live, resolve_profiles, select_devices};
use clcheck_settings::{Entry, Settings};

use crate::Watch;
use crate::protocol::{DeviceName, MOST_SHOWN, Overrides, ShownDevice};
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
    /// Other devices, in order, for all of which one of the machine's does the work.
    As(Vec<Emulation>),
}

/// A device that the machine lacks, and the one that stands in for it.
pub(crate) struct Emulation {
    /// The wanted device's index among the run's targets.
    pub(crate) target: usize,
    pub(crate) id: String,
    pub(crate) real: Profile,
    pub(crate) stand_in: StandIn,
}

impl Stage {
    /// What to say before the run, unless it is a plain one.
    pub(crate) fn title(&self) -> Option<String> {
        match self {
            Self::Machine => None,
            Self::Only(device) => Some(format!("running on {}", device.title())),
            Self::As(machine) => {
                Some(format!("running as {}, on {}", self.device()?, machine[0].real.title()))
            }
        }
    }

    /// The ids of the devices that the run is limited to, with `+` between them.
    pub(crate) fn device(&self) -> Option<String> {
        match self {
            Self::Machine => None,
            Self::Only(device) => Some(device.id.clone()),
            Self::As(machine) => {
                Some(Vec::from_iter(machine.iter().map(|own| own.id.as_str())).join("+"))
            }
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

    /// The wanted devices; none unless the run is under `--as`.
    pub(crate) fn emulations(&self) -> &[Emulation] {
        if let Self::As(machine) = self { machine } else { &[] }
    }

    /// The first of them.
    pub(crate) fn emulation(&self) -> Option<&Emulation> {
        self.emulations().first()
    }

    pub(crate) fn emulation_of(&self, target: usize) -> Option<&Emulation> {
        self.emulations().iter().find(|own| own.target == target)
    }

    pub(crate) fn overrides(&self) -> Option<Overrides> {
        match self {
            Self::Machine => None,
            Self::Only(device) => Some(only(device)),
            Self::As(machine) => {
                let stand_ins = Vec::from_iter(machine.iter().map(|own| &own.stand_in));
                Some(stand_in::overrides(&stand_ins, name_of(&machine[0].real)))
            }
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
    let own = TYPE_NAMES.iter().filter(|(_, name)| device.types.iter().any(|own| own == name));
    let shown =
        ShownDevice { device_type: own.map(|(bit, _)| bit).sum(), ..ShownDevice::default() };
    Overrides {
        real: name_of(device),
        devices: vec![shown],
        prelude: String::new(),
        counts_prelude: false,
    }
}

/// The devices of each run. A name gives one run for each of its profiles, and `A+B` one for both.
fn machines(settings: &Settings, results: &mut Results) -> Vec<Vec<Profile>> {
    let is_joined =
        |entry: &Entry| entry.text.contains('+') && !entry.folder.join(&entry.text).exists();
    let (joined, single): (Vec<_>, Vec<_>) =
        settings.against.iter().flatten().cloned().partition(is_joined);
    let against = settings
        .against
        .as_ref()
        .filter(|_| joined.is_empty() || !single.is_empty())
        .map(|_| single);
    let alone = resolve_profiles(&Settings { against, ..settings.clone() }, results);
    let mut machines = Vec::from_iter(alone.into_iter().map(|own| vec![own]));
    for entry in joined {
        let parts = entry.text.split('+').filter(|name| !name.is_empty());
        let parts = parts.map(|name| Entry { text: name.to_owned(), ..entry.clone() });
        let named = Settings { against: Some(parts.collect()), except: None, ..settings.clone() };
        let machine = resolve_profiles(&named, results);
        let is_sound =
            machine.len() == entry.text.split('+').count() && machine.len() <= MOST_SHOWN;
        if !is_sound && results.problems.is_empty() {
            let message =
                format!("`{}` is not a list of at most {MOST_SHOWN} single devices", entry.text);
            let help = "each name beside a `+` must stand for one device, as in `intel-hd-630+nvidia-940m`";
            results.problems.push(CannotCheck::new(message).help(help).at(entry.place));
        }
        machines.push(machine);
    }
    machines
}

/// One stage for each run. The devices to stand in for become the run's first targets.
pub(crate) fn plan(
    settings: &Settings,
    drivers: &Drivers<'_>,
    results: &mut Results,
) -> Result<Vec<Stage>, Vec<Problem>> {
    let wanted = machines(settings, results);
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
    for (index, machine) in wanted.iter().enumerate() {
        if wanted[..index].contains(machine) {
            continue;
        }
        let Some(chosen) = stand_in::choose(machine, &real) else {
            let message = format!("no OpenCL device can stand in for {}", machine[0].id);
            return Err(vec![CannotCheck::new(message).note(listing.explain_absence()).into()]);
        };
        let emulate = |(position, profile): (usize, &Profile)| {
            let target = results.add_target(profile.clone(), TargetKind::StandIn);
            let (profile, real) = (&results.targets[target].profile, real[chosen]);
            let stand_in = StandIn::new(profile, real, position);
            Emulation { target, id: profile.id.clone(), real: real.clone(), stand_in }
        };
        stages.push(Stage::As(machine.iter().enumerate().map(emulate).collect()));
    }
    let stand_ins: Vec<_> =
        stages.iter().flat_map(Stage::emulations).map(|own| &own.stand_in).collect();
    results.notices.extend(stand_in::notices(&stand_ins).into_iter().map(Notice::Other));
    Ok(stages)
}
