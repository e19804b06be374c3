/* Takes the steps that its arguments name, and goes on after every refusal. */

static const char *FILL = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
static const char *REAL = "kernel void twice(global double *v) { v[0] *= N; }";
static const char *INVALID = "kernel void invalid(global int *v) { v[N] = missing; }";
static const char *UNDEFINED = "kernel void undefined(global int *v) { *v = __builtin_absent(); }";
static const char *LINT = "kernel void third(global float *v) { v[0] *= 0.333; }";
static const char *CONSTANTS = "kernel void look_up(constant int *table, global int *out) {\n"
                               "    out[0] = table[0];\n"
                               "}";
static const char *UNSOUND = "kernel void unsound(global int *v) {\n"
                             "    int pair[2] = {1, 2};\n"
                             "    if (get_global_id(0) == 0) v[64] = 1;\n"
                             "    if (get_global_id(0) == 1) v[1] = pair[2];\n"
                             "    if (get_global_id(0) == 1) v[2] = v[3] + 1;\n"
                             "}";

static cl_kernel with_buffer(const char *source, const char *name, size_t size) {
    cl_kernel kernel = clCreateKernel(build(source, ""), name, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, size, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    return kernel;
}

static cl_kernel fill(size_t value_size) {
    cl_kernel kernel = with_buffer(FILL, "fill", 4096);
    long value = 1;
    if (value_size) clSetKernelArg(kernel, 1, value_size, &value);
    return kernel;
}

static void launch(cl_kernel kernel, size_t global, size_t local) {
    printf("launch: %d\n", clEnqueueNDRangeKernel(queue, kernel, 1, 0, &global, &local, 0, 0, 0));
    clFinish(queue);
}

#define STEP(name) if (!strcmp(*steps, name))

int main(int count, char **steps) {
    start();
    while (*++steps) {
        STEP("launch") launch(fill(4), 8, 8);
        STEP("large-group") launch(fill(4), 512, 512);
        STEP("uneven") launch(fill(4), 10, 4);
        STEP("unset") launch(fill(0), 8, 8);
        STEP("wrong-size") fill(8);
        STEP("misspelt") clCreateKernel(build(FILL, ""), "fil", NULL);
        STEP("double") build(REAL, "-D N=2"), build(REAL, "-D N=3");
        STEP("invalid") build(INVALID, "-D N=0"), build(INVALID, "-D N=1");
        STEP("undefined") build(UNDEFINED, "");
        STEP("lint") build(LINT, "");
        STEP("unsound") launch(with_buffer(UNSOUND, "unsound", 256), 2, 2);
        STEP("constants") {
            cl_kernel kernel = with_buffer(CONSTANTS, "look_up", 65540);
            cl_mem out = clCreateBuffer(context, 0, 4, NULL, NULL);
            clSetKernelArg(kernel, 1, sizeof out, &out);
            launch(kernel, 1, 1);
        }
        STEP("fail") return 3;
    }
}
