//! piglit's program tests must give the same results under the sanitizer.

use std::path::Path;

use super::sightings;
use crate::accuracy::flags::Flags;
use crate::accuracy::in_parallel;
use crate::launch::{Launcher, Tool};
use crate::{Result, corpus};

const PIGLIT: &str = "/usr/lib/x86_64-linux-gnu/piglit";

/// One program, plain and sanitized.
struct Compared {
    is_same: bool,
    overruns: bool,
    /// Whether all of it was checked.
    is_whole: bool,
    cases: usize,
}

pub fn run(flags: &Flags) -> Result {
    let driver = if flags.on == ["nvidia"] { crate::NVIDIA_ICD } else { crate::POCL_ICD };
    let (launcher, root, mut tests) = (Launcher::on(driver)?, Path::new(PIGLIT), Vec::new());
    for folder in ["tests/cl/program/execute", "generated_tests/cl"] {
        tests.extend(
            corpus::cl_files(root.join(folder))?
                .into_iter()
                .filter(|own| flags.takes(&own.to_string_lossy())),
        );
    }
    let outcomes = in_parallel(&tests, |test| {
        let project = tempfile::tempdir()?;
        let run = |tool| {
            launcher
                .under(tool, project.path())
                .arg(root.join("bin/cl-program-tester"))
                .arg(test)
                .output()
        };
        let (plain, checked) = (run(Tool::None)?, run(Tool::Sanitizer)?);
        let results = |text: &[u8]| {
            Vec::from_iter(
                String::from_utf8_lossy(text)
                    .lines()
                    .filter(|own| own.starts_with("PIGLIT:"))
                    .map(str::to_owned),
            )
        };
        // Beside a report in JSON, the command's own output goes to standard error.
        let (expected, seen) = (results(&plain.stdout), sightings(&checked.stdout));
        let is_same = expected == results(&checked.stderr);
        seen.iter()
            .map(String::as_str)
            .chain((!is_same).then_some("the results differ"))
            .for_each(|own| eprintln!("{}: {own}", test.display()));
        // An access that is out of bounds is not made, so a result that needs one may differ.
        let overruns = seen.iter().any(|own| own.starts_with("error[out-of-bounds]"));
        let is_whole = seen.iter().all(|own| !own.contains("[not-analysed]"));
        Ok(Compared { is_same, overruns, is_whole, cases: expected.len().saturating_sub(1) })
    })?;
    let count = |holds: fn(&Compared) -> bool| outcomes.iter().filter(|own| holds(own)).count();
    let (same, overrunning) =
        (count(|own| own.is_same), count(|own| !own.is_same && own.overruns && own.is_whole));
    let (cases, unchecked) =
        (outcomes.iter().map(|own| own.cases).sum::<usize>(), count(|own| !own.is_whole));
    println!(
        "{same} of {} programs give the same results, in {cases} cases; {overrunning} others overrun a buffer; {unchecked} are not wholly analysed",
        tests.len()
    );
    if same + overrunning < tests.len() || cases == 0 {
        Err("the results differ".into())
    } else {
        Ok(())
    }
}
