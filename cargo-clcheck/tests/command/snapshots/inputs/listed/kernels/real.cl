kernel void real(global REAL *v) {
    local REAL tile[TILE];
    tile[get_local_id(0)] = v[0] * 0.5;
    barrier(CLK_LOCAL_MEM_FENCE);
    v[1] = tile[1];
}
