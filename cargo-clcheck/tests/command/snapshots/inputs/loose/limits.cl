kernel void tiles(global float *v) {
    local float tile[10000], spare[10000];
    tile[get_local_id(0)] = spare[get_local_id(0)] = v[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[1] = tile[1] + spare[2];
}

__attribute__((reqd_work_group_size(512, 1, 1)))
kernel void wide(global float *v) { v[0] = 1; }
