//! Reads Oclgrind's reports. One looks like this, with tabs for its indent:
//!
//! ```text
//! Invalid write of size 4 at global memory address 0x1000000000400
//!     Kernel: fill
//!     Entity: Global(0,0,0) Local(0,0,0) Group(0,0,0)
//!       store i32 1, i32 addrspace(1)* %arrayidx, align 4, !dbg !26
//!     At line 3 (column 9) of input.cl:
//!       v[i] = 1;
//! ```
//!
//! Each is one write, so those of several processes mix only if one is longer than a pipe's 4 KiB.

use std::collections::HashSet;
use std::io::{self, BufRead};

use clcheck_text::words;

/// The line that ends the log.
pub(super) const END: &str = "clcheck: the run has ended";

/// How much of a line is kept. Generated source may be all on one.
const LONGEST_LINE: usize = 400;

pub(super) const FATAL: &str = "OCLGRIND FATAL ERROR";
pub(super) const SUPPRESSED: &str = "suppressing further errors";

#[derive(Clone, Debug, Default)]
pub(super) struct Report {
    pub(super) headline: String,
    /// What a fatal error was, or how many work-items reached a barrier.
    pub(super) detail: Option<String>,
    pub(super) kernel: String,
    /// Two for a race or for different barriers, and otherwise one. The later place is first.
    pub(super) events: Vec<Event>,
}

/// An instruction that a work-item ran.
#[derive(Clone, Debug, Default)]
pub(super) struct Event {
    /// Its global id, as in `3,0,0`.
    pub(super) work_item: Option<String>,
    /// As LLVM writes it; empty for an asynchronous copy.
    pub(super) instruction: String,
    pub(super) spot: Option<Spot>,
}

/// A position as Oclgrind gives it. The line follows `#line`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Spot {
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) file: String,
    /// The line of that number in the program's own text, regardless of `#line` and of the file.
    pub(super) echo: Option<String>,
}

impl Report {
    /// What the reports of all work-items about one mistake have in common.
    fn key(&self) -> (String, String, Vec<Option<Spot>>) {
        let words = self.headline.split(' ').filter(|word| !word.contains(char::is_numeric));
        let spots = self.events.iter().map(|event| event.spot.clone()).collect();
        (words.collect(), self.kernel.clone(), spots)
    }
}

#[derive(Default)]
struct Parser {
    report: Report,
    work_item: Option<String>,
    /// Whether the last line gave a position, so that the next is a line of source.
    awaits_echo: bool,
}

impl Parser {
    /// Takes a line. If that starts a report, it returns the one before.
    fn take(&mut self, line: &str) -> Option<Report> {
        let Some(line) = line.strip_prefix('\t') else {
            let awaits_cause = self.report.headline.starts_with(FATAL)
                && self.report.detail.is_none()
                && self.report.kernel.is_empty();
            if line.is_empty() {
                return None;
            }
            if awaits_cause {
                self.report.detail = Some(line.to_owned());
                return None;
            }
            return Some(self.restart(line));
        };
        if let Some(kernel) = line.strip_prefix("Kernel:") {
            // A second one belongs to a report whose headline was lost in a torn line.
            let earlier = (!self.report.kernel.is_empty()).then(|| self.restart(""));
            kernel.trim().clone_into(&mut self.report.kernel);
            return earlier;
        }
        self.take_detail(line);
        None
    }

    fn restart(&mut self, headline: &str) -> Report {
        let report = Report { headline: headline.to_owned(), ..Report::default() };
        std::mem::replace(self, Self { report, ..Self::default() }).report
    }

    fn take_detail(&mut self, line: &str) {
        let events = &mut self.report.events;
        if std::mem::take(&mut self.awaits_echo) {
            if let Some(spot) = events.last_mut().and_then(|event| event.spot.as_mut()) {
                spot.echo = Some(shorten(line)).filter(|echo| echo != "(source not available)");
            }
        } else if let Some(position) = line.strip_prefix("At line ") {
            self.awaits_echo = true;
            if let Some(event) = events.last_mut().filter(|event| event.spot.is_none()) {
                event.spot = Spot::parse(position);
            }
        } else if line.starts_with("  ") || line == "(location unknown)" {
            let instruction = line.strip_prefix("  ").map(shorten).unwrap_or_default();
            if events.len() < 2 {
                events.push(Event { work_item: self.work_item.take(), instruction, spot: None });
            }
        } else if let Some((_, id)) = line.split_once("Global(") {
            self.work_item = id.split_once(')').map(|(id, _)| id.to_owned());
        } else if line.starts_with("Only ") {
            self.report.detail = Some(shorten(line));
        }
    }
}

impl Spot {
    /// Reads `3 (column 9) of input.cl:`.
    fn parse(text: &str) -> Option<Self> {
        let (line, rest) = text.split_once(" (column ")?;
        let (column, file) = rest.split_once(") of ")?;
        let file = file.strip_suffix(':').unwrap_or(file).to_owned();
        Some(Self { line: line.parse().ok()?, column: column.parse().ok()?, file, echo: None })
    }
}

/// A line as it is kept.
pub(super) fn shorten(line: &str) -> String {
    words::shorten(line.trim(), LONGEST_LINE).into_owned()
}

/// The first report of each mistake, up to the line [`END`].
pub(super) fn read_distinct(input: impl BufRead) -> io::Result<Vec<Report>> {
    let (mut reports, mut seen) = (Vec::new(), HashSet::new());
    let mut keep = |mut report: Report| {
        report.events.sort_by(|a, b| b.spot.cmp(&a.spot));
        // Anything else is a part of a torn report, which the next work-item repeats.
        let is_whole = !report.headline.is_empty() && !report.kernel.is_empty()
            || report.headline.starts_with(FATAL)
            || report.headline.ends_with(SUPPRESSED);
        if is_whole && seen.insert(report.key()) {
            reports.push(report);
        }
    };
    let mut parser = Parser::default();
    for line in input.split(b'\n') {
        let line = line?;
        if line == END.as_bytes() {
            break;
        }
        if let Some(report) = parser.take(&String::from_utf8_lossy(&line)) {
            keep(report);
        }
    }
    keep(parser.report);
    Ok(reports)
}
