//! No flag or setting is ignored without a word.

use crate::PLAIN;
use crate::sandbox::Sandbox;

fn listed(more_manifest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest = "[package]\nname = \"app\"\nedition = \"2021\"\n[features]\nopencl = []\n\
        [[package.metadata.clcheck.programs]]\nname = \"k\"\nfiles = [\"k.cl\"]\n";
    sandbox.write("Cargo.toml", format!("{manifest}{more_manifest}"));
    sandbox.write("src/lib.rs", "").write("k.cl", PLAIN);
    sandbox
}

#[test]
fn a_misspelt_feature_or_target_is_refused_with_listed_programs() {
    let sandbox = listed("[dependencies]\nocl = \"0.19\"");
    let right = ["--features", "opencl,app/opencl ocl/any", "--target", "aarch64-apple-darwin"];
    sandbox.run(&right).exits(0);
    for (flag, value, text) in [
        ("--features", "opencl,opnecl", "no feature `opnecl`; did you mean `opencl`?"),
        ("--features", "app/gpu", "no feature `gpu`"),
        ("--features", "olc/any", "`olc` is neither"),
        ("--target", "aarch64-aple-darwin", "did you mean `aarch64-apple-darwin`?"),
        ("--message-format", "short", "JSON formats"),
    ] {
        sandbox.run(&[flag, value]).exits(2).says(text);
    }
    assert!(!sandbox.path("Cargo.lock").exists());
}

#[test]
fn settings_under_another_heading_are_refused() {
    for (heading, section) in [
        ("package.metadata.clchek", "package"),
        ("workspace.metadata.clchek", "workspace"),
        ("package.metadata.cargo-clcheck", "package"),
        ("package.metdata.clcheck", "package"),
        ("workspace.clcheck", "workspace"),
        ("clcheck", "package"),
    ] {
        let ran = listed(&format!("[{heading}]\nagainst = [\"apple\"]")).json(&[]).exits(2);
        let ran = ran.says(&format!("`{heading}`; did you mean `{section}.metadata.clcheck`?"));
        let [finding] = &ran.findings()[..] else { panic!("{ran:?}") };
        assert!(finding.starts_with("error[invalid-settings] Cargo.toml:9:"), "{finding}");
    }
    let others = "[package.metadata.spellcheck]\ntimeout = 1\n[package.metadata.check]\nown = 1";
    listed(others).run(&[]).exits(0);
}

#[test]
fn a_misspelt_variable_is_refused() {
    listed("").env("CLCHECK_DEVICES", "gpu").run(&[]).exits(2).says("mean `CLCHECK_DEVICE`?");
    listed("").env("CLCHECK_FLAGS", "a script's own").run(&[]).exits(0);
}

#[test]
fn a_flag_that_a_subcommand_has_no_use_for_gets_a_note() {
    let sandbox = listed("");
    for arguments in [
        &["requirements", "--against=apple"][..],
        &["matrix", "--require-device"],
        &["devices", "--workspace"],
        &["profiles", "--device=gpu"],
        &["k.cl", "--all-features"],
    ] {
        let flag = arguments[1].split('=').next().unwrap();
        sandbox.run(arguments).exits(0).says(&format!("note: `{flag}` has no effect here"));
    }
    assert!(!sandbox.run(&["matrix", "--against=apple"]).stderr.contains("no effect"));
}
