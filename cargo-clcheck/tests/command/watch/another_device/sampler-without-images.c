#include "start.h"
int main(void) {
    start();
    cl_bool images;
    clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, NULL);
    clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status);
    printf("images: %u; clCreateSampler: %d\n", images, status);
    return status != CL_SUCCESS;
}
