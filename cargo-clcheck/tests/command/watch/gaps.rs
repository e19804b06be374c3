//! What a run cannot check never looks passed: lost processes, no programs, and an early end.

use crate::sandbox::{NOTHING, Ran, Sandbox};

const AS_APPLE: &[&str] = &["--as", "apple-m4-pro"];

/// Builds a plain kernel, does what its argument says, and then builds a kernel that needs fp64.
const ESCAPING: &str = r#"#include <fcntl.h>
#include <sys/resource.h>
#define IS(mode) !strcmp(words[1], mode)
int main(int count, char **words) {
    start();
    cl_program plain = build("kernel void plain(global int *v) { v[0] = 1; }", "");
    if (IS("plain")) return !plain;
    if (IS("parent")) return system("./app double") != 0;
    if (IS("close") || IS("exhaust")) for (int file = 3; file < 1024; file++) close(file);
    if (IS("close")) for (int n = 0; n < 8; n++) open("own", O_WRONLY | O_CREAT, 0600);
    if (IS("exhaust")) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
        return !clCreateBuffer(context, 0, 4, NULL, NULL);
    }
    if (IS("daemon") || IS("server")) {
        if (fork()) return 0;
        setsid(), close(1), close(2), sleep(2);
        while (IS("server") && !access("app.c", F_OK)) sleep(1);
    }
    int is_built = !!build("kernel void twice(global double *v) { v[0] *= 2; }", "");
    for (int file = 3; IS("close") && file < 11; file++) CHECK(!lseek(file, 0, SEEK_END));
    return !is_built;
}"#;

fn with_application(source: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", source);
    sandbox
}

fn watch(sandbox: &Sandbox, flags: &[&str], script: &str) -> Ran {
    sandbox.run(&[&["exec", "--format", "json"], flags, &["--", "sh", "-c", script]].concat())
}

fn codes(ran: &Ran) -> Vec<String> {
    ran.findings().iter().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn a_process_that_closes_every_file_is_still_watched_and_keeps_its_own_files() {
    let sandbox = with_application(ESCAPING);
    let ran = watch(&sandbox, AS_APPLE, "./app close").exits(1).says("exited with status 1");
    assert_eq!(codes(&ran), ["error[missing-capability]"]);
}

#[test]
fn a_process_that_cannot_connect_again_is_said_to_be_lost() {
    let ran = watch(&with_application(ESCAPING), AS_APPLE, "./app exhaust");
    ran.exits(2).says("could not reach clcheck's socket");
}

#[test]
fn a_daemon_is_watched_to_its_end() {
    let sandbox = with_application(ESCAPING);
    let flags = [AS_APPLE, &["--timeout", "300"]].concat();
    let ran = watch(&sandbox, &flags, "./app daemon").exits(2).says("was refused after");
    assert_eq!(codes(&ran), ["warning[missing-capability]", "warning[not-analysed]"]);
    let ran = watch(&sandbox, &["--timeout", "300"], "./app plain &").exits(0);
    assert_eq!(ran.verdicts(), ["built"]);
}

#[test]
fn a_process_that_never_ends_is_not_waited_for_and_is_named() {
    let sandbox = with_application(ESCAPING);
    watch(&sandbox, AS_APPLE, "./app server").exits(2).says("left a process that uses OpenCL");
    let ran = watch(&sandbox, AS_APPLE, "./app plain; sleep 20 >/dev/null 2>&1 &");
    ran.exits(0).says("left `sleep` running");
}

#[test]
fn a_child_keeps_the_layer_behind_one_of_the_users() {
    let layer = "int clGetLayerInfo(unsigned name, long room, unsigned *value, long *size) {
        if (value) *value = 100;
        if (size) *size = 4;
        return 0;
    }
    int clInitLayer(unsigned n, void *next, unsigned *count, void **own) {
        static void *table[1];
        *count = 1, *own = table;
        return 0;
    }";
    let sandbox = with_application(ESCAPING);
    let mut compiler = sandbox.write("own.c", layer).program("cc");
    assert!(
        compiler.args(["-shared", "-fPIC", "own.c", "-o", "own.so"]).status().unwrap().success()
    );
    let ran = watch(&sandbox.env("OPENCL_LAYERS", "./own.so"), AS_APPLE, "./app parent").exits(1);
    assert_eq!(codes(&ran), ["error[missing-capability]"]);
}

#[test]
fn a_process_that_gets_only_the_list_of_layers_is_watched() {
    let ran =
        watch(&with_application(ESCAPING), AS_APPLE, "env -u CLCHECK_WATCH_SOCKET ./app double");
    assert_eq!(codes(&ran.exits(1)), ["error[missing-capability]"]);
}

#[test]
fn a_process_without_the_layer_is_named_beside_a_watched_one() {
    let sandbox = with_application(ESCAPING);
    let script = r#"./app plain && env -i PATH="$PATH" POCL_CACHE_DIR=pocl ./app plain"#;
    for (flags, status) in [(&[][..], 0), (AS_APPLE, 2), (&["--sanitize"], 2)] {
        let ran = watch(&sandbox, flags, script).exits(status).says("`app` was not watched");
        assert_eq!(ran.findings(), ["warning[not-analysed]"]);
    }
}

#[test]
fn a_test_that_skips_itself_without_a_gpu_does_not_pass() {
    let sandbox = with_application(
        r#"int main(int count, char **words) {
        cl_platform_id platform;
        if (clGetPlatformIDs(1, &platform, NULL) || count == 2) return 0;
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) && count == 1) return 0;
        start();
        return !build("kernel void k() {}", "");
    }"#,
    );
    let ran = watch(&sandbox, &[], "./app").exits(2).says("built no program");
    assert_eq!(ran.says("asked for a GPU").says("`--as`").findings(), ["error[cannot-check]"]);
    assert_eq!(watch(&sandbox, AS_APPLE, "./app").exits(0).findings(), NOTHING);
    watch(&sandbox, AS_APPLE, "./app only-lists").exits(2).says("built no program");
    watch(&sandbox, &[], "./app falls back").exits(0).says("asked for a GPU").says("`--as`");
}

#[test]
fn a_run_that_loads_only_a_cached_binary_does_not_pass() {
    let sandbox = with_application(
        r#"int main() {
        start();
        size_t size = 1 << 24;
        const unsigned char *binary = malloc(size);
        FILE *cache = fopen("k.bin", "r");
        if (cache) {
            size = fread((void *)binary, 1, size, cache);
            cl_program program =
                clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
            return clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
        }
        cl_program program = build("kernel void k() {}", "");
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
        fwrite(binary, 1, size, fopen("k.bin", "w"));
    }"#,
    );
    watch(&sandbox, &[], "./app").exits(0);
    watch(&sandbox, &[], "./app").exits(2).says("no program from source").says("in a cache");
}

#[test]
fn a_time_out_or_a_crash_is_reported_beside_an_error() {
    let sandbox = with_application(
        r#"int main(int count, char **words) {
        start();
        cl_program program = build("kernel void k(global int *p) { p[1] = p[0] + 1; }", "");
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 8, NULL, NULL);
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clEnqueueTask(queue, kernel, 0, NULL, NULL);
        clFinish(queue);
        if (count > 1) abort();
        pause();
    }"#,
    );
    let flags = ["--sanitize", "--timeout", "15"];
    for (script, end) in [("./app", "did not end within 15 s"), ("exec ./app crash", "SIGABRT")] {
        let ran = watch(&sandbox, &flags, script).exits(1).says(end);
        assert_eq!(codes(&ran), ["error[uninitialised]", "error[command-failed]"]);
    }
    watch(&sandbox, &flags, "./app crash; exit 101").exits(1).says("exited with status 101");
}

#[test]
fn findings_past_the_most_that_are_kept_are_said_to_be_left_out() {
    let source = r#"int main() {
        start();
        build("kernel void k() {}", "");
        for (size_t n = 1; n < 300; n++) clCreateBuffer(context, 0, n << 40, NULL, NULL);
    }"#;
    watch(&with_application(source), AS_APPLE, "./app").exits(0).says("the rest are left out");
}
