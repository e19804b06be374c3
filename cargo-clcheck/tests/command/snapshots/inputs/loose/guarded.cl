#ifdef cl_khr_fp64
typedef double real;
#endif
#ifndef cl_khr_int64_base_atomics
#error "needs 64-bit atomics"
#endif

kernel void guarded(global real *v) { v[0] = 1; }
