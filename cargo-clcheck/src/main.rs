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
struct Refusal(Vec<Finding>);

impl From<Finding> for Refusal {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Finding::cannot_check(message).into()
    }
}

impl From<clcheck_settings::Mistake> for Refusal {
    fn from(mistake: clcheck_settings::Mistake) -> Self {
        clcheck_runner::mistake_finding(mistake).into()
    }
}

/// The exit status of a command that ran.
type Status = Result<u8, Refusal>;

fn main() -> ExitCode {
    clcheck_device::workers::serve_if_worker();
    let status = match Arguments::from_command_line() {
        Ok(arguments) => clcheck_text::limits::with_stack(|| run(&arguments))
            .unwrap_or_else(|refusal| format::refuse(arguments.format(), refusal)),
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
