//! The parent's side of one worker.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::driver::Driver;
use super::os;
use super::protocol::{Reply, Request, Step, WORKER_VARIABLE};

/// Why a worker gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The worker's process ended.
    Died {
        /// How, to follow "the driver": `crashed (SIGSEGV)`.
        how: String,
        /// The last lines that the worker printed.
        last_words: Vec<String>,
        /// What the driver was doing.
        step: Step,
    },
    /// The worker ran for too long.
    TimedOut {
        /// The time limit.
        limit: Duration,
        /// What the driver was doing.
        step: Step,
    },
    /// The worker could not be started, which is no fault of a driver's.
    NotStarted(String),
}

impl Failure {
    /// What the driver was doing, if it was started at all.
    pub fn step(&self) -> Option<&Step> {
        match self {
            Self::Died { step, .. } | Self::TimedOut { step, .. } => Some(step),
            Self::NotStarted(_) => None,
        }
    }

    /// What happened, to follow "the driver".
    pub fn describe(&self) -> String {
        match self {
            Self::Died { how, .. } => how.clone(),
            Self::TimedOut { limit, .. } => {
                format!("did not answer within {} s", limit.as_secs_f64())
            }
            Self::NotStarted(reason) => {
                format!("could not be loaded, as no worker process started: {reason}")
            }
        }
    }
}

/// The time that a worker gets to start. The user's limit is for drivers, and may be too short.
const START_LIMIT: Duration = Duration::from_secs(60);
/// How long a dying worker may take to close its pipes and end.
const GRACE: Duration = Duration::from_millis(500);
/// Time is counted in waits of this length, so a pause of any length costs at most one of them.
const TICK: Duration = Duration::from_millis(100);
const KEPT_OUTPUT_BYTES: usize = 4096;

pub(super) struct Worker {
    /// `None` once the process has been waited for.
    child: Option<Child>,
    input: ChildStdin,
    replies: Receiver<Reply>,
    output: Receiver<Vec<u8>>,
}

impl Worker {
    pub(super) fn start(driver: &Driver) -> Result<Self, Failure> {
        if std::env::var_os(WORKER_VARIABLE).is_some() {
            return Err(Failure::NotStarted("this executable does not serve as one".into()));
        }
        let not_started = |error: std::io::Error| Failure::NotStarted(error.to_string());
        let mark = format!("clcheck-reply-{}:", std::process::id());
        let mut command = Command::new(std::env::current_exe().map_err(not_started)?);
        // If the hook before `main` fails to run, these arguments keep a test executable from running
        // its tests again.
        command
            .args(["--exact", "--list", WORKER_VARIABLE])
            .env(WORKER_VARIABLE, &mark)
            // In a watched run, clcheck's own builds are not the application's.
            .env_remove("CLCHECK_WATCH_SOCKET")
            .envs(driver.environment.iter().cloned());
        os::detach(&mut command);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(not_started)?;
        let (Some(input), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let ((reply_sender, replies), (output_sender, output)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Self { child: Some(child), input, replies, output };
        let read_replies = move || {
            for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
                if let Some(reply) = line
                    .strip_prefix(mark.as_bytes())
                    .and_then(|json| serde_json::from_slice(json).ok())
                {
                    let _ = reply_sender.send(reply);
                }
            }
        };
        std::thread::Builder::new().spawn(read_replies).map_err(not_started)?;
        std::thread::Builder::new()
            .spawn(move || output_sender.send(tail(stderr)))
            .map_err(not_started)?;
        match worker.receive(START_LIMIT) {
            Ok(Reply::Ready) => Ok(worker),
            Ok(_) => Err(Failure::NotStarted("it did not shake hands".into())),
            Err(failure) => Err(Failure::NotStarted(format!("it {}", failure.describe()))),
        }
    }

    /// After a failure the worker is of no more use.
    pub(super) fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply, Failure> {
        let line = serde_json::to_string(request).unwrap_or_default() + "\n";
        // A failed write means that the worker has died, which waiting for its reply reports.
        let _ = self.input.write_all(line.as_bytes());
        self.receive(limit)
    }

    /// Time in which this process, the worker or the whole machine is paused does not count.
    fn receive(&mut self, limit: Duration) -> Result<Reply, Failure> {
        let (mut left, mut step) = (limit, Step::Preparing);
        while !left.is_zero() {
            let (started, tick) = (Instant::now(), left.min(TICK));
            match self.replies.recv_timeout(tick) {
                Ok(Reply::Reached(next)) => step = next,
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.post_mortem(step)),
            }
            if !self.child.as_ref().is_some_and(os::is_paused) {
                left -= started.elapsed().min(tick);
            }
        }
        Err(Failure::TimedOut { limit, step })
    }

    fn post_mortem(&mut self, step: Step) -> Failure {
        // The worker's standard error closes last, so that its exit status is there to be read.
        let early = self.output.recv_timeout(GRACE).ok();
        let how = self.stop().map_or_else(|| "ended".into(), os::describe_exit);
        let output = early.or_else(|| self.output.recv_timeout(GRACE).ok());
        let output = String::from_utf8_lossy(&output.unwrap_or_default()).into_owned();
        let lines: Vec<&str> =
            output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        Failure::Died {
            how,
            step,
            last_words: lines[lines.len().saturating_sub(2)..]
                .iter()
                .map(|line| (*line).to_owned())
                .collect(),
        }
    }

    fn stop(&mut self) -> Option<std::process::ExitStatus> {
        let mut child = self.child.take()?;
        os::kill(&mut child);
        child.wait().ok()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Reads a stream to its end, so that the writer never blocks, and keeps the last bytes.
fn tail(mut stream: impl Read) -> Vec<u8> {
    let (mut kept, mut chunk) = (Vec::new(), [0; KEPT_OUTPUT_BYTES]);
    while let Ok(count @ 1..) = stream.read(&mut chunk) {
        kept.extend_from_slice(&chunk[..count]);
        kept.drain(..kept.len().saturating_sub(KEPT_OUTPUT_BYTES));
    }
    kept
}
