//! Platforms against their devices, and the loader as an application meets it.

use std::collections::BTreeSet;

use clcheck_device::workers::{Failure, Listing, NullPlatform};
use clcheck_profile::Profile;
use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Problem, Words};

use super::{Claim, misreport, oddity};

/// Extensions of the platform itself, which no device need list.
const PLATFORM_ONLY: [&str; 7] = [
    "cl_khr_icd",
    "cl_khr_icd_unloadable",
    "cl_loader_info",
    "cl_loader_layers",
    "cl_amd_event_callback",
    "cl_amd_offline_devices",
    "cl_pocl_content_size",
];

/// `own` is the platform's list. `devices` is all of the platform's, and is not empty.
pub(super) fn lists(own: Option<&BTreeSet<String>>, devices: &[&Profile]) -> Vec<Claim> {
    let lists = devices.iter().map(|device| device.extensions.as_ref()).collect::<Option<Vec<_>>>();
    let (Some(own), Some(lists)) = (own, lists) else { return Vec::new() };
    let is_everywhere = |name: &&String| lists.iter().all(|list| list.contains(*name));
    let omitted = lists[0].iter().filter(is_everywhere).filter(|name| !own.contains(*name));
    let unbacked =
        own.iter().filter(|name| !is_everywhere(name) && !PLATFORM_ONLY.contains(&name.as_str()));
    let omitted = omitted.map(|name| {
        misreport(
            Code::PlatformList,
            name,
            "on every device of the platform, but not in the platform's list",
        )
    });
    // The specification does not ask the reverse, but applications tend to assume it.
    omitted
        .chain(unbacked.map(|name| {
            oddity(
                Code::PlatformList,
                name,
                "in the platform's list, but not on each of its devices",
            )
        }))
        .collect()
}

/// What an application meets when it loads all drivers, and names no platform.
#[derive(Debug)]
enum Unnamed {
    Fails(Failure),
    /// The platform that is picked, or else the error.
    Picks(Option<String>, Option<String>),
    /// A context for a device of this platform gives this error. With whether that is the picked one.
    Context {
        platform: String,
        error: Option<String>,
        is_picked: Option<bool>,
    },
    /// This platform is missing.
    Loses(String),
}

impl Kind for Unnamed {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Fails(_) => (Code::NullPlatform, Impact::Risk),
            Self::Loses(_) => (Code::DriverLoad, Impact::Risk),
            _ => (Code::NullPlatform, Impact::None),
        }
    }

    fn words(&self, _: &Context) -> Words {
        match self {
            Self::Fails(failure) => Words::new(format!(
                "with all drivers loaded, as in an application, the process {}",
                failure.describe()
            )),
            Self::Picks(platform, error) => {
                let gives =
                    format!("gives {}", error.as_deref().unwrap_or("a device without a platform"));
                let result =
                    platform.as_ref().map_or(gives, |name| format!("picks the platform {name}"));
                Words::new(format!("clGetDeviceIDs(NULL, …) {result}"))
                    .help("the specification leaves this open, so always name a platform")
            }
            Self::Context { platform, error, is_picked } => {
                let which =
                    is_picked.map_or("a", |is_picked| if is_picked { "that" } else { "another" });
                let result =
                    error.as_ref().map_or("works".into(), |error| format!("gives {error}"));
                Words::new(format!(
                    "clCreateContext(NULL, …) with a device of {which} platform, {platform}, {result}"
                ))
            }
            Self::Loses(name) => Words::new(format!(
                "the platform {name} loads alone, but not beside the other drivers, so applications do not see it"
            )),
        }
    }
}

pub(super) fn null_platform(
    listing: &Listing,
    outcome: &Result<NullPlatform, Failure>,
) -> Vec<Problem> {
    let seen = match outcome {
        Ok(seen) => seen,
        Err(failure) => return vec![Unnamed::Fails(failure.clone()).into()],
    };
    let contexts = seen.contexts.iter().cloned().map(|(platform, error)| Unnamed::Context {
        is_picked: seen.picked.as_ref().map(|own| *own == platform),
        platform,
        error,
    });
    let names = listing.platforms.iter().map(|platform| &platform.name);
    let lost = names.filter(|name| !seen.platforms.contains(name)).cloned().map(Unnamed::Loses);
    let picks = Unnamed::Picks(seen.picked.clone(), seen.error.clone());
    [picks].into_iter().chain(contexts).chain(lost).map(Problem::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_platform_must_list_what_all_its_devices_have_and_may_list_more() {
        let names = |list: &str| Some(list.split(' ').map(str::to_owned).collect());
        let mut device = Profile::default();
        device.extensions = names("cl_khr_fp64");
        let found = lists(names("cl_khr_fp16 cl_khr_icd").as_ref(), &[&device]);
        let found: Vec<_> = found.iter().map(|own| (own.capability.as_str(), own.impact)).collect();
        assert_eq!(found, [("cl_khr_fp64", Impact::Risk), ("cl_khr_fp16", Impact::None)]);
    }
}
