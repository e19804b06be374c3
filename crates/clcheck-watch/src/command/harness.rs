//! Learns from the output of `cargo test` which tests have failed, and passes that output on.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Command;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use rustix::pty::{self, OpenptFlags};

use super::server::lock;
use crate::session::TestResults;

/// How long the output may go on after the command, since a process that it left may hold it open.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Harness {
    results: Arc<Mutex<TestResults>>,
    end: mpsc::Receiver<()>,
}

impl Harness {
    /// Takes a command's standard output, which then goes to our own or to standard error.
    pub(super) fn listen(command: &mut Command, moves_output: bool) -> io::Result<Self> {
        // The tests should see a terminal exactly if they would without clcheck.
        let is_terminal =
            if moves_output { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
        let (reader, writer): (OwnedFd, OwnedFd) = if is_terminal {
            let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
            let reader = pty::openpt(flags)?;
            pty::unlockpt(&reader)?;
            let writer = pty::ioctl_tiocgptpeer(&reader, flags)?;
            (reader, writer)
        } else {
            io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?
        };
        command.stdout(writer);
        let (results, (_ended, end)) = (Arc::<Mutex<TestResults>>::default(), mpsc::channel());
        let shared = Arc::clone(&results);
        std::thread::spawn(move || {
            let (mut reader, mut bytes, _ended) = (File::from(reader), [0; 8192], _ended);
            let mut out: Box<dyn Write> =
                if moves_output { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                lock(&shared).read(&bytes[..count]);
                // The tests go on even if nobody reads their output.
                let _ = out.write_all(&bytes[..count]).and_then(|()| out.flush());
            }
        });
        Ok(Self { results, end })
    }

    pub(super) fn finish(self) -> TestResults {
        let _ = self.end.recv_timeout(GRACE);
        std::mem::take(&mut lock(&self.results))
    }
}
