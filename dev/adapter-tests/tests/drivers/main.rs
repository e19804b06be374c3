//! Typed calls on real drivers.

mod with_ocl;
mod with_opencl3;
mod with_raw_handles;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use adapter_tests::kernels::arguments::Sample;
use clcheck::typed::{Float3, Float4, Half};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Drivers that are asked for their devices by two threads at once can crash or hide them.
static DEVICES: LazyLock<Mutex<Vec<(ocl::Platform, ocl::Device)>>> = LazyLock::new(|| {
    let first = |platform| Some((platform, ocl::Device::first(platform).ok()?));
    Mutex::new(ocl::Platform::list().into_iter().filter_map(first).collect())
});

/// Has the drivers to itself, and gives the device of the one with this name.
struct Driver {
    platform: ocl::Platform,
    device: ocl::Device,
    _turn: MutexGuard<'static, Vec<(ocl::Platform, ocl::Device)>>,
}

const POCL: &str = "Portable Computing Language";
const OCLGRIND: &str = "Oclgrind";

fn driver(name: &str) -> Driver {
    let devices = DEVICES.lock().unwrap_or_else(PoisonError::into_inner);
    let found = devices.iter().find(|(platform, _)| platform.name().unwrap() == name);
    let &(platform, device) = found.unwrap_or_else(|| panic!("the driver {name} is missing"));
    Driver { platform, device, _turn: devices }
}

/// The drivers on which tests named `..._everywhere` run in this process.
fn everywhere() -> impl Iterator<Item = Driver> {
    let is_simulated = std::env::var("OCL_ICD_VENDORS").is_ok_and(|it| it.contains("oclgrind"));
    let names: &[&str] = if is_simulated { &[OCLGRIND] } else { &[POCL, "rusticl"] };
    names.iter().map(|name| driver(name))
}

#[test]
fn the_same_calls_work_on_oclgrind() -> Result {
    let output = std::process::Command::new(std::env::current_exe()?)
        .arg("_everywhere")
        .env("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")
        .output()?;
    let (results, reports) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    assert!(output.status.success() && !results.contains("running 0"), "{results}{reports}");
    // Its compiler counts the errors of the builds that are meant to fail.
    assert!(reports.lines().all(|line| line.ends_with(" generated.")), "{reports}");
    Ok(())
}

/// Preludes that change a kernel of `DEFAULTS`, and what the error says.
const CHANGES: [(&str, &str); 8] = [
    ("#define T global int *", "parameter 1 of `take` is now `global int*`"),
    ("#define T sampler_t", "parameter 1 of `take` is now `sampler_t`"),
    ("#define T long", "parameter 1 of `take` is now `long`"),
    ("#define ELEMENT int", "parameter 0 of `take` is now `global int*`"),
    ("#define COUNT global int *", "parameter 2 of `take` is now"),
    ("#define COUNT sampler_t", "a type differs from its binding"),
    ("#define MEMBERS float scale; int length;", "of_Span_has_changed"),
    ("#define MEMBERS int length; float scale, more;", "of_Span_has_changed"),
];

/// What `nine` finds in the arguments below, with 1 as its scalar.
const NINE: [f32; 7] = [1.0, 2.0, 3.0, 4.0, 5.5, 6.0, 7.0];
const VECTOR: Float3 = Float3::new(0.0, 0.0, 2.0);
const VALUE: Sample = Sample::new(1, Float3::new(0.0, 2.0, 0.0), Float4::splat(0.0));
const SAMPLES: [Sample; 2] = [VALUE, Sample::new(0, VECTOR, Float4::new(0.0, 0.0, 0.0, 4.0))];
const HALVES: [Half; 2] = [Half::from_f32(0.0), Half::from_f32(5.5)];
const PIXEL: [f32; 4] = [0.0, 7.0, 0.0, 0.0];
