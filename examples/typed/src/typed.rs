//! The simulation with typed calls: one function for each binding, for both precisions.

use std::{mem, ptr};

use clcheck::KernelSource;
use clcheck::typed::{self, Local, Scalar};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::types::CL_BLOCKING;

use crate::kernels::nbody::{Advance, Body, Choice, Double, Form, Single};
use crate::{DT, NBODY, Result, Star, TILE};

fn to_body<F: Form>(star: &Star) -> Body<F> {
    let vector = |lanes: [f64; 3]| lanes.map(F::Real::from_f64).into();
    Body::new(vector(star.at), vector(star.speed), F::Real::from_f64(star.mass))
}

fn to_star<F: Form>(body: &Body<F>) -> Star {
    let [at, speed] = [body.at, body.speed].map(|vector| vector.to_array().map(Scalar::to_f64));
    Star { at, speed, mass: body.mass.to_f64() }
}

pub fn with_ocl(
    context: &ocl::Context,
    variant: &KernelSource,
    stars: &[Star],
    steps: usize,
) -> Result<Vec<Star>> {
    match Choice::of(variant).ok_or("this is no variant of NBODY")? {
        Choice::Double => run_ocl::<Double>(context, stars, steps),
        Choice::Single => run_ocl::<Single>(context, stars, steps),
    }
}

fn run_ocl<F: Form>(context: &ocl::Context, stars: &[Star], steps: usize) -> Result<Vec<Star>> {
    let queue = ocl::Queue::new(context, context.devices()[0], None)?;
    let mut bodies: Vec<Body<F>> = stars.iter().map(to_body).collect();
    let buffer = || ocl::Buffer::builder().queue(queue.clone()).len(stars.len()).build();
    let (mut from, mut to) = (&buffer()?, &buffer()?);
    from.write(&bodies).enq()?;

    let (dt, tile) = (F::Real::from_f64(DT), Local::new(TILE));
    let program = typed::ocl::build::<F>(context, &NBODY)?;
    let mut kernel = program.bind(Advance { from, to, dt, tile })?;
    for _ in 0..steps {
        let launch = kernel.cmd().queue(&queue).global_work_size(stars.len());
        // SAFETY: each buffer has a body for each work-item, and so has the tile in each group.
        unsafe { launch.local_work_size(TILE).enq() }?;
        mem::swap(&mut from, &mut to);
        kernel.set(Advance { from, to, dt, tile })?;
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
    match Choice::of(variant).ok_or("this is no variant of NBODY")? {
        Choice::Double => run_opencl3::<Double>(context, stars, steps),
        Choice::Single => run_opencl3::<Single>(context, stars, steps),
    }
}

fn run_opencl3<F: Form>(context: &Context, stars: &[Star], steps: usize) -> Result<Vec<Star>> {
    let queue = CommandQueue::create_default(context, 0)?;
    let mut bodies: Vec<Body<F>> = stars.iter().map(to_body).collect();
    // SAFETY: there is no host pointer.
    let buffer =
        || unsafe { Buffer::create(context, CL_MEM_READ_WRITE, stars.len(), ptr::null_mut()) };
    let (mut first, second) = (buffer()?, buffer()?);
    // SAFETY: the write blocks, and fits the buffer.
    unsafe { queue.enqueue_write_buffer(&mut first, CL_BLOCKING, 0, &bodies, &[]) }?;
    let (mut from, mut to) = (&first, &second);

    let (dt, tile) = (F::Real::from_f64(DT), Local::new(TILE));
    let program = typed::opencl3::build::<F>(context, &NBODY)?;
    let mut kernel = program.bind(Advance { from, to, dt, tile })?;
    for _ in 0..steps {
        let mut launch = kernel.execute();
        launch.set_global_work_size(stars.len()).set_local_work_size(TILE);
        // SAFETY: each buffer has a body for each work-item, and so has the tile in each group.
        unsafe { launch.enqueue_nd_range(&queue) }?;
        mem::swap(&mut from, &mut to);
        kernel.set(Advance { from, to, dt, tile })?;
    }
    // SAFETY: the read blocks, and fits the vector.
    unsafe { queue.enqueue_read_buffer(from, CL_BLOCKING, 0, &mut bodies, &[]) }?;
    Ok(bodies.iter().map(to_star).collect())
}
