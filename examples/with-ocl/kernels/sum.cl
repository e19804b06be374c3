#include "window.h"

// The sum of the window around `centre`, with the edges repeated.
int window_sum(global const int *values, int centre, int count) {
    int sum = 0;
    for (int i = 0; i < WIDTH; i++) sum += values[clamp(centre - RADIUS + i, 0, count - 1)];
    return sum;
}
