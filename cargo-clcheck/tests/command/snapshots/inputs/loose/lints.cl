#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define HALF(x) (x * 0.5)
#define LOG(...) printf(__VA_ARGS__)

inline float halve(float x) { return HALF(x); }

kernel void lints(global float *v) {
    float pair[2] = {1, 2}, unset;
    if (get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
    v[0] = halve(pair[2]) + HALF(unset) + 0.25;
}
