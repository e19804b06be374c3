kernel void mean(global double *v) { v[0] = (v[1] + v[2]) / 2; }
