//! Mistakes that show only when a kernel runs. Each is on a line that ends in `// here`.

use crate::scenario::Argument::*;
use crate::scenario::Scenario;

const PAST_THE_END: &str = "
kernel void k(global int *shifted) {
    shifted[get_global_id(0) + 1] = 7; // here
}";

const UNORDERED: &str = "
kernel void k(global int *mirrored) {
    local int row[8];
    row[get_local_id(0)] = get_global_id(0); // here
    mirrored[get_global_id(0)] = row[7 - get_local_id(0)]; // here
}";

const UNSET: &str = "
kernel void k(global int *signs) {
    int sign;
    if (signs[get_global_id(0)] > 0) sign = 1;
    signs[get_global_id(0)] = sign; // here
}";

const ACCUMULATE: &str = "
kernel void k(global int *totals) {
    totals[get_global_id(0)] += 3; // here
}";

const HALF_WAIT: &str = "
kernel void k(global int *limits) {
    if (get_local_id(0) > limits[0]) barrier(CLK_LOCAL_MEM_FENCE); // here
}";

/// Correct, although much of it looks like a mistake.
const IDIOMS: &str = "
typedef struct { char tag; int value; } Padded;
typedef struct { int length; int items[1]; } Open;
kernel void k(global Padded *padded, global Open *open, global int *sum, global int *flags) {
    int i = get_global_id(0);
    Padded own;
    own.tag = 1;
    own.value = i;
    padded[i] = own;
    open->items[i] = i;
    open->length = 64;
    atomic_xchg(flags + i, 1);
    int seen;
    do seen = *sum; while (atomic_cmpxchg(sum, seen, seen + i) != seen);
}";

pub fn scenario(name: &str) -> Option<Scenario> {
    let (source, arguments) = match name {
        "out-of-bounds" => (PAST_THE_END, &[Buffer(64)][..]),
        "ok-in-bounds" => (PAST_THE_END, &[Buffer(65)][..]),
        "data-race" => (UNORDERED, &[Buffer(64)][..]),
        "uninitialised" => (UNSET, &[Buffer(64)][..]),
        "unwritten-buffer" => (ACCUMULATE, &[FreshBuffer(64)][..]),
        "ok-written-buffer" => (ACCUMULATE, &[Buffer(64)][..]),
        "barrier-divergence" => (HALF_WAIT, &[Buffer(1)][..]),
        "ok-idioms" => (IDIOMS, &[FreshBuffer(128), Buffer(65), Buffer(1), FreshBuffer(64)][..]),
        _ => return None,
    };
    Some(Scenario::new(source, arguments).sized(64, 8))
}
