//! A record is fresh, or it is refused.

use crate::sandbox::{Ran, Sandbox};
use crate::workspaces::{dependencies, kernel, names, test_dependencies};

const SCRIPT: &str = "fn main() { clcheck_build::record(); }";

fn package_with_tests(name: &str, script: &str, library: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.package(name, &test_dependencies(&["test"]), library).write("build.rs", script);
    sandbox.write("tests/clcheck.rs", "clcheck::tests!();");
    sandbox
}

fn test(sandbox: &Sandbox) -> Ran {
    sandbox.cargo(&["test", "--test", "clcheck", "--", "--nocapture"])
}

#[test]
fn a_new_target_is_scanned_or_refused() {
    let sandbox = package_with_tests("growing", SCRIPT, &kernel("", "K"));
    let binary = |name| kernel("", name) + "fn main() {}";
    assert_eq!(names(&sandbox.json(&[]).exits(0)), ["K"]);
    sandbox.write("src/main.rs", binary("MAIN"));
    assert_eq!(names(&sandbox.json(&[]).exits(0)), ["K", "MAIN"]);
    sandbox.write("src/bin/x.rs", binary("X"));
    assert_eq!(names(&sandbox.json(&[]).exits(0)), ["K", "MAIN", "X"]);
    test(&sandbox).exits(0).says("3 programs");

    sandbox.write("examples/plain.rs", "fn main() {}").run(&[]).exits(0);
    sandbox.write("examples/e.rs", binary("E")).run(&[]).exits(2).says("`examples/e.rs` may hold");
    test(&sandbox).exits(101).says("`examples/e.rs` may hold");
    sandbox.cargo(&["clean", "-p", "growing"]).exits(0);
    assert_eq!(names(&sandbox.json(&[]).exits(0)), ["K", "MAIN", "X", "E"]);
}

#[test]
fn a_changed_variable_that_cargo_does_not_watch_is_refused() {
    let script = "fn main() { clcheck_build::Recorder::new().emit_rerun(false).record(); }";
    let library =
        "pub const K: clcheck::KernelSource = clcheck::cl_kernel! { source: env!(\"BODY\") };";
    let sandbox =
        package_with_tests("unwatched", script, library).env("BODY", "kernel void k() {}");
    sandbox.run(&[]).exits(0);
    test(&sandbox).exits(0);
    let sandbox = sandbox.env("BODY", "kernel void other() {}");
    sandbox.run(&[]).exits(2).says("`BODY` has changed");
    test(&sandbox).exits(101).says("`BODY` has changed");
}

#[test]
fn a_file_that_is_generated_too_late_is_not_analysed() {
    let sandbox = Sandbox::new();
    let script = "fn main() {
        let path = std::env::var(\"OUT_DIR\").unwrap() + \"/late.rs\";
        let _ = std::fs::remove_file(&path);
        clcheck_build::record();
        std::fs::copy(\"late.in\", path).unwrap();
    }";
    let library = kernel("", "K") + "include!(concat!(env!(\"OUT_DIR\"), \"/late.rs\"));";
    sandbox.package("late", &dependencies(), &library).write("build.rs", script);
    sandbox.write("late.in", kernel("", "LATE"));
    sandbox.run(&["--against", "baseline-1.2"]).exits(2).says("late.rs` was not checked");
}

#[test]
fn a_package_with_an_old_rust_version_builds() {
    let sandbox = Sandbox::new();
    let library = kernel("#[cfg(windows)]", "OFF") + &kernel("", "K");
    sandbox.package("old", &dependencies(), &library).write("build.rs", SCRIPT);
    let manifest =
        sandbox.read("Cargo.toml").replace("\"2024\"", "\"2021\"\nrust-version = \"1.70\"");
    sandbox.write("Cargo.toml", manifest).cargo(&["check"]).exits(0);
    sandbox.run(&[]).exits(0).says("`OFF` of `old` is off");
}
