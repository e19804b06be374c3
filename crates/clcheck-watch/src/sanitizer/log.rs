//! The pipe that takes the place of Oclgrind's log file.
//!
//! Each context would overwrite a file, and a file would grow with every work-item's report.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use super::report::{self, Report};

pub(super) struct Log {
    path: PathBuf,
    /// Open for reading and writing, so that no process waits to open it and none ends it.
    pipe: File,
    reader: Option<JoinHandle<io::Result<Vec<Report>>>>,
}

impl Log {
    pub(super) fn listen(path: PathBuf) -> io::Result<Self> {
        make_pipe(&path)?;
        let pipe = File::options().read(true).write(true).open(&path)?;
        let input = BufReader::new(pipe.try_clone()?);
        let reader = thread::Builder::new().spawn(move || report::read_distinct(input))?;
        Ok(Self { path, pipe, reader: Some(reader) })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The distinct reports among all that has been written.
    pub(super) fn close(&mut self) -> io::Result<Vec<Report>> {
        let Some(reader) = self.reader.take() else { return Ok(Vec::new()) };
        fs::remove_file(&self.path).ok();
        if !reader.is_finished() {
            self.pipe.write_all(format!("\n{}\n", report::END).as_bytes())?;
        }
        reader.join().unwrap_or_else(|_| Err(io::Error::other("its reader panicked")))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.close().ok();
    }
}

#[cfg(target_os = "linux")]
fn make_pipe(path: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, Mode, mkfifoat};
    Ok(mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR)?)
}

#[cfg(not(target_os = "linux"))]
fn make_pipe(_: &Path) -> io::Result<()> {
    Err(io::Error::other("that works only on Linux"))
}
