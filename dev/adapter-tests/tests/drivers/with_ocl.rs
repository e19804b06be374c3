//! Through `ocl`.

use adapter_tests::kernels::arguments::{Joint, Nine, Only, Optional, Relax};
use adapter_tests::kernels::defaults;
use adapter_tests::kernels::scaled::{self, Fill};
use adapter_tests::{ARGUMENTS, DEFAULTS, SCALED};
use clcheck::typed::ocl::{build, build_with};
use clcheck::typed::raw::RawBuffer;
use clcheck::typed::{Built, Local, Null, mirrored};
use ocl::enums::{AddressingMode, FilterMode, ImageChannelDataType, MemObjectType};
use ocl::prm::Float3;
use ocl::{Buffer, Context, Image, Kernel, MemFlags, OclPrm, Queue, Sampler};

use crate::*;

struct Host {
    context: Context,
    queue: Queue,
    out: Buffer<f32>,
    _driver: Driver,
}

impl Host {
    fn new(driver: Driver) -> Result<Self> {
        let context =
            Context::builder().platform(driver.platform).devices(driver.device).build()?;
        let queue = Queue::new(&context, driver.device, None)?;
        let out =
            Buffer::builder().queue(queue.clone()).len(7).copy_host_slice(&[0.0; 7]).build()?;
        Ok(Self { context, queue, out, _driver: driver })
    }

    fn buffer<T: OclPrm>(&self, values: &[T]) -> ocl::Result<Buffer<T>> {
        Buffer::builder().context(&self.context).len(values.len()).copy_host_slice(values).build()
    }

    fn image(&self, kind: MemObjectType) -> ocl::Result<Image<f32>> {
        let image = Image::builder().context(&self.context).image_type(kind).dims([1, 1, 1]);
        let image = image.channel_data_type(ImageChannelDataType::Float);
        image.flags(MemFlags::READ_ONLY).copy_host_slice(&PIXEL).build()
    }

    fn run<const COUNT: usize>(&self, kernel: &Kernel) -> Result<[f32; COUNT]> {
        // SAFETY: the tests give each kernel the elements that one work-item uses.
        unsafe { kernel.cmd().queue(&self.queue).global_work_size(1).enq() }?;
        let mut found = [0.0; COUNT];
        self.out.read(&mut found[..]).enq()?;
        Ok(found)
    }

    fn nine(&self, kind: MemObjectType, scratch: usize) -> Result<[f32; 7]> {
        let sampler =
            Sampler::new(&self.context, false, AddressingMode::Clamp, FilterMode::Nearest)?;
        let arguments = Nine {
            out: &self.out,
            scalar: 1,
            vector: VECTOR,
            value: VALUE,
            samples: &self.buffer(&SAMPLES)?,
            halves: &self.buffer(&HALVES)?,
            scratch: Local::new(scratch),
            image: &self.image(kind)?,
            sampler: &sampler,
        };
        let kernel = build::<Only>(&self.context, &ARGUMENTS)?.bind(arguments)?;
        self.run(&kernel)
    }
}

#[test]
fn nine_arguments_arrive_everywhere() -> Result {
    for driver in everywhere() {
        assert_eq!(Host::new(driver)?.nine(MemObjectType::Image2d, 2)?, NINE);
    }
    Ok(())
}

#[test]
fn a_refused_argument_is_named() -> Result {
    let host = Host::new(driver(POCL))?;
    let error = |kind, scratch| host.nine(kind, scratch).unwrap_err().to_string();
    assert_eq!(
        error(MemObjectType::Image1d, 2),
        "cannot set `image` of `nine`: it takes an image2d_t, but was given an image1d_t"
    );
    assert_eq!(
        error(MemObjectType::Image2d, 0),
        "cannot set `scratch` of `nine`: CL_INVALID_ARG_SIZE"
    );
    assert_eq!(
        error(MemObjectType::Image2d, usize::MAX),
        format!("cannot set `scratch` of `nine`: {} times 4 bytes is too much", usize::MAX)
    );
    Ok(())
}

#[test]
fn one_kernel_takes_buffers_and_null_pointers_in_turn_everywhere() -> Result {
    for driver in everywhere() {
        let host = Host::new(driver)?;
        let (out, number, bytes) = (&host.out, host.buffer(&[3.0])?, host.buffer(&[9u8])?);
        let (some, none) = (Some(&number), None::<Buffer<u8>>);
        let program = build::<Only>(&host.context, &ARGUMENTS)?;
        let mut kernel = program.bind(Optional { out, number: &Null, bytes: &bytes })?;
        assert_eq!(host.run(&kernel)?, [-1.0, 9.0]);
        kernel.set(Optional { out, number: &some, bytes: &none })?;
        assert_eq!(host.run(&kernel)?, [3.0, -1.0]);

        let unbound = kernel.unbind();
        drop(number);
        let number = std::sync::Arc::new(host.buffer(&[4.0])?);
        let kernel = unbound.bind(Optional { out, number: &number, bytes: &Null })?;
        assert_eq!(host.run(&kernel)?, [4.0, -1.0]);

        let error = kernel.unbind().bind(Relax { out, joints: &Null, axes: &Null }).err().unwrap();
        assert_eq!(error.to_string(), "the kernel `optional` cannot take the arguments of `relax`");
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
struct Hinge(f32, f32);

// SAFETY: it holds two numbers and no gap.
unsafe impl OclPrm for Hinge {}
clcheck::assert_layout!(Hinge, Joint { angle: 0, torque: 1 });

#[test]
fn joints_vectors_of_ocl_and_mirrors_are_taken_everywhere() -> Result {
    for driver in everywhere() {
        let host = Host::new(driver)?;
        let joints = host.buffer(&[Joint::default(), Joint::new(1.0, 2.0)])?;
        let hinges = host.buffer(&[Hinge::default(), Hinge(3.0, 4.0)])?;
        let axes = &host.buffer(&[Float3::zero(), Float3::new(5.0, 6.0, 7.0)])?;
        let program = build::<Only>(&host.context, &ARGUMENTS)?;
        let mut kernel = program.bind(Relax { out: &host.out, joints: &joints, axes })?;
        assert_eq!(host.run(&kernel)?, [2.0, 7.0]);
        kernel.set(Relax { out: &host.out, joints: mirrored(&hinges), axes })?;
        assert_eq!(host.run(&kernel)?, [4.0, 7.0]);
    }
    Ok(())
}

#[test]
fn shared_virtual_memory_is_refused() -> Result {
    let host = Host::new(driver(POCL))?;
    // SAFETY: no kernel is launched.
    let number = &unsafe { RawBuffer::svm(&1.0) };
    let program = build::<Only>(&host.context, &ARGUMENTS)?;
    let error = program.bind(Optional { out: &host.out, number, bytes: &Null }).err().unwrap();
    assert!(error.to_string().ends_with("`ocl` has no shared virtual memory"), "{error}");
    Ok(())
}

#[test]
fn a_form_is_built_with_what_the_application_adds() -> Result {
    let host = Host::new(driver(POCL))?;
    let (prelude, options) = ("#define FACTOR 3 // no line end", "-D OFFSET=4");
    let program = build_with::<scaled::HighWide>(&host.context, &SCALED, prelude, options)?;
    assert_eq!(host.run(&*program.bind(Fill { out: &host.out })?)?, [234.0]);

    // SAFETY: it was built from this form.
    let again = unsafe { Built::<scaled::HighWide, _>::assume(program.into_inner()) };
    assert_eq!(host.run(&*again.bind(Fill { out: &host.out })?)?, [234.0]);
    Ok(())
}

#[test]
fn a_failed_build_has_the_log() -> Result {
    let host = Host::new(driver(POCL))?;
    let error = build::<scaled::LowNarrow>(&host.context, &SCALED).unwrap_err();
    let log = error.log().unwrap();
    assert!(log.contains("undeclared identifier 'FACTOR'") && !log.contains("###"), "{log}");
    let text = error.to_string();
    assert!(text.starts_with("cannot build `SCALED` (low, narrow): ") && text.contains("FACTOR"));
    Ok(())
}

/// Runs again in a process where the real driver's logs are empty, as some drivers leave them.
#[test]
#[cfg(target_os = "linux")]
fn a_failed_build_without_a_log_is_an_error() -> Result {
    use std::process::Command;

    const NO_LOG: &str = "int clGetProgramBuildInfo(void *program, void *device, unsigned name,
            unsigned long room, char *value, unsigned long *size) {
        if (room) *value = 0;
        if (size) *size = 1;
        return 0;
    }";
    let library = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-log.so");
    if std::env::var_os("LD_PRELOAD").is_some_and(|own| own == library) {
        let host = Host::new(driver(POCL))?;
        let error = build::<scaled::LowNarrow>(&host.context, &SCALED).unwrap_err();
        assert_eq!((error.status(), error.log()), (Some(-11), Some("")));
        return Ok(());
    }
    let source = library.with_extension("c");
    std::fs::write(&source, NO_LOG)?;
    assert!(
        Command::new("cc").arg("-shared").arg(source).arg("-o").arg(&library).status()?.success()
    );
    let mut again = Command::new(std::env::current_exe()?);
    let output = again.arg("without_a_log").env("LD_PRELOAD", library).output()?;
    let results = String::from_utf8(output.stdout)?;
    assert!(output.status.success() && results.contains("1 passed"), "{results}");
    Ok(())
}

#[test]
fn additions_may_not_change_a_kernel_everywhere() -> Result {
    for driver in everywhere() {
        let host = Host::new(driver)?;
        let with = |prelude, options| {
            build_with::<defaults::Only>(&host.context, &DEFAULTS, prelude, options)
        };
        let (out, spans) = (&host.out, &Null);
        let program = with("#define T unsigned long", "-D COUNT=ulong")?;
        let kernel = program.bind(defaults::Take { out, number: 8, count: 8, spans })?;
        assert_eq!(host.run(&kernel)?, [1.0]);
        build_with::<Only>(&host.context, &ARGUMENTS, "", "-D UNUSED")?;

        for (prelude, words) in CHANGES {
            let error = with(prelude, "").expect_err(prelude).to_string();
            assert!(error.contains(words), "{prelude}: {error}");
        }
        assert!(with("", "-D T=sampler_t").is_err());
    }
    Ok(())
}

#[test]
fn a_built_program_cannot_be_built_again() -> Result {
    for name in [POCL, "rusticl"] {
        let host = Host::new(driver(name))?;
        let program = build::<defaults::Only>(&host.context, &DEFAULTS)?;
        let (devices, options) = (host.context.devices(), c"-D T=sampler_t".into());
        let again = ocl::core::build_program(&program, Some(&devices), &options, None, None);
        assert_eq!(again.unwrap_err().api_status(), Some(ocl::core::Status::CL_INVALID_OPERATION));
    }
    Ok(())
}

#[test]
fn a_buffer_of_another_driver_is_refused() -> Result {
    let number = &Some(Box::new(Host::new(driver("rusticl"))?.buffer(&[1.0])?));
    let host = Host::new(driver(POCL))?;
    let program = build::<Only>(&host.context, &ARGUMENTS)?;
    let error = program.bind(Optional { out: &host.out, number, bytes: &Null }).err().unwrap();
    assert_eq!(
        error.to_string(),
        "cannot set `number` of `optional`: it belongs to another context than the kernel"
    );
    Ok(())
}
