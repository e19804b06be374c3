//! Plays a scenario through `ocl`.

use ocl::core::{self, ArgVal};
use ocl::enums::MemObjectType;
use ocl::enums::{AddressingMode, FilterMode, ImageChannelDataType, ImageChannelOrder};
use ocl::{Buffer, Context, Image, Program, Queue, Sampler};

use crate::scenario::{Argument, Outcome, Scenario};

/// It goes by `ocl::core` for the kernel, as the builder refuses some mistakes before OpenCL can.
pub fn play(scenario: &Scenario) -> Outcome {
    let context = Context::builder().build()?;
    let queue = Queue::new(&context, context.devices()[0], None)?;
    let mut builder = Program::builder();
    let program = builder.src(scenario.source).cmplr_opt(scenario.options).build(&context)?;
    let kernel = core::create_kernel(&program, scenario.kernel)?;

    // The objects must outlive the launch.
    let (mut buffers, mut images, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
    for (index, argument) in (0..).zip(&scenario.arguments) {
        let value = match argument {
            Argument::Skipped => continue,
            Argument::Int(value) => ArgVal::scalar(value),
            Argument::Long(value) => ArgVal::scalar(value),
            Argument::Local(bytes) => ArgVal::local::<u8>(bytes),
            Argument::Buffer(length) => {
                let zeros = vec![0; *length];
                let builder = Buffer::<i32>::builder().context(&context).len(*length);
                buffers.push(builder.copy_host_slice(&zeros).build()?);
                ArgVal::mem(&buffers[buffers.len() - 1])
            }
            Argument::FreshBuffer(length) => {
                buffers.push(Buffer::builder().context(&context).len(*length).build()?);
                ArgVal::mem(&buffers[buffers.len() - 1])
            }
            Argument::Image { width, channels } => {
                images.push(image(&context, *width, *channels)?);
                ArgVal::mem(&images[images.len() - 1])
            }
            Argument::Sampler => {
                let (addressing, filter) = (AddressingMode::Clamp, FilterMode::Nearest);
                samplers.push(Sampler::new(&context, false, addressing, filter)?);
                ArgVal::sampler(&samplers[samplers.len() - 1])
            }
        };
        core::set_kernel_arg(&kernel, index, value)?;
    }

    let (global, local) = ([scenario.global, 1, 1], scenario.local.map(|size| [size, 1, 1]));
    let (wait, event) = (None::<core::Event>, None::<&mut core::Event>);
    // SAFETY: a kernel that goes astray is what some scenarios are for.
    unsafe { core::enqueue_kernel(&queue, &kernel, 1, None, &global, local, wait, event)? };
    Ok(queue.finish()?)
}

fn image(context: &Context, width: usize, channels: u8) -> ocl::Result<Image<u8>> {
    let order = if channels == 3 { ImageChannelOrder::Rgb } else { ImageChannelOrder::Rgba };
    let builder = Image::builder().context(context).image_type(MemObjectType::Image2d);
    let builder = builder.channel_order(order).channel_data_type(ImageChannelDataType::UnormInt8);
    builder.dims((width, 1)).build()
}
