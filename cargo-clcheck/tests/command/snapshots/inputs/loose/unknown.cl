kernel void unknown(global int *v) {
    if (__builtin_expect(v[0], 1)) v[1] = 2;
}
