//! What code scanning, editors and readers need of the output.

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::{DOUBLE, PLAIN};

const LIBRARY: &str =
    "const K: K = cl_kernel! { source: \"kernel void k(global double *v) { v[0] = 1; }\" };";

/// A repository whose workspace is in the folder `rust`.
fn nested() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "ref: refs/heads/main\n").write("rust/src/lib.rs", LIBRARY);
    sandbox.write("rust/Cargo.toml", "[package]\nname = \"nested\"\nedition = \"2024\"\n");
    sandbox.write("rust/a.cl", DOUBLE).write("rust/plain.cl", PLAIN);
    sandbox
}

fn run_in_workspace(sandbox: &Sandbox, arguments: &[&str], format: &str) -> String {
    let mut command = sandbox.command(arguments);
    let output = command.args(["--format", format]).current_dir(sandbox.path("rust")).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

/// The schema of OASIS, as the crate `serde-sarif` ships it. Cargo fetches it and compiles nothing.
fn sarif_schema() -> String {
    let sandbox = Sandbox::new();
    sandbox.package("schema", "[dependencies]\nserde-sarif = \"=0.8.0\"\n", "");
    let packages = sandbox.cargo(&["metadata", "--format-version", "1"]).exits(0).list("packages");
    let package = packages.iter().find(|package| package["name"] == "serde-sarif").unwrap();
    package["manifest_path"].as_str().unwrap().replace("Cargo.toml", "src/schema.json")
}

#[test]
#[cfg_attr(windows, ignore = "needs Python")]
fn sarif_fits_the_schema_and_places_every_result_in_the_repository() {
    let (sandbox, schema) = (nested(), sarif_schema());
    let validate = |text: &str| {
        let mut python = sandbox.write("out.sarif", text).program("/usr/bin/python3");
        python.args(["-m", "jsonschema", "--instance", "out.sarif", &schema]).output().unwrap()
    };
    for (arguments, file) in [
        (&["--against", "apple-m4-pro"][..], "rust/src/lib.rs"),
        (&["./a.cl", "--against", "apple-m4-pro"], "rust/a.cl"),
        (&["plain.cl", "--options", "-cl-std=CL2.0", "--against", "baseline-1.2"], "rust/plain.cl"),
        (&["plain.cl", "--against", "appel"], "rust/plain.cl"),
        (&["--package", "none"], "rust/Cargo.toml"),
    ] {
        let text = run_in_workspace(&sandbox, arguments, "sarif");
        let validated = validate(&text);
        assert!(validated.status.success(), "{validated:?}");
        let run = &serde_json::from_str::<Value>(&text).unwrap()["runs"][0];
        let results = run["results"].as_array().unwrap();
        assert!(!results.is_empty(), "{text}");
        for result in results {
            assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], file);
            let rule =
                &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
            assert!(
                rule["fullDescription"]["text"].as_str().unwrap().ends_with(['.', ':']),
                "{rule}"
            );
        }
    }
    assert!(!validate("{ \"version\": \"2.1.0\", \"runs\": [{}] }").status.success());
}

#[test]
fn github_paths_start_at_the_root_of_the_repository() {
    let sandbox = nested();
    assert!(run_in_workspace(&sandbox, &[], "github").contains("::error file=rust/src/lib.rs,"));
    let loose = run_in_workspace(&sandbox, &["a.cl", "--against", "apple-m4-pro"], "github");
    assert!(loose.contains("::error file=rust/a.cl,"), "{loose}");
}

#[test]
fn cargo_json_anchors_a_finding_without_a_place_in_the_manifest() {
    for arguments in [["--against", "appel"], ["--package", "appel"]] {
        let text = run_in_workspace(&nested(), &arguments, "cargo-json");
        let line = text.lines().find(|line| line.contains("appel")).unwrap();
        let span = &serde_json::from_str::<Value>(line).unwrap()["message"]["spans"][0];
        assert_eq!(span["file_name"], "Cargo.toml");
        assert_eq!(span["text"][0]["text"], "[package]");
        assert_eq!(span["is_primary"], true);
    }
}

#[test]
fn a_value_that_spells_a_subcommand_is_a_value() {
    let sandbox = Sandbox::new();
    sandbox.package("init", "[features]\nmatrix = []\n", &LIBRARY.replace("double", "int"));
    let ran =
        sandbox.json(&["--against", "devices", "-p", "init", "--features", "matrix"]).exits(0);
    assert!(ran.list("targets").len() > 20 && ran.list("programs").len() == 1);
    sandbox.run(&["--against", "devices", "matrix"]).exits(0).says("No requirement rules out");
}

#[test]
fn the_matrix_gives_the_reason_of_each_variant() {
    let library = "const K: K = cl_kernel! { source: \"kernel void k(global T *v) { local T t[N]; t[v[0] > 0] = 1; v[0] = t[1]; }\",
        variants: { fast: { options: \"-DT=double -DN=2\" }, fallback: { options: \"-DT=int -DN=100000\" } } };";
    let sandbox = Sandbox::new();
    let matrix = ["matrix", "--against", "apple-m4-pro"];
    sandbox
        .package("reasons", "", library)
        .run(&matrix)
        .says("fast: no fp64\n")
        .says("fallback: local memory\n");
    sandbox
        .run(&[&matrix[..], &["--format", "markdown"]].concat())
        .says("| fast: no fp64; fallback: local memory |");
}

#[test]
fn a_shared_headers_mistake_is_one_finding_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("shared.h", "float halve(float x) { return x * 0.1; }\n");
    for file in ["a.cl", "b.cl"] {
        sandbox.write(file, format!("#include \"shared.h\"\n{PLAIN}"));
    }
    let marks = [
        ("human", "[double-literal]"),
        ("github", "title=double-literal"),
        ("json", r#""code": "double-literal""#),
        ("sarif", r#""ruleId": "double-literal""#),
    ];
    for (flags, status, summary) in
        [(&[][..], 0, "0 errors, 1 warning"), (&["--deny", "warnings"], 1, "1 error, 0 warnings")]
    {
        for (format, mark) in marks {
            let ran =
                sandbox.run(&[&["a.cl", "b.cl", "--format", format], flags].concat()).exits(status);
            assert_eq!(ran.stdout.matches(mark).count(), 1, "{}", ran.stdout);
            if matches!(format, "human" | "github") {
                ran.says(summary);
            }
        }
    }
}
