//! Finds and ends all the processes of a command.
//!
//! The command stays in clcheck's process group, so that it can use the terminal. Its processes
//! are known instead by the socket in their environment, which those that leave the group or lose
//! their parent still have, and by their descent from one that is known.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::protocol::SOCKET_VARIABLE;

/// How long processes get to clean up before they are killed.
const GRACE: Duration = Duration::from_secs(1);
/// A process that is stuck inside a driver may never end, so it is waited for only this long.
const PATIENCE: Duration = Duration::from_secs(5);

/// Whether this process was started with a signal ignored.
pub(super) fn ignores(signal: i32) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let overrides = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let overrides = overrides.and_then(|overrides| u64::from_str_radix(overrides.trim(), 16).ok());
    overrides.is_some_and(|overrides| overrides >> (signal - 1) & 1 == 1)
}

/// The processes of one run of the command.
pub(super) struct Family {
    socket: Vec<u8>,
    members: BTreeSet<i32>,
    /// The machine's other processes, which are not read again.
    others: HashSet<i32>,
}

impl Family {
    pub(super) fn new(first: u32, socket: &Path) -> Self {
        let members = i32::try_from(first).into_iter().collect();
        Self { socket: socket.as_os_str().as_bytes().into(), members, others: HashSet::new() }
    }

    /// Finds new members, and returns all. Some may have ended without being waited for.
    pub(super) fn refresh(&mut self) -> &BTreeSet<i32> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids: HashSet<i32> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        self.others.retain(|id| ids.contains(id));
        let new = ids.iter().filter(|id| !self.members.contains(id) && !self.others.contains(id));
        let mut new: Vec<(i32, Option<i32>)> = new.map(|&id| (id, living_parent(id))).collect();
        let is_marked = |id| Environment::of(id).get(SOCKET_VARIABLE) == Some(&self.socket);
        self.members.extend(new.iter().map(|&(id, _)| id).filter(|&id| is_marked(id)));
        loop {
            let count = new.len();
            new.retain(|(id, parent)| {
                if parent.is_some_and(|parent| self.members.contains(&parent)) {
                    self.members.insert(*id);
                }
                !self.members.contains(id)
            });
            if new.len() == count {
                break;
            }
        }
        self.others.extend(new.into_iter().map(|(id, _)| id));
        self.members.retain(|id| ids.contains(id));
        &self.members
    }

    /// The members that are still running.
    pub(super) fn living(&mut self) -> Vec<i32> {
        // A process shows no environment during `exec`, so the others are read again.
        self.others.clear();
        self.refresh().iter().copied().filter(|&id| living_parent(id).is_some()).collect()
    }

    /// Asks every member to end, and kills those that do not. Returns those that survive.
    pub(super) fn stop(&mut self) -> Vec<i32> {
        let (started, mut asked) = (Instant::now(), HashSet::new());
        loop {
            let living = self.living();
            if living.is_empty() || started.elapsed() > PATIENCE {
                return living;
            }
            for pid in living.into_iter().filter_map(Pid::from_raw) {
                // It may have ended since the listing.
                if started.elapsed() > GRACE {
                    let _ = kill_process(pid, Signal::KILL);
                } else if asked.insert(pid) {
                    let _ = kill_process(pid, Signal::TERM);
                }
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// The variables that a process was started with.
pub(super) struct Environment(Vec<u8>);

impl Environment {
    pub(super) fn of(id: i32) -> Self {
        Self(fs::read(format!("/proc/{id}/environ")).unwrap_or_default())
    }

    pub(super) fn get(&self, name: &str) -> Option<&[u8]> {
        let mut entries = self.0.split(|&byte| byte == 0);
        entries.find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))
    }
}

/// The file name of a process's executable, or else its number.
pub(super) fn name(id: i32) -> String {
    let path = fs::read_link(format!("/proc/{id}/exe")).unwrap_or_default();
    path.file_name().map_or_else(|| id.to_string(), |name| name.to_string_lossy().into_owned())
}

/// The parent of a process, unless the process has ended.
fn living_parent(id: i32) -> Option<i32> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name comes before the state and the parent, in brackets, and may hold anything.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    if matches!(fields.next()?, "Z" | "X") {
        return None;
    }
    fields.next()?.parse().ok()
}
