//! Finds and ends all the processes of a command.
//!
//! The command stays in clcheck's process group, so that it can use the terminal. Its processes
//! are known instead by the socket in their environment, which those that leave the group or lose
//! their parent still have, and by their descent from one that is known.

use std::collections::HashSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Child;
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
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// Asks every process of the command to end, and kills those that do not.
pub(super) fn stop_all(child: &mut Child, socket: &Path) {
    let mark = [SOCKET_VARIABLE.as_bytes(), b"=", socket.as_os_str().as_bytes()].concat();
    let mut known = HashSet::new();
    if matches!(child.try_wait(), Ok(None)) {
        known.extend(i32::try_from(child.id()));
    }
    let (started, mut asked) = (Instant::now(), HashSet::new());
    loop {
        known = family(&known, &mark);
        if known.is_empty() || started.elapsed() > PATIENCE {
            break;
        }
        for pid in known.iter().filter_map(|&id| Pid::from_raw(id)) {
            // It may have ended since the listing.
            if started.elapsed() > GRACE {
                let _ = kill_process(pid, Signal::KILL);
            } else if asked.insert(pid) {
                let _ = kill_process(pid, Signal::TERM);
            }
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = child.try_wait();
}

/// The living processes that are known or have the mark, and all their descendants.
fn family(known: &HashSet<i32>, mark: &[u8]) -> HashSet<i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<i32>().ok());
    let living: Vec<(i32, i32)> = ids.filter_map(|id| Some((id, living_parent(id)?))).collect();
    let is_marked = |id: i32| {
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        environment.split(|&byte| byte == 0).any(|entry| entry == mark)
    };
    let ids = living.iter().map(|&(id, _)| id);
    let mut family: HashSet<i32> = ids.filter(|&id| known.contains(&id) || is_marked(id)).collect();
    loop {
        let count = family.len();
        for (id, parent) in &living {
            if family.contains(parent) {
                family.insert(*id);
            }
        }
        if family.len() == count {
            return family;
        }
    }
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
