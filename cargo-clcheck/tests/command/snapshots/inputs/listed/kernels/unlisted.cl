kernel void unlisted(global int *v) { v[0] = 1; }
