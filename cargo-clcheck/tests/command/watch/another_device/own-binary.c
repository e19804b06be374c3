#include "start.h"
int main(void) {
    start();
    cl_program first = build("kernel void k(global int *p) { *p = 1; }", "");
    size_t size;
    clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    unsigned char *bytes = malloc(size);
    clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL);
    cl_program second = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&bytes, NULL, NULL);
    status = clBuildProgram(second, 1, &device, "", NULL, NULL);
    printf("build: %d\n", status);
    return status != CL_SUCCESS;
}
