//! `watched-app ocl|opencl3 SCENARIO...` plays each scenario through one binding, and fails if
//! any of them does. It knows nothing of clcheck.

mod calls;
mod commands_ocl;
mod commands_opencl3;
mod sanitizer;
mod scenario;
mod with_ocl;
mod with_opencl3;

use std::process::ExitCode;

type Enqueue = fn(&str, bool) -> Result<(), Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let (play, enqueue): (fn(&_) -> _, Enqueue) = match words.first().map(String::as_str) {
        Some("ocl") => (with_ocl::play, commands_ocl::play),
        Some("opencl3") => (with_opencl3::play, commands_opencl3::play),
        _ => {
            eprintln!("usage: watched-app ocl|opencl3 SCENARIO...");
            return ExitCode::from(64);
        }
    };
    let mut status = ExitCode::SUCCESS;
    for name in &words[1..] {
        let outcome = match calls::scenario(name).or_else(|| sanitizer::scenario(name)) {
            Some(scenario) => play(&scenario),
            None => enqueue(name.trim_start_matches("ok-"), name.starts_with("ok-")),
        };
        if let Err(error) = outcome {
            eprintln!("{name} failed: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
