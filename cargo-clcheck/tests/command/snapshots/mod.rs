//! The command's whole output on a few rich inputs, in every format.
//!
//! After a change that is meant, run these tests with `INSTA_UPDATE=always` and read the diff.

mod checks;
mod watched;

use std::fmt::Write;
use std::path::Path;

use crate::sandbox::{Ran, Sandbox, repository};

const HUMAN_AND_JSON: &[&str] = &["human", "json"];
const EVERY_FORMAT: &[&str] = &["human", "json", "sarif", "github", "cargo-json"];

/// A sandbox with these drivers and a copy of one folder of `inputs`.
fn sandbox(inputs: &str, drivers: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with_drivers(drivers);
    let folder = repository().join("cargo-clcheck/tests/command/snapshots/inputs").join(inputs);
    let copied = sandbox.program("cp").arg("-R").arg(folder.join(".")).arg(".").status();
    assert!(copied.unwrap().success());
    // Under its real name, a manifest would make the folder a package of this repository.
    if folder.join("manifest.toml").exists() {
        std::fs::rename(sandbox.path("manifest.toml"), sandbox.path("Cargo.toml")).unwrap();
    }
    let target = sandbox.path("target");
    sandbox.env("CARGO_TARGET_DIR", target.to_str().unwrap())
}

impl Sandbox {
    /// Runs the command once in each format, and compares all that it prints with `output/NAME.snap`.
    #[track_caller]
    fn assert_output(&self, name: &str, formats: &[&str], arguments: &[&str]) {
        let mut transcript = String::new();
        for format in formats {
            let end = arguments.iter().position(|word| *word == "--").unwrap_or(arguments.len());
            let arguments = [&arguments[..end], &["--format", format], &arguments[end..]].concat();
            let Ran { status, mut stdout, stderr } = self.run(&arguments);
            if *format == "json" {
                stdout = without_targets(&stdout);
            }
            writeln!(transcript, "$ cargo clcheck {}", arguments.join(" ")).unwrap();
            writeln!(transcript, "--- stdout\n{stdout}--- stderr\n{stderr}--- status {status}\n")
                .unwrap();
        }
        insta::with_settings!({
            snapshot_path => "output",
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(name, masked(&transcript, &self.path("")));
        });
    }
}

/// Leaves out the document's `targets`, which are long and describe the machine.
fn without_targets(json: &str) -> String {
    let Some((before, rest)) = json.split_once("\n  \"targets\": [\n") else { return json.into() };
    let (_, after) = rest.split_once("\n  ]").unwrap();
    format!("{before}\n  \"targets\": [TARGETS]{after}")
}

/// Replaces the text that depends on the machine, on cargo's version or on clcheck's.
fn masked(transcript: &str, sandbox: &Path) -> String {
    let mask_line = |line: &str| {
        if line.starts_with(r#"{"reason":"compiler-artifact""#) {
            return "[CARGO'S ARTIFACT]\n".into();
        }
        // rusticl's compiler prints these only if its cache lacks the kernel.
        if line.starts_with("MESA: ") {
            return String::new();
        }
        match line.split_once("path+file://") {
            Some((before, url)) => {
                format!("{before}[SANDBOX URL]{}", &url[url.find('#').unwrap()..])
            }
            None => line.into(),
        }
    };
    let transcript: String = transcript.split_inclusive('\n').map(mask_line).collect();
    transcript
        .replace(sandbox.canonicalize().unwrap().to_str().unwrap(), "[SANDBOX]")
        .replace(concat!('"', env!("CARGO_PKG_VERSION"), '"'), "[VERSION]")
}
