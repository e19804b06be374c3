//! `cargo clcheck`: checks OpenCL kernels on real devices and on profiles of others.

mod args;
mod audit;
mod commands;
mod discover;
mod edit;
mod error;
mod output;
mod project;
mod reference;
mod terminal;

use std::process::ExitCode;

use crate::args::{Arguments, Command, NoRun};
use crate::error::Status;

fn main() -> ExitCode {
    clcheck_device::workers::serve_if_worker();
    let status = match Arguments::from_command_line() {
        Ok(arguments) => {
            clcheck_text::limits::with_stack(|| run(&arguments)).unwrap_or_else(|error| {
                output::print_error(arguments.format(), error, Some(&arguments))
            })
        }
        Err(NoRun::Printed(status)) => status,
        Err(NoRun::Invalid(format, message)) => output::print_error(format, message.into(), None),
    };
    ExitCode::from(if terminal::has_lost_output() { status.max(2) } else { status })
}

fn run(arguments: &Arguments) -> Status {
    match &arguments.command {
        None => commands::check::run(arguments),
        Some(Command::Requirements { .. }) => commands::requirements::run(arguments),
        Some(Command::Matrix { .. }) => commands::matrix::run(arguments),
        Some(Command::Test { watch, nextest, rest }) => {
            commands::watch::test(arguments, watch, *nextest, rest)
        }
        Some(Command::Exec { watch, command }) => commands::watch::exec(arguments, watch, command),
        Some(Command::Devices { save, audit }) => {
            commands::devices::run(arguments, save.as_deref(), *audit)
        }
        Some(Command::Profiles) => Ok(commands::profiles::run(arguments)),
        Some(Command::Explain { name }) => commands::explain::run(name.as_deref()),
        Some(Command::Init { manifest: false }) => commands::init::run(arguments),
        Some(Command::Init { manifest: true }) => commands::init_manifest::run(arguments),
    }
}
