//! Standard output and standard error.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use clcheck_report::format::terminal::Style;
use clcheck_text::words::{printable, shorten};

static LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

/// Writes to standard output. A reader that has stopped reading, such as `head`, is no error.
pub fn print(text: &str) {
    let mut stdout = AutoStream::always(std::io::stdout().lock());
    if let Err(error) = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
        && error.kind() != ErrorKind::BrokenPipe
        && !LOST_OUTPUT.swap(true, Ordering::Relaxed)
    {
        eprint(&format!("error: cannot write the output: {error}\n"));
    }
}

/// Whether output could not be written, as on a full disk.
pub fn has_lost_output() -> bool {
    LOST_OUTPUT.load(Ordering::Relaxed)
}

pub fn eprint(text: &str) {
    let _ = AutoStream::always(std::io::stderr().lock()).write_all(text.as_bytes());
}

/// Colour follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn stdout_style() -> Style {
    Style { colour: AutoStream::choice(&std::io::stdout()) != ColorChoice::Never }
}

pub fn stderr_style() -> Style {
    Style { colour: AutoStream::choice(&std::io::stderr()) != ColorChoice::Never }
}

/// One line on a terminal's standard error, wiped when it is dropped.
pub struct Progress {
    started: Instant,
    is_shown: AtomicBool,
}

const WIPE: &str = "\r\x1b[K";

impl Progress {
    pub fn new() -> Self {
        Self { started: Instant::now(), is_shown: AtomicBool::new(false) }
    }

    pub fn show(&self, text: &str) {
        if std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
        {
            self.is_shown.store(true, Ordering::Relaxed);
            eprint(&format!("{WIPE}{}", shorten(&printable(text), 78)));
        }
    }

    /// A run that is over in a moment would only flicker.
    pub fn show_if_slow(&self, text: &str) {
        if self.started.elapsed() > Duration::from_millis(300) {
            self.show(text);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if *self.is_shown.get_mut() {
            eprint(WIPE);
        }
    }
}

/// Rows as aligned columns, with two blanks between them.
pub fn columns(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| printable(cell).chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{:width$}  ", printable(cell)))
            .collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}

/// Text broken at blanks into lines of at most 100 columns, each indented.
pub fn wrap(text: &str, indent: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| indent + line.chars().count() + 1 + word.chars().count() <= 100)
        {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| format!("{:indent$}{}\n", "", printable(line))).collect()
}
