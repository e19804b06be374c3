//! The OpenCL loader layer that runs inside a watched application.
//!
//! It keeps track of objects, describes calls to the command and obeys its decisions. The build
//! script compiles it without cargo, so it can have no dependency. No lock is ever held while the
//! driver or one of the application's callbacks runs.

#![cfg(target_os = "linux")]

mod builds;
mod cl;
mod connection;
mod decisions;
mod devices;
#[allow(unsafe_code)]
mod driver;
mod kernels;
mod mask;
mod memory;
mod objects;
#[allow(unsafe_code)]
mod os;
#[allow(unsafe_code)]
mod pointers;
mod programs;
#[path = "../src/protocol/mod.rs"]
mod protocol;
mod shadow;
mod state;
#[allow(unsafe_code)]
mod table;
mod work;
