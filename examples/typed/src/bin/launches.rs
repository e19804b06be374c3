//! Prints the seconds that many tiny steps take: `launches typed|untyped ocl|opencl3 STEPS`.

use std::time::Instant;

use example_typed::{NBODY, Result, TILE, galaxy, typed, untyped};

const USAGE: &str = "usage: launches typed|untyped ocl|opencl3 STEPS";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [way, binding, steps] = &arguments[..] else { return Err(USAGE.into()) };
    let ocl = ocl::Context::builder().build()?;
    let opencl3 = opencl3::context::Context::from_device(&ocl.devices()[0].as_raw().into())?;
    let (single, stars) = (NBODY.variant("single").ok_or("no such variant")?, galaxy(TILE));

    let time = |steps: usize| -> Result<f64> {
        let start = Instant::now();
        match (way.as_str(), binding.as_str()) {
            ("typed", "ocl") => typed::with_ocl(&ocl, single, &stars, steps),
            ("untyped", "ocl") => untyped::with_ocl(&ocl, single, &stars, steps),
            ("typed", "opencl3") => typed::with_opencl3(&opencl3, single, &stars, steps),
            ("untyped", "opencl3") => untyped::with_opencl3(&opencl3, single, &stars, steps),
            _ => Err(USAGE.into()),
        }?;
        Ok(start.elapsed().as_secs_f64())
    };
    // The first run fills the driver's cache. The second measures the build, which does not count.
    time(1)?;
    let build = time(1)?;
    println!("{}", time(steps.parse()?)? - build);
    Ok(())
}
