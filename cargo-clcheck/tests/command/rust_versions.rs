//! `init` on packages that support an older Rust than clcheck does.

use crate::sandbox::Sandbox;

const ALTERNATIVE: &str = "[[package.metadata.clcheck.programs]]";

#[test]
fn init_says_when_it_raises_the_rust_version() {
    let toml = "[toolchain]\nchannel = '1.70.0'\n";
    for (manifest, (file, text), claim) in [
        ("rust-version = '1.85'", ("notes", ""), Some("`rust-version` is 1.85.")),
        ("", ("rust-toolchain.toml", toml), Some("rust-toolchain.toml pins 1.70.0")),
        ("", ("rust-toolchain", "nightly-2023-01-01\r\n"), Some("pins nightly-2023-01-01")),
        ("rust-version = '1.88'", ("rust-toolchain", "stable"), None),
    ] {
        let sandbox = Sandbox::new();
        sandbox.package("older", manifest, "").write(file, text);
        let said = sandbox.run(&["init"]).exits(0).prose();
        for part in ["raises the Rust version of `older` to 1.88", ALTERNATIVE] {
            assert_eq!(said.contains(part), claim.is_some(), "{said}");
        }
        assert!(claim.is_none_or(|claim| said.contains(claim)), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn init_changes_nothing_under_a_toolchain_that_cannot_build_clcheck() {
    let sandbox = Sandbox::new();
    let before = sandbox.package("pinned", "", "").read("Cargo.toml");
    // The real cargo under an older name. It is copied, since a file cannot be run while another
    // test's child still holds it open for writing.
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 'cargo 1.75.0 (1d8b05cdd 2023-11-20)' || exec '{}' \"$@\"\n",
        env!("CARGO")
    );
    let mut install = sandbox.write("script", script).program("install");
    assert!(install.args(["script", "old-cargo"]).status().unwrap().success());
    let cargo = sandbox.path("old-cargo");
    let sandbox = sandbox.env("CARGO", cargo.to_str().unwrap());
    sandbox.run(&["init"]).exits(2).says("the toolchain in use is 1.75.0").says(ALTERNATIVE);
    assert_eq!(sandbox.read("Cargo.toml"), before);
}
