//! `--sanitize`, on Oclgrind.

use super::app::BINDINGS;
use crate::sandbox::{NOTHING, Ran, Sandbox, repository};

/// `./app FILE BUFFERS` runs the file's first kernel, with 64 `int`s for each letter of BUFFERS or
/// the number 4 for `n`. The letter says how the host stores in the buffer.
const APPLICATION: &str = r#"
static int zeros[64];
static cl_mem buffer(char how) {
    cl_mem_flags flags = how == 'u' ? CL_MEM_USE_HOST_PTR : how == 'c' ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem_flags access = how == 'h' ? CL_MEM_HOST_NO_ACCESS : 0;
    cl_mem made = clCreateBuffer(context, flags | access, 256, flags ? zeros : NULL, NULL);
    if (strchr("fhs", how)) clEnqueueFillBuffer(queue, made, zeros, 4, 0, 256, 0, NULL, NULL);
    if (how == 'p') for (int at = 0; at < 256; at += 128)
        clEnqueueWriteBuffer(queue, made, 0, at, 128, zeros, 0, NULL, NULL);
    if (how == 'm') {
        void *host = clEnqueueMapBuffer(queue, made, 1, 3, 0, 256, 0, NULL, NULL, NULL);
        clEnqueueUnmapMemObject(queue, made, memset(host, 0, 256), 0, NULL, NULL);
    }
    cl_buffer_region half = {128, 128};
    return how == 's' ? clCreateSubBuffer(made, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL) : made;
}
int main(int count, char **words) {
    static char source[4096];
    fread(source, 1, 4095, fopen(words[1], "r"));
    start();
    cl_kernel kernel;
    if (clCreateKernelsInProgram(build(source, ""), 1, &kernel, NULL)) return 1;
    cl_mem last;
    int four = 4, results[32];
    for (int i = 0; words[2][i]; i++) {
        if (words[2][i] == 'n') clSetKernelArg(kernel, i, 4, &four);
        else last = buffer(words[2][i]), clSetKernelArg(kernel, i, sizeof last, &last);
    }
    size_t global = count > 3 ? atoi(words[3]) : 16, local = 8;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL)) return 2;
    if (clEnqueueReadBuffer(queue, last, 1, 0, 128, results, 0, NULL, NULL)) return 3;
    fprintf(stderr, "result %d\n", results[5]);
}"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", APPLICATION);
    sandbox
}

fn sanitize(sandbox: &Sandbox, flags: &[&str], script: &str) -> Ran {
    let start = ["exec", "--sanitize", "--format", "json"];
    sandbox.run(&[&start, flags, &["--", "sh", "-c", script]].concat())
}

fn errors(ran: &Ran) -> Vec<String> {
    ran.findings().into_iter().filter(|finding| finding.starts_with("error")).collect()
}

#[test]
fn each_mistake_is_one_error_at_its_line_through_both_bindings() {
    let path = "dev/watched-app/src/sanitizer.rs";
    let text = std::fs::read_to_string(repository().join(path)).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    let scenarios =
        ["out-of-bounds", "data-race", "uninitialised", "unwritten-buffer", "barrier-divergence"];
    for binding in BINDINGS {
        let ran = Sandbox::new().play(&["--sanitize"], binding, &scenarios).exits(1);
        let mut codes = Vec::new();
        for finding in ran.list("findings").iter().filter(|each| each["level"] == "error") {
            assert_eq!(finding["file"], path, "{finding}");
            let line = lines[finding["line"].as_u64().unwrap() as usize - 1];
            assert!(line.ends_with("// here"), "{finding}");
            codes.push(finding["code"].as_str().unwrap().to_owned());
        }
        let expected =
            ["out-of-bounds", "data-race", "uninitialised", "uninitialised", "barrier-divergence"];
        assert_eq!(codes, expected, "{binding}: {:?}", ran.findings());
    }
}

#[test]
fn correct_kernels_give_nothing_through_both_bindings() {
    for binding in BINDINGS {
        let scenarios = ["ok-in-bounds", "ok-written-buffer", "ok-idioms"];
        let ran = Sandbox::new().play(&["--sanitize"], binding, &scenarios).exits(0);
        assert_eq!(ran.findings(), NOTHING);
    }
}

#[test]
fn a_buffer_is_initialised_however_the_host_stores_in_it() {
    let sandbox = sandbox();
    let source = "kernel void add(global int *in, global int *out) {\n\
                  out[get_global_id(0)] = in[get_global_id(0)] + get_global_id(0);\n}";
    sandbox.write("add.cl", source);
    let ran = sanitize(&sandbox, &[], "for how in c u f h s p m; do ./app add.cl $how-; done");
    assert_eq!(ran.findings(), NOTHING);
    assert_eq!(ran.exits(0).stderr.matches("result 5\n").count(), 7);
    let never = sanitize(&sandbox, &[], "./app add.cl -f").exits(1);
    assert_eq!(never.findings(), ["error[uninitialised] add.cl:2:23"]);
}

#[test]
fn a_fill_counts_on_a_queue_that_runs_out_of_order() {
    let source = r#"int main() {
        start();
        queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
        cl_program program = build("kernel void k(global int *v) { v[get_global_id(0)]++; }", "");
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        cl_mem buffer = clCreateBuffer(context, 0, 32, NULL, NULL);
        cl_event filled, ran;
        size_t size = 8;
        int value = 41;
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clEnqueueFillBuffer(queue, buffer, &value, 4, 0, 32, 0, NULL, &filled);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 1, &filled, &ran);
        clEnqueueReadBuffer(queue, buffer, 1, 28, 4, &value, 1, &ran, NULL);
        return value != 42;
    }"#;
    let sandbox = Sandbox::new();
    let ran = sanitize(sandbox.c_application("app", source), &[], "./app").exits(0);
    assert_eq!(ran.findings(), NOTHING);
}

#[test]
fn the_reported_cases_are_found_in_many_processes_and_as_another_device() {
    let sandbox = sandbox();
    sandbox.write("sweep.cl", include_str!("barrier-divergence.cl"));
    sandbox.write("drain.cl", include_str!("queue-read-past-end.cl"));
    let script = "for i in 1 2 3; do ./app sweep.cl cn 8 & ./app drain.cl ccn 128 & done; wait";
    for flags in [&[][..], &["--as", "apple-m4-pro"]] {
        let ran = sanitize(&sandbox, flags, script).exits(1);
        let expected =
            ["error[out-of-bounds] drain.cl:5:19", "error[barrier-divergence] sweep.cl:6:9"];
        assert_eq!(errors(&ran), expected);
    }
}

#[test]
fn a_race_shows_both_places_and_a_flood_of_reports_hides_no_later_one() {
    let source = "kernel void k(global int *v) {\n\
                  for (int i = 0; i < 100; i++) v[64 + i] = 0;\n\
                  #line 500\n\
                  if (get_global_id(0) == 0) v[0] = 1;\n\
                  if (get_global_id(0) == 9) v[0] = 2;\n}";
    let sandbox = sandbox();
    sandbox.write("k.cl", source);
    let ran = sandbox.run(&["exec", "--sanitize", "--", "./app", "k.cl", "c"]).exits(1);
    let ran = ran.says("error[out-of-bounds]").says("k.cl:2:41").says("error[data-race]");
    ran.says("(0,0,0) writes here").says("(9,0,0) writes here").says("2 errors");
}

#[test]
fn programs_that_share_a_kernels_name_are_told_apart() {
    let sandbox = sandbox();
    let source = |index: &str| format!("kernel void k(global int *v) {{\nv[{index}] = 1;\n}}");
    sandbox.write("good.cl", source("10")).write("bad.cl", source("99"));
    let ran = sanitize(&sandbox, &[], "./app good.cl c; ./app bad.cl c").exits(1);
    assert_eq!(ran.findings(), ["error[out-of-bounds] bad.cl:2:7"]);
}

#[test]
fn what_oclgrind_cannot_tell_from_correct_code_is_a_warning() {
    let source = "kernel void k(global int4 *v, global int *flag) {\n\
                  int4 part; part.xy = 1; v[get_global_id(0)] = part;\n\
                  int pair[2] = {1, 2}, last = (&pair[2])[-1];\n\
                  if (atomic_xchg(flag, 1) == 0) { flag[1] += 1; atomic_xchg(flag, 0); }\n}";
    let sandbox = sandbox();
    sandbox.write("k.cl", source);
    let ran = sanitize(&sandbox, &[], "./app k.cl cc").exits(0);
    let ran = ran.says("never used").says("atomics and fences").says("index 2 of");
    assert_eq!(errors(&ran), NOTHING);
}

#[test]
fn a_kernel_that_oclgrind_cannot_run_does_not_pass() {
    let source =
        "kernel void k(global float *v) {\nfloat c; v[get_global_id(0)] = sincos(1.f, &c);\n}";
    let sandbox = sandbox();
    sandbox.write("k.cl", source);
    let ran = sanitize(&sandbox, &[], "./app k.cl c").exits(2).says("OCLGRIND_UNINITIALIZED=0");
    assert_eq!(ran.findings(), ["warning[not-analysed] k.cl:2:32"]);
    let ran = sanitize(&sandbox.env("OCLGRIND_UNINITIALIZED", "0"), &[], "./app k.cl c");
    assert_eq!(ran.findings(), ["note[not-analysed]"]);
}

#[test]
fn a_kernel_that_oclgrind_cannot_create_is_not_said_to_be_missing() {
    let source = r#"int main() {
        start();
        cl_program program = build("int f(void); kernel void k(global int *v) { *v = f(); }", "");
        return !clCreateKernel(program, "k", NULL);
    }"#;
    let sandbox = Sandbox::new();
    let ran = sanitize(sandbox.c_application("app", source), &[], "./app");
    assert!(!ran.stdout.contains("unknown-kernel"), "{ran:?}");
    ran.exits(2).says("Oclgrind cannot run `k`");
}

#[test]
fn a_missing_oclgrind_is_named_with_how_to_get_it() {
    let sandbox = Sandbox::with_drivers(&["pocl"]).env("PATH", "/nowhere");
    sandbox.run(&["exec", "--sanitize", "--", "/bin/true"]).exits(2).says("apt install oclgrind");
}
