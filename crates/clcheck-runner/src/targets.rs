//! Turns settings into targets.

use std::path::Path;

use clcheck_device::workers::Listing;
use clcheck_frontend::Limit;
use clcheck_profile::{Profile, stored};
use clcheck_report::{CannotCheck, Notice, Problem, Results};
use clcheck_settings::{Entry, Settings, SettingsError};
use clcheck_text::{Place, files, words};

use crate::overrides::corrected;

/// The problem for an error in the settings.
pub fn settings_problem(error: SettingsError) -> Problem {
    CannotCheck::in_settings(error.message).at(error.place)
}

/// The profiles that `against` names and `except` does not, with the user's corrections. Problems go
/// into the results.
pub fn resolve_profiles(settings: &Settings, results: &mut Results) -> Vec<Profile> {
    let mut profiles = Vec::new();
    for entry in settings.against.iter().flatten() {
        profiles.extend(named(entry, results));
    }
    leave_out(&mut profiles, settings, results);
    for (limit, _) in settings.overrides.iter().flat_map(|corrections| &corrections.limits) {
        if Limit::from_key(&limit.text).is_none() {
            let message = format!(
                "unknown limit `{}`; {}",
                limit.text,
                words::suggest(&limit.text, &Limit::ALL.map(Limit::key))
            );
            results
                .problems
                .push(settings_problem(SettingsError { message, place: limit.place.clone() }));
        }
    }
    profiles.into_iter().map(|profile| corrected(profile, settings)).collect()
}

/// The profiles of a built-in name, a file or a folder.
fn named(entry: &Entry, results: &mut Results) -> Vec<Profile> {
    let (built_in, path) = (stored::built_in(&entry.text), entry.folder.join(&entry.text));
    if !built_in.is_empty() {
        return built_in;
    }
    if !path.exists() {
        results.problems.push(unknown_name(entry));
        return Vec::new();
    }
    if !path.is_dir() {
        return read(&path, entry, results);
    }
    let listed = std::fs::read_dir(&path).into_iter().flatten().flatten();
    let mut saved: Vec<_> = listed.map(|file| file.path()).collect();
    saved.retain(|file| {
        file.extension()
            .is_some_and(|own| ["toml", "txt", "json"].iter().any(|known| own == *known))
    });
    saved.sort();
    if saved.is_empty() {
        results
            .problems
            .push(at_entry(format!("the folder `{}` holds no profile", entry.text), entry));
    }
    saved.iter().flat_map(|file| read(file, entry, results)).collect()
}

/// Applies `except`.
fn leave_out(profiles: &mut Vec<Profile>, settings: &Settings, results: &mut Results) {
    let all: Vec<String> = profiles.iter().map(|profile| profile.id.clone()).collect();
    let flags = || settings.against.iter().flatten().filter(|entry| entry.place.is_none());
    for entry in settings.except.iter().flatten() {
        let mut ids = match all.contains(&entry.text) {
            true => vec![entry.text.clone()],
            false => named(entry, results).into_iter().map(|profile| profile.id).collect(),
        };
        if entry.place.is_some() {
            // A flag that names a single device beats the manifest.
            ids.retain(|id| flags().all(|flag| flag.text != *id));
        } else if !ids.is_empty() && !ids.iter().any(|id| all.contains(id)) {
            let notice =
                format!("`--except {}` has no effect: it names no profile of this run", entry.text);
            results.notices.push(Notice::Other(notice));
        }
        let had_any = !profiles.is_empty();
        profiles.retain(|profile| !ids.contains(&profile.id));
        if had_any && profiles.is_empty() {
            results.problems.push(at_entry(
                format!("no profile is left once `{}` is left out", entry.text),
                entry,
            ));
        }
    }
}

fn at_entry(message: String, entry: &Entry) -> Problem {
    CannotCheck::new(message).at(entry.place.clone())
}

fn unknown_name(entry: &Entry) -> Problem {
    let name = entry.text.as_str();
    let built_in = stored::built_in_names();
    let names = || {
        built_in.iter().map(String::as_str).chain(stored::GROUPS.iter().map(|(group, _)| *group))
    };
    let similar = words::closest(name, names())
        .or_else(|| names().find(|known| name.len() > 2 && known.contains(&name.to_lowercase())));
    let advice = similar.map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
    CannotCheck::new(format!("`{name}` is not a built-in profile, a group or a file{advice}"))
        .help("`cargo clcheck profiles` lists the built-in ones")
        .at(entry.place.clone())
}

fn read(path: &Path, entry: &Entry, results: &mut Results) -> Vec<Profile> {
    let shown = if entry.place.is_some() {
        files::relative(path, &entry.folder)
    } else {
        path.to_string_lossy().into_owned()
    };
    let file = match files::read_bytes(path) {
        Ok(bytes) => clcheck_text::SourceFile::exact(&shown, files::decode(&bytes)),
        Err(error) => {
            results.problems.push(at_entry(format!("cannot read `{shown}`: {error}"), entry));
            return Vec::new();
        }
    };
    match stored::read_profiles(file.text()) {
        Ok(import) => {
            results.notices.extend(
                import.notes.iter().map(|note| Notice::Other(format!("`{shown}`: {note}"))),
            );
            import.profiles
        }
        Err(error) => {
            let place = error.range.map(|range| Place::new(&file, range)).or(entry.place.clone());
            results.problems.push(
                CannotCheck::new(format!("cannot use `{shown}`: {}", error.message)).at(place),
            );
            Vec::new()
        }
    }
}

/// The devices that the settings select, by index and with the user's corrections.
/// `None` stands for a run that loads no driver. Problems go into the results.
pub fn select_devices(
    settings: &Settings,
    listing: Option<&Listing>,
    results: &mut Results,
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
            results.problems.push(
                CannotCheck::new(format!("no OpenCL device matches `{}`", pattern.text))
                    .note(note)
                    .at(pattern.place.clone()),
            );
        }
    }
    if devices.is_empty() && settings.devices.is_none() {
        match settings.require_device {
            Some(true) => results.problems.push(
                CannotCheck::new("no OpenCL device, and `require-device` is set")
                    .note(absence())
                    .into(),
            ),
            _ => results.notices.push(Notice::NoDevice(absence())),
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
