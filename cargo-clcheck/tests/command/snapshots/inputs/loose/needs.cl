#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define WIDEN(x) ((double)(x))

kernel void needs(global float *v, global long *total) {
    v[0] = WIDEN(v[1]) / 3;
    double sum = v[2];
    atom_add(total, (long)sum);
}
