//! What typed calls cost an application that does nothing but set arguments and launch.

use std::process::Command;

use super::measure::{Goal, cargo, medians, row};
use crate::{Result, repository, run};

pub fn launches() -> Result {
    run(cargo(repository()).args(["build", "--release", "--package", "example-typed"]))?;
    for binding in ["ocl", "opencl3"] {
        let time = |way: &str| -> Result<f64> {
            let output = run(Command::new(repository().join("target/release/launches"))
                .env("OCL_ICD_VENDORS", crate::POCL_ICD)
                .args([way, binding, "50000"]))?;
            Ok(String::from_utf8(output.stdout)?.trim().parse()?)
        };
        let times = medians(21, [&|| time("typed"), &|| time("untyped")])?;
        let work = format!("50,000 typed launches through `{binding}`, against hand-written ones");
        row(&work, "s", times, Goal::AtMost(1.05));
    }
    Ok(())
}
