//! Holding reads back, and giving a host-pointer buffer its own copy, change no correct result.

use crate::sandbox::Sandbox;

/// Every way to learn that a read has ended, and every way to use its data before the host does.
const CORRECT: &str = r#"
#include <pthread.h>
static int data[64], copy[64];
static _Atomic int seen;
static void called(cl_event event, cl_int status, void *unused) { seen = data[9]; }
static void *finish(void *unused) { return clFinish(queue), NULL; }
static cl_event read_back(int value) {
    cl_event event;
    cl_mem v = ints(64, value);
    CHECK(!clEnqueueReadBuffer(queue, v, 0, 0, sizeof data, data, 0, NULL, &event));
    return clFlush(queue), clReleaseMemObject(v), event;
}
int main() {
    start();
    cl_kernel kernel = clCreateKernel(build("kernel void k(global int *v) { v[get_global_id(0)] += 1; }", ""), "k", NULL);
    cl_mem other = ints(64, 0);
    cl_event event = read_back(1);
    CHECK(!clWaitForEvents(1, &event) && data[9] == 1);
    read_back(2), CHECK(!clFinish(queue) && data[9] == 2);
    event = read_back(3);
    for (cl_int status = 1; status; usleep(100)) clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, &status, NULL);
    CHECK(data[9] == 3);
    for (clSetEventCallback(read_back(4), CL_COMPLETE, called, NULL); !seen;) usleep(100);
    CHECK(seen == 4), usleep(50000);
    read_back(5), clEnqueueMarkerWithWaitList(queue, 0, NULL, &event), clFlush(queue);
    CHECK(!clWaitForEvents(1, &event) && data[9] == 5);
    read_back(6), clEnqueueWriteBuffer(queue, other, 0, 0, 128, data + 8, 0, NULL, NULL), read_back(7);
    CHECK(!clEnqueueReadBuffer(queue, other, 1, 0, sizeof copy, copy, 0, NULL, NULL) && copy[1] == 6 && data[9] == 7);
    pthread_t thread;
    read_back(8), pthread_create(&thread, NULL, finish, NULL), pthread_join(thread, NULL);
    CHECK(data[9] == 8);
    for (int n = 0; n < 300; n++) clEnqueueReadBuffer(queue, other, 0, 0, 4, data + n % 64, 0, NULL, NULL);
    CHECK(!clFinish(queue) && data[63] == 6);

    static _Alignas(4096) int shared[1024];
    size_t global = 1024;
    void *address;
    cl_mem_flags flags;
    cl_mem v = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof shared, shared, NULL);
    CHECK(!clGetMemObjectInfo(v, CL_MEM_HOST_PTR, sizeof address, &address, NULL) && address == shared);
    CHECK(!clGetMemObjectInfo(v, CL_MEM_FLAGS, sizeof flags, &flags, NULL) && flags & CL_MEM_USE_HOST_PTR);
    clSetKernelArg(kernel, 0, sizeof v, &v);
    for (int round = 1; round <= 2; round++) {
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
        int *mapped = clEnqueueMapBuffer(queue, v, 1, CL_MAP_READ | CL_MAP_WRITE, 16, 64, 0, NULL, &event, NULL);
        cl_command_type type;
        CHECK(!clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL) && type == CL_COMMAND_MAP_BUFFER);
        CHECK(mapped == shared + 4 && *mapped == 11 * round - 10);
        *mapped += 10;
        CHECK(!clEnqueueUnmapMemObject(queue, v, mapped, 0, NULL, NULL));
    }
    return clFinish(queue);
}"#;

#[test]
fn a_correct_application_gets_the_same_results_on_every_driver() {
    for sandbox in Sandbox::with_each_driver() {
        sandbox.assert_marked(&["--as", "nvidia-h200"], CORRECT);
    }
}

#[test]
fn a_read_that_is_waited_for_too_late_is_named_when_that_fails() {
    let source = r#"int main() {
        start(), build("kernel void k() {}", "");
        int value = 0;
        clEnqueueReadBuffer(queue, ints(1, 7), 0, 0, 4, &value, 0, NULL, NULL);
        clFlush(queue), usleep(200000);
        int early = *(volatile int *)&value;
        return clFinish(queue) || early != 7;
    }"#;
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.assert_marked(&[], source);
    let ran =
        sandbox.run(&["exec", "--as", "apple-m4-pro", "--format", "json", "--", "./app"]).exits(1);
    let findings = ran.says("got its data only when the application waited").findings();
    assert!(findings[1].starts_with("warning[unsynchronised] app.c:4:"), "{findings:?}");
}
