//! Findings for calls that a driver refused, although the specification does not make it.

use clcheck_device::error_name;
use clcheck_frontend::{Outline, ParameterKind};
use clcheck_judge::Finding;
use clcheck_program::Code;
use clcheck_text::words;

use super::launch::{Launch, shape};
use super::{
    Device, Program, arguments, error, formats, images, marking, quoted, signature, status,
};
use crate::protocol::{Argument, Call, KernelName};

/// A program with more kernels than this does not have them listed.
const MOST_NAMES: usize = 8;

/// The finding for a call that a driver refused with `status`, although [`judge`](super::judge)
/// had no objection. `None` if no code fits that error.
pub fn explain(
    call: &Call,
    program: Option<&Program>,
    device: &Device,
    status: i32,
) -> Option<Finding> {
    let finding = match call {
        Call::CreateKernel { kernel } if status == status::INVALID_KERNEL_NAME => {
            unknown_kernel(&kernel.name, program)
        }
        Call::CreateKernel { .. } | Call::Svm { .. } => return None,
        Call::SetArgument { kernel, index, argument } => {
            refused_argument(kernel, (*index, *argument), program, device, status)?
        }
        Call::Launch { kernel, arguments, global, local, .. } => {
            let finding = refused_launch(&kernel.name, (global, local.as_deref()), device, status)?;
            Launch::new(kernel, program, arguments, global, local.as_deref()).marked(finding)
        }
        Call::Buffer { bytes, .. } => {
            if status != status::INVALID_BUFFER_SIZE && !is_out_of_memory(status) {
                return None;
            }
            error(Code::LimitExceeded, format!("{} cannot allocate {bytes} bytes", device.title))
        }
        Call::Image { kind, order, channel_type, .. } => {
            refused_image(*kind, (*order, *channel_type), device, status)?
        }
    };
    Some(finding.note(format!("the driver returned {}", error_name(status))))
}

fn is_out_of_memory(status: i32) -> bool {
    matches!(
        status,
        status::MEM_OBJECT_ALLOCATION_FAILURE
            | status::OUT_OF_RESOURCES
            | status::OUT_OF_HOST_MEMORY
    )
}

fn unknown_kernel(name: &str, program: Option<&Program>) -> Finding {
    let message = format!("the program has no kernel {}", quoted(name));
    let finding = error(Code::UnknownKernel, message).about(words::shorten(name, 80));
    let judgements = program.iter().flat_map(|program| &program.judgements);
    let outlines: Vec<&Outline> = judgements.map(|judgement| &*judgement.outline).collect();
    let kernels = || outlines.iter().flat_map(|outline| &outline.kernels);
    let names = || kernels().map(|(name, _)| name.as_str());
    if let Some((_, site)) = kernels().find(|(own, _)| own == name) {
        let finding = finding.note("the driver's compiler may have taken other branches");
        return marking(finding, site, "the driver does not see this kernel");
    }
    let mut hidden = outlines.iter().flat_map(|outline| &outline.hidden_kernels);
    if let Some((_, guard)) = hidden.find(|(own, _)| own == name) {
        let mut finding = finding.help("ask for it only where the program has it");
        finding.site.add_note(Some(guard.clone()), "this condition hides it");
        return finding;
    }
    let nearest = words::closest(name, names());
    if let Some((own, site)) = kernels().find(|(own, _)| Some(own.as_str()) == nearest) {
        return marking(finding, site, "the nearest name").help(format!("did you mean `{own}`?"));
    }
    if (1..=MOST_NAMES).contains(&names().count()) {
        return finding.note(format!("it has {}", words::list(names().map(quoted), "and")));
    }
    finding
}

fn refused_argument(
    kernel: &KernelName,
    (index, argument): (u32, Argument),
    program: Option<&Program>,
    device: &Device,
    status: i32,
) -> Option<Finding> {
    let code = match status {
        status::INVALID_ARG_INDEX
        | status::INVALID_ARG_VALUE
        | status::INVALID_ARG_SIZE
        | status::INVALID_MEM_OBJECT
        | status::INVALID_SAMPLER
        | status::INVALID_DEVICE_QUEUE => Code::ArgumentMismatch,
        status::MAX_SIZE_RESTRICTION_EXCEEDED => Code::LimitExceeded,
        _ => return None,
    };
    let (given, name) = (arguments::given(argument), quoted(&kernel.name));
    let message = format!("{} refuses {given} as argument {index} of kernel {name}", device.title);
    let finding = error(code, message).about(arguments::subject(&kernel.name, index));
    let parameter = signature(program, kernel).and_then(|own| own.parameters.get(index as usize));
    let Some(parameter) = parameter else { return Some(finding) };
    let finding = arguments::marking_parameter(finding, index, parameter);
    Some(match (parameter.kind, status) {
        (ParameterKind::Value { size: Some(_) }, status::INVALID_ARG_SIZE) => finding
            .note("the size is right; some drivers leave out the padding that ends a structure")
            .help("fill that padding with a member, or pass the structure in a buffer"),
        (ParameterKind::Image { .. }, status::INVALID_ARG_VALUE) => {
            finding.help("the image's flags must allow what the kernel does with it")
        }
        _ => finding,
    })
}

fn refused_launch(
    kernel: &str,
    (global, local): (&[u64], Option<&[u64]>),
    device: &Device,
    status: i32,
) -> Option<Finding> {
    let divides = |local: &[u64]| {
        global.iter().zip(local).all(|(global, local)| global.checked_rem(*local) == Some(0))
    };
    let (code, help) = match status {
        status::INVALID_KERNEL_ARGS => {
            (Code::ArgumentMismatch, "set every argument, and keep its object alive")
        }
        status::MISALIGNED_SUB_BUFFER_OFFSET => (
            Code::ArgumentMismatch,
            "start each sub-buffer at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN",
        ),
        status::INVALID_WORK_GROUP_SIZE if local.is_some_and(|local| !divides(local)) => {
            (Code::InvalidLaunch, "round the global size up to a multiple of the work-group's")
        }
        status::INVALID_WORK_GROUP_SIZE | status::INVALID_WORK_ITEM_SIZE => (
            Code::InvalidLaunch,
            "keep within CL_KERNEL_WORK_GROUP_SIZE, and to the kernel's required size if it has one",
        ),
        status::INVALID_WORK_DIMENSION => (Code::InvalidLaunch, "use 1, 2 or 3 dimensions"),
        status::INVALID_GLOBAL_WORK_SIZE | status::INVALID_GLOBAL_OFFSET => {
            (Code::InvalidLaunch, "check the global size and its offset")
        }
        status::IMAGE_FORMAT_NOT_SUPPORTED => (Code::ImageFormat, formats::ADVICE),
        status::INVALID_IMAGE_SIZE => (Code::LimitExceeded, "use smaller images"),
        _ if is_out_of_memory(status) => (
            Code::LimitExceeded,
            "try less memory or smaller work-groups; an earlier kernel's fault can cause this too",
        ),
        _ => return None,
    };
    let mut message = format!("{} refuses to launch kernel {}", device.title, quoted(kernel));
    if !global.is_empty() {
        message += &format!(" with a global size of {}", shape(global));
    }
    if let Some(local) = local.filter(|local| !local.is_empty()) {
        message += &format!(" in work-groups of {}", shape(local));
    }
    Some(error(code, message).help(help))
}

fn refused_image(
    kind: u32,
    format: formats::Format,
    device: &Device,
    status: i32,
) -> Option<Finding> {
    let (title, image, name) = (device.title, images::noun(kind), formats::name(format));
    if status == status::INVALID_IMAGE_SIZE || is_out_of_memory(status) {
        return Some(error(
            Code::LimitExceeded,
            format!("{title} cannot make {image} of this size"),
        ));
    }
    let message = match status {
        status::IMAGE_FORMAT_NOT_SUPPORTED | status::INVALID_IMAGE_FORMAT_DESCRIPTOR => {
            format!("{title} lacks the format {name} for {image} with these flags")
        }
        // PoCL gives this code for every image that it cannot make.
        status::INVALID_OPERATION => format!("{title} refuses {image} in the format {name}"),
        _ => return None,
    };
    let mut finding = error(Code::ImageFormat, message).about(name).help(formats::ADVICE);
    finding.notes.extend(formats::broken_order_rule(format).map(str::to_owned));
    Some(finding)
}
