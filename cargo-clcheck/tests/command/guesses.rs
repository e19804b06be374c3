//! Values that `init --manifest` guesses.

use crate::sandbox::{NOTHING, Sandbox};

const WARNING: &str = "`tile` was checked only with guessed values for `TILE`";

fn with_guess(name: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.package(name, "", "pub fn options(n: u8) -> String { format!(\"-D TILE={n}\") }");
    sandbox.write("tile.cl", "kernel void tile(global int *v) { v[TILE] = 1; }");
    sandbox.run(&["init", "--manifest"]).exits(0);
    sandbox
}

fn confirm(sandbox: &Sandbox) {
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace("guessed = [\"TILE\"]\n", ""));
}

#[test]
fn every_command_warns_of_a_guess_until_it_is_confirmed() {
    let sandbox = with_guess("guessing");
    let ran = sandbox.json(&["--against", "apple-m1"]).exits(0);
    assert_eq!(ran.verdicts(), ["built predicted"]);
    assert_eq!(ran.findings(), ["warning[guessed-value] Cargo.toml:9:12"]);
    for command in ["--no-devices", "matrix", "requirements"] {
        sandbox.run(&[command]).exits(0).says(WARNING);
    }
    sandbox.run(&["--deny", "warnings"]).exits(1);
    confirm(&sandbox);
    assert_eq!(sandbox.json(&["--against", "apple-m1"]).exits(0).findings(), NOTHING);
}

#[test]
fn the_helper_and_the_tests_warn_of_a_guess_until_it_is_confirmed() {
    let sandbox = with_guess("guessing-in-tests");
    sandbox.run(&["init"]).exits(0);
    let test = || sandbox.cargo(&["test", "--test", "clcheck", "--", "--nocapture"]).exits(0);
    let ran = test();
    assert!(ran.stderr.contains(&format!("guessed-value: {WARNING}")), "{ran:?}");
    assert!(ran.stdout.contains(&format!("warning[guessed-value]: {WARNING}")), "{ran:?}");
    confirm(&sandbox);
    let ran = test();
    assert!(!ran.stdout.contains("guessed") && !ran.stderr.contains("guessed"), "{ran:?}");
}
