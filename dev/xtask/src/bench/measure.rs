//! Timing, memory, and the rows of the table.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::{Result, run};

/// Something to time. It may prepare first, and returns only the seconds that count.
pub type Work<'a> = &'a dyn Fn() -> Result<f64>;

pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(folder).env_remove("CARGO_TARGET_DIR");
    command
}

/// How long a user waits for a command.
pub fn wall_seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    run(command)?;
    Ok(start.elapsed().as_secs_f64())
}

/// The user and system time of a command, over all of its threads and children.
pub fn cpu_seconds(command: &mut Command) -> Result<f64> {
    cpu_seconds_of(|| run(command).map(drop))
}

/// The user and system time of the processes that `work` starts and waits for.
pub fn cpu_seconds_of(work: impl FnOnce() -> Result) -> Result<f64> {
    let so_far = || -> Result<f64> {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let before = so_far()?;
    work()?;
    Ok(so_far()? - before)
}

/// The median time of each piece of work. They take turns, so that all meet the same noise.
pub fn medians<const COUNT: usize>(
    rounds: usize,
    works: [Work<'_>; COUNT],
) -> Result<[f64; COUNT]> {
    let mut times = [const { Vec::new() }; COUNT];
    for _ in 0..rounds {
        for (work, times) in works.iter().zip(&mut times) {
            times.push(work()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    }))
}

/// The peak resident memory of a command in MiB, as GNU time reports it.
pub fn mebibytes(command: &Command) -> Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    run(Command::new("time")
        .args(["-f", "%M", "-o"])
        .arg(report.path())
        .arg(command.get_program())
        .args(command.get_args()))?;
    Ok(std::fs::read_to_string(report)?.trim().parse::<f64>()? / 1024.0)
}

pub enum Goal {
    TimesLess(f64),
    AtMost(f64),
    /// The figure is there to put another in proportion.
    None,
}

pub fn row(work: &str, unit: &str, [ours, baseline]: [f64; 2], goal: Goal) {
    let verdict = |is_met: bool| if is_met { "yes" } else { "**no**" };
    let (share, speedup) = (ours / baseline, baseline / ours);
    let outcome = match goal {
        Goal::TimesLess(times) => {
            format!("{speedup:.1}× less | {times}× less | {}", verdict(speedup >= times))
        }
        Goal::AtMost(times) => {
            format!("{share:.2}× | at most {times}× | {}", verdict(share <= times))
        }
        Goal::None => format!("{share:.2}× | none | –"),
    };
    let digits = if unit == "MiB" { 0 } else { 3 };
    println!("| {work} | {ours:.digits$} {unit} | {baseline:.digits$} {unit} | {outcome} |");
}

/// Kernels of the usual kind, with names of their own, up to a number of lines.
pub fn generated_source(lines: usize) -> String {
    let kernel = |n: usize| {
        format!(
            "static inline float4 shade{n}(const float4 pixel, const float gain)
{{
    const float luma = dot(pixel.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
    return LERP(pixel, (float4)(luma), clamp(gain * {n}.0f, 0.0f, 1.0f));
}}

/* Averages each pixel with its neighbours. */
kernel void blur{n}(global const float4 *in, global float4 *out, const int width, const int height)
{{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 sum = 0.0f;
    for (int i = -2; i <= 2; i++)
    {{
        const int at = mad24(y, width, min(max(x + i, 0), width - 1));
        sum += shade{n}(in[at], native_exp(-0.5f * i * i));
    }}
    out[y * width + x] = sum / 5.0f;
}}

"
        )
    };
    let kernels: String = (0..lines / kernel(0).lines().count()).map(kernel).collect();
    format!("#define LERP(a, b, t) ((a) + ((b) - (a)) * (t))\n{kernels}")
}

/// A source for `float` and `double` variants, which tests the device's macros as portable code does.
pub fn guarded_source(lines: usize) -> String {
    let guards = "\
#ifdef USE_DOUBLE
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#else
#error this variant needs double precision
#endif
typedef double real;
#else
typedef float real;
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void halve(global half *values) { values[get_global_id(0)] *= (half)0.5f; }
#endif

#if __OPENCL_C_VERSION__ >= 200
#define SYNCHRONISE() work_group_barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE)
#endif

#ifdef __IMAGE_SUPPORT__
kernel void clear(write_only image2d_t image)
{
    write_imagef(image, (int2)(get_global_id(0), get_global_id(1)), (float4)(0.0f));
}
#endif

kernel void reverse(global real *values, local real *tile)
{
    tile[get_local_id(0)] = values[get_global_id(0)];
    SYNCHRONISE();
    values[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

";
    format!("{guards}{}", generated_source(lines))
}
