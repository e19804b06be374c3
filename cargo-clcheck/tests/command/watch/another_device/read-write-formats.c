#include "start.h"
int main(void) {
    start();
    cl_uint arguments, formats;
    clGetDeviceInfo(device, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, sizeof arguments, &arguments, NULL);
    clGetSupportedImageFormats(context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &formats);
    printf("read_write arguments: %u; formats for them: %u\n", arguments, formats);
    return arguments == 0 && formats != 0;
}
