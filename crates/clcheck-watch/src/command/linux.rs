//! Starts the command, waits for it, and stops it when that is called for.

use std::ffi::OsString;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use clcheck_report::CannotCheck;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use tempfile::TempDir;

use super::Ending;
use super::harness::Harness;
use super::processes::{self, Family};
use super::server::{Server, lock};
use super::unwatched::Detector;
use crate::Watch;
use crate::protocol::SOCKET_VARIABLE;
use crate::session::{Gap, Session};

/// How often the command, its processes and the signals are looked at.
const TICK: Duration = Duration::from_millis(10);

/// How long a process that outlives the command gets to start using OpenCL.
const START_UP: Duration = Duration::from_millis(500);

/// How long such a process is then watched, if there is no time limit. A server never ends.
const PATIENCE: Duration = Duration::from_secs(10);

/// A socket's whole path must fit in 108 bytes.
const LONGEST_FOLDER: usize = 64;

/// A folder for the layer and the socket, which only this user can enter.
pub(crate) fn private_folder() -> std::io::Result<TempDir> {
    let usual = std::path::absolute(std::env::temp_dir())?;
    let parent = if usual.as_os_str().len() > LONGEST_FOLDER { "/tmp".into() } else { usual };
    let mut builder = tempfile::Builder::new();
    builder.prefix("clcheck-").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}

/// Turns the signals that would end clcheck into a flag, so that it can clean up and report.
pub(crate) struct Interrupts(Arc<AtomicBool>);

impl Interrupts {
    pub(crate) fn catch() -> Self {
        let flag = Arc::default();
        // A handler would undo `nohup`, for the command too.
        let hang_up = Some(SIGHUP).filter(|signal| !processes::ignores(*signal));
        for signal in [SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hang_up) {
            // Only signals that cannot be caught are refused.
            let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
        }
        Self(flag)
    }

    fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Runs the command once. Unless it succeeds, none of its processes is left.
pub(crate) fn run(
    watch: &Watch,
    words: &[OsString],
    variables: &[(OsString, OsString)],
    socket: &Path,
    session: &Mutex<Session<'_>>,
    interrupts: &Interrupts,
) -> Result<Ending, CannotCheck> {
    let server = Server::bind(socket).map_err(|error| {
        CannotCheck::new(format!("cannot listen at `{}`: {error}", socket.display()))
    })?;
    let Some((program, arguments)) = words.split_first() else {
        return Err(CannotCheck::new("there is no command to run"));
    };
    let mut command = Command::new(program);
    command.args(arguments).envs(variables.iter().cloned()).env(SOCKET_VARIABLE, socket);
    if watch.moves_output {
        command.stdout(std::io::stderr());
    }
    let cannot_run =
        |error| CannotCheck::new(format!("cannot run `{}`: {error}", program.display()));
    let runs_tests = Path::new(program).ends_with("cargo")
        && arguments.iter().take(2).any(|word| word == "test" || word == "t");
    let harness = runs_tests
        .then(|| Harness::listen(&mut command, watch.moves_output))
        .transpose()
        .map_err(cannot_run)?;
    let mut child = command.spawn().map_err(cannot_run)?;
    drop(command);
    let mut running = Running {
        family: Family::new(child.id(), socket),
        detector: Detector::new(socket),
        server: &server,
        interrupts,
        started: Instant::now(),
        time_limit: watch.time_limit,
    };
    Ok(std::thread::scope(|scope| {
        scope.spawn(|| server.serve(session));
        // The session is busy while it analyses a program, and the clock must not wait for that.
        let has_launched_enough = || session.try_lock().is_ok_and(|own| own.has_launched_enough());
        let own_ending = running.wait(&mut child, &has_launched_enough);
        let stopped_after = watch.stop_after.filter(|_| own_ending.is_none());
        let mut ending = own_ending.unwrap_or(Ending::Succeeded);
        let mut gaps = Vec::from_iter(stopped_after.map(Gap::StoppedAfter));
        if ending == Ending::Succeeded && stopped_after.is_none() {
            lock(session).note_command_end();
            gaps.extend(running.wait_for_the_rest());
            if interrupts.has_come() {
                ending = Ending::Interrupted;
            }
        }
        if server.has_lost_client() {
            gaps.push(Gap::Disconnected("it could not reach clcheck's socket".into()));
        }
        if ending != Ending::Succeeded || stopped_after.is_some() {
            let left = running.family.stop();
            gaps.extend((!left.is_empty()).then(|| Gap::NotStopped(names(left))));
            // This only reaps the child, whose status no longer matters.
            let _ = child.try_wait();
        }
        running.detector.acquit(server.take_arrivals());
        server.stop();
        let tests = harness.map(Harness::finish).unwrap_or_default();
        if stopped_after.is_some()
            && (tests.has_failure() || lock(session).has_failed_test_process())
        {
            ending = Ending::Failed("had a failing test before it was ended".into());
        }
        lock(session).note_tests(tests);
        gaps.extend(running.detector.unwatched().map(Gap::Unwatched));
        gaps.into_iter().for_each(|gap| lock(session).add_gap(gap));
        ending
    }))
}

/// A run of the command that has started.
struct Running<'a> {
    family: Family,
    detector: Detector<'a>,
    server: &'a Server,
    interrupts: &'a Interrupts,
    started: Instant,
    time_limit: Option<Duration>,
}

impl Running<'_> {
    /// How the command ended; `None` if it is to be ended, since it has made enough launches.
    fn wait(
        &mut self,
        child: &mut Child,
        has_launched_enough: &dyn Fn() -> bool,
    ) -> Option<Ending> {
        loop {
            let status = child.try_wait();
            // Ctrl-C reaches the command too, which has then not failed by itself.
            if self.interrupts.has_come() {
                return Some(Ending::Interrupted);
            }
            match (status, self.time_limit) {
                (Ok(Some(status)), _) => return Some(ending_of(status)),
                (Err(error), _) => {
                    return Some(Ending::Failed(format!("could not be waited for ({error})")));
                }
                _ if has_launched_enough() => return None,
                (_, Some(limit)) if self.started.elapsed() > limit => {
                    return Some(Ending::TimedOut(limit));
                }
                _ => self.tick(),
            }
        }
    }

    /// Goes on watching the processes that outlive the command, while any of them uses OpenCL.
    fn wait_for_the_rest(&mut self) -> Option<Gap> {
        let ended = Instant::now();
        let deadline = self.time_limit.map_or(ended + PATIENCE, |limit| self.started + limit);
        let mut last_use = ended;
        while !self.interrupts.has_come() {
            let living = self.family.living();
            if living.iter().any(|&id| self.detector.uses_opencl(id)) {
                last_use = Instant::now();
                if last_use > deadline {
                    return Some(Gap::StillUsesOpenCl);
                }
            } else if living.is_empty() || last_use.elapsed() > START_UP {
                // A process that has changed its user, or its title, may be known only as a client.
                if self.server.has_clients() {
                    return Some(Gap::StillUsesOpenCl);
                }
                return (!living.is_empty()).then(|| Gap::LeftRunning(names(living)));
            }
            self.tick();
        }
        None
    }

    fn tick(&mut self) {
        self.detector.inspect(self.family.refresh());
        self.detector.acquit(self.server.take_arrivals());
        std::thread::sleep(TICK);
    }
}

fn names(ids: Vec<i32>) -> Vec<String> {
    ids.into_iter().map(processes::name).collect()
}

fn ending_of(status: ExitStatus) -> Ending {
    match (status.code(), status.signal()) {
        (Some(0), _) => Ending::Succeeded,
        (Some(code), _) => Ending::Failed(format!("exited with status {code}")),
        (_, signal) => Ending::Crashed(
            signal.and_then(signal_hook::low_level::signal_name).unwrap_or("a signal"),
        ),
    }
}
