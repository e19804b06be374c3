#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void known(global half *v) { v[0] = v[1] * v[2]; }
