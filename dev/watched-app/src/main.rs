//! `watched-app ocl|opencl3 SCENARIO...` plays each scenario through one binding, and fails if
//! any of them does. It knows nothing of clcheck.

mod calls;
mod sanitizer;
mod scenario;
mod with_ocl;
mod with_opencl3;

use std::process::ExitCode;

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let play = match words.first().map(String::as_str) {
        Some("ocl") => with_ocl::play,
        Some("opencl3") => with_opencl3::play,
        _ => {
            eprintln!("usage: watched-app ocl|opencl3 SCENARIO...");
            return ExitCode::from(64);
        }
    };
    let mut status = ExitCode::SUCCESS;
    for name in &words[1..] {
        let Some(scenario) = calls::scenario(name).or_else(|| sanitizer::scenario(name)) else {
            eprintln!("there is no scenario `{name}`");
            return ExitCode::from(64);
        };
        if let Err(error) = play(&scenario) {
            eprintln!("{name} failed: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
