#include "start.h"
static void native(void *unused) { (void)unused; puts("a native kernel ran"); }
int main(void) {
    start();
    char names[1024]; cl_device_id parts[64]; cl_uint count = 0;
    clGetDeviceInfo(device, CL_DEVICE_BUILT_IN_KERNELS, sizeof names, names, NULL);
    printf("built-in kernels: %.40s\n", names);
    clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    printf("out-of-order queue: %d\n", status);
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    status = clCreateSubDevices(device, equally, 64, parts, &count);
    printf("sub-devices: %d, %u made\n", status, count);
    printf("native kernel: %d\n", clEnqueueNativeKernel(queue, native, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    clFinish(queue);
    size_t multiple;
    cl_kernel kernel = clCreateKernel(build("kernel void k(global int *p) { *p = 1; }", ""), "k", NULL);
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof multiple, &multiple, NULL);
    printf("preferred multiple: %zu\n", multiple);
    return 0;
}
