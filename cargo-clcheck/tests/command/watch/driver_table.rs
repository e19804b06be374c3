//! The rows of known driver behaviour whose samples need an application or a real driver.

use clcheck_profile::behaviour::BEHAVIOURS;

use crate::sandbox::{NOTHING, Sandbox};

#[test]
fn each_sample_of_the_host_gives_its_finding() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    for row in BEHAVIOURS.iter().filter(|row| !row.field("host").is_empty()) {
        let source = format!(
            "int main() {{ start();\n{}\nreturn !build(PLAIN, \"\"); }}",
            row.field("host")
        );
        sandbox.c_application("app", &source.replace("PLAIN", "\"kernel void plain() {}\""));
        let ran =
            sandbox.run(&["exec", "--format", "json", "--as", &row.field("on"), "--", "./app"]);
        let code = if row.bug.is_some() { "known-driver-bug".into() } else { row.field("gives") };
        let wanted = format!("warning[{code}] app.c:");
        assert!(ran.findings().iter().any(|own| own.starts_with(&wanted)), "{}: {ran:?}", row.id);
        if row.bug.is_some() {
            ran.says(row.source);
            let plain = sandbox.run(&["exec", "--format", "json", "--", "./app"]);
            assert!(!plain.stdout.contains(&code), "{plain:?}");
        }
    }
}

#[test]
fn two_spaces_in_the_options_warn_on_an_intel_mac() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r#"int main() { start();
        return !build("kernel void put(global int *v) { v[0] = N; }", "  -D N=4"); }"#;
    sandbox.c_application("app", source);
    let run = |id| sandbox.run(&["exec", "--format", "json", "--as", id, "--", "./app"]).exits(0);
    let found = run("apple-uhd-630").says("opencv/issues/10710").says("single spaces").findings();
    assert!(
        matches!(&found[..], [one] if one.starts_with("warning[known-driver-bug] app.c:2:")),
        "{found:?}"
    );
    assert_eq!(run("apple-m4-pro").findings(), NOTHING);
}

/// Runs the only kernel of a source once, and prints what it leaves in `v[0]`.
const LAUNCH: &str = r#"
int main(int count, char **words) {
    start();
    int values[16] = {0};
    cl_kernel kernel;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    CHECK(!clCreateKernelsInProgram(build(words[1], words[2]), 1, &kernel, NULL));
    CHECK(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL));
    CHECK(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    printf("%d", values[0]);
}
"#;

#[test]
fn real_drivers_have_the_bugs_of_their_rows() {
    let drivers =
        [("llvmpipe-22.3", "rusticl"), ("oclgrind-21.10", "oclgrind"), ("pocl-3.1", "pocl")];
    let sandboxes = drivers.map(|(id, driver)| {
        let sandbox = Sandbox::with_drivers(&[driver]);
        sandbox.c_application("launch", LAUNCH);
        (id, sandbox)
    });
    let mut wrong = Vec::new();
    for row in BEHAVIOURS.iter().filter(|row| !row.field("right").is_empty()) {
        let is_right = |(_, sandbox): &(&str, Sandbox)| {
            let mut launch = sandbox.program("./launch");
            let output = launch.args([row.field("sample"), row.field("options")]).output().unwrap();
            output.stdout == row.field("right").as_bytes()
        };
        let own = sandboxes.iter().find(|(id, _)| *id == row.field("on")).unwrap();
        let has_row = |(id, _): &(&str, Sandbox)| {
            let trigger = row.field("mishandles");
            let mut rows = BEHAVIOURS.iter().filter(|own| own.field("on") == *id);
            !trigger.is_empty() && rows.any(|own| own.field("mishandles") == trigger)
        };
        let mut others = sandboxes.iter().filter(|(id, _)| *id != own.0);
        if is_right(own) || !(sandboxes.iter().all(has_row) || others.any(is_right)) {
            wrong.push(row.id);
        }
    }
    assert_eq!(wrong, NOTHING);
}

#[test]
fn a_good_build_disproves_a_refusal() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r#"int main() { start(); return !build("kernel void k() {}", "-I \".\""); }"#;
    sandbox.c_application("app", source);
    let ran = sandbox.run(&["exec", "--format", "json", "--", "./app"]);
    assert_eq!(ran.exits(0).findings(), NOTHING);
    sandbox.run(&["exec", "--as", "pocl-1.8-arm", "--", "./app"]).says("known-driver-bug");
}

#[test]
fn only_the_users_own_options_meet_a_bug() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r#"int main() { start(); return !build("kernel void include() {}", "-w "); }"#;
    sandbox.c_application("app", source).write("k.cl", "kernel void k() {}").write("a b/h.h", "");
    let ran = sandbox.run(&["exec", "--format", "json", "--as", "apple-uhd-630", "--", "./app"]);
    assert_eq!(ran.exits(0).findings(), NOTHING);
    let flags = ["--options", "-D A -I \"a b\" -D B", "--no-devices", "--against", "devices"];
    assert_eq!(sandbox.json(&[&["k.cl"][..], &flags].concat()).findings(), NOTHING);
}
