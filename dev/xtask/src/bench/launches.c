/* Enqueues tiny launches or transfers, each with other sizes and with an event. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

static char out[100][256], in[100][256];

int main(int count, char **arguments) {
    int launches = !strcmp(arguments[1], "launches"), commands = atoi(arguments[2]), sum = 0;
    const char *source = "kernel void add(global int *sum, int step) { if (!get_local_id(0) && !get_group_id(0)) *sum += step; }";
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL)) return 1;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL)) return 1;
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    cl_mem total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, NULL);
    cl_mem data = clCreateBuffer(context, 0, 1 << 20, NULL, NULL);

    cl_event last = NULL, event;
    for (int n = 0, step = 1; n < commands; n++) {
        size_t one = 1, offset = n + 1, global = 1 + n % 16, size = 1 + n % 256;
        const cl_event *waits = last ? &last : NULL;
        cl_int status;
        if (launches) {
            clSetKernelArg(kernel, 0, sizeof total, &total);
            clSetKernelArg(kernel, 1, sizeof step, &step);
            status = clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &one, !!last, waits, &event);
        } else if (n % 2) {
            status = clEnqueueReadBuffer(queue, data, CL_FALSE, offset, size, in[n % 100], !!last, waits, &event);
        } else {
            status = clEnqueueWriteBuffer(queue, data, CL_FALSE, offset, size, out[n % 100], !!last, waits, &event);
        }
        if (status) return 1;
        if (last) clReleaseEvent(last);
        last = event;
        /* The driver's own memory would otherwise grow with its queue. */
        if (n % 100 == 99) clFinish(queue);
    }
    clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
    return sum != launches * commands;
}
