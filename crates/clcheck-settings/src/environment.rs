//! The `CLCHECK_*` variables.

use clcheck_text::words;

use crate::{Entry, Settings, SettingsError};

const NAMES: [&str; 4] =
    ["CLCHECK_AGAINST", "CLCHECK_DEVICE", "CLCHECK_NO_DEVICES", "CLCHECK_REQUIRE_DEVICE"];

impl Settings {
    /// What the environment sets. An empty variable sets nothing.
    ///
    /// # Errors
    /// If a switch is neither on nor off, or a variable's name is misspelt.
    pub fn from_environment() -> Result<Self, SettingsError> {
        std::env::vars_os().try_for_each(|(name, _)| check_spelling(&name.to_string_lossy()))?;
        Ok(Self {
            against: list("CLCHECK_AGAINST"),
            devices: list("CLCHECK_DEVICE"),
            no_devices: switch("CLCHECK_NO_DEVICES")?,
            require_device: switch("CLCHECK_REQUIRE_DEVICE")?,
            ..Self::default()
        })
    }
}

/// Refuses a near miss of a clcheck variable. Any other name may belong to the user's scripts.
fn check_spelling(name: &str) -> Result<(), SettingsError> {
    // Windows ignores the case of names.
    let name = name.to_ascii_uppercase();
    if !name.starts_with("CL") || NAMES.contains(&name.as_str()) || variable(&name).is_none() {
        return Ok(());
    }
    match NAMES.iter().find(|known| words::distance(&name, known) <= 2) {
        Some(meant) => Err(SettingsError {
            message: format!("unknown variable `{name}`; did you mean `{meant}`?"),
            place: None,
        }),
        None => Ok(()),
    }
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned())
        .filter(|value| !value.is_empty())
}

fn list(name: &str) -> Option<Vec<Entry>> {
    Some(
        variable(name)?
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(Entry::new)
            .collect(),
    )
}

fn switch(name: &str) -> Result<Option<bool>, SettingsError> {
    match variable(name).map(|value| value.to_lowercase()).as_deref() {
        None => Ok(None),
        Some("1" | "true" | "yes" | "on") => Ok(Some(true)),
        Some("0" | "false" | "no" | "off") => Ok(Some(false)),
        Some(other) => Err(SettingsError {
            message: format!("`{name}` is `{other}`; expected 1 or 0"),
            place: None,
        }),
    }
}
