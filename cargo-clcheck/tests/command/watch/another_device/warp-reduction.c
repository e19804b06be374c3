#include "start.h"
int main(void) {
    start();
    char vendor[256]; int sum = 0; size_t count = 32;
    clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof vendor, vendor, NULL);
    cl_kernel kernel = clCreateKernel(build(
        "kernel void k(global int *out) {\n"
        "    volatile local int part[32];\n"
        "    int i = get_local_id(0);\n"
        "    part[i] = 1;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    for (int step = 16; step; step /= 2) {\n"
        "        if (i < step) part[i] += part[i + step];\n"
        "#ifndef LOCKSTEP\n"
        "        barrier(CLK_LOCAL_MEM_FENCE);\n"
        "#endif\n"
        "    }\n"
        "    if (i == 0) *out = part[0];\n"
        "}\n", strstr(vendor, "NVIDIA") ? "-DLOCKSTEP" : ""), "k", NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof sum, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof out, &out);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &count, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
    printf("sum: %d\n", sum);
    return sum != 32;
}
