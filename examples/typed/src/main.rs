//! Runs the simulation on every device, in the best precision that it has, and checks the numbers.

use clcheck::{KernelSource, Profile};
use example_typed::{NBODY, Result, Star, galaxy, on_the_host, typed};
use opencl3::context::Context;

const STARS: usize = 64;
const STEPS: usize = 11;

/// One device, as each binding sees it.
struct Device {
    profile: Profile,
    ocl: ocl::Context,
    opencl3: Context,
}

fn devices() -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    for platform in ocl::Platform::list() {
        // A platform may have no device.
        for device in ocl::Device::list_all(platform).unwrap_or_default() {
            devices.push(Device {
                // SAFETY: the id is that of a listed device.
                profile: unsafe { Profile::query(device.as_raw()) }?,
                ocl: ocl::Context::builder().platform(platform).devices(device).build()?,
                opencl3: Context::from_device(&device.as_raw().into())?,
            });
        }
    }
    Ok(devices)
}

/// Fails unless the stars are where plain Rust puts them, as nearly as the variant allows.
fn check(stars: &[Star], variant: &KernelSource) -> Result<()> {
    let tolerance = if variant.name() == Some("double") { 1e-12 } else { 1e-4 };
    let numbers = |star: &Star| [&star.at[..], &star.speed, &[star.mass]].concat();
    for (index, expected) in on_the_host(&galaxy(STARS), STEPS).iter().enumerate() {
        let mut pairs = numbers(&stars[index]).into_iter().zip(numbers(expected));
        if !pairs.all(|(found, expected)| (found - expected).abs() < tolerance) {
            return Err(format!("{:?} should be {expected:?}", stars[index]).into());
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    for device in devices()? {
        let (best, stars) = (NBODY.select(&device.profile)?, galaxy(STARS));
        check(&typed::with_ocl(&device.ocl, &best, &stars, STEPS)?, &best)?;
        check(&typed::with_opencl3(&device.opencl3, &best, &stars, STEPS)?, &best)?;
        println!("{}: right in {}", device.profile, best.name().unwrap_or_default());
    }
    Ok(())
}

#[test]
fn both_bindings_agree_with_rust_in_both_precisions() -> Result<()> {
    use example_typed::untyped;

    let (devices, stars) = (devices()?, galaxy(STARS));
    for (driver, variants) in [("PoCL", &["double", "single"][..]), ("rusticl", &["single"])] {
        let device = devices.iter().find(|device| device.profile.to_string().contains(driver));
        let device = device.ok_or(format!("{driver} is missing"))?;
        assert_eq!(NBODY.select(&device.profile)?.name(), Some(variants[0]));
        for variant in variants.iter().map(|name| NBODY.variant(name).unwrap()) {
            check(&typed::with_ocl(&device.ocl, variant, &stars, STEPS)?, variant)?;
            check(&typed::with_opencl3(&device.opencl3, variant, &stars, STEPS)?, variant)?;
            check(&untyped::with_ocl(&device.ocl, variant, &stars, STEPS)?, variant)?;
            check(&untyped::with_opencl3(&device.opencl3, variant, &stars, STEPS)?, variant)?;
            assert!(check(&stars, variant).is_err(), "stars that have not moved must not pass");
        }
    }
    Ok(())
}
