//! piglit's program tests must give the same results under the sanitizer.

use std::path::Path;

use super::sightings;
use crate::accuracy::flags::Flags;
use crate::accuracy::in_parallel;
use crate::launch::{Launcher, Tool};
use crate::{Result, corpus};

const PIGLIT: &str = "/usr/lib/x86_64-linux-gnu/piglit";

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
        Ok((
            is_same,
            expected.len().saturating_sub(1),
            seen.iter().any(|own| own.contains("[not-analysed]")),
        ))
    })?;
    let same = outcomes.iter().filter(|own| own.0).count();
    let (cases, unchecked) = (
        outcomes.iter().map(|own| own.1).sum::<usize>(),
        outcomes.iter().filter(|own| own.2).count(),
    );
    println!(
        "{same} of {} programs give the same results, in {cases} cases; {unchecked} are not wholly analysed",
        tests.len()
    );
    if same < tests.len() || cases == 0 { Err("the results differ".into()) } else { Ok(()) }
}
