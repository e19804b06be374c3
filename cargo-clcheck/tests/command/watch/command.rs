//! How the command's ending decides levels and the exit status, and what a run leaves behind.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::sandbox::{NOTHING, Ran, Sandbox};

/// Tries a kernel that needs fp64, and then does what its argument says.
const PROBING: &str = r#"int main(int count, char **words) {
    start();
    build("kernel void wide(global double *v) { v[0] = 1; }", "");
    if (!build("kernel void narrow(global float *v) { v[0] = N; }", "-D N=2")) return 3;
    if (!strcmp(words[1], "crash")) abort();
    if (!strcmp(words[1], "hang")) {
        if (!fork()) { setsid(); signal(SIGTERM, SIG_IGN); }
        printf("%d %s\n", getpid(), getenv("CLCHECK_WATCH_SOCKET"));
        fflush(stdout);
        for (;;) pause();
    }
    puts("all done");
    return !strcmp(words[1], "fail");
}"#;

fn probing() -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", &format!("#include <signal.h>\n{PROBING}"));
    sandbox
}

fn codes(ran: &Ran) -> Vec<String> {
    ran.findings().iter().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

fn is_running(pid: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn a_refusal_is_an_error_only_if_the_command_then_fails() {
    let sandbox = probing();
    let run = |ending| {
        sandbox.run(&["exec", "--as", "apple-m4-pro", "--format", "json", "--", "./app", ending])
    };
    let coped = run("cope").exits(0);
    assert_eq!(codes(&coped), ["warning[missing-capability]"]);
    assert_eq!(coped.verdicts(), ["unsupported", "predicted"]);
    assert!(coped.stderr.contains("all done"), "its output leaves room for the JSON");
    assert_eq!(codes(&run("fail").exits(1)), ["error[missing-capability]"]);
    assert_eq!(
        codes(&run("crash").exits(1)),
        ["error[missing-capability]", "error[command-failed]"]
    );
    sandbox
        .run(&["exec", "--as", "apple-m4-pro", "-D", "warnings", "--", "./app", "cope"])
        .exits(1);
}

#[test]
fn a_failure_that_nothing_explains_is_said() {
    let sandbox = probing();
    let run = |ending| sandbox.run(&["exec", "--format", "json", "--", "./app", ending]);
    assert_eq!(run("cope").exits(0).findings(), NOTHING);
    let failed = run("fail").exits(1).says("`app fail` exited with status 1");
    assert_eq!(failed.findings(), ["error[command-failed]"]);
    assert_eq!(run("crash").exits(1).says("was ended by SIGABRT").verdicts(), ["built", "built"]);
}

#[test]
fn a_plain_run_ends_with_the_short_matrix_and_can_save_its_programs() {
    let sandbox = probing();
    let ran = sandbox.run(&["exec", "--save", "seen", "--", "./app", "cope"]).exits(0);
    assert!(ran.stdout.starts_with("all done\n"), "{ran:?}");
    ran.says("For information").says("no fp64").says("--as NAME");
    assert_eq!(sandbox.read("seen/narrow.cl"), "kernel void narrow(global float *v) { v[0] = N; }");
    assert_eq!(sandbox.read("seen/narrow.options"), "-D N=2");
    assert_eq!(sandbox.read("seen/wide.options"), "");
}

#[test]
fn a_command_without_opencl_is_not_checked() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    for (command, cause) in [("true", "OpenCL"), ("false", "status 1"), ("./absent", "cannot run")]
    {
        let ran = sandbox.run(&["exec", "--format", "json", "--", command]).exits(2).says(cause);
        assert_eq!(ran.findings(), ["error[cannot-check]"]);
    }
    sandbox.run(&["exec", "--as", "aple-m4-pro", "--", "true"]).exits(2).says("apple-m4-pro");
    sandbox.run(&["exec", "--against", "apple", "--", "true"]).exits(2).says("`--as`");
    Sandbox::new().run(&["exec", "--as", "apple", "--", "true"]).exits(2).says("can stand in");
}

#[test]
fn device_shows_the_application_one_device_in_each_run() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    sandbox.c_application(
        "app",
        r#"int main() { start(); return !build("kernel void k() {}", ""); }"#,
    );
    for pattern in ["pocl", "rusticl"] {
        let ran = sandbox.run(&["exec", "--device", pattern, "--format", "json", "--", "./app"]);
        let targets = ran.exits(0).list("targets");
        assert!(targets.len() == 1 && targets[0]["id"].as_str().unwrap().starts_with(pattern));
    }
    let both =
        ["exec", "--device", "pocl", "--device", "rusticl", "--format", "json", "--", "./app"];
    assert_eq!(sandbox.run(&both).exits(0).verdicts(), ["built built"]);
}

#[test]
fn a_header_that_changes_during_the_run_is_read_again() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r##"
static int with(const char *type) {
    FILE *header = fopen("real.h", "w");
    fprintf(header, "typedef %s real;\n", type);
    fclose(header);
    return !!build("#include \"real.h\"\nkernel void k(global real *v) { v[0] = 1; }", "-I .");
}
int main() { start(); return with("double") || !with("float"); }"##;
    sandbox.c_application("app", source);
    let ran = sandbox.run(&["exec", "--as", "apple-m4-pro", "--format", "json", "--", "./app"]);
    assert_eq!(ran.exits(0).findings(), ["warning[missing-capability] real.h:1:9"]);
}

/// Starts the hanging application, and returns once both its processes have said who they are.
fn stop_a_hang(flags: &[&str], signal: Option<&str>) -> Ran {
    let sandbox = probing();
    let words = [&["exec", "--as", "apple-m4-pro"], flags, &["--", "./app", "hang"]].concat();
    let mut command = sandbox.command(&words);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let lines: Vec<String> = stdout.by_ref().lines().take(2).map(Result::unwrap).collect();
    if let Some(signal) = signal {
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
    let mut ran = Ran::from(child.wait_with_output().unwrap());
    stdout.read_to_string(&mut ran.stdout).unwrap();
    for (pid, socket) in lines.iter().map(|line| line.split_once(' ').unwrap()) {
        assert!(!is_running(pid.parse::<u32>().unwrap().to_string().as_str()), "{pid} is left");
        assert!(!Path::new(socket).parent().unwrap().exists(), "{socket} is left");
    }
    ran
}

#[test]
fn an_interrupt_keeps_the_findings_and_leaves_nothing() {
    for signal in ["INT", "TERM"] {
        let ran = stop_a_hang(&[], Some(signal));
        ran.exits(2).says("was interrupted").says("warning[missing-capability]");
    }
}

#[test]
fn a_command_past_its_time_limit_has_failed() {
    stop_a_hang(&["--timeout", "20"], None)
        .exits(1)
        .says("error[missing-capability]")
        .says("did not end within 20 s");
}

#[test]
fn threads_that_start_at_once_all_find_the_stand_in() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r#"#include <pthread.h>
static void *find(void *unused) {
    cl_platform_id platform;
    cl_device_id own;
    if (clGetPlatformIDs(1, &platform, NULL)) exit(1);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &own, NULL)) exit(2);
    return unused;
}
int main() {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, find, NULL);
    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
    start();
    return !build("kernel void k() {}", "");
}"#;
    sandbox.c_application("app", source).run(&["exec", "--as", "nvidia", "--", "./app"]).exits(0);
}

#[test]
fn the_arguments_of_a_linked_kernel_are_checked() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r#"
static cl_program part(const char *source) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL)) exit(3);
    return program;
}
int main() {
    start();
    cl_program parts[] = {
        part("typedef struct { int a, b; } P; int f(int); kernel void k(P p) { f(p.a); }"),
        part("int f(int x) { return x; }"),
    };
    cl_program whole = clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, NULL);
    int small = 1;
    return clSetKernelArg(clCreateKernel(whole, "k", NULL), 0, sizeof small, &small) != 0;
}"#;
    sandbox.c_application("app", source);
    let ran = sandbox.run(&["exec", "--as", "apple-m4-pro", "--format", "json", "--", "./app"]);
    assert_eq!(ran.verdicts(), ["predicted", "predicted"]);
    assert_eq!(ran.exits(1).findings(), ["error[argument-mismatch] app.c:15:12"]);
}

#[test]
fn an_application_that_hides_the_stand_in_is_not_checked() {
    let sandbox = probing();
    let elsewhere = "OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd";
    let ran =
        sandbox.run(&["exec", "--as", "apple-m4-pro", "--", "env", elsewhere, "./app", "cope"]);
    ran.exits(2).says("did not find the device");
}
