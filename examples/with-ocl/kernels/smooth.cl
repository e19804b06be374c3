#include "window.h"

kernel void smooth(global const int *in, global int *out) {
    out[get_global_id(0)] = window_sum(in, get_global_id(0), get_global_size(0)) / WIDTH;
}
