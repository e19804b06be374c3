//! Why a command could not do its work.

use clcheck_judge::Finding;

/// The reasons why a command could not do its work.
#[derive(Debug)]
pub struct CommandError(pub Vec<Finding>);

impl From<Finding> for CommandError {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl From<String> for CommandError {
    fn from(message: String) -> Self {
        Finding::cannot_check(message).into()
    }
}

impl From<clcheck_settings::SettingsError> for CommandError {
    fn from(error: clcheck_settings::SettingsError) -> Self {
        clcheck_runner::settings_finding(error).into()
    }
}

/// The exit status of a command that ran.
pub type Status = Result<u8, CommandError>;
