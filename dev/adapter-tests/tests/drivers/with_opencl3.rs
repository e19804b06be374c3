//! Through `opencl3`.

use std::ptr;

use adapter_tests::kernels::arguments::{Nine, Only, Optional, Relax};
use adapter_tests::kernels::defaults;
use adapter_tests::kernels::scaled::{Fill, LowNarrow};
use adapter_tests::{ARGUMENTS, DEFAULTS, SCALED};
use clcheck::typed::opencl3::{build, build_with};
use clcheck::typed::raw::RawBuffer;
use clcheck::typed::{Bound, Local, Null};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_KERNEL_NAME};
use opencl3::kernel::Kernel;
use opencl3::memory::*;
use opencl3::svm::SvmVec;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use crate::*;

pub struct Host {
    pub context: Context,
    pub queue: CommandQueue,
    pub out: Buffer<f32>,
    _driver: Driver,
}

pub fn buffer<T>(context: &Context, values: &[T]) -> opencl3::Result<Buffer<T>> {
    let start = values.as_ptr().cast_mut().cast();
    // SAFETY: the driver only copies the values.
    unsafe { Buffer::create(context, CL_MEM_COPY_HOST_PTR, values.len(), start) }
}

impl Host {
    pub fn new(driver: Driver) -> Result<Self> {
        let context = Context::from_device(&driver.device.as_raw().into())?;
        let (queue, out) =
            (CommandQueue::create_default(&context, 0)?, buffer(&context, &[0.0; 7])?);
        Ok(Self { context, queue, out, _driver: driver })
    }

    pub fn image(&self, image_type: u32) -> opencl3::Result<Image> {
        let format =
            cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_FLOAT };
        let mut pixel = PIXEL;
        // SAFETY: zero is valid in every field of the description, and the driver copies one pixel.
        unsafe {
            let size =
                cl_image_desc { image_type, image_width: 1, image_height: 1, ..std::mem::zeroed() };
            let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
            Image::create(&self.context, flags, &format, &size, pixel.as_mut_ptr().cast())
        }
    }

    pub fn sampler(&self) -> opencl3::Result<Sampler> {
        Sampler::create(&self.context, 0, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)
    }

    pub fn read<const COUNT: usize>(&self) -> Result<[f32; COUNT]> {
        let mut found = [0.0; COUNT];
        // SAFETY: the read blocks.
        unsafe { self.queue.enqueue_read_buffer(&self.out, CL_BLOCKING, 0, &mut found, &[]) }?;
        Ok(found)
    }

    fn run<F, A, const COUNT: usize>(&self, kernel: &Bound<F, A, Kernel>) -> Result<[f32; COUNT]> {
        // SAFETY: the tests give each kernel the elements that one work-item uses.
        unsafe { kernel.execute().set_global_work_size(1).enqueue_nd_range(&self.queue) }?;
        self.read()
    }

    fn nine(&self, image_type: u32) -> Result<[f32; 7]> {
        let arguments = Nine {
            out: &self.out,
            scalar: 1,
            vector: VECTOR,
            value: VALUE,
            samples: &buffer(&self.context, &SAMPLES)?,
            halves: &buffer(&self.context, &HALVES)?,
            scratch: Local::new(2),
            image: &self.image(image_type)?,
            sampler: &self.sampler()?,
        };
        self.run(&build::<Only>(&self.context, &ARGUMENTS)?.bind(arguments)?)
    }
}

#[test]
fn nine_arguments_arrive_everywhere() -> Result {
    for driver in everywhere() {
        assert_eq!(Host::new(driver)?.nine(CL_MEM_OBJECT_IMAGE2D)?, NINE);
    }
    Ok(())
}

#[test]
fn an_image_of_another_dimension_is_refused() -> Result {
    let error = Host::new(driver(POCL))?.nine(CL_MEM_OBJECT_IMAGE1D).unwrap_err().to_string();
    assert!(error.ends_with("it takes an image2d_t, but was given an image1d_t"), "{error}");
    Ok(())
}

#[test]
fn shared_virtual_memory_arrives() -> Result {
    let host = Host::new(driver(POCL))?;
    let (out, mut numbers) = (&host.out, SvmVec::new(&host.context));
    assert!(numbers.is_fine_grained(), "PoCL's memory needs no mapping");
    numbers.push(8.0);
    let empty = SvmVec::<u8>::new(&host.context);
    let program = build::<Only>(&host.context, &ARGUMENTS)?;
    let kernel = program.bind(Optional { out, number: &numbers, bytes: &empty })?;
    assert_eq!(host.run(&kernel)?, [8.0, -1.0]);

    // SAFETY: no kernel is launched with it.
    let axes = &unsafe { RawBuffer::svm(ptr::without_provenance(4)) };
    let error = program.bind(Relax { out, joints: &Null, axes }).err().unwrap().to_string();
    assert!(error.ends_with("the address is not aligned to 16 bytes"), "{error}");
    Ok(())
}

#[test]
fn additions_that_break_a_program_are_errors() -> Result {
    let host = Host::new(driver(POCL))?;
    let with = |prelude| build_with::<LowNarrow>(&host.context, &SCALED, prelude, "-D OFFSET=0");
    let bind = |prelude| with(prelude)?.bind(Fill { out: &host.out });
    assert_eq!(host.run(&bind("#define FACTOR 2")?)?, [102.0]);

    let error = with("").unwrap_err();
    assert_eq!(error.status(), Some(CL_BUILD_PROGRAM_FAILURE));
    assert!(error.log().unwrap().contains("undeclared identifier 'FACTOR'"), "{error}");
    assert!(with("\0").unwrap_err().to_string().ends_with("hold a zero byte"));

    let error = bind("#define FACTOR 2\n#define fill other").err().unwrap();
    assert_eq!(error.status(), Some(CL_INVALID_KERNEL_NAME));
    let error = bind("#define fill(first) fill(first, int FACTOR)").err().unwrap();
    assert_eq!(
        error.to_string(),
        "cannot build `SCALED` (low, narrow): the kernel `fill`: it has 2 parameters, not 1"
    );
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
fn a_buffer_of_another_driver_is_refused() -> Result {
    let number = &Some(Box::new(buffer(&Host::new(driver("rusticl"))?.context, &[1.0])?));
    let host = Host::new(driver(POCL))?;
    let program = build::<Only>(&host.context, &ARGUMENTS)?;
    let error = program.bind(Optional { out: &host.out, number, bytes: &Null }).err().unwrap();
    assert_eq!(
        error.to_string(),
        "cannot set `number` of `optional`: it belongs to another context than the kernel"
    );
    Ok(())
}
