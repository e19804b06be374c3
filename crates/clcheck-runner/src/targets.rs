//! Turns settings into targets.

use std::path::Path;

use clcheck_device::workers::Listing;
use clcheck_frontend::Limit;
use clcheck_judge::{Finding, Level};
use clcheck_profile::{Profile, stored};
use clcheck_program::Code;
use clcheck_settings::{Entry, Settings, SettingsError};
use clcheck_text::{Place, Site, files, words};

use crate::overrides::corrected;
use crate::{Notice, Report};

/// The finding for an error in the settings.
pub fn settings_finding(error: SettingsError) -> Finding {
    Finding::new(Code::InvalidSettings, Level::Error, error.message).at(Site::at(error.place))
}

/// The profiles that `against` names, with the user's corrections. Problems go into the report.
pub fn resolve_profiles(settings: &Settings, report: &mut Report) -> Vec<Profile> {
    let mut profiles = Vec::new();
    for entry in settings.against.iter().flatten() {
        let path = entry.folder.join(&entry.text);
        match stored::built_in(&entry.text) {
            built_in if !built_in.is_empty() => profiles.extend(built_in),
            _ if path.is_dir() => {
                let mut saved: Vec<_> = std::fs::read_dir(&path)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|file| file.path())
                    .collect();
                saved.retain(|file| {
                    file.extension().is_some_and(|extension| {
                        ["toml", "txt", "json"].iter().any(|known| extension == *known)
                    })
                });
                saved.sort();
                if saved.is_empty() {
                    report.findings.push(at_entry(
                        format!("the folder `{}` holds no profile", entry.text),
                        entry,
                    ));
                }
                profiles.extend(saved.iter().flat_map(|file| read(file, entry, report)));
            }
            _ if path.exists() => profiles.extend(read(&path, entry, report)),
            _ => report.findings.push(unknown_name(entry)),
        }
    }
    for (limit, _) in settings.overrides.iter().flat_map(|corrections| &corrections.limits) {
        if Limit::from_key(&limit.text).is_none() {
            let message = format!(
                "unknown limit `{}`; {}",
                limit.text,
                words::suggest(&limit.text, &Limit::ALL.map(Limit::key))
            );
            report
                .findings
                .push(settings_finding(SettingsError { message, place: limit.place.clone() }));
        }
    }
    profiles.into_iter().map(|profile| corrected(profile, settings)).collect()
}

fn at_entry(message: String, entry: &Entry) -> Finding {
    Finding::cannot_check(message).at(Site::at(entry.place.clone()))
}

fn unknown_name(entry: &Entry) -> Finding {
    let name = entry.text.as_str();
    let built_in = stored::built_in_names();
    let names = || {
        built_in.iter().map(String::as_str).chain(stored::GROUPS.iter().map(|(group, _)| *group))
    };
    let similar = words::closest(name, names())
        .or_else(|| names().find(|known| name.len() > 2 && known.contains(&name.to_lowercase())));
    let advice = similar.map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
    at_entry(format!("`{name}` is not a built-in profile, a group or a file{advice}"), entry)
        .help("`cargo clcheck profiles` lists the built-in ones")
}

fn read(path: &Path, entry: &Entry, report: &mut Report) -> Vec<Profile> {
    let shown = if entry.place.is_some() {
        files::relative(path, &entry.folder)
    } else {
        path.to_string_lossy().into_owned()
    };
    let file = match files::read_bytes(path) {
        Ok(bytes) => clcheck_text::SourceFile::exact(&shown, files::decode(&bytes)),
        Err(error) => {
            report.findings.push(at_entry(format!("cannot read `{shown}`: {error}"), entry));
            return Vec::new();
        }
    };
    match stored::read_profiles(file.text()) {
        Ok(import) => {
            report.notices.extend(
                import.notes.iter().map(|note| Notice::Other(format!("`{shown}`: {note}"))),
            );
            import.profiles
        }
        Err(error) => {
            let place = error.range.map(|range| Place::new(&file, range)).or(entry.place.clone());
            report.findings.push(
                Finding::cannot_check(format!("cannot use `{shown}`: {}", error.message))
                    .at(Site::at(place)),
            );
            Vec::new()
        }
    }
}

/// The devices that the settings select, by index and with the user's corrections.
/// `None` stands for a run that loads no driver. Problems go into the report.
pub fn select_devices(
    settings: &Settings,
    listing: Option<&Listing>,
    report: &mut Report,
) -> Vec<(usize, Profile)> {
    let devices = listing.map_or(&[][..], |listing| &listing.devices);
    let absence = || {
        listing.map_or_else(|| "no driver was loaded, as asked".into(), Listing::explain_absence)
    };
    for pattern in settings.devices.iter().flatten() {
        if !devices.iter().any(|device| device.profile.matches(&pattern.text)) {
            let note = match devices {
                [] => absence(),
                _ => format!(
                    "the devices are {}",
                    words::list(devices.iter().map(|device| device.profile.title()), "and")
                ),
            };
            report.findings.push(
                at_entry(format!("no OpenCL device matches `{}`", pattern.text), pattern)
                    .note(note),
            );
        }
    }
    if devices.is_empty() && settings.devices.is_none() {
        match settings.require_device {
            Some(true) => report.findings.push(
                Finding::cannot_check("no OpenCL device, and `require-device` is set")
                    .note(absence()),
            ),
            _ => report.notices.push(Notice::NoDevice(absence())),
        }
    }
    let is_selected = |profile: &Profile| {
        settings
            .devices
            .as_ref()
            .is_none_or(|patterns| patterns.iter().any(|pattern| profile.matches(&pattern.text)))
    };
    let selected = devices.iter().enumerate().filter(|(_, device)| is_selected(&device.profile));
    selected.map(|(index, device)| (index, corrected(device.profile.clone(), settings))).collect()
}
