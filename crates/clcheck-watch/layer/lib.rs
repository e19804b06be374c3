//! The OpenCL loader layer that runs inside a watched application.
//!
//! `api` has a hook for each function, which checks the call against the `model` of the
//! application's objects and commands. Only programs, broken rules and calls of a new shape are
//! sent to the command. The build script compiles the layer without cargo, so its only dependency
//! is `clcheck-opencl`. No lock is ever held while the driver or one of the application's
//! callbacks runs.

#![cfg(target_os = "linux")]
#![allow(non_upper_case_globals, reason = "patterns name OpenCL's constants, such as `CL_RGBx`")]

mod api;
mod binaries;
mod builds;
#[allow(unsafe_code)]
mod call_sites;
mod check;
mod command;
mod connection;
mod decisions;
mod devices;
#[allow(unsafe_code)]
mod driver;
#[allow(unsafe_code)]
mod entry_points;
mod exit;
mod fingerprint;
mod hashing;
mod host_memory;
mod launch_limit;
mod model;
#[allow(unsafe_code)]
mod os;
mod overrides;
mod plan;
#[allow(unsafe_code)]
mod pointers;
mod programs;
#[allow(dead_code, reason = "only the command words a rule")]
#[path = "../src/protocol/mod.rs"]
mod protocol;
mod report;
mod running_build;
mod sanitizer;
#[allow(unsafe_code)]
mod several;
mod signature;
mod state;
mod types;
mod work_groups;
