//! What each way of using clcheck makes a package compile and lock.

use std::collections::BTreeSet;

use crate::sandbox::{Sandbox, repository};

/// The packages that a sandbox compiles on x86-64 Linux, apart from its own, as `NAME vVERSION`.
pub fn compiled(sandbox: &Sandbox, flags: &[&str]) -> BTreeSet<String> {
    let tree = ["tree", "--prefix=none", "--target=x86_64-unknown-linux-gnu"];
    let ran = sandbox.cargo(&[&tree, flags].concat()).exits(0);
    let name = |line: &str| line.split(" (").next().unwrap().to_owned();
    ran.stdout.lines().skip(1).map(name).collect()
}

/// How many packages a manifest's dependencies compile and lock, at this repository's versions.
fn counts(dependencies: &str) -> (usize, usize) {
    let sandbox = Sandbox::new();
    sandbox.package("counted", dependencies, "").write("build.rs", "fn main() {}");
    let compiled = compiled(&sandbox, &[]).len();
    (compiled, sandbox.read("Cargo.lock").matches("[[package]]").count() - 1)
}

#[test]
fn each_way_in_takes_a_known_number_of_packages() {
    let library = |kind: &str, features: &str| {
        let path = repository().join("clcheck");
        format!("[{kind}]\nclcheck = {{ path = {path:?}, features = [{features}] }}\n")
    };
    let with = |features| library("dependencies", features);
    let path = repository().join("clcheck-build");
    let helper = format!("[build-dependencies]\nclcheck-build = {{ path = {path:?} }}\n");
    let tests = library("dev-dependencies", "'test'");
    // An adapter is counted without what its binding takes anyway.
    let typed = |binding: &str, version: &str| {
        let own = format!("{binding} = '{version}'\n");
        let alone = counts(&format!("[dependencies]\n{own}"));
        let both = counts(&(library("dependencies", &format!("'{binding}'")) + &own + &helper));
        (both.0 - alone.0, both.1 - alone.1)
    };
    let measured = [
        ("macro", counts(&with(""))),
        ("helper", counts(&(with("") + &helper))),
        ("test", counts(&(with("") + &helper + &tests))),
        ("check", counts(&with("'check'"))),
        ("device", counts(&with("'device'"))),
        ("ocl", typed("ocl", "0.19")),
        ("opencl3", typed("opencl3", "0.12")),
    ];
    let documented = [
        ("macro", (9, 9)),
        ("helper", (24, 26)),
        ("test", (45, 48)),
        ("check", (24, 24)),
        ("device", (33, 35)),
        ("ocl", (21, 23)),
        ("opencl3", (20, 22)),
    ];
    assert_eq!(measured, documented);
}

#[test]
fn init_states_what_cargo_counts() {
    let sandbox = Sandbox::new();
    let said = sandbox.package("stated", "", "").run(&["init"]).exits(0).prose();
    let in_builds = compiled(&sandbox, &["--edges=no-dev"]).len();
    let in_tests = compiled(&sandbox, &[]).len();
    for part in [
        "clcheck-build, which build.rs calls".to_owned(),
        format!("compiles up to {in_builds} packages"),
        format!("tests take up to {in_tests}."),
    ] {
        assert!(said.contains(&part), "no `{part}` in: {said}");
    }
    assert!(!said.contains("warning"), "{said}");
}
