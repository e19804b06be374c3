//! `cargo clcheck`: checks OpenCL kernels on real devices and on profiles of others.

mod args;
mod audit;
mod commands;
mod edit;
mod format;
mod project;
mod terminal;

use std::process::ExitCode;

use clcheck_judge::Finding;

use crate::args::{Arguments, Command};

/// The reasons why a command could not do its work.
#[derive(Debug)]
struct CommandError(Vec<Finding>);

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
type Status = Result<u8, CommandError>;

fn main() -> ExitCode {
    clcheck_device::workers::serve_if_worker();
    let status = match Arguments::from_command_line() {
        Ok(arguments) => clcheck_text::limits::with_stack(|| run(&arguments))
            .unwrap_or_else(|error| format::print_error(arguments.format(), error)),
        Err(status) => status,
    };
    ExitCode::from(if terminal::has_lost_output() { status.max(2) } else { status })
}

fn run(arguments: &Arguments) -> Status {
    match &arguments.command {
        None => commands::check::run(arguments),
        Some(Command::Requirements { .. }) => commands::requirements::run(arguments),
        Some(Command::Matrix { .. }) => commands::matrix::run(arguments),
        Some(Command::Devices { save, audit }) => {
            commands::devices::run(arguments, save.as_deref(), *audit)
        }
        Some(Command::Profiles) => Ok(commands::profiles::run(arguments)),
        Some(Command::Explain { name }) => commands::explain::run(name.as_deref()),
        Some(Command::Init) => commands::init::run(arguments),
    }
}
