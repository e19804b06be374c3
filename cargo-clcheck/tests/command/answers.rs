//! A driver's answer beats the analysis, for that driver.

use crate::sandbox::{NOTHING, Sandbox};

const LINEAR: &str = "kernel void k(global uint *v) { v[get_global_linear_id()] = 1; }";
const DEAD_BRANCH: &str =
    include_str!("../../../crates/clcheck-judge/tests/data/faults/dead-branch.cl");

#[test]
fn a_language_that_is_not_listed_is_put_to_the_driver() {
    let sandbox = Sandbox::with_drivers(&["oclgrind", "pocl", "rusticl"]);
    sandbox.write("k.cl", LINEAR);
    let taken = sandbox.json(&["k.cl", "--options=-cl-std=CL2.0"]).exits(0);
    assert_eq!(taken.verdicts(), ["built built built"]);
    let refused = sandbox.json(&["k.cl", "--options=-cl-std=CL3.1"]).exits(1);
    assert_eq!(refused.verdicts(), ["unsupported unsupported unsupported"]);
}

#[test]
fn a_saved_profile_has_the_languages_that_the_built_in_one_has() {
    for (driver, id) in
        [("pocl", "pocl-3.1"), ("rusticl", "llvmpipe-22.3"), ("oclgrind", "oclgrind-21.10")]
    {
        let sandbox = Sandbox::with_drivers(&[driver]);
        sandbox.run(&["devices", "--save", "saved"]).exits(0);
        let file = std::fs::read_dir(sandbox.path("saved")).unwrap().next().unwrap().unwrap();
        let text = std::fs::read_to_string(file.path()).unwrap();
        let saved = clcheck_profile::stored::read_profiles(&text).unwrap().profiles.remove(0);
        let built_in = clcheck_profile::stored::built_in(id).remove(0);
        assert!(saved.taken_languages.is_some());
        assert_eq!(saved.taken_languages, built_in.taken_languages, "{driver}");
    }
}

#[test]
fn an_override_adds_a_language_and_one_without_effect_is_reported() {
    let sandbox = Sandbox::new();
    let library = format!(
        "clcheck::cl_kernel! {{ std: \"CL2.0\", allow: [language_version], source: {LINEAR:?} }}"
    );
    let library = format!("pub const K: clcheck::KernelSource = {library};");
    sandbox.package("overridden", "", &library);
    sandbox.run(&["--against", "apple-m4-pro"]).exits(1).says("`allow` cannot silence this error");
    let overrides = "[package.metadata.clcheck.overrides]
        apple = { add = [\"CL2.0\", \"cl_khr_gl_event\"] }
        nowhere = { remove = [\"cl_khr_fp64\"] }";
    sandbox.package("overridden", overrides, &library);
    sandbox
        .run(&["--against", "apple-m4-pro"])
        .exits(0)
        .says("cl_khr_gl_event in `overrides.apple` has no effect: its targets have it already")
        .says("`overrides.nowhere` has no effect: it matches no target");
}

#[test]
fn a_mistake_in_a_branch_that_the_device_skips_is_no_error() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let library = format!(
        "pub const K: clcheck::KernelSource = clcheck::cl_kernel! {{ source: {DEAD_BRANCH:?} }};"
    );
    sandbox.package("dead-branch", "", &library);
    sandbox.run(&[]).exits(0).says("require `cl_khr_int64_base_atomics`");
    sandbox.run(&["--against", "apple-m4-pro"]).exits(1);
}

#[test]
fn a_narrow_device_is_not_warned_of_what_wide_ones_need() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cl",
        include_str!("../../../crates/clcheck-judge/tests/data/faults/atomic-size-32.cl"),
    );
    let arguments = ["k.cl", "--options=-cl-std=CL2.0", "--against", "baseline-embedded-2.0"];
    assert_eq!(sandbox.json(&arguments).exits(0).findings(), NOTHING);
}

#[test]
fn a_program_without_a_kernel_is_a_warning() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    sandbox.write("forgotten.cl", "void k(global int *v) { v[0] = 1; }");
    sandbox.write("guarded.cl", "#ifdef cl_khr_fp64\nkernel void k(double d) {}\n#endif\n");
    for arguments in [&["forgotten.cl"][..], &["forgotten.cl", "--no-devices"], &["guarded.cl"]] {
        let expected = format!("warning[no-kernel] {}:1:1", arguments[0]);
        assert_eq!(sandbox.json(arguments).exits(0).findings(), [expected]);
    }
    let has_it = ["guarded.cl", "--no-devices", "--against", "nvidia-h200"];
    assert_eq!(sandbox.json(&has_it).exits(0).findings(), NOTHING);
}

#[test]
fn what_every_named_profile_is_known_to_build_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.write("counter.cl", "int counter;\nkernel void k(global int *p) { *p = counter; }");
    sandbox.write("half.cl", "kernel void k(global half *h, global float *f) { *f = *h; }");
    let levels = |file, ids: &[&str]| {
        let mut arguments = vec![file, "--no-devices"];
        arguments.extend(ids.iter().flat_map(|id| ["--against", id]));
        let findings = sandbox.json(&arguments).findings();
        findings.iter().map(|own| own.split('[').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    for (file, lenient, strict) in
        [("counter.cl", "nvidia-h200", "apple-m1"), ("half.cl", "intel-hd-630", "mali-g610")]
    {
        assert_eq!(levels(file, &[lenient]), ["warning"]);
        for ids in [&[][..], &[lenient, strict], &[strict, lenient]] {
            assert_eq!(levels(file, ids), ["error"], "{file} on {ids:?}");
        }
    }
}
