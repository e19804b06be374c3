//! How many of the invalid calls in piglit's API tests a watched run names.
//!
//! A preloaded library notes each call for which a test expects an error. That call is named if the
//! test's report has a finding about that function, with the status that was expected or returned.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use clcheck_opencl::{FUNCTIONS, STATUSES};
use serde_json::Value;

use crate::{Result, release_command, scratch};

const TESTS: &str = "/usr/lib/x86_64-linux-gnu/piglit/bin";
const GOAL: f64 = 0.9;

/// A call counts once for each stack, however often a loop makes it.
const RECORDER: &str = r#"
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
static const char *last = "";
#define ALL(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n
#define WRAP(name, counts) long name(ALL(long)) { \
    long result = ((long (*)(ALL(long)))dlsym(RTLD_NEXT, #name))(ALL()); \
    if (counts) last = #name; \
    return result; \
}
_Bool piglit_cl_check_error(int returned, int expected) {
    void *frames[16] = {0};
    size_t stack = 0;
    for (int n = backtrace(frames, 16); n--;) stack = stack * 31 + (size_t)frames[n];
    FILE *log = fopen(getenv("CALL_LOG"), "a");
    if (expected) fprintf(log, "%s %d %d %zx\n", last, expected, returned, stack);
    fclose(log);
    return returned == expected;
}
"#;

/// The functions that a finding with a narrower code is about, although it does not name them.
const IMPLIED: [(&str, &str); 5] = [
    ("argument-mismatch", "clSetKernelArg"),
    ("unknown-kernel", "clCreateKernel"),
    ("limit-exceeded", "clCreateBuffer clCreateImage"),
    ("image-format", "clCreateImage"),
    ("build-failed", "clBuildProgram clCompileProgram clLinkProgram"),
];

#[derive(Default)]
struct Counts {
    calls: usize,
    named: usize,
    /// Of those, the ones with a reason beside the driver's status.
    explained: usize,
}

pub fn run() -> Result {
    let (folder, clcheck) = (scratch("calls")?, release_command()?);
    let mut source = RECORDER.to_owned();
    for (function, _) in FUNCTIONS {
        // A test often releases an object before it looks at an earlier call's status.
        let name = format!("{function:?}");
        writeln!(
            source,
            "WRAP({name}, {})",
            if name.starts_with("clRelease") { "(int)result" } else { "1" }
        )?;
    }
    std::fs::write(folder.join("recorder.c"), source)?;
    crate::run(
        Command::new("cc")
            .args(["-shared", "-fPIC", "recorder.c", "-o", "recorder.so"])
            .current_dir(&folder),
    )?;

    let mut table: BTreeMap<String, Counts> = BTreeMap::new();
    for entry in
        std::fs::read_dir(TESTS).map_err(|error| format!("piglit is not installed: {error}"))?
    {
        let test = entry?.path();
        if test.file_name().is_some_and(|name| name.to_string_lossy().starts_with("cl-api-")) {
            measure(&test, &clcheck, &folder, &mut table)?;
        }
    }
    println!("| Function | Invalid calls | Named | With a reason |\n|---|---|---|---|");
    let mut all = Counts::default();
    for (function, Counts { calls, named, explained }) in &table {
        println!("| `{function}` | {calls} | {named} | {explained} |");
        all = Counts {
            calls: all.calls + calls,
            named: all.named + named,
            explained: all.explained + explained,
        };
    }
    println!("| All | {} | {} | {} |", all.calls, all.named, all.explained);
    if all.calls == 0 || (all.named as f64) < GOAL * all.calls as f64 {
        return Err("fewer than 90% of the calls are named".into());
    }
    Ok(())
}

fn measure(
    test: &Path,
    clcheck: &Path,
    folder: &Path,
    table: &mut BTreeMap<String, Counts>,
) -> Result {
    let (log, project) = (folder.join("log"), tempfile::tempdir()?);
    std::fs::write(&log, "")?;
    let mut command = Command::new(clcheck);
    command.args(["exec", "--format", "json", "--timeout", "120", "--", "env"]);
    command.arg(format!("LD_PRELOAD={}", folder.join("recorder.so").display())).arg(test);
    command.env("CALL_LOG", &log).env("OCL_ICD_VENDORS", crate::POCL_ICD);
    let report: Value = serde_json::from_slice(&command.current_dir(&project).output()?.stdout)?;
    let findings = report["findings"].as_array().ok_or("the report has no findings")?;
    for line in std::fs::read_to_string(log)?.lines().collect::<BTreeSet<_>>() {
        let [function, expected, returned, _] = line.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let statuses = [expected.parse()?, returned.parse()?]
            .map(|status| STATUSES.name(status).filter(|_| status != 0));
        let is_about = |finding: &&Value| {
            let text = finding.to_string();
            let is_implied = IMPLIED.iter().any(|(code, names)| {
                finding["code"] == *code && names.split(' ').any(|own| own == function)
            });
            let has_status = finding["code"] == "build-failed"
                || statuses.iter().flatten().any(|status| text.contains(&format!("{status} (")));
            (is_implied || text.contains(&format!("`{function}`"))) && has_status
        };
        let mut own = findings.iter().filter(is_about).peekable();
        let counts = table.entry(function.to_owned()).or_default();
        counts.calls += 1;
        counts.named += usize::from(own.peek().is_some());
        if own.any(|finding| !finding["message"].to_string().contains("` fails with ")) {
            counts.explained += 1;
        } else {
            eprintln!(
                "{}: no reason for {function}, which should give {expected} and gave {returned}",
                test.display()
            );
        }
    }
    Ok(())
}
