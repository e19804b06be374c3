//! Watched runs of `inputs/watched/app.c`. They avoid PoCL, whose device is named after the CPU.

use super::{EVERY_FORMAT, HUMAN_AND_JSON, sandbox};

/// Runs `exec` with these flags on the application, whose arguments are the steps that it takes.
#[track_caller]
fn assert_output(name: &str, formats: &[&str], flags: &str, steps: &str) {
    let sandbox = sandbox("watched", &["rusticl"]);
    sandbox.c_application("app", &sandbox.read("app.c"));
    let line = format!("exec {flags} -- ./app {steps}");
    sandbox.assert_output(name, formats, &line.split_whitespace().collect::<Vec<_>>());
}

#[test]
fn a_plain_run() {
    assert_output("watch_plain", HUMAN_AND_JSON, "", "launch lint");
}

#[test]
fn a_command_that_fails_for_no_known_reason() {
    assert_output("watch_command_failed", HUMAN_AND_JSON, "", "launch fail");
}

#[test]
fn builds_that_the_driver_refuses() {
    assert_output("watch_driver_refusal", HUMAN_AND_JSON, "", "invalid undefined fail");
}

#[test]
fn refusals_after_which_the_command_fails() {
    let steps = "double invalid large-group misspelt fail";
    assert_output("watch_as_fails", EVERY_FORMAT, "--as apple-m4-pro", steps);
}

#[test]
fn refusals_after_which_the_command_succeeds() {
    let steps = "double large-group launch";
    assert_output("watch_as_succeeds", HUMAN_AND_JSON, "--as apple-m4-pro", steps);
}

#[test]
fn refusals_on_two_devices_with_warnings_denied() {
    let flags = "--as apple-m4-pro --as apple-m1 --deny warnings";
    assert_output("watch_as_two", HUMAN_AND_JSON, flags, "double large-group lint");
}

#[test]
fn a_call_that_the_device_is_known_to_tolerate() {
    assert_output("watch_tolerated", HUMAN_AND_JSON, "--as nvidia-h200", "constants");
}

#[test]
fn argument_mismatches() {
    assert_output("watch_arguments", HUMAN_AND_JSON, "", "wrong-size unset uneven fail");
}

#[test]
fn a_gap_in_the_stand_in() {
    assert_output("watch_stand_in_gap", HUMAN_AND_JSON, "--as nvidia-h200", "double fail");
}

#[test]
fn the_sanitizer() {
    assert_output("watch_sanitize", HUMAN_AND_JSON, "--sanitize", "unsound");
}
