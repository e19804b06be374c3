// Correct kernels, with the arguments that mistakes.cl has.
#define ARGUMENTS global int *v, global int *fresh, local int *s
// Without a local argument, a group's cells may be in local memory.
#define BUFFERS global int *v, global int *fresh
#define ID get_global_id(0)
#define ITEM get_local_id(0)
typedef struct { char tag; int value; } Padded;
typedef struct { int length; int items[1]; } Open;
typedef struct __attribute__((packed)) { char tag; short value; } Packed;
typedef union { float real; uint bits; } Bits;

int sum(local int *s, int own) {
    s[ITEM] = own;
    for (int step = 4; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ITEM < step) s[ITEM] += s[ITEM + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return s[0];
}
void swap(int *a, int *b) { int own = *a; *a = *b, *b = own; }
float2 pair(float x) { float2 own; own.x = x, own.y = -x; return own; }

kernel void reduction(ARGUMENTS) { v[ID] = sum(s, ID); }
kernel void equal_writes(ARGUMENTS) { v[0] = 7; }
kernel void neighbouring_bytes(ARGUMENTS) { ((global char *)v)[ID] = ID; }
kernel void components(ARGUMENTS) { if (ID == 0) ((global int4 *)v)->x = 1; if (ID == 1) ((global int4 *)v)->yz = 2; }
kernel void padding(ARGUMENTS) { Padded own; own.tag = 1, own.value = ID; ((global Padded *)fresh)[ID] = own; v[ID] = ((global Padded *)fresh)[ID].value; }
kernel void open_array(ARGUMENTS) { ((global Open *)v)->items[ID] = ID; }
kernel void packed(ARGUMENTS) { ((global Packed *)v)[ID].value = ID; }
kernel void copied_only(ARGUMENTS) { int own = fresh[ID]; fresh[ID + 16] = own; v[ID] = ID; }
kernel void atomics(ARGUMENTS) { atomic_add(v, ID); int seen; do seen = v[1]; while (atomic_cmpxchg(v + 1, seen, seen + 2) != seen); }
kernel void global_fence(ARGUMENTS) { fresh[ID] = ID; barrier(CLK_GLOBAL_MEM_FENCE); v[ID] = fresh[ID ^ 1]; }
kernel void uniform_branch(ARGUMENTS) { if (get_group_id(0)) { s[ITEM] = ID; barrier(CLK_LOCAL_MEM_FENCE); v[ID] = s[7 - ITEM]; } }
kernel void one_past_the_end(ARGUMENTS) { int own[2] = {1, 2}; global int *end = v + 64; end[-1 - (int)ID] = (&own[2])[-1]; }
kernel void private_pointers(ARGUMENTS) { int a = ID, b = 3, *p = ID & 1 ? &a : &b; swap(&a, &b); float c; v[ID] = *p + 8 * sincos(0.f, &c) + c; }
kernel void effects_once(ARGUMENTS) { int at = 4 * ID; v[at++] = 1; v[at++] += 2; v[at]++; global int *p = v + at; *++p = sizeof v[99]; }
kernel void unions(ARGUMENTS) { Bits own; own.real = ID; v[ID] = own.bits >> 20; v[ID + 16] = pair(ID).y; }
kernel void jumps(ARGUMENTS) { switch (ID % 3) { case 0: goto end; case 1: v[ID] = 5; default: v[ID]++; } end: v[ID] += 2; }
kernel void copy(ARGUMENTS) { event_t e = async_work_group_copy(s, v + 32, 8, 0); wait_group_events(1, &e); v[ID] = s[7 - ITEM] + 1; }
kernel void unaligned_halves(BUFFERS) {
    if (ID > 0) return;
    volatile short bits[9];
    for (int i = 0; i < 9; i++) bits[i] = v[i] + 0x3c00 + 0x400 * i;
    for (int i = 0; i < 2; i++) ((global float8 *)v)[2 + i] = vload_half8(0, (half *)bits + i);
}
kernel void halves(ARGUMENTS) { vstore_half((float)ID, ID, (global half *)fresh); v[ID] = vload_half(ID, (global half *)fresh); }
kernel void own_local_array(ARGUMENTS) { local int own[8]; int first = sum(own, ID); barrier(CLK_LOCAL_MEM_FENCE); v[ID] = first + sum(own, 1); }
kernel void tiled(BUFFERS) { local int tile[8]; for (int n = 0; n < 3; n++) { tile[ITEM] = ID + n; barrier(CLK_LOCAL_MEM_FENCE); v[ID] += tile[7 - ITEM] + tile[0]; barrier(CLK_LOCAL_MEM_FENCE); } }
kernel void fixed_elements(ARGUMENTS) { int2 own[3]; own[2].y = ID; own[0] = own[2]; own[0].y++; v[ID] = own[0].y * own[ID % 2 * 2].y; }
kernel void least_short(ARGUMENTS) { ((global ushort *)v)[ID] = abs((short)(v[63] - 32768)); }
kernel void divided(ARGUMENTS) { uchar2 own = (uchar)(ID + 1); own /= own / (uchar)2 + (uchar)1; v[ID] = own.x + 99 % (ID + 1) + ((short4)9 / (short)(ID + 1)).y; }
kernel void widened(ARGUMENTS) { int own; own = ID; v[ID] = ((int4)own).w; }
kernel void contracted(ARGUMENTS) {
#pragma OPENCL FP_CONTRACT OFF
    v[ID] = as_int(ID * 0.1f - 0.7f);
}
kernel void calls_a_kernel(ARGUMENTS) { effects_once(v, fresh, s); }
kernel void branch_in_loop(ARGUMENTS) {
    int item = ITEM, rounds = 2 + v[63];
    for (int n = 0; n < rounds; n++) {
        if (item >= 2) v[ID]++;
        barrier(CLK_LOCAL_MEM_FENCE);
        s[item] = n;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
kernel void branch_in_case(ARGUMENTS) {
    int item = ITEM, own = 0, rounds = 2 + v[63];
    for (int n = 0; n < rounds; n++) switch (get_group_id(0)) {
    case 1 ? 0 : 1:
        s[item] = 3; barrier(CLK_LOCAL_MEM_FENCE); own += s[7 - item]; barrier(CLK_LOCAL_MEM_FENCE);
        break;
    default:
        if (item == 0) s[0] = 5; else own += item;
        barrier(CLK_LOCAL_MEM_FENCE); own += s[0]; barrier(CLK_LOCAL_MEM_FENCE);
    }
    v[ID] = own;
}
kernel void compilers_macros(ARGUMENTS) {
#if defined(cl_khr_int64) && __clang_minor__ < 99
    v[ID] = 1;
#endif
}
