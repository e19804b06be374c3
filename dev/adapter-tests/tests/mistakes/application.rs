//! A right application, into which each test puts one mistake.

use clcheck::typed::{self, Local, mirrored};
use clcheck::{KernelSource, cl_kernel};
use kernels::shade::{Body, Double, Shade, Single};

const SHADE: KernelSource = cl_kernel! {
    source: include_str!("shade.cl"),
    variants: {
        double: { options: "-D REAL=double", requires: [cl_khr_fp64] },
        single: { options: "-D REAL=float" },
    },
};

mod kernels {
    clcheck::bindings!();
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct MyBody {
    at: [f32; 4],
    speed: [f32; 4],
    kinds: [u32; 4],
}

unsafe impl ocl::OclPrm for MyBody {}
clcheck::assert_layout!(MyBody, Body { at, speed, kinds });

pub fn shade(
    context: &ocl::Context,
    out: ocl::Buffer<f32>,
    bodies: ocl::Buffer<MyBody>,
) -> ocl::Result<()> {
    let program = typed::ocl::build::<Single>(context, &SHADE)?;
    let (bodies, tile) = (mirrored(&bodies), Local::new(8));
    let arguments = Shade::<Single> { out: &out, bodies, stride: 4, tile };
    let kernel = program.bind(arguments)?;
    unsafe { kernel.enq() }
}

pub fn shade_finely(
    context: &opencl3::context::Context,
    fine: &opencl3::memory::Buffer<f64>,
) -> Result<(), typed::Error> {
    let program = typed::opencl3::build::<Double>(context, &SHADE)?;
    let (bodies, tile) = (&typed::Null, Local::new(8));
    program.bind(Shade { out: fine, bodies, stride: 1, tile }).map(drop)
}
