#include "invalid.h"

kernel void invalid(global float *v, constant float *table) {
    v[0] = TWICE(v, 1);
    v[1] = TWICE(v, 2);
    table[0] = dot(v[0]);
    v[2] = 1
}
