//! The specification's rules for calls, and the lifetimes of objects.

use super::app::BINDINGS;
use crate::sandbox::{NOTHING, Sandbox};

const AS_APPLE: &[&str] = &["--as", "apple-m4-pro"];
const AS_NVIDIA: &[&str] = &["--as", "nvidia-h200"];

#[test]
fn each_code_is_found_through_both_bindings_and_not_in_its_sound_twin() {
    let rows = [
        (
            "read-past-end",
            &[][..],
            "error[invalid-call]",
            "reads bytes 4 to 260 of a buffer of 256",
        ),
        ("later-function", AS_APPLE, "error[api-version]", "came with OpenCL 2.0"),
        ("released-argument", &[], "error[use-after-release]", "the argument for `v` was released"),
        ("forgotten-buffers", &[], "warning[leak]", "makes 150 memory objects"),
        (
            "two-queues",
            &[],
            "error[unsynchronised]",
            "reads 256 bytes of a buffer that `clEnqueueFillBuffer` writes",
        ),
        ("early-read", AS_APPLE, "error[unsynchronised]", "nothing ever waits for it"),
    ];
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    for binding in BINDINGS {
        for (scenario, flags, head, words) in rows {
            let findings = sandbox.play(flags, binding, &[scenario]).says(words).findings();
            let is_it = |own: &String| {
                own.starts_with(head) && own.contains(&format!("commands_{binding}.rs"))
            };
            assert!(
                matches!(&findings[..], [only] if is_it(only)),
                "{binding} {scenario}: {findings:?}"
            );
        }
        let twins = rows.map(|(scenario, ..)| format!("ok-{scenario}"));
        for flags in [&[][..], AS_APPLE] {
            assert_eq!(
                sandbox
                    .play(flags, binding, &twins.each_ref().map(String::as_str))
                    .exits(0)
                    .findings(),
                NOTHING
            );
        }
    }
}

/// A stand-in refuses each call with the specification's status, and the driver never gets it.
#[test]
fn a_broken_rule_is_explained_with_its_values() {
    let source = r#"
    #define REFUSED(status, call) CHECK((call) == status)
    #define FAILS(status, call) CHECK(!(call) && e == status)
    int main() {
        start();
        cl_int e;
        char host[256];
        size_t zero[3] = {0}, two[3] = {2, 2, 1}, one[3] = {1, 1, 1}, count;
        cl_mem v = ints(64, 0), hidden = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 1024, NULL, NULL);
        cl_image_format format = {CL_RGBA, CL_FLOAT};
        cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 2, 2};
        cl_mem image = clCreateImage(context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, NULL);
        cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        cl_event foreign = clCreateUserEvent(other, NULL), marker;
        cl_program program = build("kernel void k(read_only image2d_t in) {}", "");
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        cl_buffer_region odd = {4, 16}, first = {0, 16};
        clEnqueueMarker(queue, &marker);
        FAILS(-30, clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, &e)); // warning[invalid-call] exclude each other
        FAILS(-37, clCreateBuffer(context, 0, 4, host, &e)); // warning[invalid-call] is given a `host_ptr`
        FAILS(-34, clCreateBuffer((cl_context)queue, 0, 4, NULL, &e)); // warning[invalid-call] is given a queue for `context`
        FAILS(-13, clCreateSubBuffer(v, 0, CL_BUFFER_CREATE_TYPE_REGION, &odd, &e)); // warning[invalid-call] starts at byte 4
        FAILS(-30, clCreateSubBuffer(hidden, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &first, &e)); // warning[invalid-call] parent was made with CL_MEM_READ_ONLY
        REFUSED(-59, clEnqueueReadBuffer(queue, hidden, 1, 0, 4, host, 0, NULL, NULL)); // warning[invalid-call] CL_MEM_HOST_NO_ACCESS
        REFUSED(-38, clEnqueueWriteBuffer(queue, image, 1, 0, 4, host, 0, NULL, NULL)); // warning[invalid-call] an image for `buffer`
        REFUSED(-57, clEnqueueWriteBuffer(queue, v, 1, 0, 4, host, 1, NULL, NULL)); // warning[invalid-call] a count of 1
        REFUSED(-34, clEnqueueWriteBuffer(queue, v, 1, 0, 4, host, 1, &foreign, NULL)); // warning[invalid-call] different contexts
        REFUSED(-30, clEnqueueReadBufferRect(queue, v, 1, zero, zero, two, 1, 0, 0, 0, host, 0, NULL, NULL)); // warning[invalid-call] `buffer_row_pitch`
        REFUSED(-8, clEnqueueCopyBuffer(queue, v, v, 0, 8, 16, 0, NULL, NULL)); // warning[invalid-call] bytes 0 to 16 onto bytes 8 to 24
        REFUSED(0, clEnqueueCopyBufferRect(queue, v, v, zero, (size_t[]){2, 0, 0}, two, 4, 0, 4, 0, 0, NULL, NULL));
        REFUSED(-30, clEnqueueFillBuffer(queue, v, host, 4, 2, 8, 0, NULL, NULL)); // warning[invalid-call] 2 for `offset`
        REFUSED(-30, clEnqueueReadImage(queue, image, 1, one, one, 0, 0, host, 0, NULL, NULL)); // warning[invalid-call] an image of [2, 2, 1]
        REFUSED(-30, clEnqueueUnmapMemObject(queue, v, host, 0, NULL, NULL)); // warning[invalid-call] no mapping of
        FAILS(-30, clEnqueueMapBuffer(queue, v, 1, CL_MAP_READ, 250, 8, 0, NULL, NULL, &e)); // warning[invalid-call] maps bytes 250 to 258
        REFUSED(-30, clGetMemObjectInfo(v, CL_MEM_SIZE, 4, &count, NULL)); // warning[invalid-call] has 8 bytes for CL_MEM_SIZE
        REFUSED(-30, clGetMemObjectInfo(v, CL_DEVICE_NAME, 0, NULL, &count)); // warning[invalid-call] CL_DEVICE_NAME for `param_name`
        REFUSED(-7, clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, 8, host, NULL)); // warning[invalid-call] CL_QUEUE_PROFILING_ENABLE
        REFUSED(-58, clSetUserEventStatus(marker, CL_COMPLETE)); // warning[invalid-call] must be a user event
        REFUSED(-59, clBuildProgram(program, 0, NULL, "", NULL, NULL)); // warning[invalid-call] still has a kernel
        REFUSED(-50, clSetKernelArg(kernel, 0, sizeof image, &image)); // warning[argument-mismatch] made with CL_MEM_WRITE_ONLY
        REFUSED(-59, clGetHostTimer(device, (cl_ulong *)host)); // warning[missing-capability] a timer
        FAILS(-64, clCreateContext((cl_context_properties[]){CL_CONTEXT_INTEROP_USER_SYNC, 2, 0}, 1, &device, NULL, NULL, &e)); // warning[invalid-call] CL_TRUE or CL_FALSE
        return clFinish(queue);
    }"#;
    Sandbox::with_drivers(&["pocl"]).assert_marked(AS_NVIDIA, source);
}

#[test]
fn a_probe_is_shown_only_if_the_command_fails() {
    let source = |status| {
        format!(
            r#"int main() {{
            start(), build("kernel void k() {{}}", "");
            char answer[64];
            CHECK(clGetDeviceInfo(device, 0x4000, sizeof answer, answer, NULL));
            return {status};
        }}"#
        )
    };
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    sandbox.assert_marked(&[], &source(0));
    let ran =
        sandbox.c_application("app", &source(1)).run(&["exec", "--format", "json", "--", "./app"]);
    let findings =
        ran.exits(1).says("has no answer to CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV").findings();
    assert!(
        matches!(&findings[..], [failed, probe] if failed == "error[command-failed]" && probe.starts_with("warning[invalid-call] app.c:4:")),
        "{findings:?}"
    );
}

#[test]
fn a_released_handle_never_reaches_the_driver() {
    let source = r#"
    static void called(cl_event event, cl_int status, void *done) {
        CHECK(!clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof status, &status, NULL));
        *(_Atomic int *)done = 1;
    }
    int main() {
        start();
        cl_program program = build("kernel void k(global int *v) { *v = 1; }", "");
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        cl_event event;
        cl_uint count;
        _Atomic int done = 0;
        cl_mem v = ints(64, 0), kept = ints(64, 0), leaked = ints(1, 0); // warning[leak] although its context is
        cl_mem part = clCreateSubBuffer(kept, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 16}, NULL);
        clSetKernelArg(kernel, 0, sizeof v, &v);
        clEnqueueTask(queue, kernel, 0, NULL, &event);
        clSetEventCallback(event, CL_COMPLETE, called, &done);
        clReleaseEvent(event), clFinish(queue);
        while (!done) usleep(1000);
        usleep(100000), clReleaseMemObject(v), clReleaseMemObject(kept), clReleaseProgram(program);
        CHECK(clReleaseEvent(event) == CL_INVALID_EVENT); // error[use-after-release] an event for `event`
        CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL)); // error[use-after-release] the argument for `v`
        CHECK(clSetKernelArg(kernel, 0, sizeof v, &v)); // error[use-after-release] for `arg_value`
        CHECK(!clGetMemObjectInfo(kept, CL_MEM_TYPE, 4, &count, NULL)); // warning[use-after-release] after its last release
        CHECK(!clReleaseMemObject(kept)); // warning[use-after-release] after its last release
        clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
        CHECK(!clRetainProgram(program) && !clReleaseProgram(program));
        clReleaseMemObject(part), clReleaseKernel(kernel), clReleaseCommandQueue(queue), clReleaseContext(context);
    }"#;
    for driver in ["pocl", "rusticl"] {
        Sandbox::with_drivers(&[driver]).assert_marked(&[], source);
    }
}

#[test]
fn live_allocations_are_held_to_the_devices_memory() {
    let source = r#"int main() {
        start(), build("kernel void k() {}", "");
        cl_ulong memory, largest;
        clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, 8, &memory, NULL);
        clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8, &largest, NULL);
        for (cl_ulong n = 0; n <= memory; n += largest) clReleaseMemObject(clCreateBuffer(context, 0, largest, NULL, NULL));
        for (cl_ulong n = 0; n <= memory; n += largest) clCreateBuffer(context, 0, largest, NULL, NULL); // warning[limit-exceeded] live allocations
    }"#;
    Sandbox::with_drivers(&["pocl"]).assert_marked(&["--as", "nvidia-940m"], source);
}
