kernel void plain(global float *v) { v[get_global_id(0)] /= 3.0f; }
