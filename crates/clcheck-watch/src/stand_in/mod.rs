//! A local device that stands in for another, as `--as` asks.

mod answers;
mod lists;
mod options;
mod prelude;
mod shortfalls;
mod summary;

use clcheck_frontend::Limit;
use clcheck_profile::{HostValue, Profile};

use self::shortfalls::Shortfalls;
pub use self::summary::notices;
use crate::protocol::{DeviceName, Overrides};

/// The index of the local device that covers most of a profile; the first of equals.
///
/// Oclgrind is slow, so it is chosen only if no other device has a compiler.
pub fn choose(wanted: &Profile, real: &[&Profile]) -> Option<usize> {
    let rank = |device: &Profile| {
        let is_oclgrind = device.platform.as_deref().is_some_and(|name| name.contains("Oclgrind"));
        let is_other_driver = device.platform != wanted.platform;
        (is_oclgrind, Shortfalls::of(wanted, device).count(), is_other_driver)
    };
    let usable = (0..real.len()).filter(|index| real[*index].compiler != Some(false));
    usable.min_by_key(|index| rank(real[*index]))
}

/// A real device, and the profile that the device is to look like.
#[derive(Clone, Debug)]
pub struct StandIn {
    wanted: Profile,
    real: Profile,
    real_name: DeviceName,
}

impl StandIn {
    /// Pairs a profile with the device that does its work.
    pub fn new(wanted: &Profile, real: &Profile, real_name: DeviceName) -> Self {
        Self { wanted: wanted.clone(), real: real.clone(), real_name }
    }

    /// What the layer needs to hide the real device.
    pub fn overrides(&self) -> Overrides {
        let (wanted, real) = (&self.wanted, &self.real);
        let version = lists::version(wanted, real).as_macro() as u32;
        let stated_size = wanted.host.get(HostValue::StatedWorkGroupSize);
        Overrides {
            real: self.real_name.clone(),
            versions: Some((version, version)),
            device_type: answers::selecting_types(wanted),
            device_answers: answers::of_device(wanted, real),
            platform_answers: answers::of_platform(wanted, real),
            largest_work_group: stated_size.or(wanted.limits.get(&Limit::WorkGroupSize).copied()),
            image_formats: answers::image_formats(wanted),
            prelude: prelude::text(wanted, real),
        }
    }

    /// The options that the real compiler gets for those that the application gives to
    /// `clBuildProgram` or `clCompileProgram`. They are not for `clLinkProgram`.
    pub fn options(&self, given: &str) -> String {
        options::for_real_compiler(&self.wanted, &self.real, given)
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
