//! Timing, memory, and the rows of the table.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::{Result, run};

/// Something to time. It may prepare first, and returns only the seconds that count.
pub type Work<'a> = &'a dyn Fn() -> Result<f64>;

pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(folder).env_remove("CARGO_TARGET_DIR");
    command
}

pub fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    run(command)?;
    Ok(start.elapsed().as_secs_f64())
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
    TimesFaster(f64),
    AtMost(f64),
}

pub fn row(work: &str, unit: &str, [ours, baseline]: [f64; 2], goal: Goal) {
    let (ratio, goal, is_met) = match goal {
        Goal::TimesFaster(times) => (
            format!("{:.1}× faster", baseline / ours),
            format!("{times}× faster"),
            baseline / ours >= times,
        ),
        Goal::AtMost(times) => (
            format!("{:.2}×", ours / baseline),
            format!("at most {times}×"),
            ours / baseline <= times,
        ),
    };
    let digits = if unit == "s" { 3 } else { 0 };
    println!(
        "| {work} | {ours:.digits$} {unit} | {baseline:.digits$} {unit} | {ratio} | {goal} | {} |",
        if is_met { "yes" } else { "**no**" }
    );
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
