//! Packages, features and the build helper.

use crate::sandbox::{Ran, Sandbox, repository};

pub fn names(ran: &Ran) -> Vec<String> {
    ran.list("programs")
        .iter()
        .map(|program| program["name"].as_str().unwrap().to_owned())
        .collect()
}

pub fn kernel(attribute: &str, name: &str) -> String {
    format!(
        "{attribute} pub const {name}: clcheck::KernelSource = clcheck::cl_kernel! {{ source: \"kernel void k() {{}}\" }};\n"
    )
}

pub fn dependencies() -> String {
    let (library, helper) = (repository().join("clcheck"), repository().join("clcheck-build"));
    format!(
        "[dependencies]\nclcheck = {{ path = {library:?} }}\n[build-dependencies]\nclcheck-build = {{ path = {helper:?} }}\n"
    )
}

/// Adds the library with these features for tests. Even a package without a build script lists the
/// helper, so that its dependencies have the same features as the other tests', and are built once.
pub fn test_dependencies(features: &[&str]) -> String {
    let library = repository().join("clcheck");
    let for_tests = format!("clcheck = {{ path = {library:?}, features = {features:?} }}");
    format!("{}[dev-dependencies]\n{for_tests}\n", dependencies())
}

#[test]
fn packages_features_and_targets_are_selected_as_by_cargo() {
    let sandbox = Sandbox::new();
    sandbox
        .write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"a\", \"b\", \"empty\"]");
    sandbox.write("a/Cargo.toml", "[package]\nname = \"a\"\n[features]\ndefault = [\"on\"]\non = []\nmore = [\"b/extra\"]\n[dependencies]\nb = { path = \"../b\" }");
    sandbox.write(
        "a/src/lib.rs",
        kernel("#[cfg(feature = \"on\")]", "ON")
            + &kernel("#[cfg(target_os = \"android\")]", "ANDROID"),
    );
    sandbox
        .write("b/Cargo.toml", "[package]\nname = \"b\"\n[features]\nextra = []")
        .write("b/src/lib.rs", kernel("", "B") + &kernel("#[cfg(feature = \"extra\")]", "EXTRA"));
    sandbox.write("empty/Cargo.toml", "[package]\nname = \"empty\"").write("empty/src/lib.rs", "");
    let selections: [(&[&str], &[&str]); 6] = [
        (&[], &["ON", "B"]),
        (&["-p", "b", "--all-features"], &["B", "EXTRA"]),
        (&["--no-default-features", "--features", "more"], &["B", "EXTRA"]),
        (&["--manifest-path", "a/Cargo.toml"], &["ON"]),
        (&["--manifest-path", "a/Cargo.toml", "--workspace"], &["ON", "B"]),
        (&["-p", "a", "--target", "aarch64-linux-android"], &["ON", "ANDROID"]),
    ];
    for (flags, expected) in selections {
        assert_eq!(names(&sandbox.json(flags).exits(0)), expected, "{flags:?}");
    }
    sandbox.run(&["-p", "empty"]).exits(2).says("no kernels found in `empty`");
    sandbox.run(&["-p", "emtpy"]).exits(2).says("did you mean `empty`?");
    sandbox.run(&["--features", "mroe"]).exits(2).says("mroe").says("more");
}

#[test]
fn the_helper_records_warns_and_follows_edits() {
    let sandbox = Sandbox::new();
    let script = "fn main() {
        std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/made.cl\", \"kernel void k() {}\").unwrap();
        println!(\"cargo::rustc-env=NAME=made.cl\\ncargo::rustc-check-cfg=cfg(gpu)\\ncargo::rustc-cfg=gpu\");
        let fft = clcheck_build::Program::new(\"fft\\ncargo::rustc-cfg=injected\", \"kernel void k() { __magic(); }\");
        clcheck_build::Recorder::new().env(\"NAME\", \"made.cl\").cfg(\"gpu\").generated(fft).record();
    }";
    let library = "#[cfg(gpu)] pub const MADE: clcheck::KernelSource = clcheck::cl_kernel! { source: include_str!(concat!(env!(\"OUT_DIR\"), \"/\", env!(\"NAME\"))) };
        const FILE: clcheck::KernelSource = clcheck::cl_kernel! { source: include_str!(\"k.cl\") };
        #[cfg(injected)] compile_error!(\"a directive got through\");";
    sandbox
        .package("helped", &dependencies(), library)
        .write("build.rs", script)
        .write("src/k.cl", "#include \"t.h\"\nkernel void k(global T *v) {}");
    sandbox
        .write("src/main.rs", "include!(\"lib.rs\"); fn main() { print!(\"{}\", FILE.source()); }")
        .write("src/t.h", "typedef int T;");
    assert_eq!(
        names(&sandbox.json(&[]).exits(0)),
        ["MADE", "FILE", "fft\ncargo::rustc-cfg=injected"]
    );
    sandbox.cargo(&["run"]).exits(0).says("typedef int T;");

    sandbox.write("src/t.h", "typedef double T;");
    sandbox
        .cargo(&["run"])
        .exits(0)
        .says("typedef double T;")
        .says("src/t.h:1:9: undeclared-requirement: `FILE` needs cl_khr_fp64");
    assert_eq!(
        sandbox.json(&[]).exits(1).findings()[0],
        "error[undeclared-requirement] src/t.h:1:9"
    );

    sandbox.write("build.rs", script.replace(".record()", ".deny_undeclared().record()"));
    sandbox.cargo(&["check"]).exits(101).says("src/t.h:1:9: undeclared-requirement");
    assert!(
        sandbox
            .json(&[])
            .exits(1)
            .findings()
            .contains(&"error[undeclared-requirement] src/t.h:1:9".into())
    );
}

#[test]
fn a_stale_record_is_refused() {
    let sandbox = Sandbox::new();
    let script = "fn main() { println!(\"cargo::rerun-if-changed=build.rs\"); clcheck_build::Recorder::new().emit_rerun(false).record(); }";
    sandbox
        .package("stale", &dependencies(), &kernel("", "K"))
        .write("build.rs", script)
        .run(&[])
        .exits(0);
    sandbox
        .write("src/lib.rs", kernel("", "OTHER"))
        .run(&[])
        .exits(2)
        .says("`src/lib.rs` has changed");
}

#[test]
fn input_past_the_limits_does_not_break_the_build() {
    let sandbox = Sandbox::new();
    let library = "pub const K: clcheck::KernelSource = clcheck::cl_kernel! { source: include_str!(\"k.cl\") };";
    sandbox
        .package("deep", &dependencies(), library)
        .write("build.rs", "fn main() { clcheck_build::record(); }");
    sandbox.write("src/k.cl", format!("kernel void k() {{ {}", "max(1, (int)(".repeat(100_000)));
    sandbox.cargo(&["check"]).exits(0).says("nests deeper than the limit");
    sandbox
        .write("src/k.cl", b"// caf\xe9")
        .cargo(&["check"])
        .exits(101)
        .says("line 1 is not UTF-8");
}

#[test]
fn with_default_features_a_binary_gains_only_its_strings() {
    let sandbox = Sandbox::new();
    sandbox
        .package("small", &dependencies(), &kernel("", "K"))
        .write("build.rs", "fn main() { clcheck_build::record(); }");
    sandbox
        .write("src/main.rs", "fn main() { print!(\"{}\", small::K.source()); }")
        .cargo(&["build"])
        .exits(0);
    let linked = sandbox
        .cargo(&["tree", "--edges", "normal,no-proc-macro", "--prefix", "none"])
        .exits(0)
        .stdout;
    assert_eq!(
        linked.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(),
        ["small", "clcheck"]
    );
    let binary = std::fs::read(
        std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages/debug/small"),
    )
    .unwrap();
    let holds = |text: &str| binary.windows(text.len()).any(|window| window == text.as_bytes());
    assert_eq!(
        ["kernel void k", "[[programs]]", "libOpenCL", "cl_khr_fp64"].map(holds),
        [true, false, false, false]
    );
}
