//! Leaving devices out.

use crate::PLAIN;
use crate::sandbox::{Ran, Sandbox};

fn ids(ran: Ran) -> Vec<String> {
    ran.exits(0).list("targets").iter().map(|own| own["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn except_leaves_out_devices_and_groups() {
    let sandbox = Sandbox::new();
    let check = |flags: &[&str]| {
        sandbox.write("k.cl", PLAIN).json(&[&["k.cl", "--no-devices"], flags].concat())
    };
    assert_eq!(
        ids(check(&["--against", "nvidia", "--except", "current", "--except", "nvidia-310m"])),
        ["nvidia-940m", "nvidia-rtx-2080-ti-pocl"]
    );
    check(&["--against", "nvidia", "--except", "nvidia-310"])
        .exits(2)
        .says("did you mean `nvidia-310m`?");
    check(&["--against", "apple", "--except", "devices"]).exits(2).says("no profile is left");
    check(&["--against", "apple", "--except", "amd"]).exits(0).says("`--except amd` has no effect");
}

#[test]
fn the_setting_gives_way_to_a_flag_that_names_the_device() {
    let sandbox = Sandbox::new();
    let settings = "[package.metadata.clcheck]\nagainst = [\"apple\"]\nexcept = [\"desktop\"]\n";
    sandbox.package(
        "excepting",
        settings,
        &format!("const K: K = cl_kernel! {{ source: {PLAIN:?} }};"),
    );
    assert_eq!(ids(sandbox.json(&["--no-devices"])), ["apple-core-i7"]);
    assert_eq!(ids(sandbox.json(&["--no-devices", "--against", "apple-m1"])), ["apple-m1"]);
    assert!(!ids(sandbox.json(&["matrix"])).contains(&"apple-m1".to_owned()));
}
