#include "host.h"

int main(void) {
    OPEN();
    char version[512];
    OK(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    size_t size;
    if (version[7] >= '3')
        OK(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, 0, NULL, &size)); // <- here
    CLOSE();
}
