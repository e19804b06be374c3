#include "start.h"
int main(void) {
    start();
    size_t most, global = 4096; int seen = 0;
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    cl_kernel kernel = clCreateKernel(build("kernel void k(global int *p) { *p = get_local_size(0); }", ""), "k", NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof seen, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof out, &out);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof seen, &seen, 0, NULL, NULL);
    printf("the device allows %zu; the kernel ran in groups of %d\n", most, seen);
    return (size_t)seen > most;
}
