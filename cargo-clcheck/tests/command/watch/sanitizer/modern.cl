// OpenCL C 3.0, with the arguments that mistakes.cl has.
#define ARGUMENTS global int *v, global int *fresh, local int *s
#define ID get_global_id(0)
global int calls;

void put(int *to, int at) { to[at] = 1; } // error[out-of-bounds] which has 8 ints
int get(const int *from) { return *from + 1; } // warning[uninitialised] `fresh[
kernel void generic_pointers(ARGUMENTS) { int own[1]; put(own, 0), put(v, ID), put(s, get_local_id(0) + own[0]); }
kernel void generic_read(ARGUMENTS) { v[ID] = get(fresh + ID); }
kernel void counted(ARGUMENTS) { atomic_fetch_add((global atomic_int *)v, 1); if (!ID) calls++; }
kernel void past_an_atomic(ARGUMENTS) { atomic_store((global atomic_int *)v + 64 * calls, 1); } // error[out-of-bounds] `v[64]`
kernel void sub_groups(ARGUMENTS) {
    s[get_local_id(0)] = sub_group_reduce_add(1);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    v[ID] = s[get_local_id(0) - get_sub_group_local_id()] + work_group_reduce_add(1);
}
kernel void missed_collective(ARGUMENTS) { if (ID & 1) v[ID] = work_group_any(1); } // error[barrier-divergence] `work_group_any`
