//! Checks of loose files and of packages, and the commands that describe them.

use super::{EVERY_FORMAT, HUMAN_AND_JSON, sandbox};

const SEVERAL_PROFILES: &str =
    "--against apple-m4-pro --against apple-m1 --against videocore-4 --against nvidia-h200";

/// Runs a command line, which is split at spaces, with no driver installed.
#[track_caller]
fn assert_output(name: &str, inputs: &str, formats: &[&str], line: &str) {
    sandbox(inputs, &[]).assert_output(name, formats, &line.split(' ').collect::<Vec<_>>());
}

#[test]
fn loose_files_on_no_target() {
    let line = "invalid.cl lints.cl guarded.cl needs.cl unknown.cl";
    assert_output("loose_no_target", "loose", HUMAN_AND_JSON, line);
}

#[test]
fn loose_files_on_one_profile() {
    let line = "invalid.cl guarded.cl needs.cl limits.cl --against apple-m4-pro";
    assert_output("loose_one_profile", "loose", EVERY_FORMAT, line);
}

#[test]
fn loose_files_on_several_profiles() {
    let line = format!("lints.cl guarded.cl needs.cl limits.cl known.cl {SEVERAL_PROFILES}");
    assert_output("loose_several_profiles", "loose", HUMAN_AND_JSON, &line);
}

#[test]
fn unknown_verdicts() {
    let line = "unknown.cl known.cl --against nvidia-h200 --against oclgrind-21.10";
    assert_output("unknown_verdicts", "loose", HUMAN_AND_JSON, line);
}

#[test]
fn denied_warnings() {
    let line = "lints.cl --against apple-m4-pro --against nvidia-h200 --deny warnings";
    assert_output("denied_warnings", "loose", HUMAN_AND_JSON, line);
}

#[test]
fn build_options() {
    let options = "--options=-cl-std=CL2.0 -cl-fast-relaxed-maths -cl-nv-verbose -cl-fp32-correctly-rounded-divide-sqrt";
    let arguments = ["plain.cl", options, "--against", "apple-m4-pro", "--against", "nvidia-h200"];
    sandbox("loose", &[]).assert_output("build_options", HUMAN_AND_JSON, &arguments);
}

#[test]
fn loose_files_on_a_live_device() {
    let arguments = ["plain.cl", "needs.cl", "unknown.cl", "refused.cl", "invalid.cl", "limits.cl"];
    sandbox("loose", &["rusticl"]).assert_output("loose_live", HUMAN_AND_JSON, &arguments);
}

#[test]
fn a_package_on_no_target() {
    assert_output("package_no_target", "listed", HUMAN_AND_JSON, "--no-devices");
}

#[test]
fn a_package_on_one_profile() {
    let line = "--against apple-m4-pro --deny warnings";
    assert_output("package_one_profile", "listed", HUMAN_AND_JSON, line);
}

#[test]
fn a_package_on_several_profiles() {
    let sandbox = sandbox("listed", &[]).env("CARGO_TERM_QUIET", "true");
    let arguments: Vec<&str> = SEVERAL_PROFILES.split(' ').collect();
    sandbox.assert_output("package_several_profiles", EVERY_FORMAT, &arguments);
}

#[test]
fn a_package_on_a_live_device_and_a_profile() {
    let arguments = ["--require", "all", "--against", "apple-m4-pro"];
    sandbox("listed", &["rusticl"]).assert_output("package_live", HUMAN_AND_JSON, &arguments);
}

#[test]
fn requirements() {
    assert_output("requirements", "listed", HUMAN_AND_JSON, "requirements");
}

#[test]
fn matrix() {
    let line = format!("matrix {SEVERAL_PROFILES}");
    assert_output("matrix", "listed", &["human", "json", "markdown"], &line);
}

#[test]
fn discovery() {
    assert_output("discovery", "undeclared", HUMAN_AND_JSON, SEVERAL_PROFILES);
    sandbox("undeclared", &[]).assert_output("discovery_bare", &["human"], &[]);
}

#[test]
fn bad_settings() {
    assert_output("bad_settings", "settings", &EVERY_FORMAT[..4], "--no-devices");
    assert_output("bad_profile", "loose", HUMAN_AND_JSON, "plain.cl --against apple-m4-por");
    assert_output("missing_device", "loose", HUMAN_AND_JSON, "plain.cl absent.cl --require-device");
}

#[test]
fn the_audit() {
    let arguments = ["devices", "--audit"];
    sandbox("loose", &["oclgrind"]).assert_output("audit", HUMAN_AND_JSON, &arguments);
}
