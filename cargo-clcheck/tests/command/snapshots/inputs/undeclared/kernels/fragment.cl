kernel void scale(global float *v) { v[0] *= FACTOR; }
