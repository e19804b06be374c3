//! A local device that stands in for another, as `--as` asks.

mod answers;
mod lists;
mod options;
mod prelude;
mod shortfalls;
mod summary;

use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_program::Version;
use clcheck_report::Needs;

use self::answers::AllAnswers;
use self::shortfalls::Shortfalls;
pub use self::summary::notices;
use crate::protocol::{DeviceName, Overrides, ShownDevice};

/// The index of the local device that covers most of a machine's profiles; the first of equals.
///
/// Oclgrind is slow, so it is chosen only if no other device has a compiler.
pub fn choose(wanted: &[Profile], real: &[&Profile]) -> Option<usize> {
    let rank = |device: &Profile| {
        let is_oclgrind = device.has_platform("Oclgrind");
        let is_other_driver = wanted.iter().all(|own| own.platform != device.platform);
        let shortfalls: usize = wanted.iter().map(|own| Shortfalls::of(own, device).count()).sum();
        (is_oclgrind, shortfalls, is_other_driver)
    };
    let usable = (0..real.len()).filter(|index| real[*index].compiler != Some(false));
    usable.min_by_key(|index| rank(real[*index]))
}

/// What the layer needs to show these devices in the place of the real one that they share.
pub fn overrides(machine: &[&StandIn], real: DeviceName) -> Overrides {
    let shown = |own: &&StandIn| {
        // Devices of one driver share the platform of the first of them.
        let first = machine
            .iter()
            .find(|other| other.wanted.platform == own.wanted.platform)
            .unwrap_or(own);
        let version = |of: &StandIn, query| {
            of.answers
                .answers
                .text(query)
                .and_then(Version::find)
                .map_or(0, |own| own.as_macro() as u32)
        };
        ShownDevice {
            platform: first.position as u32,
            versions: Some((version(own, CL_DEVICE_VERSION), version(first, CL_PLATFORM_VERSION))),
            device_type: answers::selecting_types(&own.wanted),
            answers: own.answers.encoded(),
            guessed: own.answers.guessed.iter().map(|query| query.number).collect(),
            image_formats: answers::image_formats(&own.wanted),
        }
    };
    Overrides {
        real,
        devices: machine.iter().map(shown).collect(),
        prelude: prelude::of_machine(machine),
        counts_prelude: machine.iter().any(|own| !clcheck_device::log::honours_line(&own.real)),
    }
}

/// A real device, and the profile that the device is to look like.
#[derive(Clone, Debug)]
pub struct StandIn {
    wanted: Profile,
    real: Profile,
    /// The wanted device's place among those that the application sees.
    position: usize,
    answers: AllAnswers,
}

impl StandIn {
    /// Pairs a profile with the device that does its work.
    pub fn new(wanted: &Profile, real: &Profile, position: usize) -> Self {
        let answers = AllAnswers::of(wanted, real, position);
        Self { wanted: wanted.clone(), real: real.clone(), position, answers }
    }

    /// The options that the real compiler gets for those that the application gives to
    /// `clBuildProgram` or `clCompileProgram`. They are not for `clLinkProgram`.
    pub fn options(&self, given: &str, source: &str, needs: &Needs) -> String {
        options::for_real_compiler(self, given, source, needs)
    }

    /// A sentence for a program that may count on work-items that run in lockstep, as on a GPU.
    pub fn lockstep_notice(&self, source: &str) -> Option<String> {
        let is_gpu = |profile: &Profile| profile.types == ["gpu"];
        let width = self
            .answers
            .width()
            .filter(|width| *width > 1 && is_gpu(&self.wanted) && !is_gpu(&self.real))?;
        // Such code keeps its partial results in `volatile local` memory.
        let is_suspect = source
            .split([';', ','])
            .any(|part| part.contains("volatile") && part.contains("local"));
        is_suspect.then(|| format!(
            "{} does not run {width} work-items in lockstep as {} may, so a kernel that leaves out barriers on `volatile local` memory gives other results",
            self.real.title(), self.wanted.id
        ))
    }

    /// Whether a program that uses a capability runs even if the real device lacks it.
    pub fn makes_up_for(&self, capability: &str) -> bool {
        // The real compiler is not given these options.
        capability == "cl_nv_compiler_options"
    }

    /// A sentence on what the real device cannot stand in for, and one on what the profile lacks.
    /// Either is left out if there is nothing to say.
    pub fn notices(&self) -> Vec<String> {
        let shortfalls = Shortfalls::of(&self.wanted, &self.real);
        let notices =
            [shortfalls.notice(&self.wanted, &self.real), shortfalls::unenforced(&self.wanted)];
        notices.into_iter().flatten().collect()
    }
}
