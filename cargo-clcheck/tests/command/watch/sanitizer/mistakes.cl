// Each kernel makes one mistake. `v` has 64 stored ints and `fresh` 64 others; `s` has 8.
#define ARGUMENTS global int *v, global int *fresh, local int *s
// Without a local argument, a group's cells may be in local memory.
#define BUFFERS global int *v, global int *fresh
#define ID get_global_id(0)
#define ITEM get_local_id(0)
typedef struct { int items[3]; int count; } List;

void put(global int *to, int at) { to[at] = 1; } // error[out-of-bounds] `v[64]` is past the end of `v`, which has 64 ints
global int *either(global int *a, global int *b, int first) { return first ? a : b; }
kernel void through_a_helper(ARGUMENTS) { put(v + 1, 48 + ID); }
kernel void before_the_start(ARGUMENTS) { fresh[ID] = v[(int)ID - 1]; } // error[out-of-bounds] `v[-1]` is before the start
kernel void chosen(ARGUMENTS) { either(v, fresh, v[0])[49 + ID] = 1; } // error[out-of-bounds] `fresh[64]`
kernel void walked(ARGUMENTS) { if (!ID) for (global int *p = v; p <= v + 64; p++) *p = 1; } // error[out-of-bounds] `v[64]`
kernel void in_a_struct(ARGUMENTS) { struct { global int *p; } own = {v}; if (!ID) ((global long *)own.p)[v[0]] = own.p[v[0] + 63], v[v[2] + 64] = 0; } // error[out-of-bounds] `v[64]`
kernel void local_argument(ARGUMENTS) { s[ITEM + 1] = 1; } // error[out-of-bounds] which has 8 ints
kernel void local_array(ARGUMENTS) { local float tile[2][4]; tile[ITEM / 4 + 1][ITEM % 4] = 1; } // error[out-of-bounds] which has 8 floats
kernel void private_array(ARGUMENTS) { int own[2] = {1, 2}; v[ID] = own[v[ID] + 2]; } // error[out-of-bounds] `own[2]`
constant short table[3] = {1, 2, 3};
kernel void constant_array(ARGUMENTS) { v[ID] = table[v[ID] + 3]; } // error[out-of-bounds] which has 3 shorts
kernel void member_array(ARGUMENTS) { ((global List *)v)[ID].items[3 + v[63]] = 1; } // error[out-of-bounds] `items[3]`
kernel void vector_load(ARGUMENTS) { fresh[ID] = vload4(ID, v + 1).x; } // error[out-of-bounds] 16 bytes at `v[61]`
kernel void vector_store(ARGUMENTS) { vstore3((int3)1, ID + 6, v); } // error[out-of-bounds] 12 bytes at `v[63]`
kernel void atomic(ARGUMENTS) { atomic_inc(v + 64 + v[0]); } // error[out-of-bounds] `v[64]`
kernel void copy(ARGUMENTS) { event_t e = async_work_group_copy(s, v, 9, 0); wait_group_events(1, &e); } // error[out-of-bounds] past the end of `s`

kernel void unstored_buffer(ARGUMENTS) { v[ID] = fresh[3] + 1; } // error[uninitialised] `fresh[3]` is read
kernel void unstored_byte(ARGUMENTS) { ((global char *)fresh)[4 * ID] = 1; v[ID] = fresh[ID] + 1; } // error[uninitialised] nothing has stored it
kernel void unstored_local(ARGUMENTS) { if (ITEM) s[ITEM] = 1; barrier(CLK_LOCAL_MEM_FENCE); v[ID] += s[0]; } // error[uninitialised] `s[0]`
kernel void unstored_element(ARGUMENTS) { int own[2]; own[v[ID]] = 1; v[ID] = own[1 - v[ID]] * 2; } // error[uninitialised] `own[1]`
kernel void unstored_fixed_element(ARGUMENTS) { int own[2][3]; own[0][1] = own[1][0] = 1; v[ID] = own[1][1] * 2; } // error[uninitialised] `own[4]`
kernel void stored_in_a_branch(ARGUMENTS) { int own[2]; if (ID) { own[1] = 1; v[ID] = own[1]; } v[ID] = own[1] * 2; } // error[uninitialised] `own[1]`
kernel void stored_in_another_case(ARGUMENTS) { int own[2]; switch (ID) { case 0: own[0] = 1; default: v[ID] = own[0] * 2; } } // error[uninitialised] `own[0]`
kernel void unstored_tile(BUFFERS) { local int tile[8]; if (ITEM) tile[ITEM] = 1; barrier(CLK_LOCAL_MEM_FENCE); v[ID] += tile[0]; } // error[uninitialised] `tile[0]`
kernel void unstored_result(ARGUMENTS) { if (ITEM) s[ITEM] = 1; v[ID] = s[ITEM]; } // warning[uninitialised] `s[0]`
kernel void unstored_counter(ARGUMENTS) { for (int i; i < v[63] + 2; i++) v[ID]++; } // error[uninitialised] `i` is read
kernel void unstored_copy(ARGUMENTS) { int own = fresh[ID]; if (own) v[ID] = 1; } // error[uninitialised] a part of `fresh`

kernel void dropped_barrier(ARGUMENTS) { s[ITEM] = ID; v[ID] = s[7 - ITEM]; } // error[data-race] two work-items use `s[
kernel void racing_tile(BUFFERS) { local int tile[8]; tile[ITEM] = ID; v[ID] = tile[7 - ITEM]; } // error[data-race] two work-items use `tile[
kernel void return_before_tile(BUFFERS) { if (ITEM > v[0] + 3) return; barrier(CLK_LOCAL_MEM_FENCE); v[ID + 1] = 1; } // error[barrier-divergence] gets to `barrier`
kernel void across_groups(ARGUMENTS) { if (!ITEM) v[0] = ID; } // error[data-race] `v[0]`
kernel void lost_update(ARGUMENTS) { v[1]++; } // error[data-race] `v[1]`
kernel void wrong_fence(ARGUMENTS) { v[ID] = ID; barrier(CLK_LOCAL_MEM_FENCE); fresh[ID] = v[ID ^ 1]; } // error[data-race] `v[
kernel void early_return(ARGUMENTS) { if (ITEM > v[0] + 3) return; barrier(CLK_LOCAL_MEM_FENCE); v[ID + 1] = 1; } // error[barrier-divergence] gets to `barrier`

kernel void misaligned(ARGUMENTS) { fresh[ID] = *(global int *)((global char *)v + 1 + v[0]); } // error[undefined-result] at byte 1 of `v`
kernel void by_zero(ARGUMENTS) { v[ID] = 7 / v[ID]; } // warning[undefined-result] divides an integer by zero
kernel void too_large(ARGUMENTS) { v[ID] = (v[ID] + 1) * 1e20f; } // warning[undefined-result] its integer type cannot hold
kernel void wide_factor(ARGUMENTS) { v[ID] = mul24(v[ID] + (1 << 24), 3); } // warning[undefined-result] more than 24 bits
kernel void crossed_bounds(ARGUMENTS) { v[ID] = clamp(1, v[ID] + 2, 1); } // warning[undefined-result] above its upper bound
