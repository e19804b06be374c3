//! The OpenCL loader layer that runs inside a watched application.
//!
//! It keeps track of objects, describes calls to the command and obeys the command's decisions. The
//! build script compiles it without cargo, so its only dependency is `clcheck-opencl`. No lock is
//! ever held while the driver or one of the application's callbacks runs.

#![cfg(target_os = "linux")]

mod builds;
mod connection;
mod decisions;
mod devices;
#[allow(unsafe_code)]
mod driver;
#[allow(unsafe_code)]
mod entry_points;
#[allow(unsafe_code)]
mod hooks;
mod host_writes;
mod kernels;
mod memory;
mod objects;
#[allow(unsafe_code)]
mod os;
mod overrides;
mod plan;
#[allow(unsafe_code)]
mod pointers;
mod programs;
#[path = "../src/protocol/mod.rs"]
mod protocol;
mod records;
mod running_build;
mod signature;
mod state;
mod types;
