//! The layer under the real command: processes, kinds of program, the mask and the loader.

use crate::sandbox::{NOTHING, Ran, Sandbox, repository};

const AS_APPLE: [&str; 2] = ["--as", "apple-m4-pro"];

fn watch(sandbox: &Sandbox, flags: &[&str], command: &[&str]) -> Ran {
    sandbox.run(&[&["exec", "--format", "json"], flags, &["--"], command].concat())
}

fn watch_c(flags: &[&str], source: &str) -> Ran {
    watch(Sandbox::with_drivers(&["pocl"]).c_application("app", source), flags, &["./app"])
}

/// Prints a sum. Its kernel is named after its argument, if it has one.
const SUM: &str = r#"int main(int count, char **arguments) {
    start();
    char source[200], *name = count > 1 ? arguments[1] : "k";
    sprintf(source, "kernel void %s(global int *v) { atomic_add(v, get_global_id(0)); }", name);
    cl_kernel kernel = clCreateKernel(build(source, ""), name, NULL);
    int sum = 0;
    size_t global = 64;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, NULL);
    CHECK(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
    printf("the sum is %d\n", sum);
}"#;

#[test]
fn results_are_the_same_watched_as_unwatched() {
    for driver in ["pocl", "rusticl", "oclgrind"] {
        let sandbox = Sandbox::with_drivers(&[driver]);
        sandbox.c_application("app", SUM);
        let script = "./app >$0 && clinfo --raw | grep -v GLOBAL_MEM_SIZE | grep -v MAX_ >>$0";
        let unwatched = sandbox.program("sh").args(["-c", script, "unwatched"]).output();
        Ran::from(unwatched.unwrap()).exits(0);
        watch(&sandbox, &[], &["sh", "-c", script, "watched"]).exits(0);
        assert!(sandbox.read("watched").starts_with("the sum is 2016\n"), "{driver}");
        assert_eq!(sandbox.read("watched"), sandbox.read("unwatched"), "{driver}");
    }
}

#[test]
fn many_processes_are_watched_at_once() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let script = "for name in a b c a b c; do ./app $name & done; wait";
    let ran = watch(sandbox.c_application("app", SUM), &[], &["sh", "-c", script]).exits(0);
    assert_eq!(ran.stderr.matches("the sum is 2016").count(), 6);
    assert_eq!(ran.list("programs").len(), 3);
}

#[test]
fn each_thread_gets_the_decision_for_its_own_call() {
    let source = r#"#include <pthread.h>
    static cl_program program;
    static void *work(void *is_wrong) {
        for (int round = 1; round <= 200; round++) {
            cl_kernel kernel = clCreateKernel(program, "k", NULL);
            cl_mem buffer = clCreateBuffer(context, 0, round, NULL, NULL);
            if (is_wrong) CHECK(clSetKernelArg(kernel, 1, sizeof buffer, &buffer) == -49);
            else CHECK(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
            clReleaseMemObject(buffer), clReleaseKernel(kernel);
        }
        return NULL;
    }
    int main() {
        start();
        program = build("kernel void k(global int *v) {}", "");
        pthread_t threads[8];
        for (size_t n = 0; n < 8; n++) pthread_create(&threads[n], NULL, work, (void *)(n % 2));
        for (size_t n = 0; n < 8; n++) pthread_join(threads[n], NULL);
    }"#;
    let findings = watch_c(&AS_APPLE, source).exits(0).findings();
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert!(findings[0].starts_with("warning[argument-mismatch] app.c:7:"), "{findings:?}");
}

#[test]
fn the_child_of_a_fork_is_watched_while_its_parent_goes_on() {
    let source = r#"#include <pthread.h>
    #include <sys/wait.h>
    static _Atomic int is_done;
    static void *allocate(void *unused) {
        for (size_t size = 1; !is_done; size++)
            clReleaseMemObject(clCreateBuffer(context, 0, size % 100000 + 1, NULL, NULL));
        return NULL;
    }
    int main() {
        start();
        cl_kernel kernel = clCreateKernel(build("kernel void k(int n) {}", ""), "k", NULL);
        pthread_t thread;
        pthread_create(&thread, NULL, allocate, NULL);
        for (int n = 0, status; n < 10; n++) {
            if (!fork()) _exit(clSetKernelArg(kernel, 1, sizeof n, &n) != -49);
            CHECK(wait(&status) > 0 && !status);
        }
        is_done = 1;
        pthread_join(thread, NULL);
    }"#;
    let findings = watch_c(&AS_APPLE, source).exits(0).findings();
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert!(findings[0].starts_with("warning[argument-mismatch] app.c:15:"), "{findings:?}");
}

#[test]
fn no_child_hangs_on_a_lock_that_another_thread_held_at_the_fork() {
    let source = r#"#include <pthread.h>
    #include <sys/wait.h>
    static cl_kernel kernels[2];
    static cl_mem buffer;
    static void *spin(void *unused) {
        for (;;) clSetKernelArg(kernels[0], 0, sizeof buffer, &buffer);
    }
    int main() {
        start();
        cl_program program = build("kernel void k(global int *v) { v[0] = 1; }", "");
        for (int n = 0; n < 2; n++) kernels[n] = clCreateKernel(program, "k", NULL);
        buffer = clCreateBuffer(context, 0, 16, NULL, NULL);
        pthread_t thread;
        pthread_create(&thread, NULL, spin, NULL);
        for (int n = 0, status; n < 400; n++) {
            if (!fork()) alarm(30), _exit(clSetKernelArg(kernels[1], 0, sizeof buffer, &buffer));
            CHECK(wait(&status) > 0 && !status);
        }
        _exit(0);
    }"#;
    assert_eq!(watch_c(&["--sanitize"], source).exits(0).findings(), NOTHING);
}

/// The fork handlers cover only what `state.rs` holds.
#[test]
fn only_one_module_of_the_layer_has_locks() {
    let layer = repository().join("crates/clcheck-watch/layer");
    let files = clcheck_text::walk::files(&layer, usize::MAX, |_| true);
    let has_lock = |path: &std::path::PathBuf| {
        let text = std::fs::read_to_string(layer.join(path)).unwrap();
        let words = text.split(|c: char| !c.is_alphanumeric());
        let locks = ["Mutex", "RwLock", "Condvar", "Once", "OnceLock", "LazyLock"];
        words.into_iter().any(|word| locks.contains(&word))
    };
    let found: Vec<_> = files.into_iter().filter(has_lock).collect();
    assert!(matches!(&found[..], [only] if only.ends_with("state.rs")), "{found:?}");
}

#[test]
fn a_program_that_is_compiled_and_then_linked_is_checked() {
    let source = r##"static cl_program from(const char *source) {
        return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    }
    int main() {
        start();
        cl_program header = from("int twice(int n);\n");
        const char *name = "twice.h";
        cl_program parts[] = {
            from("#include \"twice.h\"\nkernel void k(global int *v) { v[0] = twice(21); }"),
            from("int twice(int n) { return 2 * n; }"),
        };
        CHECK(!clCompileProgram(parts[0], 0, NULL, "", 1, &header, &name, NULL, NULL));
        CHECK(!clCompileProgram(parts[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
        cl_program linked = clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, NULL);
        cl_kernel kernel = clCreateKernel(linked, "k", NULL);
        int value = 0;
        cl_mem buffer = clCreateBuffer(context, 0, sizeof value, NULL, NULL);
        CHECK(clSetKernelArg(kernel, 0, sizeof value, &value));
        CHECK(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        CHECK(!clEnqueueTask(queue, kernel, 0, NULL, NULL));
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
        CHECK(value == 42);
    }"##;
    // PoCL finds no embedded header if its cache's path has a space, as the sandbox's has.
    let cache = tempfile::tempdir().unwrap();
    let sandbox =
        Sandbox::with_drivers(&["pocl"]).env("POCL_CACHE_DIR", cache.path().to_str().unwrap());
    sandbox.c_application("app", source);
    for flags in [&[][..], &AS_APPLE] {
        let findings = watch(&sandbox, flags, &["./app"]).exits(0).findings();
        assert_eq!(findings.len(), 1, "{findings:?}");
        assert!(findings[0].starts_with("warning[argument-mismatch] app.c:18:"), "{findings:?}");
    }
}

#[test]
fn a_binary_is_said_to_be_unseen() {
    let source = r#"int main() {
        start();
        cl_program program = build("kernel void k() {}", "");
        size_t size;
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
        const unsigned char *binary = malloc(size);
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
        binary = realloc((void *)binary, ++size); // It is no longer the one that the run took.
        program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
        CHECK(!clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        CHECK(!clEnqueueTask(queue, clCreateKernel(program, "k", NULL), 0, NULL, NULL));
        clFinish(queue);
    }"#;
    let findings = watch_c(&[], source).exits(0).says("made from a binary").findings();
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert!(findings[0].starts_with("warning[not-analysed] app.c:10:"), "{findings:?}");
}

#[test]
fn the_mask_shows_one_device_and_hides_itself() {
    let source = r#"int main() {
        cl_platform_id platform;
        cl_uint count;
        cl_int error;
        CHECK(!clGetPlatformIDs(1, &platform, &count) && count == 1);
        CHECK(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) && count == 1);
        CHECK(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count) == -1);
        CHECK(!clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, &error) && error == -1);
        CHECK(context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL));

        const char *source = "\xef\xbb\xbfkernel void k() {}";
        cl_program program = build(source, "-DGIVEN");
        char text[100];
        CHECK(!clGetProgramInfo(program, CL_PROGRAM_SOURCE, 100, text, NULL));
        CHECK(!strcmp(text, source));
        CHECK(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 100, text, NULL));
        CHECK(!strcmp(text, "-DGIVEN"));
        size_t most;
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
        CHECK(most == 256);
    }"#;
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    let ran = watch(sandbox.c_application("app", source), &AS_APPLE, &["./app"]);
    assert_eq!(ran.exits(0).findings(), NOTHING);
}

#[test]
fn only_this_user_can_reach_the_layer_and_other_layers_stay() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]).env("OPENCL_LAYERS", "/no/other.so");
    let script = r#"layer=${OPENCL_LAYERS#/no/other.so:}; [ "$layer" != "$OPENCL_LAYERS" ] &&
        stat -c %a "$layer" "${layer%/*}" "${CLCHECK_WATCH_SOCKET%/*}" >modes &&
        printf %s "$layer" >path && ./app"#;
    watch(sandbox.c_application("app", SUM), &[], &["sh", "-c", script]).exits(0);
    assert_eq!(sandbox.read("modes"), "700\n700\n700\n");
    assert!(!std::fs::exists(sandbox.read("path")).unwrap());
}

/// The system's loader, changed so that it reads another variable, as `old/libOpenCL.so.1`.
fn with_loader_that_ignores_layers() -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let found = sandbox.program("cc").arg("-print-file-name=libOpenCL.so.1").output().unwrap();
    let mut loader = std::fs::read(Ran::from(found).stdout.trim()).unwrap();
    while let Some(at) = loader.windows(13).position(|window| window == b"OPENCL_LAYERS") {
        loader[at] = b'X';
    }
    sandbox.write("old/libOpenCL.so.1", loader).c_application("app", SUM);
    let folder = sandbox.path("old");
    sandbox.env("LD_LIBRARY_PATH", folder.to_str().unwrap())
}

#[test]
fn a_loader_that_ignores_layers_gives_way_to_one_that_does_not() {
    let ran = watch(&with_loader_that_ignores_layers(), &[], &["./app"]).exits(0);
    assert_eq!(ran.says("the sum is 2016").list("programs").len(), 1);
}

#[test]
fn a_run_that_the_layer_never_joined_does_not_pass() {
    let sandbox = with_loader_that_ignores_layers();
    let ran = watch(&sandbox, &[], &["env", "LD_LIBRARY_PATH=old", "./app"]).exits(2);
    ran.says("the sum is 2016").says("its own loader that ignores layers");
    watch(&sandbox, &[], &["true"]).exits(2).says("made no OpenCL call");
}
