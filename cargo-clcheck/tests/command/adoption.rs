//! `init`, `--fix` and `tests!()`, as a newcomer meets them.

use crate::sandbox::{FAKE_DRIVER, Sandbox};
use crate::workspaces::test_dependencies;

const WRAPPED: &str = "use clcheck::{KernelSource, cl_kernel};

pub const SUM: KernelSource = cl_kernel! {
    // Adds up.
    source: r#\"kernel void sum(global double *v) { v[0] += v[1]; }\"#,
};
";

#[test]
fn from_a_plain_string_to_a_test_that_passes_and_then_fails_on_apple() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.package("newcomer", "", "").run(&["init"]).exits(0).says("created build.rs");
    sandbox.cargo(&["test"]).exits(0).says("ignored, this build declares no OpenCL program");
    let with_ignored = ["test", "--test", "clcheck", "--", "--include-ignored"];
    sandbox.cargo(&with_ignored).exits(101).says("has no program to check");

    sandbox
        .write("src/lib.rs", WRAPPED)
        .cargo(&["test", "--test", "clcheck"])
        .exits(101)
        .says("clcheck fails `SUM`")
        .says("--fix");
    sandbox.run(&["--fix"]).exits(0).says("`SUM` now requires cl_khr_fp64");
    assert_eq!(
        sandbox.read("src/lib.rs"),
        WRAPPED.replace("    // Adds", "    requires: [cl_khr_fp64],\n    // Adds")
    );
    sandbox
        .cargo(&["test", "--test", "clcheck", "--", "--nocapture"])
        .exits(0)
        .says("built on pocl");
    sandbox.cargo(&["nextest", "run"]).exits(0).says("1 passed");

    let no_device = sandbox
        .program(env!("CARGO"))
        .args(["test", "--test", "clcheck"])
        .env("CLCHECK_NO_DEVICES", "1")
        .output()
        .unwrap();
    assert!(
        no_device.status.success()
            && String::from_utf8_lossy(&no_device.stderr).contains("clcheck: no OpenCL device")
    );

    sandbox.write(
        "Cargo.toml",
        sandbox.read("Cargo.toml").replace("# against = [\"baseline-1.2\", ", "against = ["),
    );
    let diagnostic = sandbox.run(&[]).exits(1).says("--> src/lib.rs:6:39").stdout;
    sandbox
        .cargo(&["test", "--test", "clcheck"])
        .exits(101)
        .says(diagnostic.split("\n\n").next().unwrap());
}

#[test]
fn only_a_test_that_asks_for_it_is_ignored_and_only_with_nothing_to_check() {
    let sandbox = Sandbox::new();
    sandbox.package("empty", "", "").run(&["init"]).exits(0);
    let lenient = sandbox.read("tests/clcheck.rs");
    sandbox.write("tests/clcheck.rs", "clcheck::tests!();");
    sandbox.cargo(&["test", "--test", "clcheck"]).exits(101).says("has no program to check");

    // The helper cannot read a kernel that a macro puts together.
    let unread = "macro_rules! kernel { ($text:expr) => { clcheck::cl_kernel! { source: $text } } }
        pub const K: clcheck::KernelSource = kernel!(\"kernel void k() {}\");";
    sandbox.write("tests/clcheck.rs", lenient).write("src/lib.rs", unread);
    sandbox.cargo(&["test", "--test", "clcheck"]).exits(101).says("not-analysed");
}

#[test]
fn a_crashing_driver_fails_only_its_program_under_cargo_test() {
    let sandbox = Sandbox::new().env("OPENCL_DYLIB_PATH", FAKE_DRIVER.to_str().unwrap());
    let program = |name, comment| {
        format!(
            "pub const {name}: clcheck::KernelSource = clcheck::cl_kernel! {{ source: \"kernel void k() {{}} // {comment}\" }};\n"
        )
    };
    sandbox
        .package(
            "crashing",
            "",
            &(program("BAD", "crash-building") + &program("GOOD", "noise-building")),
        )
        .run(&["init"])
        .exits(0);
    let ran = sandbox
        .cargo(&["test", "--test", "clcheck"])
        .exits(101)
        .says("clcheck fails `BAD`\n")
        .says("GOOD  built on");
    assert!(!ran.stdout.contains("NOISE") && !ran.stderr.contains("NOISE"));
}

#[test]
fn tests_says_at_compile_time_what_it_lacks() {
    let sandbox = Sandbox::new();
    for (features, message) in
        [(&[][..], "needs the feature `test`"), (&["test"], "needs the build helper")]
    {
        sandbox
            .package("unhelped", &test_dependencies(features), "")
            .write("tests/clcheck.rs", "clcheck::tests!();");
        sandbox.cargo(&["test", "--no-run"]).exits(101).says(message);
    }
}

#[test]
fn init_keeps_what_is_there_and_changes_nothing_the_second_time() {
    let sandbox = Sandbox::new();
    let manifest = "\u{feff}# mine\r\n[package]\r\nname    = 'kept' # aligned\r\nautotests = false\r\nbuild = \"gen.rs\"\r\n\r\n[dependencies]\r\nclcheck = \"0.1\" # pinned\r\n";
    sandbox
        .write("Cargo.toml", manifest)
        .write("src/lib.rs", "")
        .write("gen.rs", "fn main() {\n    println!(\"cargo::rerun-if-changed=x\"); // why\n}\n");
    sandbox.run(&["init"]).exits(0).says("updated gen.rs");
    let after = ["Cargo.toml", "gen.rs", "tests/clcheck.rs"].map(|path| sandbox.read(path));
    assert!(
        manifest.split_inclusive('\n').all(|line| after[0].contains(line))
            && !after[0].replace("\r\n", "").contains('\n'),
        "{}",
        after[0]
    );
    assert!(
        after[0].contains("clcheck = { version = \"0.1\", features = [\"test\"] }")
            && after[0].contains("[[test]]")
            && after[0].contains("require-device = false")
    );
    assert!(after[1].ends_with("// why\n    clcheck_build::record();\n}\n"));
    sandbox.run(&["init"]).exits(0).says("nothing changed");
    assert_eq!(["Cargo.toml", "gen.rs", "tests/clcheck.rs"].map(|path| sandbox.read(path)), after);
}

#[test]
fn init_changes_nothing_if_it_cannot_change_everything() {
    let sandbox = Sandbox::new();
    let before = sandbox
        .package("odd", "", "")
        .write("build.rs", "include!(\"real.rs\");")
        .read("Cargo.toml");
    sandbox.run(&["init"]).exits(2).says("nothing was changed");
    assert_eq!(sandbox.read("Cargo.toml"), before);
}

#[test]
fn fix_edits_only_the_entries() {
    const FP64: &str = "source: \"kernel void k(global double *v) {}\"";
    let cases = [
        ("{ FP64 }", "{ requires: [cl_khr_fp64], FP64 }"),
        ("(requires: [], FP64)", "(requires: [cl_khr_fp64], FP64)"),
        (
            "{ requires: [cl_acme_x /* ours */], FP64 }",
            "{ requires: [cl_acme_x, cl_khr_fp64 /* ours */], FP64 }",
        ),
        (
            "{ requires: [cl_khr_fp16, cl_khr_fp64, __opencl_c_pipes], FP64 }",
            "{ requires: [cl_khr_fp64], FP64 }",
        ),
        (
            "{\r\n  requires: [\r\n    cl_khr_fp16,\r\n    cl_acme_x // ours\r\n  ],\r\n  FP64 }",
            "{\r\n  requires: [\r\n    cl_acme_x, // ours\r\n    cl_khr_fp64,\r\n  ],\r\n  FP64 }",
        ),
        (
            "{ source: \"kernel void k(global T *v) {}\", variants: { a: { options: \"-DT=double\" }, b: { options: \"-DT=int\" } } }",
            "{ source: \"kernel void k(global T *v) {}\", variants: { a: { requires: [cl_khr_fp64], options: \"-DT=double\" }, b: { options: \"-DT=int\" } } }",
        ),
        (
            "{ FP64, instances: { a: {}, b: {} } }",
            "{ requires: [cl_khr_fp64], FP64, instances: { a: {}, b: {} } }",
        ),
        (
            "{ std: \"CL2.0\", source: \"kernel void k() { get_sub_group_id(); }\" }",
            "{ requires: [cl_khr_subgroups | cl_intel_subgroups], std: \"CL2.0\", source: \"kernel void k() { get_sub_group_id(); }\" }",
        ),
    ];
    let sandbox = Sandbox::new();
    for (before, after) in cases {
        let library = |body: &str| {
            format!("\u{feff}// é\nconst K: K = cl_kernel!{};", body.replace("FP64", FP64))
        };
        sandbox.package("fixed", "", &library(before));
        for _ in 0..2 {
            sandbox.run(&["--fix", "--deny", "warnings"]).exits(0);
            assert_eq!(sandbox.read("src/lib.rs"), library(after));
        }
    }
}
