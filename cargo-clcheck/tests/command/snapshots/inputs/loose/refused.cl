kernel void refused(global int *v) {
    v[0] = __builtin_absent(v[1]);
}
