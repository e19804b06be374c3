//! The `CLCHECK_*` variables.

use crate::{Entry, Settings, SettingsError};

impl Settings {
    /// What the environment sets. An empty variable sets nothing.
    ///
    /// # Errors
    /// If a switch is neither on nor off.
    pub fn from_environment() -> Result<Self, SettingsError> {
        Ok(Self {
            against: list("CLCHECK_AGAINST"),
            devices: list("CLCHECK_DEVICE"),
            no_devices: switch("CLCHECK_NO_DEVICES")?,
            require_device: switch("CLCHECK_REQUIRE_DEVICE")?,
            ..Self::default()
        })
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
