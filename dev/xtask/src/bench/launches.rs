//! What a watched run costs an application that does nothing but enqueue commands.

use std::process::Command;

use super::measure::{Goal, mebibytes, medians, row, wall_seconds};
use crate::{Result, run};

pub fn watched() -> Result {
    // The application is a project of its own. In this repository, clcheck would read all our files.
    let project = tempfile::tempdir()?;
    let (source, application) =
        (project.path().join("launches.c"), project.path().join("launches"));
    std::fs::write(&source, include_str!("launches.c"))?;
    run(Command::new("cc").arg("-O2").arg(source).arg("-o").arg(&application).arg("-lOpenCL"))?;

    let clcheck = crate::release_command()?;
    let launch = |is_watched: bool, kind: &str, count: &str| {
        let mut command = Command::new("env");
        command
            .arg("--chdir")
            .arg(project.path())
            .arg(format!("OCL_ICD_VENDORS={}", crate::POCL_ICD));
        if is_watched {
            command.arg(&clcheck).args(["exec", "--"]);
        }
        command.arg(&application).args([kind, count]);
        command
    };
    for kind in ["launches", "transfers"] {
        // The first run fills the driver's cache.
        run(&mut launch(true, kind, "100"))?;
        let time = |is_watched| wall_seconds(&mut launch(is_watched, kind, "100000"));
        let times = medians(7, [&|| time(true), &|| time(false)])?;
        row(
            &format!("100,000 tiny {kind} watched, against unwatched"),
            "s",
            times,
            Goal::AtMost(1.5),
        );
        let sizes =
            [mebibytes(&launch(true, kind, "100000"))?, mebibytes(&launch(true, kind, "10000"))?];
        row(
            &format!("Peak memory for 100,000 watched {kind}, against 10,000"),
            "MiB",
            sizes,
            Goal::AtMost(1.1),
        );
    }
    Ok(())
}
