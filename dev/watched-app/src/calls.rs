//! The host's mistakes. A name that starts with `ok-` is a near miss.

use crate::scenario::Argument::*;
use crate::scenario::Scenario;

const FILL: &str = "
kernel void k(global int *out, int value) {
    out[get_global_id(0)] = value;
}
kernel void scale(global int *out, int value) {
    out[get_global_id(0)] *= value;
}
#ifdef WITH_SHIFT
kernel void shift(global int *out, int value) {
    out[get_global_id(0)] <<= value;
}
#endif
";

const WIDE: &str = "kernel void k(global int *sums, ulong step) { sums[get_global_id(0)] = step; }";

const FIXED: &str = "
__attribute__((reqd_work_group_size(16, 1, 1)))
kernel void k(global int *ids) { ids[get_global_id(0)] = get_local_id(0); }
";

const TILED: &str = "
kernel void k(global int *result, local int *scratch) {
    local int tile[4096];
    tile[get_local_id(0)] = scratch[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[get_global_id(0)] = tile[0] + scratch[0];
}
";

const LOOKUP: &str = "
kernel void k(global int *found, constant int *table) {
    found[get_global_id(0)] = table[get_global_id(0)];
}
";

const SAMPLE: &str = "
kernel void k(global float *red, read_only image2d_t picture, sampler_t how) {
    red[get_global_id(0)] = read_imagef(picture, how, (int2)(0, 0)).x;
}
";

pub fn scenario(name: &str) -> Option<Scenario> {
    let fill = Scenario::new(FILL, &[Buffer(1024), Int(1)]);
    let fixed = Scenario::new(FIXED, &[Buffer(64)]);
    let tiled = |scratch| Scenario::new(TILED, &[Buffer(64), scratch]).sized(64, 64);
    let lookup = |length| Scenario::new(LOOKUP, &[Buffer(64), Buffer(length)]);
    let sample = |picture| Scenario::new(SAMPLE, &[Buffer(64), picture, Sampler]);
    Some(match name {
        "ok-fill" => fill,
        "misspelt-kernel" => Scenario { kernel: "sacle", ..fill },
        "hidden-kernel" => Scenario { kernel: "shift", ..fill },
        "ok-shown-kernel" => Scenario { kernel: "shift", options: "-D WITH_SHIFT", ..fill },

        "extra-argument" => Scenario::new(FILL, &[Buffer(64), Int(1), Int(2)]),
        "unset-argument" => Scenario::new(FILL, &[Buffer(64), Skipped]),
        "long-for-int" => Scenario::new(FILL, &[Buffer(64), Long(1)]),
        "buffer-for-long" => Scenario::new(WIDE, &[Buffer(64), Buffer(64)]),
        "ok-long" => Scenario::new(WIDE, &[Buffer(64), Long(1)]),
        "buffer-for-local" => tiled(Buffer(64)),
        "local-for-buffer" => Scenario::new(FILL, &[Local(256), Int(1)]),
        "buffer-for-image" => sample(Buffer(64)),
        "scalar-for-buffer" => Scenario {
            kernel: "shade",
            ..Scenario::new(include_str!("scalar-for-buffer-arg.cl"), &[Buffer(64), Long(1)])
        },

        "uneven-groups" => fill.sized(100, 64),
        "other-group-than-required" => fixed.sized(64, 32),
        "ok-required-group" => fixed.sized(64, 16),

        // The limits of the Apple M4 Pro.
        "large-group" => fill.sized(1024, 512),
        "ok-group" => fill.sized(1024, 256),
        "much-local-memory" => tiled(Local(16388)),
        "ok-local-memory" => tiled(Local(16384)),
        "wide-image" => sample(Image { width: 16385, channels: 4 }),

        // The specification's least limit.
        "large-constant-buffer" => lookup(16385),
        "ok-constant-buffer" => lookup(16384),

        // No device has these.
        "huge-buffer" => Scenario::new(FILL, &[FreshBuffer(1 << 42), Int(1)]),
        "three-channels" => sample(Image { width: 16, channels: 3 }),
        "ok-image" => sample(Image { width: 16, channels: 4 }),
        _ => return None,
    })
}
