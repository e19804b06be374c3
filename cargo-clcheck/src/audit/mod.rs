//! `devices --audit`: whether what drivers report is consistent.

mod device;
mod platform;

use std::time::Duration;

use clcheck_judge::{Finding, Level};
use clcheck_program::Code;
use clcheck_runner::{Live, Target, listing_finding};
use clcheck_text::words;

/// The findings for the selected devices, whose macros have been probed, and for the loader.
pub fn run(live: &Live, targets: &[Target], limit: Duration) -> Vec<Finding> {
    let listing = &live.listing;
    let mut findings = Vec::new();
    for target in targets {
        let bytes =
            target.device.and_then(|index| listing.devices[index].extension_bytes.as_deref());
        findings.extend(
            device::audit(&target.profile, bytes).into_iter().map(|finding| on(finding, [target])),
        );
    }
    for (index, platform) in listing.platforms.iter().enumerate() {
        let is_here = |target: &&Target| {
            target.device.is_some_and(|device| listing.devices[device].platform == index)
        };
        let all: Vec<_> = listing
            .devices
            .iter()
            .filter(|device| device.platform == index)
            .map(|device| &device.profile)
            .collect();
        if targets.iter().any(|target| is_here(&target)) {
            findings.extend(
                platform::lists(platform.extensions.as_ref(), &all)
                    .into_iter()
                    .map(|finding| on(finding, targets.iter().filter(is_here))),
            );
        }
    }
    findings.extend(listing.errors.iter().filter(|error| error.is_common()).map(listing_finding));
    if !listing.platforms.is_empty() {
        findings.extend(platform::null_platform(listing, &live.pool.null_platform(limit)));
    }
    findings
}

fn on<'a>(mut finding: Finding, targets: impl IntoIterator<Item = &'a Target>) -> Finding {
    finding.targets = targets.into_iter().map(|target| target.id().to_owned()).collect();
    finding
}

/// A warning about one capability, which [`fold`] can join with others.
fn misreport(code: Code, capability: &str, predicate: &str) -> Finding {
    let mut finding = Finding::new(code, Level::Warning, format!("`{capability}`: {predicate}"));
    finding.predicate = Some(predicate.to_owned());
    finding.about(capability)
}

/// The same for something odd that the specification does not forbid.
fn oddity(code: Code, capability: &str, predicate: &str) -> Finding {
    let mut finding = misreport(code, capability, predicate);
    finding.level = Level::Note;
    finding
}

/// For people: one finding for all the capabilities of which a driver says the same thing.
pub fn fold(findings: &[Finding]) -> Vec<Finding> {
    let key = |finding: &Finding| {
        (
            finding.code,
            finding.targets.clone(),
            finding.predicate.clone().unwrap_or_else(|| finding.message.clone()),
        )
    };
    let join = |shared| {
        let same: Vec<&Finding> =
            findings.iter().filter(|finding| key(finding) == shared).collect();
        let mut first = same[0].clone();
        if let Some(predicate) = &first.predicate {
            first.message = format!("{}: {predicate}", words::list(&first.targets, "and"));
            let names = same
                .iter()
                .filter_map(|finding| finding.capability.as_deref())
                .collect::<Vec<_>>()
                .join(" ");
            first.notes.splice(
                0..0,
                crate::terminal::wrap(&names, 10).lines().map(|line| line.trim().to_owned()),
            );
        }
        first
    };
    words::distinct(findings.iter().map(key)).into_iter().map(join).collect()
}
