//! `--sanitize`.

use super::app::BINDINGS;
use super::tests::{by_test, planted};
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

/// `./app FILE OPTIONS` runs each kernel of the file on new buffers, and prints what it leaves in the first.
const EACH_KERNEL: &str = r#"int main(int count, char **words) {
    static char source[16384];
    fread(source, 1, 16383, fopen(words[1], "r"));
    start();
    cl_program program = build(source, words[2]);
    for (char *at = source, name[64]; (at = strstr(at, "kernel void ")) && sscanf(at += 12, "%[a-z_]", name);) {
        cl_kernel kernel = clCreateKernel(program, name, NULL);
        int results[64] = {0};
        cl_mem v = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 256, results, NULL), fresh = clCreateBuffer(context, 0, 256, NULL, NULL);
        clSetKernelArg(kernel, 0, sizeof v, &v), clSetKernelArg(kernel, 1, sizeof v, &fresh);
        if (strncmp(at + strlen(name), "(BUFFERS", 8)) clSetKernelArg(kernel, 2, 32, NULL);
        if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){16}, &(size_t){8}, 0, NULL, NULL)) return 2;
        clEnqueueReadBuffer(queue, v, 1, 0, 256, results, 0, NULL, NULL);
        fprintf(stderr, "\nresult of %s:", name);
        for (int n = 0; n < 64; n++) fprintf(stderr, " %d", results[n]);
        fprintf(stderr, "\n");
    }
}"#;

fn run_each(sandbox: &Sandbox, flags: &[&str], source: &str, options: &str) -> Ran {
    sandbox.write("k.cl", source).c_application("app", EACH_KERNEL);
    sandbox.run(&[&["exec", "--format", "json"], flags, &["--", "./app", "k.cl", options]].concat())
}

#[test]
fn each_kind_of_mistake_is_one_finding_on_every_driver() {
    let source = include_str!("mistakes.cl");
    for sandbox in Sandbox::with_each_driver() {
        run_each(&sandbox, &["--sanitize"], source, "").exits(1).assert_marked(source);
    }
}

#[test]
fn sound_kernels_give_no_finding_and_the_same_results_on_every_driver() {
    let source = include_str!("sound.cl");
    let results = |ran: Ran| {
        Vec::from_iter(
            ran.stderr.lines().filter(|own| own.starts_with("result of")).map(str::to_owned),
        )
    };
    for sandbox in Sandbox::with_each_driver() {
        let (plain, checked) = (
            results(run_each(&sandbox, &[], source, "")),
            run_each(&sandbox, &["--sanitize"], source, "").exits(0),
        );
        checked.assert_marked(source);
        assert_eq!(plain.len(), source.matches("kernel void").count());
        assert_eq!(results(checked), plain);
    }
}

#[test]
#[ignore = "no driver from apt has generic pointers; CI runs it on those in MORE_TEST_DRIVERS"]
fn generic_pointers_and_a_programs_variables_are_followed() {
    let (source, sandbox) = (include_str!("modern.cl"), Sandbox::with_each_driver().remove(2));
    run_each(&sandbox, &["--sanitize"], source, "-cl-std=CL3.0").assert_marked(source);
}

#[test]
fn a_kernel_with_many_accesses_is_checked_through_calls_or_else_does_not_pass() {
    let source = "#define FOUR(what) what what what what\n\
                  kernel void k(global int *v, global int *fresh, local int *s) {\n\
                  size_t id = get_global_id(0);\n\
                  s[id % 8] = id; barrier(CLK_LOCAL_MEM_FENCE);\n\
                  FOUR(FOUR(v[id] += s[0] + s[1] + s[2] + v[32];))\n\
                  v[40] = id; // error[data-race] `v[40]`\n}";
    let ran = run_each(&Sandbox::with_drivers(&["pocl"]), &["--sanitize"], source, "").exits(1);
    ran.assert_marked(source);
    assert!(ran.stderr.contains("result of k: 48 48"), "{ran:?}");
    let ran = run_each(&Sandbox::with_drivers(&["rusticl"]), &["--sanitize"], source, "").exits(2);
    assert!(ran.stdout.contains("llvmpipe would take minutes"), "{ran:?}");
}

#[test]
fn mistakes_that_are_not_looked_for_are_named() {
    let source = "kernel void k(global int *v, global int *fresh, local int *s) {\n\
                  event_t copied = async_work_group_copy(s, v, 8, 0);\n\
                  wait_group_events(1, &copied);\n}";
    let ran = run_each(&Sandbox::with_drivers(&["pocl"]), &["--sanitize"], source, "").exits(0);
    let note = "the sanitizer does not look for races with asynchronous copies (`k`)";
    assert!(ran.stdout.contains(note), "{ran:?}");
}

#[test]
fn what_cannot_be_checked_runs_unchanged_and_does_not_pass() {
    let source = "kernel void k(global int *v, global int *fresh, local int *s) {\n\
                  __asm__ volatile(\"\"); // warning[not-analysed] it has inline assembly\n\
                  v[get_global_id(0)] = 3;\n}";
    let ran = run_each(&Sandbox::with_drivers(&["pocl"]), &["--sanitize"], source, "").exits(2);
    assert!(ran.stderr.contains("result of k: 3 3"), "{ran:?}");
    assert!(
        ran.stdout.contains("ran without the sanitizer's checks, since it has inline assembly"),
        "{ran:?}"
    );
}

#[test]
fn a_crash_is_the_applications_only_once_its_twin_has_run() {
    let run = |wait: &str| {
        let source = format!(
            r#"int main() {{
                start();
                cl_kernel kernel = clCreateKernel(build("kernel void k() {{}}", ""), "k", NULL);
                clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){{1}}, NULL, 0, NULL, NULL);
                {wait} abort();
            }}"#
        );
        sanitize(Sandbox::with_drivers(&["pocl"]).c_application("app", &source), &[], "./app")
    };
    run("").exits(2).says("no launch of `k` with the sanitizer's checks was seen to end");
    run("clFinish(queue);").exits(1).says("command-failed");
}

#[test]
fn planted_mistakes_give_one_finding_each_on_cargos_threads() {
    let ran = planted().run(&[
        "test",
        "--sanitize",
        "--format",
        "json",
        "--",
        "--lib",
        "--",
        "m01b",
        "m02",
        "m07",
        "m08",
        "m09",
    ]);
    let expected = [
        "m01b error[uninitialised]",
        "m02 error[out-of-bounds]",
        "m07a error[uninitialised]",
        "m07b error[uninitialised]",
        "m08 error[out-of-bounds]",
        "m09 warning[data-race]",
    ];
    assert_eq!(by_test(&ran.exits(1)), expected);
}

#[test]
fn the_application_sees_only_its_own_kernel_and_each_launch_has_its_own_finding() {
    let source = r#"int main() {
        start();
        cl_program program = build("kernel void k(global int *a, global int *b) {"
            "a[get_global_id(0)] = b[get_global_id(0)]; }", "");
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 512, (int[128]){0}, NULL), parts[2];
        for (int n = 0; n < 2; n++) parts[n] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){256 * n, 256}, NULL);
        cl_uint arguments, type;
        size_t kernels;
        cl_event event;
        for (int n = 0; n < 2; n++) clSetKernelArg(kernel, n, sizeof whole, parts + n);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){65}, NULL, 0, NULL, NULL);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){65}, NULL, 0, NULL, &event);
        clWaitForEvents(1, &event), clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, 4, &type, NULL);
        clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, 4, &arguments, NULL);
        clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, NULL);
        fprintf(stderr, "sees %u %zu %x", arguments, kernels, type);
    }"#;
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let ran =
        sanitize(sandbox.c_application("app", source), &[], "./app").exits(1).says("sees 2 1 11f0");
    assert_eq!(errors(&ran).len(), 2, "{ran:?}");
}

#[test]
fn a_buffers_flags_and_an_images_edges_are_checked() {
    let source = r#"int main() {
        start();
        cl_program program = build("kernel void k(global int *in, global int *out, write_only image2d_t image) {\n"
            "in[0] = 1;\n" // error[argument-mismatch] writes `in`, whose buffer is CL_MEM_READ_ONLY
            "out[1] = out[0];\n" // error[argument-mismatch] reads `out`, whose buffer is CL_MEM_WRITE_ONLY
            "write_imagef(image, (int2)(4, 0), 1); }", ""); // error[undefined-result] outside its image
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        cl_mem all[] = {
            clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, 8, &(long){0}, NULL),
            clCreateBuffer(context, CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, 8, &(long){0}, NULL),
            clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4, 4}, NULL, NULL),
        };
        for (int n = 0; n < 3; n++) clSetKernelArg(kernel, n, sizeof *all, all + n);
        return clEnqueueTask(queue, kernel, 0, NULL, NULL) || clFinish(queue);
    }"#;
    Sandbox::with_drivers(&["pocl"]).assert_marked(&["--sanitize"], source);
}

#[test]
fn a_pointer_into_a_shared_allocation_may_go_back_but_not_out() {
    let source = r#"int main() {
        start();
        cl_program program = build("kernel void k(global int *middle) { middle[-4] = 1;\n"
            "middle[4] = 1; }", ""); // error[out-of-bounds] which has 8 ints
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        clSetKernelArgSVMPointer(kernel, 0, (int *)clSVMAlloc(context, CL_MEM_READ_WRITE, 32, 0) + 4);
        return clEnqueueTask(queue, kernel, 0, NULL, NULL) || clFinish(queue);
    }"#;
    Sandbox::with_drivers(&["pocl"]).assert_marked(&["--sanitize"], source);
}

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
        let ran =
            Sandbox::with_drivers(&["pocl"]).play(&["--sanitize"], binding, &scenarios).exits(1);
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
        let ran =
            Sandbox::with_drivers(&["pocl"]).play(&["--sanitize"], binding, &scenarios).exits(0);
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
    assert_eq!(never.findings(), ["error[uninitialised] add.cl:2:25"]);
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
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let ran = sanitize(sandbox.c_application("app", source), &[], "./app").exits(0);
    assert_eq!(ran.findings(), NOTHING);
}

#[test]
fn the_reported_cases_are_found_in_many_processes_and_as_another_device() {
    let sandbox = sandbox();
    sandbox.write("sweep.cl", include_str!("../barrier-divergence.cl"));
    sandbox.write("drain.cl", include_str!("../queue-read-past-end.cl"));
    let script = "for i in 1 2 3; do ./app sweep.cl cn 8 & ./app drain.cl ccn 128 & done; wait";
    for flags in [&[][..], &["--as", "apple-m4-pro"]] {
        // Findings come in the order in which the processes met them.
        let mut found = errors(&sanitize(&sandbox, flags, script).exits(1));
        found.sort();
        let expected =
            ["error[barrier-divergence] sweep.cl:6:9", "error[out-of-bounds] drain.cl:5:19"];
        assert_eq!(found, expected);
    }
}

#[test]
fn a_race_names_both_work_items_and_a_flood_of_reports_hides_no_later_one() {
    let source = "kernel void k(global int *v) {\n\
                  for (int i = 0; i < 100; i++) v[64 + i] = 0;\n\
                  #line 500\n\
                  if (get_global_id(0) == 0) v[0] = 1;\n\
                  if (get_global_id(0) == 9) v[0] = 2;\n}";
    let sandbox = sandbox();
    sandbox.write("k.cl", source);
    let ran = sandbox.run(&["exec", "--sanitize", "--", "./app", "k.cl", "c"]).exits(1);
    let ran = ran.says("error[out-of-bounds]").says("k.cl:2:31").says("error[data-race]");
    ran.says("work-item 0 ").says("work-item 9 ").says("2 errors");
}

#[test]
fn programs_that_share_a_kernels_name_are_told_apart() {
    let sandbox = sandbox();
    let source = |index: &str| format!("kernel void k(global int *v) {{\nv[{index}] = 1;\n}}");
    sandbox.write("good.cl", source("10")).write("bad.cl", source("99"));
    let ran = sanitize(&sandbox, &[], "./app good.cl c; ./app bad.cl c").exits(1);
    assert_eq!(ran.findings(), ["error[out-of-bounds] bad.cl:2:1"]);
}

#[test]
fn a_race_that_a_lock_may_order_is_a_warning() {
    let source = "kernel void k(global int *flag) {\n\
                  if (atomic_xchg(flag, 1) == 0) { flag[1] += 1; atomic_xchg(flag, 0); }\n}";
    let sandbox = sandbox();
    sandbox.write("k.cl", source);
    let ran = sanitize(&sandbox, &[], "./app k.cl c").exits(0).says("may form a lock");
    assert_eq!(ran.findings(), ["warning[data-race] k.cl:2:34"]);
}
