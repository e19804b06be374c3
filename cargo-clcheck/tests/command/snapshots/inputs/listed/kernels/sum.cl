#include "doubtful.h"

kernel void sum(global float *v) { v[0] += third(v[1]); }
