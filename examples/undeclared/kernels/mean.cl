kernel void mean(global const float *values, global float *mean, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    *mean = sum / count;
}
