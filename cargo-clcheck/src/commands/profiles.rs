//! `cargo clcheck profiles`.

use clcheck_profile::{Profile, stored};
use clcheck_report::conclude;
use clcheck_report::format::json;
use clcheck_runner::{Batch, Run};
use clcheck_settings::{Entry, Settings};
use clcheck_text::words::shorten;

use crate::args::{Arguments, Format};
use crate::terminal;

pub fn run(arguments: &Arguments) -> u8 {
    if arguments.format() == Format::Json {
        let settings = Settings {
            against: Some(vec![Entry::new("all")]),
            no_devices: Some(true),
            ..Settings::default()
        };
        let batches = [Batch { settings, ..Batch::default() }];
        let mut report = conclude(Run::prepare(&batches, None).check(&batches, &|_, _, _| {}));
        report.notices.clear();
        terminal::print(&json::text(&json::report(&report)));
        return 0;
    }
    let describe = |profile: Profile| {
        let heading = format!("{:23} {}\n", profile.id, shorten(&profile.title(), 76));
        let source = profile
            .source
            .as_ref()
            .filter(|_| !profile.is_baseline)
            .map(|source| terminal::wrap(&format!("from {source}"), 24));
        heading + &source.unwrap_or_default()
    };
    let group = |(name, meaning): (&str, &str)| {
        let members = if matches!(name, "all" | "devices" | "baselines") {
            String::new()
        } else {
            terminal::wrap(&stored::group_members(name).join(" "), 24)
        };
        format!("{name:23} {meaning}\n{members}")
    };
    let profiles: String = stored::built_in("all").into_iter().map(describe).collect();
    terminal::print(&format!(
        "Profiles\n\n{profiles}\nGroups\n\n{}",
        stored::GROUPS.map(group).concat()
    ));
    0
}
