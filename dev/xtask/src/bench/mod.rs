//! Measures each speed goal beside its baseline, in one run.

mod builds;
mod checks;
mod gpu;
mod hashcat;
mod launches;
mod measure;
mod sanitizer;
mod suite;
mod typed;

pub use self::checks::serial_builds;
use crate::Result;

type Scenario = fn() -> Result;

/// Runs the scenarios whose names contain `filter`, and prints a Markdown table.
pub fn run(filter: &str) -> Result {
    let scenarios: [(&str, Scenario); 13] = [
        ("hashcat", hashcat::against_clang),
        ("memory", hashcat::memory),
        ("large", checks::large_file),
        ("function", checks::large_function),
        ("profiles", checks::all_profiles),
        ("scaling", checks::scaling),
        ("live", checks::live),
        ("launches", launches::watched),
        ("suite", suite::watched),
        ("sanitizer", sanitizer::kernels),
        ("typed", typed::launches),
        ("cold", builds::cold),
        ("rebuild", builds::rebuild),
    ];
    crate::release_command()?;
    println!("| Work | clcheck | Baseline | Ratio | Goal | Met |\n|---|---|---|---|---|---|");
    // Few machines can run this one.
    if filter == "gpu" {
        return gpu::kernels();
    }
    scenarios
        .iter()
        .filter(|(name, _)| name.contains(filter))
        .try_for_each(|(_, scenario)| scenario())
}
