//! The documents show what the command really prints, and settings that it really takes.

use crate::sandbox::{Ran, Sandbox, repository};

pub fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

pub fn blocks<'a>(document: &'a str, language: &str) -> Vec<&'a str> {
    document
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

#[test]
fn the_readmes_output_is_real() {
    let (sandbox, readme, manifest) =
        (Sandbox::new(), read("README.md"), repository().join("examples/diagnostics/Cargo.toml"));
    let package = ["--manifest-path", manifest.to_str().unwrap()];
    let [_watched, diagnostic, found, matrix] = blocks(&readme, "text")[..] else {
        panic!("a block of the README's output has no test")
    };
    sandbox.run(&package).exits(1).says(diagnostic);
    let mut in_example = sandbox.command(&[]);
    in_example.current_dir(repository().join("examples/undeclared"));
    assert_eq!(Ran::from(in_example.output().unwrap()).exits(2).stdout, found);
    sandbox.run(&[&package[..], &["matrix", "--against", "apple"]].concat()).exits(0).says(matrix);
}

#[test]
fn the_readmes_three_commands_lead_to_an_error_at_the_token() {
    let readme = read("README.md");
    let block = blocks(&readme, "sh").into_iter().find(|block| block.contains("--manifest"));
    let sandbox = Sandbox::new();
    sandbox.package("three", "", &read("examples/undeclared/src/lib.rs"));
    for kernel in ["kernels/mean.cl", "kernels/scale.cl"] {
        sandbox.write(kernel, read(&format!("examples/undeclared/{kernel}")));
    }
    let run = |line: &str| {
        let words = line.split_whitespace().skip(2).take_while(|word| *word != "#");
        sandbox.run(&words.collect::<Vec<_>>())
    };
    let runs: Vec<Ran> = block.unwrap().lines().map(run).collect();
    let [find, list, check] = <[Ran; 3]>::try_from(runs).unwrap();
    find.exits(2);
    list.exits(0);
    check.exits(1).says("`mean` needs cl_khr_fp64").says("kernels/mean.cl:2:5");
}

#[test]
fn the_documented_settings_are_valid() {
    let documents = ["README.md", "docs/command.md", "docs/ci.md"].map(read).concat();
    let settings: Vec<_> = blocks(&documents, "toml")
        .into_iter()
        .filter(|block| block.contains("metadata.clcheck"))
        .collect();
    assert!(settings.len() >= 2);
    for block in settings {
        let sandbox = Sandbox::new();
        sandbox
            .package(
                "documented",
                block,
                "const K: K = cl_kernel! { source: \"kernel void k() {}\" };",
            )
            .run(&["--no-devices"])
            .exits(0);
    }
}

#[test]
fn every_flag_is_documented() {
    let (sandbox, reference) = (Sandbox::new(), read("docs/command.md"));
    let help_of = |command| sandbox.run(&[command, "--help"]).stdout;
    let help = sandbox.run(&["--help"]).stdout + &["devices", "test", "init"].map(help_of).concat();
    for flag in help
        .split_whitespace()
        .filter(|word| word.starts_with("--") && !["--help", "--version"].contains(word))
    {
        assert!(reference.contains(flag), "{flag}");
    }
}

#[test]
fn the_documented_entries_are_valid() {
    let page = read("docs/manifest.md");
    let sandbox = Sandbox::new();
    sandbox.package("entries", &blocks(&page, "toml").concat(), "");
    sandbox.write("src/gpu/common.cl", "#define LAST (LANES - 1)\n");
    sandbox.write("src/gpu/sum.cl", "kernel void sum(global double *v) { v[0] += v[LAST]; }");
    let scale = "const SCALE: &str = \"kernel void scale(global REAL *v) { v[LAST] *= 2; }\";";
    sandbox.write("src/gpu.rs", scale).run(&["--no-devices"]).exits(0).says("3 programs");
}
