#include "start.h"
int main(void) {
    start();
    cl_uint bits;
    clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL);
    cl_mem whole = clCreateBuffer(context, CL_MEM_READ_WRITE, 16384, NULL, NULL);
    cl_buffer_region region = {128, 128};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    printf("the device aligns to %u bytes; a sub-buffer at 128: %d\n", bits / 8, status);
    if (status) return 1;
    cl_kernel kernel = clCreateKernel(build("kernel void k(global int *p) { *p = 1; }", ""), "k", NULL);
    size_t one = 1;
    clSetKernelArg(kernel, 0, sizeof part, &part);
    status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    printf("launch: %d\n", status);
    return status || clFinish(queue);
}
