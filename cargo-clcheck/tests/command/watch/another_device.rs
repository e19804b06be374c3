//! `--as` is the whole device: its answers, what they enforce, and machines with several devices.

use clcheck_profile::stored;

use crate::sandbox::{Ran, Sandbox, repository};

/// A sandbox on PoCL, in which `./app` is one of the cases beside this file.
fn case(name: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let path =
        repository().join(format!("cargo-clcheck/tests/command/watch/another_device/{name}.c"));
    let mut compiler = sandbox.program("cc");
    assert!(
        compiler.arg("-g").arg(path).args(["-o", "app", "-lOpenCL"]).status().unwrap().success()
    );
    sandbox
}

/// A sandbox on some drivers, in which `./app` opens the first device and runs this code.
fn running_on(driver: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers(&[driver]);
    sandbox.c_application(
        "app",
        &format!("{HELPERS}\nint main(int count, char **arguments) {{ start(); {body} }}"),
    );
    sandbox
}

fn running(body: &str) -> Sandbox {
    running_on("pocl", body)
}

const HELPERS: &str = r#"
static cl_int status;

/* Launches a kernel that has one buffer, and returns the buffer's first item or the launch's error. */
static int launch(cl_kernel kernel, size_t global, size_t local) {
    static int items[4096];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof items, items, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    int first = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL);
    if (!first) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    return first;
}

static int limit_of(cl_kernel kernel) {
    size_t most = 0;
    clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    return most;
}
"#;

impl Sandbox {
    fn as_device(&self, name: &str) -> Ran {
        self.run(&["exec", "--as", name, "--", "./app"])
    }

    /// Saves a built-in profile as `edited.toml`, with a part of its text replaced.
    fn edit(&self, id: &str, old: &str, new: &str) -> &Self {
        let text = stored::profile_to_toml(&stored::built_in(id)[0]);
        assert!(text.contains(old));
        self.write("edited.toml", text.replace(old, new))
    }
}

fn lacks(ran: &Ran, text: &str) {
    assert!(!ran.stdout.contains(text) && !ran.stderr.contains(text), "{ran:?}");
}

#[test]
fn the_queries_of_listed_extensions_answer_and_a_note_names_the_plausible_ones() {
    let sandbox = case("listed-extension-query");
    let ran =
        sandbox.as_device("nvidia-h200").says("0x4008: 0").says("0x106A: 0").says("0x410F: 0");
    ran.says("has no answer to CL_DEVICE_UUID_KHR, CL_DEVICE_PCI_BUS_ID_NV or CL_DEVICE_PCI_BUS_INFO_KHR, so");
    sandbox.as_device("amd-rx-6700-xt-rocm").says("0x4037: 0");
}

#[test]
fn versions_are_word_for_word_and_the_platform_has_its_own() {
    let sandbox = running(
        r#"
        char text[200]; cl_platform_id platform;
        clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
        clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof text, text, NULL); printf("[%s]", text);
        clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof text, text, NULL); printf("[%s]\n", text);
        return !build("kernel void k() {}", "");"#,
    );
    let ran = sandbox
        .as_device("nvidia-h200")
        .exits(0)
        .says("[OpenCL 3.0 CUDA 13.0.100][OpenCL 3.0 CUDA]");
    lacks(&ran, "plausible");
    sandbox
        .as_device("amd-rx-570")
        .says("[OpenCL 2.1 AMD-APP (3380.4)][OpenCL 2.0 AMD-APP (3380.4)]");
}

#[test]
fn a_query_that_is_chosen_by_the_platforms_version_is_refused() {
    let sandbox = case("query-by-platform-version");
    sandbox.edit(
        "adreno-650",
        "platform_version = \"OpenCL 2.0",
        "platform_version = \"OpenCL 3.0",
    );
    sandbox
        .as_device("edited.toml")
        .exits(1)
        .says("error -30")
        .says("has no answer to CL_DEVICE_OPENCL_C_ALL_VERSIONS");
}

#[test]
fn an_edited_field_beats_the_answer_that_it_came_from() {
    let sandbox = running(
        r#"
        cl_ulong bytes; clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
        printf("%d bytes\n", (int)bytes);"#,
    );
    sandbox
        .edit("apple-m1", "local_memory = 32768", "local_memory = 100")
        .as_device("edited.toml")
        .says("100 bytes");
}

#[test]
fn the_stand_in_does_not_show_through() {
    let ran = case("stand-in-shows-through").as_device("apple-m4-pro");
    let shown = "built-in kernels: \nout-of-order queue: -35\nsub-devices: -59, 0 made\nnative kernel: -59\npreferred multiple: 32";
    ran.says(shown);
    case("read-write-formats").as_device("nvidia-h200").says("arguments: 0; formats for them: 0");
    case("baseline-memory")
        .as_device("baseline-1.2")
        .says("memory: 536870912; largest allocation: 134217728");
}

#[test]
fn what_is_answered_is_enforced_and_what_is_plausible_is_not() {
    case("sub-buffer-alignment")
        .as_device("apple-m4-pro")
        .exits(1)
        .says("at 128: -13")
        .says("error[invalid-call]");
    case("sampler-without-images")
        .as_device("baseline-1.2")
        .exits(1)
        .says("clCreateSampler: -59")
        .says("error[missing-capability]");
    let sandbox = running(
        r#"
        cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0}; cl_uint parts;
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
        printf("queue %d, parts %d, ", status, clCreateSubDevices(device, equally, 0, NULL, &parts));
        clCreateProgramWithBuiltInKernels(context, 1, &device, "pocl.add.i8", &status);
        printf("built-in %d\n", status);"#,
    );
    sandbox.as_device("baseline-1.2").says("queue -35, parts -59, built-in -30");
    sandbox.as_device("nvidia-h200").says("queue 0, parts -30, built-in -30");
    sandbox
        .edit("apple-m1", "\nqueue_properties = 2", "")
        .as_device("edited.toml")
        .says("queue 0,");
}

#[test]
fn a_work_group_that_the_driver_chooses_fits_the_device() {
    let sandbox = case("driver-chosen-group");
    sandbox.as_device("apple-m4-pro").exits(0).says("in groups of 256");
    sandbox.as_device("videocore-4").exits(0).says("allows 12; the kernel ran in groups of 8");
}

#[test]
fn a_kernel_has_a_limit_of_its_own() {
    let sandbox = running(
        r#"
        cl_program program = build(
            "void wait() { barrier(CLK_GLOBAL_MEM_FENCE); }\n"
            "kernel void plain(global int *v) { *v = 7; }\n"
            "kernel void waits(global int *v) { wait(); *v = 7; }\n"
            "__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void fixed(global int *v) { *v = 7; }", "");
        const char *names[] = {"plain", "waits", "fixed"};
        int failed = 0;
        for (int i = 0; i < 3; i++) {
            cl_kernel kernel = clCreateKernel(program, names[i], NULL);
            int most = limit_of(kernel), result = launch(kernel, 1024, 1024);
            printf("%s %d %d, ", names[i], most, result);
            failed |= result < 0;
        }
        return failed;"#,
    );
    sandbox
        .as_device("amd-rx-570")
        .exits(1)
        .says("plain 256 -54, waits 256 -54, fixed 1024 7")
        .says("error[limit-exceeded]");
    sandbox
        .as_device("apple-core-i7")
        .exits(1)
        .says("plain 1024 7, waits 1 -54")
        .says("allows 1 for this kernel");
}

#[test]
fn a_large_group_is_doubted_unless_the_kernels_limit_was_asked() {
    let ran = case("group-from-device-limit").as_device("nvidia-rtx-3050").exits(0);
    ran.says("warning[limit-exceeded]").says("its own limit was never asked");
    let sandbox = running(
        r#"
        cl_kernel kernel = clCreateKernel(build("kernel void k(global int *v) { *v = 0; }", ""), "k", NULL);
        return launch(kernel, 1024, 256) || launch(kernel, 1024, limit_of(kernel));"#,
    );
    lacks(&sandbox.as_device("nvidia-rtx-3050").exits(0), "warning[");
}

#[test]
fn denormals_are_flushed_where_the_device_has_none() {
    let sandbox = running(
        r#"
        const char *source = "kernel void k(volatile global float *v) { v[1] = FLT_MIN; v[0] = v[1] * 0.5f; }";
        printf("bits %x\n", launch(clCreateKernel(build(source, ""), "k", NULL), 1, 1));"#,
    );
    sandbox.as_device("apple-m1").exits(0).says("bits 0\n");
    sandbox.as_device("nvidia-h200").exits(0).says("bits 400000");
}

#[test]
fn sub_groups_have_the_devices_width_where_the_stand_in_can_give_them_that() {
    let sandbox = running(
        r#"
        cl_program program = build("kernel void k(global int *v) { *v = get_max_sub_group_size(); }", "-cl-std=CL3.0");
        if (program) printf("width %d\n", launch(clCreateKernel(program, "k", NULL), 128, 128));"#,
    );
    let offered = sandbox.program("clinfo").arg("--raw").output().unwrap().stdout;
    let ran = sandbox.as_device("intel-iris-xe");
    // PoCL 7 can, and PoCL 3.1 has no sub-groups.
    match String::from_utf8_lossy(&offered).contains("CL_DEVICE_SUB_GROUP_SIZES_INTEL") {
        true => ran.exits(0).says("width 32"),
        false => ran.exits(2).says("warning[not-analysed]"),
    };
}

#[test]
fn the_stand_ins_gaps_are_not_the_applications() {
    let pipe = running(
        "build(\"kernel void k() {}\", \"\"); return !clCreatePipe(context, 0, 4, 16, NULL, NULL);",
    );
    pipe.as_device("intel-cpu-2026").exits(2).says("warning[not-analysed]");
    let look_up = running(
        r#"
        cl_platform_id platform; clGetPlatformIDs(1, &platform, NULL); build("kernel void k() {}", "");
        return !clGetExtensionFunctionAddressForPlatform(platform, "clCreateSemaphoreWithPropertiesKHR");"#,
    );
    look_up.as_device("nvidia-h200").exits(2).says("warning[not-analysed]");
    look_up.as_device("apple-m1").exits(1).says("error[command-failed]");
    let spills = running(
        r#"
        cl_ulong bytes;
        return !!clGetKernelWorkGroupInfo(clCreateKernel(build("kernel void k() {}", ""), "k", NULL), device, 0x4109, 8, &bytes, NULL);"#,
    );
    lacks(&spills.as_device("intel-hd-630").exits(2).says("warning[not-analysed]"), "invalid-call");
    let part = running_on(
        "rusticl",
        r#"
        build("kernel void k() {}", "");
        return !clCreateSubBuffer(clCreateBuffer(context, 0, 4096, 0, 0), 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 128}, 0);"#,
    );
    lacks(&part.as_device("amd-rx-6700-xt-rocm"), "error[");
    let withdrawn = running(
        r#"build("kernel void k() {}", ""); return !!clSetCommandQueueProperty(queue, 2, 1, NULL);"#,
    );
    withdrawn.as_device("nvidia-h200").exits(2).says("refuses this call");
    let lockstep = case("warp-reduction").as_device("nvidia-h200").exits(2);
    lacks(&lockstep.says("does not run 32 work-items in lockstep"), "command-failed");
    case("bad-option-blames-stand-in").as_device("apple-m4-pro").says("[build-option]");
}

#[test]
fn a_quoted_folder_and_a_binary_of_a_checked_source_are_no_gaps() {
    case("quoted-include").write("inc/one.h", "#define ONE 1\n").as_device("apple-m4-pro").exits(0);
    case("own-binary").as_device("apple-m4-pro").exits(0).says("build: 0");
}

#[test]
fn a_log_has_the_applications_own_lines() {
    let sandbox = running_on(
        "oclgrind",
        r#"
        char log[900];
        clGetProgramBuildInfo(build("kernel void k() {\n#warning here\n}", ""), device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        puts(log);"#,
    );
    sandbox.as_device("apple-m4-pro").says("input.cl:2:2: warning: here");
}

#[test]
fn a_queue_on_the_other_device_of_a_platform_is_refused() {
    let sandbox = case("second-device");
    sandbox
        .as_device("nvidia-rtx-3050+nvidia-gtx-1650")
        .exits(1)
        .says("error -33")
        .says("error[invalid-call]");
    lacks(&sandbox.as_device("nvidia-rtx-3050"), "error -33");
    sandbox.as_device("nvidia+apple-m1").exits(2).says("must stand for one device");
    sandbox.as_device("apple-m1+").exits(2).says("must stand for one device");
}

#[test]
fn each_device_of_a_machine_has_its_own_answers_macros_and_limits() {
    let sandbox = running(
        r#"
        cl_platform_id platforms[4], own; cl_device_id devices[4], seen; cl_uint found, listed; char name[200];
        clGetPlatformIDs(4, platforms, &found);
        for (int p = 0; p < found; p++) {
            cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platforms[p], 0};
            context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
            clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof listed, &listed, NULL);
            clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
            for (int d = 0; d < listed; d++) {
                queue = clCreateCommandQueue(context, devices[d], 0, NULL);
                clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof seen, &seen, NULL);
                clGetDeviceInfo(seen, CL_DEVICE_PLATFORM, sizeof own, &own, NULL);
                CHECK(seen == devices[d] && own == platforms[p]);
                clGetDeviceInfo(seen, CL_DEVICE_NAME, sizeof name, name, NULL);
                const char *source = "kernel void k(global int *v) { *v = __OPENCL_VERSION__; }";
                cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
                CHECK(!clBuildProgram(program, 1, &seen, "", NULL, NULL));
                printf("%d %s %d; ", p, name, launch(clCreateKernel(program, "k", NULL), 512, 512));
            }
            /* One build for all of a platform's devices, with a binary for each. */
            size_t sizes[4], bytes;
            cl_program shared = build("kernel void k(global int *v) { *v = 5; }", "");
            CHECK(!clGetProgramInfo(shared, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &bytes) && bytes == listed * sizeof *sizes);
            unsigned char *binaries[] = {malloc(sizes[0]), malloc(sizes[0])};
            CHECK(!clGetProgramInfo(shared, CL_PROGRAM_BINARIES, bytes, binaries, NULL));
            cl_program again = clCreateProgramWithBinary(context, listed, devices, sizes, (void *)binaries, NULL, NULL);
            CHECK(!clBuildProgram(again, 0, NULL, "", NULL, NULL) && launch(clCreateKernel(again, "k", NULL), 1, 1) == 5);
        }"#,
    );
    let ran = sandbox.as_device("intel-hd-630+nvidia-940m+nvidia-gtx-1650").exits(0);
    ran.says("0 Intel(R) HD Graphics 630 -54; 1 GeForce 940M 120; 1 NVIDIA GeForce GTX 1650 300;");
}
