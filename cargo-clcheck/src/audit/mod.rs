//! `devices --audit`: whether what drivers report is consistent.

mod device;
mod platform;

use std::time::Duration;

use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Problem, Target, Words};
use clcheck_runner::{Live, listing_problem};
use clcheck_text::words;

/// The problems of the selected devices, whose macros have been probed, and of the loader.
pub fn run(live: &Live, targets: &[Target], limit: Duration) -> Vec<Problem> {
    let (listing, mut problems) = (&live.listing, Vec::new());
    let listed = |target: &Target| target.device().map(|index| &listing.devices[index]);
    for (index, target) in targets.iter().enumerate() {
        let bytes = listed(target).and_then(|device| device.extension_bytes.as_deref());
        problems.extend(joined(device::audit(&target.profile, bytes), &[index], targets));
    }
    for (index, platform) in listing.platforms.iter().enumerate() {
        let is_here =
            |target: &usize| listed(&targets[*target]).is_some_and(|own| own.platform == index);
        let selected: Vec<usize> = (0..targets.len()).filter(is_here).collect();
        let all = listing.devices.iter().filter(|device| device.platform == index);
        let all: Vec<_> = all.map(|device| &device.profile).collect();
        if !selected.is_empty() {
            problems.extend(joined(
                platform::lists(platform.extensions.as_ref(), &all),
                &selected,
                targets,
            ));
        }
    }
    problems.extend(listing.errors.iter().filter(|error| error.is_common()).map(listing_problem));
    if !listing.platforms.is_empty() {
        problems.extend(platform::null_platform(listing, &live.pool.null_platform(limit)));
    }
    problems
}

/// Something that a driver says of one capability.
#[derive(Clone, Debug)]
struct Claim {
    code: Code,
    impact: Impact,
    capability: String,
    predicate: String,
}

/// A report that the specification forbids.
fn misreport(code: Code, capability: &str, predicate: &str) -> Claim {
    Claim { code, impact: Impact::Risk, capability: capability.into(), predicate: predicate.into() }
}

/// A report that is only odd.
fn oddity(code: Code, capability: &str, predicate: &str) -> Claim {
    Claim { impact: Impact::None, ..misreport(code, capability, predicate) }
}

/// All the capabilities of which some devices say the same thing.
#[derive(Debug)]
struct Misreport {
    /// Never empty.
    claims: Vec<Claim>,
    devices: Vec<String>,
}

fn joined(claims: Vec<Claim>, selected: &[usize], targets: &[Target]) -> Vec<Problem> {
    let problem = |(code, predicate): (Code, &String)| {
        let claims = claims
            .iter()
            .filter(|own| (own.code, &own.predicate) == (code, predicate))
            .cloned()
            .collect();
        let devices = selected.iter().map(|&target| targets[target].id().to_owned()).collect();
        Problem { targets: selected.to_vec(), ..Misreport { claims, devices }.into() }
    };
    words::distinct(claims.iter().map(|own| (own.code, &own.predicate)))
        .into_iter()
        .map(problem)
        .collect()
}

impl Kind for Misreport {
    fn class(&self) -> (Code, Impact) {
        (self.claims[0].code, self.claims[0].impact)
    }

    fn capabilities(&self) -> Vec<&str> {
        self.claims.iter().map(|claim| claim.capability.as_str()).collect()
    }

    fn words(&self, _: &Context) -> Words {
        let names = crate::terminal::wrap(&self.capabilities().join(" "), 10);
        Words::new(format!("{}: {}", words::list(&self.devices, "and"), self.claims[0].predicate))
            .notes(names.lines().map(str::trim))
    }
}
