#include "doubtful.h"

kernel void product(global float *v) { v[0] *= third(v[1]); }
