//! The processes of a run, and which of their tests have failed.

use std::collections::{BTreeMap, HashMap};

use clcheck_report::Test;
use clcheck_text::Place;

/// A longer line is no result of a test.
const LONGEST_LINE: usize = 4096;

/// What the output of Rust's test harness says.
#[derive(Default)]
pub(crate) struct TestResults {
    has_failed: HashMap<String, bool>,
    /// Whether a harness has come to its summary, which follows its list of the failures.
    has_summary: bool,
    line: Vec<u8>,
    /// The names since the last `failures:`, unless something else has followed it.
    listed: Option<Vec<String>>,
}

impl TestResults {
    pub(crate) fn read(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if byte == b'\n' {
                let line = std::mem::take(&mut self.line);
                self.read_line(String::from_utf8_lossy(&line).trim_end());
            } else if self.line.len() < LONGEST_LINE {
                self.line.push(byte);
            }
        }
    }

    pub(crate) fn has_failure(&self) -> bool {
        self.has_failed.values().any(|has_failed| *has_failed)
    }

    fn read_line(&mut self, line: &str) {
        if line.starts_with("test result: ") {
            self.has_summary = true;
            self.has_failed
                .extend(self.listed.take().into_iter().flatten().map(|name| (name, true)));
        } else if let Some((name, outcome)) =
            line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... "))
        {
            // The word may be in colour.
            if outcome == "ok" || outcome.contains("mok\x1b") {
                self.has_failed
                    .entry(name.trim_end_matches(" - should panic").to_owned())
                    .or_insert(false);
            } else if outcome == "FAILED" || outcome.contains("mFAILED\x1b") {
                // A command that is ended early never lists its failures.
                self.has_failed.insert(name.trim_end_matches(" - should panic").to_owned(), true);
            }
        } else if line == "failures:" {
            self.listed = Some(Vec::new());
        } else if let (Some(name), Some(listed)) = (line.strip_prefix("    "), &mut self.listed) {
            listed.push(name.to_owned());
        } else if !line.is_empty() {
            self.listed = None;
        }
    }
}

/// A process that has connected.
pub(super) struct Process {
    /// The index of its run.
    pub(super) run: usize,
    /// The only test that it runs.
    pub(super) test: Option<String>,
    /// Its exit status, unless it was ended in another way.
    pub(super) status: Option<i32>,
    /// Whether its stand-in has failed one of its calls, so that it may lack an object.
    pub(super) is_hindered: bool,
}

/// Where and by whom a call was made.
#[derive(Clone, PartialEq)]
pub(super) struct Occasion {
    pub(super) process: usize,
    pub(super) place: Option<Place>,
    /// The test that its stack shows, with the test's own call.
    pub(super) test: Option<(String, Option<Place>)>,
}

/// The processes and the outcomes of all runs.
#[derive(Default)]
pub(super) struct Outcomes {
    pub(super) processes: Vec<Process>,
    /// For each run, its tests' results, and whether it failed.
    pub(super) runs: Vec<(TestResults, bool)>,
}

impl Outcomes {
    /// The tests that passed in the last run, and those that failed. Under nextest, only those that
    /// used OpenCL are known.
    pub(super) fn tests_of_last_run(&self) -> (Vec<String>, Vec<String>) {
        let Some((results, has_run_failed)) = self.runs.last() else { return Default::default() };
        let mut tests: BTreeMap<&String, bool> =
            results.has_failed.iter().map(|(name, own)| (name, *own)).collect();
        for process in self.processes.iter().filter(|own| own.run + 1 == self.runs.len()) {
            // In a run that succeeds, a test with no status was ended by `--stop-after`.
            if let Some(name) =
                process.test.as_ref().filter(|_| *has_run_failed || process.status == Some(0))
            {
                *tests.entry(name).or_default() |= process.status != Some(0);
            }
        }
        let those = |wanted| {
            tests
                .iter()
                .filter(|(_, own)| **own == wanted)
                .map(|(name, _)| (*name).clone())
                .collect()
        };
        (those(false), those(true))
    }

    /// The test of a call, unless only the whole command's outcome can be known.
    pub(super) fn test_of(&self, occasion: &Occasion) -> Option<Test> {
        let process = &self.processes[occasion.process];
        let (results, has_run_failed) = self.runs.get(process.run)?;
        let name = process.test.clone().or(occasion.test.as_ref().map(|(name, _)| name.clone()));
        let may_have_failed = match (&name, process.status) {
            (None, Some(0)) if results.has_summary => false,
            (None, _) => return None,
            (_, Some(0)) => false,
            (Some(name), status) => {
                let is_listed_if_failed = status.is_some() && results.has_summary;
                results.has_failed.get(name).copied().unwrap_or(!is_listed_if_failed)
            }
        };
        Some(Test { name, has_failed: may_have_failed && *has_run_failed })
    }
}
