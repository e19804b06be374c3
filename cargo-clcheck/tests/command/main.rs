//! The real command, on real drivers and throwaway projects. `scripts/test` installs the drivers;
//! a missing one fails these tests.

mod adoption;
mod answers;
mod configurations;
mod dependencies;
mod devices;
mod discovery;
mod documents;
mod drivers;
#[cfg(target_os = "linux")]
mod editor;
mod except;
mod faults;
mod files;
mod fixes;
mod fixing;
mod formats;
mod guesses;
mod ignored;
mod integrations;
mod live;
mod manifest;
mod optional;
mod options;
mod packaging;
mod passed_over;
mod records;
mod rust_versions;
mod sandbox;
mod settings;
mod setup;
mod silencing;
#[cfg(target_os = "linux")]
mod snapshots;
mod switches;
mod typed;
#[cfg(target_os = "linux")]
mod watch;
#[cfg(windows)]
mod windows;
mod workspaces;

const DOUBLE: &str = "kernel void k(global double *v) { v[0] = 1; }\n";
const PLAIN: &str = "kernel void k(global int *v) { v[0] = 1; }\n";
