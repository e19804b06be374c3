//! Notices the processes that use a driver without the layer, by the libraries that they map.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use super::processes::{self, Environment};
use crate::loader::LAYER_FILE;
use crate::protocol::{LAYERS_VARIABLE, SOCKET_VARIABLE, WORKER_VARIABLE};

/// A process with the run's environment is read less often as it ages, down to once in this time.
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Detector<'a> {
    socket: &'a Path,
    /// A part of each registered driver's path, such as `/libpocl.so`.
    drivers: Vec<String>,
    /// When each process was first seen, and when to read it next.
    schedule: BTreeMap<i32, (Instant, Instant)>,
    suspects: BTreeMap<i32, Suspect>,
}

/// A process that has a driver and no layer.
struct Suspect {
    name: String,
    /// A loader opens its drivers just before its layers, so one sighting may prove nothing.
    is_confirmed: bool,
}

impl<'a> Detector<'a> {
    pub(super) fn new(socket: &'a Path) -> Self {
        let (schedule, suspects) = Default::default();
        Self { socket, drivers: registered_drivers(), schedule, suspects }
    }

    pub(super) fn inspect(&mut self, members: &BTreeSet<i32>) {
        let now = Instant::now();
        self.schedule.retain(|id, _| members.contains(id));
        for &id in members {
            let (first_seen, due) = *self.schedule.entry(id).or_insert((now, now));
            let environment = Environment::of(id);
            let socket = environment.get(SOCKET_VARIABLE);
            // Neither clcheck's own workers nor an inner watched run's processes are to be watched.
            let is_foreign = environment.get(WORKER_VARIABLE).is_some()
                || socket.is_some_and(|own| own != self.socket.as_os_str().as_bytes());
            if is_foreign {
                self.suspects.remove(&id);
                continue;
            }
            let has_layers = environment.get(LAYERS_VARIABLE).is_some();
            if has_layers && now < due && !self.suspects.contains_key(&id) {
                continue;
            }
            let pause = ((now - first_seen) / 8).min(LONGEST_PAUSE);
            self.schedule.insert(id, (first_seen, now + pause));
            let Some(maps) = maps(id) else { continue };
            if maps.contains(LAYER_FILE) {
                self.suspects.remove(&id);
                // A driver's mappings are many, and only an `exec` can take the layer away.
                self.schedule.insert(id, (first_seen, now + LONGEST_PAUSE));
            } else if self.has_driver(&maps) {
                let new = || Suspect { name: processes::name(id), is_confirmed: !has_layers };
                let known = self.suspects.entry(id).and_modify(|own| own.is_confirmed = true);
                known.or_insert_with(new);
            }
        }
    }

    /// Clears the processes whose layer has greeted the command.
    pub(super) fn acquit(&mut self, ids: Vec<i32>) {
        for id in ids {
            self.suspects.remove(&id);
        }
    }

    /// Whether a process has a loader or a driver, and so may yet make calls.
    pub(super) fn uses_opencl(&self, id: i32) -> bool {
        Environment::of(id).get(WORKER_VARIABLE).is_none()
            && maps(id).is_some_and(|maps| maps.contains("/libOpenCL.so") || self.has_driver(&maps))
    }

    /// The names of the processes that were not watched.
    pub(super) fn unwatched(self) -> impl Iterator<Item = String> {
        self.suspects.into_values().filter(|own| own.is_confirmed).map(|own| own.name)
    }

    fn has_driver(&self, maps: &str) -> bool {
        self.drivers.iter().any(|driver| maps.contains(driver))
    }
}

/// A process's mappings, unless it ended before the last of them was read.
fn maps(id: i32) -> Option<String> {
    let bytes = fs::read(format!("/proc/{id}/maps")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned()).filter(|maps| maps.contains("[stack]"))
}

/// The drivers that a loader finds with this environment, or with none.
fn registered_drivers() -> Vec<String> {
    let chosen = env::var_os("OCL_ICD_VENDORS").map(PathBuf::from);
    let folders = chosen.iter().map(PathBuf::as_path).chain([Path::new("/etc/OpenCL/vendors")]);
    let entries = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let files = entries.chain(chosen.clone());
    let files = files.filter(|path| path.extension().is_some_and(|end| end == "icd"));
    let stem = |library: String| {
        let (stem, _) = library.rsplit('/').next()?.split_once(".so")?;
        Some(format!("/{}.so", stem.trim()))
    };
    files.filter(|path| path.is_file()).flat_map(fs::read_to_string).filter_map(stem).collect()
}
