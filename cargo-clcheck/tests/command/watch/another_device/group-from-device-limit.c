#include "host.h"

static const char *source =
    "kernel void product(global const float *a, global const float *b, global float *c, int n) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    float sum = 0;\n"
    "    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];\n"
    "    c[y * n + x] = sum;\n"
    "}\n";

int main(void) {
    OPEN();
    size_t most, side = 1;
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most, &most, NULL));
    while (4 * side * side <= most && side < 32) side *= 2;
    static float zeros[32 * 32];
    int n = 32;
    cl_kernel product = KERNEL(source, "", "product");
    cl_mem in = BUFFER(sizeof zeros, zeros), out = BUFFER(sizeof zeros, NULL);
    ARG(product, 0, in);
    ARG(product, 1, in);
    ARG(product, 2, out);
    ARG(product, 3, n);
    size_t global[2] = {n, n}, local[2] = {side, side};
    OK(clEnqueueNDRangeKernel(queue, product, 2, NULL, global, local, 0, NULL, NULL)); // <- here
    OK(clReleaseKernel(product));
    OK(clReleaseMemObject(in));
    OK(clReleaseMemObject(out));
    CLOSE();
}
