//! `cargo clcheck devices`.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use clcheck_profile::{Profile, Support, stored};
use clcheck_program::Version;
use clcheck_report::format::{self, json, terminal as human};
use clcheck_report::{CannotCheck, Notice, Report, Results, TargetKind, conclude};
use clcheck_runner::{Live, select_devices};
use clcheck_text::words::{self, printable};

use crate::args::{Arguments, Format};
use crate::error::Status;
use crate::{audit, edit, terminal};

/// What people most often want to know, and the capability that says it.
const HIGHLIGHTS: [(&str, &str); 8] = [
    ("fp64", "cl_khr_fp64"),
    ("fp16", "cl_khr_fp16"),
    ("int64", "__opencl_c_int64"),
    ("64-bit atomics", "cl_khr_int64_base_atomics"),
    ("images", "__opencl_c_images"),
    ("sub-groups", "__opencl_c_subgroups"),
    ("generic address space", "__opencl_c_generic_address_space"),
    ("pipes", "__opencl_c_pipes"),
];

pub fn run(arguments: &Arguments, save: Option<&Path>, audits: bool) -> Status {
    let settings = arguments.settings()?;
    let limit = settings.time_limit();
    let live = (settings.no_devices != Some(true)).then(|| Live::list(None, limit));
    let mut results =
        Results::from(live.iter().flat_map(Live::listing_problems).collect::<Vec<_>>());
    for (index, mut profile) in
        select_devices(&settings, live.as_ref().map(|live| &live.listing), &mut results)
    {
        if let Some(live) = live.as_ref().filter(|_| save.is_some() || audits) {
            probe_macros(live, index, &mut profile, limit, &mut results);
        }
        if let Some(folder) = save {
            let path = folder.join(format!("{}.toml", profile.id));
            if let Some(live) = &live
                && profile.support("__opencl_c_images") == Support::Yes
            {
                profile.host.image_formats =
                    live.pool.image_formats(&live.listing.devices[index], limit);
            }
            profile.source = Some("cargo clcheck devices --save".into());
            match edit::generated::write(&path, &stored::profile_to_toml(&profile)) {
                Ok(()) => {
                    results.notices.push(Notice::Other(format!("saved `{}`", path.display())))
                }
                Err(error) => results.problems.push(
                    CannotCheck::new(format!("cannot write `{}`: {error}", path.display())).into(),
                ),
            }
        }
        results.add_target(profile, TargetKind::Device(index));
    }
    for notice in &mut results.notices {
        // This command builds nothing in any case.
        if let Notice::NoDevice(reason) = notice {
            *notice = Notice::Other(format!("no OpenCL device: {reason}"));
        }
    }
    if let Some(live) = live.as_ref().filter(|_| audits) {
        results.problems.extend(audit::run(live, &results.targets, limit));
    }
    let report = conclude(Results { denies_warnings: arguments.denies_warnings(), ..results });
    terminal::print(&match arguments.format() {
        Format::Json => json::text(&json::report(&report)),
        _ => listing(&report, live.as_ref(), audits),
    });
    Ok(report.exit_status())
}

fn probe_macros(
    live: &Live,
    index: usize,
    profile: &mut Profile,
    limit: Duration,
    results: &mut Results,
) {
    if profile.compiler == Some(false) {
        return;
    }
    let default = profile.default_language();
    let mut taken = BTreeSet::new();
    for language in Version::LANGUAGES.into_iter().filter(|own| *own >= default.min(Version::V1_1))
    {
        match live.macros(index, language, limit) {
            Some(defined) => {
                profile.set_macros(language, &defined);
                taken.insert(language);
            }
            None if profile.lists_language(language) != Support::Yes => {}
            None => results.notices.push(Notice::Other(format!(
                "the macros of {} in OpenCL C {language} are unknown: it did not build the probe",
                profile.title()
            ))),
        }
    }
    profile.taken_languages = Some(taken).filter(|taken| !taken.is_empty());
}

fn listing(report: &Report, live: Option<&Live>, audits: bool) -> String {
    let mut text: String =
        report.targets.iter().map(|target| describe(&target.profile) + "\n").collect();
    for listing in live.iter().map(|live| &live.listing).filter(|_| !report.targets.is_empty()) {
        text.extend(listing.empty_platforms().map(|platform| {
            format!("The platform {} has no device.\n\n", printable(&platform.name))
        }));
    }
    text += &(human::findings(report, terminal::stdout_style()) + &human::notices(report));
    if audits {
        text += &format!(
            "clcheck: audited {}: {}\n",
            words::count(report.targets.len(), "device"),
            format::tally(report)
        );
    }
    format!("{}\n", text.trim_end())
}

fn describe(profile: &Profile) -> String {
    let known = |value: &Option<String>| value.clone().unwrap_or_else(|| "unknown".into());
    let with = |support| {
        HIGHLIGHTS
            .iter()
            .filter(move |(_, name)| profile.support(name) == support)
            .map(|(label, _)| *label)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let embedded = if profile.embedded == Some(true) { ", embedded profile" } else { "" };
    let version = known(&profile.version.map(|version| version.to_string()));
    let limits = profile.limits.iter().filter(|(limit, _)| {
        !limit.is_about_images() && **limit <= clcheck_frontend::Limit::WorkGroupSize
    });
    let rows = [
        ("device", format!("{} ({})", profile.name, profile.types.join(", "))),
        ("vendor", known(&profile.vendor)),
        ("platform", format!("{}, driver {}", known(&profile.platform), known(&profile.driver))),
        (
            "version",
            format!(
                "OpenCL {version}{embedded}; OpenCL C {}",
                words::list(profile.known_languages(), "and")
            ),
        ),
        ("has", with(Support::Yes)),
        ("lacks", with(Support::No)),
        ("unknown", with(Support::Unknown)),
        (
            "limits",
            limits
                .map(|(limit, amount)| format!("{}={amount}", limit.key()))
                .collect::<Vec<_>>()
                .join(" "),
        ),
        ("extensions", profile.extensions.iter().flatten().cloned().collect::<Vec<_>>().join(" ")),
    ];
    let row = |(label, value): &(&str, String)| {
        format!("  {label:12}{}", terminal::wrap(value, 14).trim_start())
    };
    format!(
        "{}\n{}",
        profile.id,
        rows.iter().filter(|(_, value)| !value.trim().is_empty()).map(row).collect::<String>()
    )
}
