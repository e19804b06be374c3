#include "doubtful.h"
#include "broken.h"

kernel void second(global float *v) { v[0] = scaled(third(v[1])); }
