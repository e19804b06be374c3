kernel void fill(global int *v) { v[0] = 1 }
