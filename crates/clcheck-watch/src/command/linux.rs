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

use clcheck_judge::Finding;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use tempfile::TempDir;

use super::server::Server;
use super::{Ending, processes};
use crate::Watch;
use crate::protocol::SOCKET_VARIABLE;
use crate::session::Session;

/// How often the command and the signals are looked at.
const TICK: Duration = Duration::from_millis(5);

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
    variables: &[(OsString, OsString)],
    socket: &Path,
    session: &Mutex<Session<'_>>,
    interrupts: &Interrupts,
) -> Result<Ending, Finding> {
    let server = Server::bind(socket).map_err(|error| {
        Finding::cannot_check(format!("cannot listen at `{}`: {error}", socket.display()))
    })?;
    let Some((program, arguments)) = watch.command.split_first() else {
        return Err(Finding::cannot_check("there is no command to run"));
    };
    let mut command = Command::new(program);
    command.args(arguments).envs(variables.iter().cloned()).env(SOCKET_VARIABLE, socket);
    if watch.moves_output {
        command.stdout(std::io::stderr());
    }
    let mut child = command.spawn().map_err(|error| {
        Finding::cannot_check(format!("cannot run `{}`: {error}", program.display()))
    })?;
    Ok(std::thread::scope(|scope| {
        scope.spawn(|| server.serve(session));
        let mut ending = wait(&mut child, watch.time_limit, interrupts);
        match &mut ending {
            Ending::Succeeded { has_stragglers } => *has_stragglers = server.has_clients(),
            _ => processes::stop_all(&mut child, socket),
        }
        server.stop();
        ending
    }))
}

fn wait(child: &mut Child, limit: Option<Duration>, interrupts: &Interrupts) -> Ending {
    let started = Instant::now();
    loop {
        let status = child.try_wait();
        // Ctrl-C reaches the command too, which has then not failed by itself.
        if interrupts.has_come() {
            return Ending::Interrupted;
        }
        match (status, limit) {
            (Ok(Some(status)), _) => return ending_of(status),
            (Err(error), _) => return Ending::Failed(format!("could not be waited for ({error})")),
            (_, Some(limit)) if started.elapsed() > limit => return Ending::TimedOut(limit),
            _ => std::thread::sleep(TICK),
        }
    }
}

fn ending_of(status: ExitStatus) -> Ending {
    match (status.code(), status.signal()) {
        (Some(0), _) => Ending::Succeeded { has_stragglers: false },
        (Some(code), _) => Ending::Failed(format!("exited with status {code}")),
        (_, signal) => {
            let name = signal.and_then(signal_hook::low_level::signal_name);
            Ending::Failed(format!("was ended by {}", name.unwrap_or("a signal")))
        }
    }
}
