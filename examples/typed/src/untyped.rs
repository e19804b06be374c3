//! The simulation without typed calls, for comparison. Nothing ties it to the kernel.

use std::{mem, ptr};

use clcheck::KernelSource;
use ocl::OclPrm;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use crate::{DT, Result, Star, TILE};

trait Real: OclPrm + Into<f64> {
    fn from_f64(value: f64) -> Self;
}

impl Real for f32 {
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// A vector of three takes the room of four, and the struct is padded to a whole vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
struct Body<R> {
    at: [R; 4],
    speed: [R; 4],
    mass: R,
    padding: [R; 3],
}

// SAFETY: the struct holds only numbers, with no gap between them.
unsafe impl<R: Real> OclPrm for Body<R> {}

fn to_body<R: Real>(star: &Star) -> Body<R> {
    let vector = |[x, y, z]: [f64; 3]| [x, y, z, 0.0].map(R::from_f64);
    let (at, speed) = (vector(star.at), vector(star.speed));
    Body { at, speed, mass: R::from_f64(star.mass), padding: Default::default() }
}

fn to_star<R: Real>(body: &Body<R>) -> Star {
    let [at, speed] = [body.at, body.speed].map(|[x, y, z, _]| [x, y, z].map(R::into));
    Star { at, speed, mass: body.mass.into() }
}

pub fn with_ocl(
    context: &ocl::Context,
    variant: &KernelSource,
    stars: &[Star],
    steps: usize,
) -> Result<Vec<Star>> {
    match variant.name() {
        Some("double") => run_ocl::<f64>(context, variant, stars, steps),
        Some("single") => run_ocl::<f32>(context, variant, stars, steps),
        _ => Err("this is no variant of NBODY".into()),
    }
}

fn run_ocl<R: Real>(
    context: &ocl::Context,
    variant: &KernelSource,
    stars: &[Star],
    steps: usize,
) -> Result<Vec<Star>> {
    let queue = ocl::Queue::new(context, context.devices()[0], None)?;
    let mut bodies: Vec<Body<R>> = stars.iter().map(to_body).collect();
    let buffer = || ocl::Buffer::builder().queue(queue.clone()).len(stars.len()).build();
    let (mut from, mut to) = (&buffer()?, &buffer()?);
    from.write(&bodies).enq()?;

    let program = ocl::Program::builder()
        .src(variant.source())
        .cmplr_opt(variant.options())
        .build(context)?;
    let mut builder = ocl::Kernel::builder();
    builder.program(&program).name("advance");
    builder.arg(from).arg(to).arg(R::from_f64(DT)).arg_local::<Body<R>>(TILE);
    let kernel = builder.build()?;
    for _ in 0..steps {
        let launch = kernel.cmd().queue(&queue).global_work_size(stars.len());
        // SAFETY: the arguments match the kernel. Each buffer has a body for each work-item, and
        // so has the tile in each group.
        unsafe { launch.local_work_size(TILE).enq() }?;
        mem::swap(&mut from, &mut to);
        kernel.set_arg(0, from)?;
        kernel.set_arg(1, to)?;
    }
    from.read(&mut bodies).enq()?;
    Ok(bodies.iter().map(to_star).collect())
}

pub fn with_opencl3(
    context: &Context,
    variant: &KernelSource,
    stars: &[Star],
    steps: usize,
) -> Result<Vec<Star>> {
    match variant.name() {
        Some("double") => run_opencl3::<f64>(context, variant, stars, steps),
        Some("single") => run_opencl3::<f32>(context, variant, stars, steps),
        _ => Err("this is no variant of NBODY".into()),
    }
}

fn run_opencl3<R: Real>(
    context: &Context,
    variant: &KernelSource,
    stars: &[Star],
    steps: usize,
) -> Result<Vec<Star>> {
    let queue = CommandQueue::create_default(context, 0)?;
    let mut bodies: Vec<Body<R>> = stars.iter().map(to_body).collect();
    // SAFETY: there is no host pointer.
    let buffer =
        || unsafe { Buffer::create(context, CL_MEM_READ_WRITE, stars.len(), ptr::null_mut()) };
    let (mut first, second) = (buffer()?, buffer()?);
    // SAFETY: the write blocks, and fits the buffer.
    unsafe { queue.enqueue_write_buffer(&mut first, CL_BLOCKING, 0, &bodies, &[]) }?;
    let (mut from, mut to) = (&first, &second);

    let program =
        Program::create_and_build_from_source(context, variant.source(), variant.options())?;
    let kernel = Kernel::create(&program, "advance")?;
    for _ in 0..steps {
        let mut launch = ExecuteKernel::new(&kernel);
        launch.set_global_work_size(stars.len()).set_local_work_size(TILE);
        // SAFETY: the arguments match the kernel. Each buffer has a body for each work-item, and
        // so has the tile in each group.
        unsafe {
            launch.set_arg(from).set_arg(to).set_arg(&R::from_f64(DT));
            launch.set_arg_local_buffer(TILE * size_of::<Body<R>>()).enqueue_nd_range(&queue)?;
        }
        mem::swap(&mut from, &mut to);
    }
    // SAFETY: the read blocks, and fits the vector.
    unsafe { queue.enqueue_read_buffer(from, CL_BLOCKING, 0, &mut bodies, &[]) }?;
    Ok(bodies.iter().map(to_star).collect())
}
