#include "gain.h"
kernel void scale(global REAL *v) { v[0] *= GAIN; }
