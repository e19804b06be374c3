//! Platforms against their devices, and the loader as an application meets it.

use std::collections::BTreeSet;

use clcheck_device::workers::{Failure, Listing, NullPlatform};
use clcheck_judge::{Finding, Level};
use clcheck_profile::Profile;
use clcheck_program::Code;
use clcheck_text::words;

use super::{misreport, oddity};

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
pub(super) fn lists(own: Option<&BTreeSet<String>>, devices: &[&Profile]) -> Vec<Finding> {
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

pub(super) fn null_platform(
    listing: &Listing,
    outcome: &Result<NullPlatform, Failure>,
) -> Vec<Finding> {
    let note = |message| Finding::new(Code::NullPlatform, Level::Note, message);
    let report = match outcome {
        Ok(report) => report,
        Err(failure) => {
            let message = format!(
                "with all drivers loaded, as in an application, the process {}",
                failure.describe()
            );
            return vec![Finding::new(Code::NullPlatform, Level::Warning, message)];
        }
    };
    let picked = match (&report.picked, &report.error) {
        (Some(platform), _) => format!("clGetDeviceIDs(NULL, …) picks the platform {platform}"),
        (None, error) => format!(
            "clGetDeviceIDs(NULL, …) gives {}",
            error.as_deref().unwrap_or("a device without a platform")
        ),
    };
    let mut findings =
        vec![note(picked).help("the specification leaves this open, so always name a platform")];
    for (platform, error) in &report.contexts {
        let which = match &report.picked {
            Some(picked) if picked == platform => "that platform",
            Some(_) => "another platform",
            None => "a platform",
        };
        let result = error.as_ref().map_or("works".into(), |error| format!("gives {error}"));
        findings.push(note(format!(
            "clCreateContext(NULL, …) with a device of {which}, {platform}, {result}"
        )));
    }
    let lost = words::distinct(
        listing
            .platforms
            .iter()
            .map(|platform| &platform.name)
            .filter(|name| !report.platforms.contains(name)),
    );
    let message = |name| {
        format!(
            "the platform {name} loads alone, but not beside the other drivers, so applications do not see it"
        )
    };
    findings.extend(
        lost.into_iter().map(|name| Finding::new(Code::DriverLoad, Level::Warning, message(name))),
    );
    findings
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
        let found: Vec<_> =
            found.iter().map(|own| (own.capability.as_deref(), own.level)).collect();
        assert_eq!(
            found,
            [(Some("cl_khr_fp64"), Level::Warning), (Some("cl_khr_fp16"), Level::Note)]
        );
    }
}
