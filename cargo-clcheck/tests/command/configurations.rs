//! Features and `cfg`s are cargo's, and every kernel that they leave out is named.

use crate::sandbox::Sandbox;
use crate::workspaces::{kernel, names};

fn either(cfg: &str) -> String {
    kernel(&format!("#[cfg({cfg})]"), "WITH") + &kernel(&format!("#[cfg(not({cfg}))]"), "WITHOUT")
}

#[test]
fn weak_features_and_other_platforms_dependencies_turn_nothing_on() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"a\", \"b\"]");
    sandbox.write("b/Cargo.toml", "[package]\nname = \"b\"\n[features]\nextra = []");
    sandbox.write("b/src/lib.rs", either("feature = \"extra\"")).write("a/src/lib.rs", "");
    let cases: [(&str, &[&str]); 2] = [
        (
            "[features]\ndefault = [\"b?/extra\"]\n[dependencies]\nb = { path = \"../b\", optional = true }",
            &["--features", "a/b"],
        ),
        (
            "[target.'cfg(target_os = \"macos\")'.dependencies]\nb = { path = \"../b\", features = [\"extra\"] }",
            &["--target", "aarch64-apple-darwin"],
        ),
    ];
    for (manifest, flags) in cases {
        sandbox.write("a/Cargo.toml", format!("[package]\nname = \"a\"\n{manifest}"));
        assert_eq!(names(&sandbox.json(&["--workspace"]).exits(0)), ["WITHOUT"], "{manifest}");
        assert_eq!(names(&sandbox.json(flags).exits(0)), ["WITH"], "{manifest}");
    }
}

#[test]
fn cfgs_come_from_cargos_configuration() {
    let with = |sandbox: &Sandbox, manifest: &str, cfg: &str| {
        names(&sandbox.package("configured", manifest, &either(cfg)).json(&[]).exits(0))
    };
    assert_eq!(with(&Sandbox::new(), "", "gpu"), ["WITHOUT"]);
    for (name, flags) in [("RUSTFLAGS", "--cfg gpu"), ("CARGO_ENCODED_RUSTFLAGS", "--cfg\x1fgpu")] {
        assert_eq!(with(&Sandbox::new().env(name, flags), "", "gpu"), ["WITH"], "{name}");
    }
    for (configuration, cfg) in [
        ("[build]\nrustflags = [\"--cfg\", \"gpu\"]", "gpu"),
        ("[target.'cfg(any(unix, windows))']\nrustflags = [\"--cfg\", \"gpu\"]", "gpu"),
        ("[build]\ntarget = \"aarch64-apple-darwin\"", "target_os = \"macos\""),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".cargo/config.toml", configuration);
        assert_eq!(with(&sandbox, "", cfg), ["WITH"], "{configuration}");
    }
    assert_eq!(with(&Sandbox::new(), "", "debug_assertions"), ["WITH"]);
    let profile = "[profile.dev]\ndebug-assertions = false";
    assert_eq!(with(&Sandbox::new(), profile, "debug_assertions"), ["WITHOUT"]);
}

#[test]
fn features_that_cargo_cannot_resolve_leave_only_their_kernels_unchecked() {
    let manifest =
        "[features]\ngpu = []\n[dependencies]\ngone = { path = \"gone\", version = \"2\" }";
    let sandbox = Sandbox::new();
    sandbox.write("gone/Cargo.toml", "[package]\nname = \"gone\"").write("gone/src/lib.rs", "");
    sandbox.package(
        "unresolved",
        manifest,
        &(kernel("", "K") + &kernel("#[cfg(feature = \"gpu\")]", "GPU")),
    );
    let ran = sandbox.json(&["--against", "baseline-1.2"]).exits(2).says("cargo cannot resolve");
    assert_eq!(ran.verdicts(), ["predicted", "unknown"]);
}

#[cfg(unix)]
#[test]
fn debug_assertions_are_known_under_a_cargo_that_does_not_report_them() {
    use std::os::unix::fs::PermissionsExt;

    use crate::workspaces::dependencies;

    let sandbox = Sandbox::new();
    let script = "fn main() {
        unsafe {
            std::env::remove_var(\"CARGO_CFG_DEBUG_ASSERTIONS\");
            std::env::set_var(\"CARGO\", \"./cargo\");
        }
        clcheck_build::record();
    }";
    sandbox.package("older", &dependencies(), &either("debug_assertions"));
    for (version, expected) in [("1.88.0", "WITH"), ("1.95.0", "WITHOUT")] {
        sandbox.write("cargo", format!("#!/bin/sh\necho cargo {version}"));
        std::fs::set_permissions(sandbox.path("cargo"), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox.write("build.rs", format!("{script} // {version}"));
        assert_eq!(names(&sandbox.json(&[]).exits(0)), [expected]);
    }
}

#[test]
fn kernels_that_are_off_are_named_with_what_turns_them_on() {
    let sandbox = Sandbox::new();
    let off = kernel("#[cfg(feature = \"gpu\")]", "GPU")
        + &kernel("#[cfg(target_os = \"macos\")]", "MAC");
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"a\", \"b\"]");
    sandbox.write("a/Cargo.toml", "[package]\nname = \"a\"").write("a/src/lib.rs", kernel("", "A"));
    sandbox
        .write("b/Cargo.toml", "[package]\nname = \"b\"\n[features]\ngpu = []")
        .write("b/src/lib.rs", off);
    for (flags, status) in [(["--workspace"], 0), (["--package=b"], 2)] {
        sandbox
            .run(&flags)
            .exits(status)
            .says("`GPU` of `b` is off in this configuration, and so not checked; `--features gpu` turns it on")
            .says("a `--target` with `cfg(target_os = \"macos\")` turns it on");
    }
    sandbox.run(&["requirements"]).exits(0).says("`GPU` of `b` is off");
    assert_eq!(names(&sandbox.json(&["--features", "gpu"]).exits(0)), ["A", "GPU"]);
}

#[test]
fn a_kernel_under_another_crates_name_is_not_analysed() {
    let sandbox = Sandbox::new();
    sandbox.package(
        "relayed",
        "",
        &kernel("", "K").replace("clcheck::cl_kernel", "relay::program"),
    );
    let ran = sandbox.json(&["--against", "baseline-1.2"]).exits(2);
    assert_eq!(ran.findings(), ["warning[not-analysed] src/lib.rs:1:46"]);
}

#[test]
fn a_generated_file_is_not_analysed_without_the_helper() {
    let sandbox = Sandbox::new();
    let library = kernel("", "K") + "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));";
    let ran = sandbox.package("generating", "", &library).json(&["--against", "baseline-1.2"]);
    assert_eq!(ran.exits(2).findings(), ["warning[not-analysed] src/lib.rs:2:1"]);
}

#[test]
fn a_required_device_is_not_satisfied_by_a_kernel_that_was_not_checked() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let library = "const K: K = cl_kernel! { source: include_str!(env!(\"UNSET\")) };";
    sandbox
        .package("unset", "", library)
        .run(&["--require-device"])
        .exits(2)
        .says("`K` was not checked");
    sandbox.write("src/lib.rs", library.replace("source:", "allow: [not_analysed], source:"));
    sandbox.run(&["--require-device"]).exits(0);
}
