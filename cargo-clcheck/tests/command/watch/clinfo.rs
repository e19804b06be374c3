//! Under `--as`, clinfo repeats the output that a profile was read from.
//!
//! `CLCHECK_TEST_DUMPS` names a folder of further dumps, and `--nocapture` shows the counts.

use std::path::PathBuf;

use clcheck_opencl::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use clcheck_profile::stored;

use crate::sandbox::{Sandbox, repository};

/// Parts of the rows that identify a machine, change with time, or are not the device's.
const NOT_REPEATED: [&str; 18] = [
    "UUID",
    "Device LUID",
    "Topology",
    "PCI bus",
    "free memory",
    "timer offset",
    "Temperature",
    "P2P devices",
    "Number of platforms",
    "Number of devices",
    "#PLATFORMS",
    "#DEVICES",
    "CL_ICDL_",
    "arm_release_ver",
    "BUILD_LOG",
    "fatal error",
    "create kernel",
    // Old versions have this row for `double` too. The comparison of the answers covers it.
    "sqrt operations  No",
];

/// Labels of other versions of clinfo, and those of 3.0.23.
const RENAMED: [(&str, &str); 5] = [
    ("comfornace", "conformance"),
    ("syze", "size"),
    ("multiple (kernel)", "multiple"),
    ("cache line size", "cache line"),
    ("core IDs (ARM)", "core IDs"),
];

/// The rows before the epilogue, without blanks and without the place in the source of a refusal.
fn rows(output: &str) -> Vec<String> {
    let body = output
        .split("NULL platform behavior")
        .next()
        .unwrap()
        .split("\"icd_loader\"")
        .next()
        .unwrap();
    let body = if body.starts_with('{') {
        body.replace(", \"CL_", "\n\"CL_").replace(" } ]", "\n")
    } else {
        body.to_owned()
    };
    let row = |line: &str| {
        let line = if line.contains("error -30>") {
            line.split('<').next().unwrap().to_owned() + "refused"
        } else {
            line.into()
        };
        let line = RENAMED.iter().fold(line, |line, (old, new)| line.replace(old, new));
        // Older versions print nothing for an empty answer, and some sizes only in bytes.
        Vec::from_iter(
            line.split_whitespace().filter(|word| *word != "(n/a)" && !word.ends_with("iB)")),
        )
        .join(" ")
    };
    let kept = body.lines().filter(|line| !NOT_REPEATED.iter().any(|part| line.contains(part)));
    kept.map(row).filter(|row| !row.is_empty()).collect()
}

#[test]
fn clinfo_repeats_each_dump_row_by_row() {
    let own = repository().join("crates/clcheck-profile/tests/data/captured");
    let folders =
        [own].into_iter().chain(std::env::var_os("CLCHECK_TEST_DUMPS").map(PathBuf::from));
    let paths =
        folders.flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    let (sandbox, mut faults, mut count) = (Sandbox::with_drivers(&["rusticl"]), Vec::new(), 0);
    for path in paths.filter(|path| path.extension().unwrap() != "md") {
        let (name, dump) =
            (path.file_name().unwrap().display(), std::fs::read_to_string(&path).unwrap());
        let form = if dump.starts_with('{') {
            "--json"
        } else if dump.contains("#DEVICES") {
            "--raw"
        } else {
            "--human"
        };
        let (wanted, mut seen) = (stored::read_profiles(&dump).unwrap().profiles, Vec::new());
        for profile in &wanted {
            let command = format!("clinfo -a {form} > seen.txt");
            sandbox.write("device.toml", stored::profile_to_toml(profile)).run(&[
                "exec",
                "--as",
                "device.toml",
                "--",
                "sh",
                "-c",
                &command,
            ]);
            let output = sandbox.read("seen.txt");
            let again = stored::read_profiles(&output).unwrap().profiles.remove(0).host.answers;
            let changed = profile
                .host
                .answers
                .iter()
                .filter(|(query, text)| again.get(*query).is_some_and(|own| own != *text));
            faults.extend(
                changed.map(|(query, text)| format!("{name}: {} is not {text}", query.name)),
            );
            seen.extend(rows(&output));
        }
        // AMD's own program has other rows, so only its answers can be compared.
        if dump.contains("Number of platforms:") {
            continue;
        }
        // The rows of a platform without devices are in no profile.
        let has = |query, text: &str| {
            wanted
                .iter()
                .any(|own| own.host.answers.text(query).is_some_and(|own| rows(own) == [text]))
        };
        let is_shown = |block: &&[String]| {
            let mut versions = block.iter().filter_map(|row| row.strip_prefix("Platform Version "));
            let is_named = block[0]
                .strip_prefix("Platform Name ")
                .is_none_or(|name| has(CL_PLATFORM_NAME, name));
            block.len() > 1 && is_named && versions.all(|version| has(CL_PLATFORM_VERSION, version))
        };
        let (all, mut compared) = (rows(&dump), 0);
        for row in
            all.chunk_by(|_, next| !next.starts_with("Platform Name")).filter(is_shown).flatten()
        {
            compared += 1;
            match seen.iter().position(|own| own == row) {
                Some(index) => drop(seen.remove(index)),
                None => faults.push(format!("{name}: {row:.150}")),
            }
        }
        println!("{name}: {compared} rows");
        count += compared;
    }
    assert!(faults.is_empty() && count > 500, "{count} rows\n{}", faults.join("\n"));
}
