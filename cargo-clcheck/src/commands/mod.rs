//! One module for each subcommand.

pub mod check;
pub mod devices;
pub mod explain;
pub mod init;
pub mod init_manifest;
pub mod matrix;
pub mod profiles;
pub mod requirements;
mod undeclared;
pub mod watch;
