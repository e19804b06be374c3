kernel void mirror(global float *v) {
    local float tile[SIDE * SIDE];
    const int first = get_local_id(0), step = get_local_size(0);
    for (int i = first; i < SIDE * SIDE; i += step) tile[i] = v[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = first; i < SIDE * SIDE; i += step) v[i] = tile[SIDE * SIDE - 1 - i];
}
