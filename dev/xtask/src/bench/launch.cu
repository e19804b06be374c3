// Times a kernel in CUDA as launch.c does in OpenCL. The generated kernel.cu has the kernel, and
// defines LAUNCH.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

typedef unsigned uint;
#define ALONG(sizes, axis) (size_t)((axis) == 0 ? sizes.x : (axis) == 1 ? sizes.y : sizes.z)
#define get_local_id(axis) ALONG(threadIdx, axis)
#define get_group_id(axis) ALONG(blockIdx, axis)
#define get_local_size(axis) ALONG(blockDim, axis)
#define get_global_size(axis) (ALONG(blockDim, axis) * ALONG(gridDim, axis))
#define get_global_id(axis) (ALONG(blockIdx, axis) * ALONG(blockDim, axis) + ALONG(threadIdx, axis))
#define barrier(fences) __syncthreads()
#define clamp(value, low, high) fminf(fmaxf(value, low), high)
#define mad24(a, b, c) ((a) * (b) + (c))

static float *floats(size_t bytes) {
    std::vector<float> values(bytes / 4);
    for (size_t n = 0; n < values.size(); n++) values[n] = 0.25f + n % 7 / 8.0f;
    float *buffer;
    cudaMalloc(&buffer, bytes);
    cudaMemcpy(buffer, values.data(), bytes, cudaMemcpyHostToDevice);
    return buffer;
}

#include "kernel.cu"

int main() {
    std::vector<double> seconds;
    for (int round = 0; round < 8; round++) {
        auto start = std::chrono::steady_clock::now();
        LAUNCH;
        if (cudaGetLastError() || cudaDeviceSynchronize()) return 3;
        seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(seconds.begin() + 1, seconds.end());
    fprintf(stderr, "seconds %.9f\n", seconds[4]);
}
