//! A moving average through `ocl`, with a radius that is chosen at run time.

use clcheck::{KernelSource, cl_kernel};
use ocl::{ProQue, Program};

const SMOOTH: KernelSource = cl_kernel! {
    include_dirs: ["kernels/include"],
    source: concat!(include_str!("../kernels/sum.cl"), include_str!("../kernels/smooth.cl")),
    sample_prelude: "#define RADIUS 1",
};

fn source_for(radius: u32) -> String {
    format!("#define RADIUS {radius}\n{}", SMOOTH.source())
}

fn smooth(values: &[i32], radius: u32) -> ocl::Result<Vec<i32>> {
    let mut program = Program::builder();
    program.src(source_for(radius)).cmplr_opt(SMOOTH.options());
    let queue = ProQue::builder().prog_bldr(program).dims(values.len()).build()?;
    let (input, output) =
        (queue.buffer_builder().copy_host_slice(values).build()?, queue.create_buffer::<i32>()?);
    let kernel = queue.kernel_builder("smooth").arg(&input).arg(&output).build()?;
    // SAFETY: both buffers have one element for each work-item.
    unsafe { kernel.enq() }?;
    let mut smoothed = vec![0; values.len()];
    output.read(&mut smoothed).enq()?;
    Ok(smoothed)
}

fn main() -> ocl::Result<()> {
    println!("{:?}", smooth(&[0, 0, 30, 0, 0], 1)?);
    Ok(())
}

#[test]
fn a_spike_is_spread_over_the_window() {
    assert_eq!(smooth(&[0, 0, 30, 0, 0], 1).unwrap(), [0, 10, 10, 10, 0]);
    assert_eq!(smooth(&[0, 0, 30, 0, 0], 2).unwrap(), [6; 5]);
}

/// The sample covers one radius; a test can check the very string that the application builds.
#[test]
fn other_radii_build_on_every_target() {
    clcheck::assert_ok(&clcheck::Program::new("smooth", source_for(64)));
}
