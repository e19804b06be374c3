//! An ordinary use of `ocl`, with three mistakes that its tests do not show.
//!
//! `cargo test` passes on PoCL. `cargo clcheck test --as apple-m4-pro --sanitize` shows that it
//! assumes `double` and work-groups of 512, and that it reads past the end of a buffer.

use std::sync::LazyLock;

use ocl::{Device, Platform, ProQue};

const GROUP_SIZE: usize = 512;

/// The device that runs the largest work-groups. PoCL crashes if two threads look for it at once.
static DEVICE: LazyLock<Option<(Platform, Device)>> = LazyLock::new(|| {
    let devices = Platform::list().into_iter().flat_map(|platform| {
        Device::list_all(platform).into_iter().flatten().map(move |device| (platform, device))
    });
    devices.max_by_key(|(_, device)| device.max_wg_size().unwrap_or(0))
});

fn open(source: String, length: usize) -> ocl::Result<ProQue> {
    let (platform, device) = DEVICE.ok_or("there is no OpenCL device")?;
    ProQue::builder().platform(platform).device(device).src(source).dims(length).build()
}

/// The mean of each run of `width` values.
pub fn means(values: &[f32], width: usize) -> ocl::Result<Vec<f32>> {
    let source = format!(
        "kernel void means(global const float *values, global float *means) {{
            size_t run = get_global_id(0);
            double sum = 0;
            for (int i = 0; i < {width}; i++) sum += values[run * {width} + i];
            means[run] = sum / {width};
        }}"
    );
    let mut means = vec![0.0; values.len() / width];
    let queue = open(source, means.len())?;
    let input = queue.buffer_builder().len(values.len()).copy_host_slice(values).build()?;
    let output = queue.create_buffer::<f32>()?;
    let kernel = queue.kernel_builder("means").arg(&input).arg(&output).build()?;
    // SAFETY: each work-item reads one whole run and writes one mean.
    unsafe { kernel.enq() }?;
    output.read(&mut means).enq()?;
    Ok(means)
}

/// The squares of the numbers below `count`, which must be a multiple of 512.
pub fn squares(count: usize) -> ocl::Result<Vec<u32>> {
    let source = "kernel void squares(global uint *squares) {
        uint number = get_global_id(0);
        squares[number] = number * number;
    }";
    let queue = open(source.to_owned(), count)?;
    let output = queue.create_buffer::<u32>()?;
    let kernel = queue.kernel_builder("squares").arg(&output).build()?;
    // SAFETY: the buffer has one element for each work-item.
    unsafe { kernel.cmd().local_work_size(GROUP_SIZE).enq() }?;
    let mut squares = vec![0; count];
    output.read(&mut squares).enq()?;
    Ok(squares)
}

/// Each value, doubled. The launch is rounded up to a multiple of 64.
pub fn doubled(values: &[f32]) -> ocl::Result<Vec<f32>> {
    let source = "kernel void doubled(global const float *in, global float *out, uint n) {
        float value = in[get_global_id(0)];
        if (get_global_id(0) < n) out[get_global_id(0)] = 2 * value;
    }";
    let queue = open(source.to_owned(), values.len())?;
    let input = queue.buffer_builder().copy_host_slice(values).build()?;
    let (output, count) = (queue.create_buffer::<f32>()?, values.len() as u32);
    let kernel = queue.kernel_builder("doubled").arg(&input).arg(&output).arg(count).build()?;
    let launch = kernel.cmd().global_work_size(values.len().next_multiple_of(64));
    // SAFETY: it is not safe, since the kernel reads before it compares the id with the count.
    unsafe { launch.enq()? };
    let mut doubled = vec![0.0; values.len()];
    output.read(&mut doubled).enq()?;
    Ok(doubled)
}

#[test]
fn each_value_is_doubled() {
    assert_eq!(doubled(&[1.5; 1023]).unwrap(), [3.0; 1023]);
}

#[test]
fn each_run_has_its_mean() {
    assert_eq!(means(&[1.0, 3.0, 10.0, 20.0], 2).unwrap(), [2.0, 15.0]);
}

#[test]
fn each_number_has_its_square() {
    assert_eq!(squares(1024).unwrap()[1000], 1_000_000);
}
