// Launches one kernel: launch FILE KERNEL OPTIONS GLOBAL LOCAL ROUNDS ARGUMENT...
// GLOBAL and LOCAL are like 64x64. An argument is a letter and a number: a buffer of that many bytes
// of floats (F), doubles (D) or ints (I), local bytes (L), a square image (M), a sampler (S), or a
// value: an integer of that many bytes (N4=7), a float (R=0.5) or a double (W=0.5).
// It prints the median seconds of the rounds after the first, or of the only one.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) if ((call) != CL_SUCCESS) return fprintf(stderr, "failed: %s\n", #call), 3

// It is never freed, so that it cannot hide later allocations from a measure of peak memory.
static void *contents(char kind, size_t bytes) {
    void *data = calloc(bytes + 8, 1);
    for (size_t n = 0; n * (kind == 'D' ? 8 : 4) < bytes; n++) {
        if (kind == 'I') ((int *)data)[n] = n % 3 + 1;
        else if (kind == 'D') ((double *)data)[n] = 0.25 + n % 7 / 8.0;
        else ((float *)data)[n] = 0.25f + n % 7 / 8.0f;
    }
    return data;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int compare(const void *a, const void *b) { return *(double *)a < *(double *)b ? -1 : 1; }

int main(int count, char **words) {
    static char source[1 << 22];
    const char *text = source;
    if (!fread(source, 1, sizeof source - 1, fopen(words[1], "r"))) return 3;
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, words[3], NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, words[2], &status);
    CHECK(status);
    for (int index = 0; index + 7 < count; index++) {
        char *rest, kind = *words[index + 7];
        size_t size = strtoul(words[index + 7] + 1, &rest, 10);
        union { void *handle; cl_long integer; float single; double real; } value;
        if (strchr("FDI", kind)) {
            void *data = contents(kind, size);
            value.handle = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data, NULL), size = sizeof value.handle;
        } else if (kind == 'M') {
            cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, size, size};
            void *data = contents('F', size * size * 16);
            value.handle = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, data, NULL);
            size = sizeof value.handle;
        } else if (kind == 'S') {
            value.handle = clCreateSampler(context, 0, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL), size = sizeof value.handle;
        } else if (kind == 'N') {
            value.integer = atol(rest + 1);
        } else if (kind == 'R') {
            value.single = atof(rest + 1), size = 4;
        } else if (kind == 'W') {
            value.real = atof(rest + 1), size = 8;
        }
        CHECK(clSetKernelArg(kernel, index, size, kind == 'L' ? NULL : &value));
    }
    size_t global[2], local[2];
    int dimensions = sscanf(words[4], "%zux%zu", global, global + 1), rounds = atoi(words[6]);
    sscanf(words[5], "%zux%zu", local, local + 1);
    double seconds[rounds];
    for (int round = 0; round < rounds; round++) {
        double start = now();
        CHECK(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL));
        CHECK(clFinish(queue));
        seconds[round] = now() - start;
    }
    qsort(seconds + 1, rounds - 1, sizeof *seconds, compare);
    fprintf(stderr, "seconds %.9f\n", seconds[rounds / 2]);
}
