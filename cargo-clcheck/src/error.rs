//! Why a command could not do its work.

use clcheck_report::{CannotCheck, Problem};

/// The reasons why a command could not do its work.
#[derive(Debug)]
pub struct CommandError(pub Vec<Problem>);

impl From<Problem> for CommandError {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl From<CannotCheck> for CommandError {
    fn from(reason: CannotCheck) -> Self {
        Problem::from(reason).into()
    }
}

impl From<String> for CommandError {
    fn from(message: String) -> Self {
        CannotCheck::new(message).into()
    }
}

impl From<clcheck_settings::SettingsError> for CommandError {
    fn from(error: clcheck_settings::SettingsError) -> Self {
        clcheck_runner::settings_problem(error).into()
    }
}

/// The exit status of a command that ran.
pub type Status = Result<u8, CommandError>;
