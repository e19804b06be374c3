//! Watched runs from day to day: comments, settings, ends, nextest and many devices.

use serde_json::json;

use crate::sandbox::{NOTHING, Sandbox};

/// `k` is a kernel, and `launch()` launches it.
const LAUNCHER: &str = r#"
static cl_kernel k;
static void prepare(void) { start(); k = clCreateKernel(build("kernel void k() {}", ""), "k", NULL); }
static void launch(cl_event *after) { CHECK(!clEnqueueTask(queue, k, after != NULL, after, NULL)); }
"#;

fn application(main: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application(
        "app",
        &format!("{LAUNCHER}int main(int argc, char **argv) {{ prepare();\n{main}\n}}"),
    );
    sandbox
}

#[test]
fn a_crash_as_another_device_may_be_the_stand_ins() {
    let ran = application("__builtin_trap();").run(&["exec", "--as", "apple-m1", "--", "./app"]);
    ran.exits(1).says("try `--sanitize`").says("the stand-in's compiler may be at fault");
}

#[test]
fn a_comment_marks_a_refusal_as_expected_so_that_it_explains_no_failure() {
    let refused = "clCreateBuffer(context, 0, 0, NULL, NULL); return argc > 1;";
    let failing = ["exec", "--format", "json", "--", "./app", "fail"];
    let found = application(refused).run(&failing).exits(1).findings();
    assert!(found.len() == 1 && found[0].starts_with("error[limit-exceeded] app.c:6"), "{found:?}");

    let sandbox =
        application(&format!("// clcheck: allow(limit-exceeded) this checks the error\n{refused}"));
    assert_eq!(
        sandbox.run(&failing).exits(1).says("try `--sanitize`").findings(),
        ["error[command-failed]"]
    );
    assert_eq!(sandbox.run(&failing[..5]).exits(0).findings(), NOTHING);
}

#[test]
fn comments_in_a_watched_program_and_its_host_silence_or_are_unused() {
    let sandbox = application(
        r#"build("kernel void h(global float *v) {\n"
    "    // clcheck: allow(double-literal) meant\n"
    "    *v *= 0.5;\n"
    "    v[1] = 2; // clcheck: allow(long-long) once\n"
    "}\n", "");
// clcheck: allow(leak) they last as long as the process
for (int i = 0; i < 200; i++) clCreateBuffer(context, 0, 4, NULL, NULL);
launch(NULL); // clcheck: allow(invalid-launch) on other devices
return clFinish(queue);"#,
    );
    assert_eq!(
        sandbox.run(&["exec", "--format", "json", "--", "./app"]).exits(0).findings(),
        ["warning[unused-allow] app.c:9:38", "note[unused-allow] app.c:13:33"]
    );
}

#[test]
fn a_declaration_s_allow_and_the_setting_as_hold_in_a_watched_run() {
    let source = "kernel void h(global float *v) { *v *= 0.5; }";
    let sandbox = application(&format!(r##"return !build("#define MORE\n{source}", "");"##));
    for (allow, expected) in [("", 1), ("allow = [\"double-literal\"]", 0)] {
        let settings = format!(
            "[package.metadata.clcheck]\nas = [\"apple\"]\nexcept = [\"desktop\"]\n\
             [[package.metadata.clcheck.programs]]\nname = \"h\"\nsource = {source:?}\n{allow}"
        );
        let ran = sandbox
            .package("allowing", &settings, "")
            .run(&["exec", "--format", "json", "--", "./app"])
            .exits(0);
        assert_eq!(
            (ran.findings().len(), &ran.list("runs")[0]["device"]),
            (expected, &json!("apple-core-i7"))
        );
    }
    let sandbox = sandbox.package(
        "allowing",
        "[dependencies]\nclcheck = \"*\"",
        &format!("const H: K = cl_kernel! {{ allow: [double_literal], source: {source:?} }};"),
    );
    assert_eq!(
        sandbox.run(&["exec", "--format", "json", "--", "./app"]).exits(0).findings(),
        NOTHING
    );
}

#[test]
fn stop_after_ends_a_command_that_never_would() {
    let sandbox =
        application(r#"do { launch(NULL); puts("launched"); fflush(stdout); } while (argc == 1);"#);
    for command in [&["./app"][..], &["sh", "-c", "while ./app once; do :; done"]] {
        let ran = sandbox
            .run(&[&["exec", "--stop-after", "3", "--timeout", "100", "--"], command].concat());
        let ran = ran.exits(0).says("was ended after 3 launches");
        assert_eq!(ran.stdout.matches("launched\n").count(), 2, "the third never returns");
    }
    sandbox.run(&["exec", "--stop-after", "3", "--", "sh", "-c", "./app once; exit 4"]).exits(1);
    sandbox.run(&["exec", "--stop-after", "0", "--", "./app"]).exits(2);
}

#[test]
fn the_last_launch_is_sanitized_and_a_comment_silences_what_it_finds() {
    for (comment, status) in [("", 1), ("// clcheck: allow(out-of-bounds) known", 0)] {
        let sandbox = application(&format!(
            r#"k = clCreateKernel(build("kernel void w(global int *v) {{\n"
    "    v[4] = 1; {comment}\n"
    "}}", ""), "w", NULL);
cl_mem v = clCreateBuffer(context, 0, 16, NULL, NULL);
clSetKernelArg(k, 0, sizeof v, &v);
for (;;) launch(NULL);"#
        ));
        let ran = sandbox
            .run(&["exec", "--sanitize", "--stop-after", "1", "--format", "json", "--", "./app"])
            .exits(status);
        let codes: Vec<_> = ran.list("findings").iter().map(|own| own["code"].clone()).collect();
        assert_eq!(codes, ["out-of-bounds"][..status as usize]);
    }
}

#[test]
fn stop_after_waits_for_a_user_event_to_be_set() {
    let main = "for (;;) { cl_event gate = clCreateUserEvent(context, NULL); launch(&gate); clSetUserEventStatus(gate, CL_COMPLETE); clFinish(queue); clReleaseEvent(gate); }";
    application(main)
        .run(&["exec", "--stop-after", "1", "--timeout", "60", "--", "./app"])
        .exits(0);
}

/// A package whose test `needs_double` fails without it, and whose last test launches a kernel.
fn package_with_tests() -> Sandbox {
    let sandbox = application(
        r#"launch(NULL); clFinish(queue); return argc > 1 && !build("kernel void d(global double *v) { *v = 1; }", "");"#,
    );
    let library = r#"
        fn app(arguments: &[&str]) { assert!(std::process::Command::new("./app").args(arguments).status().unwrap().success()); }
        #[test] fn needs_double() { app(&["--exact", "needs_double"]) }
        #[test] fn plain() { app(&[]) }"#;
    sandbox
        .write(
            "Cargo.toml",
            "[package]\nname = \"tested\"\nedition = \"2024\"\n[lib]\ndoctest = false\n",
        )
        .write("src/lib.rs", library);
    let target = sandbox.path("target");
    sandbox.env("CARGO_TARGET_DIR", target.to_str().unwrap())
}

#[test]
fn a_run_as_many_devices_counts_them_and_ends_with_a_table() {
    let ran = package_with_tests().run(&[
        "test",
        "--as",
        "apple-m1",
        "--as",
        "apple-m4-pro",
        "--as",
        "nvidia-h200",
    ]);
    let ran = ran.exits(1).says("[2/3] running as apple-m4-pro").says(
        "\ndevice        result\napple-m1      1 passed; 1 failed: `needs_double`\napple-m4-pro  1 passed; 1 failed: `needs_double`\nnvidia-h200   2 passed\n",
    );
    assert!(
        !ran.stdout.contains("stands in for") && ran.stdout.contains("the stand-in cannot provide"),
        "{ran:?}"
    );
}

#[test]
fn stop_after_hides_no_test_that_has_failed() {
    let arguments =
        ["test", "--as", "apple-m1", "--stop-after", "2", "--", "--", "--test-threads=1"];
    package_with_tests().run(&arguments).exits(1).says("had a failing test before it was ended");
}

#[test]
fn nextest_runs_the_tests() {
    let ran = package_with_tests()
        .json(&["test", "--nextest", "--as", "apple-m1"])
        .exits(1)
        .says("Nextest run ID");
    assert_eq!(ran.list("runs")[0]["failed"], json!(["needs_double"]));
}
