#include "host.h"

int main(void) {
    cl_device_id all[8];
    cl_uint count;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, all, &count));
    device = all[count - 1]; // the user's choice
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    OK(status);
    queue = clCreateCommandQueue(context, all[0], 0, &status); // <- here
    OK(status);
    CLOSE();
}
