#include "start.h"
int main(void) {
    start();
    cl_ulong all, largest;
    clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof all, &all, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    printf("memory: %lu; largest allocation: %lu\n", all, largest);
    return largest < all / 4;
}
