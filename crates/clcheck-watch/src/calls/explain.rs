//! The problems of calls that a driver refused, although the specification does not make it.

use clcheck_frontend::Outline;
use clcheck_opencl::*;
use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::words;

use super::arguments::{ArgumentProblem, Flaw, marking_parameter};
use super::launch::{Launch, shape};
use super::{Program, formats, images, marking, quoted, signature, with_status};
use crate::protocol::Call;

/// A program with more kernels than this does not have them listed.
const MOST_NAMES: usize = 8;

#[derive(Debug)]
enum Refused {
    /// The program has no kernel of this name.
    Kernel(String, Hint),
    /// With the code and the advice for the driver's status.
    Launch {
        kernel: String,
        global: Vec<u64>,
        local: Vec<u64>,
        cause: (Code, &'static str),
    },
    Buffer(u64),
    ImageSize(u32),
    /// With whether the driver named the format as its reason.
    ImageFormat(u32, formats::Format, bool),
}

/// Why a kernel may be missing.
#[derive(Debug)]
enum Hint {
    /// The analysis does see it.
    OtherBranch,
    Hidden,
    Nearest(String),
    /// The program has only these.
    Among(Vec<String>),
}

impl Kind for Refused {
    fn class(&self) -> (Code, Impact) {
        let code = match self {
            Self::Kernel(..) => Code::UnknownKernel,
            Self::Launch { cause: (code, _), .. } => *code,
            Self::Buffer(_) | Self::ImageSize(_) => Code::LimitExceeded,
            Self::ImageFormat(..) => Code::ImageFormat,
        };
        (code, Impact::Breaks)
    }

    fn subject(&self) -> Option<String> {
        match self {
            Self::Kernel(name, _) => Some(name.clone()),
            Self::ImageFormat(_, format, _) => Some(formats::name(*format)),
            _ => None,
        }
    }

    fn words(&self, context: &Context) -> Words {
        let device = context.device;
        match self {
            Self::Kernel(name, hint) => {
                let words = Words::new(format!("the program has no kernel {}", quoted(name)));
                match hint {
                    Hint::OtherBranch => {
                        words.note("the driver's compiler may have taken other branches")
                    }
                    Hint::Hidden => words.help("ask for it only where the program has it"),
                    Hint::Nearest(own) => words.help(format!("did you mean `{own}`?")),
                    Hint::Among(names) if names.is_empty() => words,
                    Hint::Among(names) => words.note(format!(
                        "it has {}",
                        words::list(names.iter().map(|own| quoted(own)), "and")
                    )),
                }
            }
            Self::Launch { kernel, global, local, cause: (_, advice) } => {
                let part = |lead, sizes: &[u64]| {
                    if sizes.is_empty() {
                        String::new()
                    } else {
                        format!(" {lead} {}", shape(sizes))
                    }
                };
                let (global, local) =
                    (part("with a global size of", global), part("in work-groups of", local));
                Words::new(format!(
                    "{device} refuses to launch kernel {}{global}{local}",
                    quoted(kernel)
                ))
                .help(*advice)
            }
            Self::Buffer(bytes) => Words::new(format!("{device} cannot allocate {bytes} bytes")),
            Self::ImageSize(kind) => {
                Words::new(format!("{device} cannot make {} of this size", images::noun(*kind)))
            }
            Self::ImageFormat(kind, format, is_named) => {
                let (image, name) = (images::noun(*kind), formats::name(*format));
                let message = match is_named {
                    true => {
                        format!("{device} lacks the format {name} for {image} with these flags")
                    }
                    false => format!("{device} refuses {image} in the format {name}"),
                };
                Words::new(message).notes(formats::broken_order_rule(*format)).help(formats::ADVICE)
            }
        }
    }
}

/// The problem of a call that a driver refused with `status`, although [`judge`](super::judge)
/// found none. `None` if no code fits that error.
pub fn explain(call: &Call, program: Option<&Program>, status: i32) -> Option<Problem> {
    let problem = match call {
        Call::CreateKernel { kernel } if status == CL_INVALID_KERNEL_NAME => {
            unknown_kernel(&kernel.name, program)
        }
        Call::SetArgument { kernel, index, argument } if is_about_argument(status) => {
            let parameter =
                signature(program, kernel).and_then(|own| own.parameters.get(*index as usize));
            let flaw = Flaw::Refused(status, parameter.map(|own| own.kind));
            let problem = ArgumentProblem {
                kernel: kernel.name.clone(),
                index: *index,
                argument: *argument,
                flaw,
            };
            match parameter {
                Some(parameter) => marking_parameter(problem, *index, parameter),
                None => problem.into(),
            }
        }
        Call::Launch { kernel, arguments, global, local, .. } => {
            let sizes = local.clone().unwrap_or_default();
            let divides = global
                .iter()
                .zip(&sizes)
                .all(|(global, local)| global.checked_rem(*local) == Some(0));
            let cause = cause_of_refused_launch(status, divides)?;
            let refused = Refused::Launch {
                kernel: kernel.name.clone(),
                global: global.clone(),
                local: sizes,
                cause,
            };
            Launch::new(kernel, program, arguments, global, local.as_deref()).marked(refused.into())
        }
        Call::Buffer { bytes, .. }
            if status == CL_INVALID_BUFFER_SIZE || is_out_of_memory(status) =>
        {
            Refused::Buffer(*bytes).into()
        }
        Call::Image { kind, order, channel_type, .. } => Problem::from(match status {
            _ if status == CL_INVALID_IMAGE_SIZE || is_out_of_memory(status) => {
                Refused::ImageSize(*kind)
            }
            CL_IMAGE_FORMAT_NOT_SUPPORTED | CL_INVALID_IMAGE_FORMAT_DESCRIPTOR => {
                Refused::ImageFormat(*kind, (*order, *channel_type), true)
            }
            // PoCL gives this code for every image that it cannot make.
            CL_INVALID_OPERATION => Refused::ImageFormat(*kind, (*order, *channel_type), false),
            _ => return None,
        }),
        _ => return None,
    };
    Some(with_status(problem, status, true))
}

fn is_out_of_memory(status: i32) -> bool {
    matches!(status, CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY)
}

fn is_about_argument(status: i32) -> bool {
    matches!(
        status,
        CL_INVALID_ARG_INDEX
            | CL_INVALID_ARG_VALUE
            | CL_INVALID_ARG_SIZE
            | CL_INVALID_MEM_OBJECT
            | CL_INVALID_SAMPLER
            | CL_INVALID_DEVICE_QUEUE
            | CL_MAX_SIZE_RESTRICTION_EXCEEDED
    )
}

fn unknown_kernel(name: &str, program: Option<&Program>) -> Problem {
    let problem = |hint| Problem::from(Refused::Kernel(name.to_owned(), hint));
    let judgements = program.iter().flat_map(|program| &program.judgements);
    let outlines: Vec<&Outline> = judgements.map(|judgement| &*judgement.outline).collect();
    let kernels = || outlines.iter().flat_map(|outline| &outline.kernels);
    let names = || kernels().map(|(name, _)| name.as_str());
    if let Some((_, site)) = kernels().find(|(own, _)| own == name) {
        return marking(problem(Hint::OtherBranch), site, "the driver does not see this kernel");
    }
    let mut hidden = outlines.iter().flat_map(|outline| &outline.hidden_kernels);
    if let Some((_, guard)) = hidden.find(|(own, _)| own == name) {
        return marking(
            problem(Hint::Hidden),
            &Some(guard.clone()).into(),
            "this condition hides it",
        );
    }
    let nearest = words::closest(name, names());
    if let Some((own, site)) = kernels().find(|(own, _)| Some(own.as_str()) == nearest) {
        return marking(problem(Hint::Nearest(own.clone())), site, "the nearest name");
    }
    let are_few = names().count() <= MOST_NAMES;
    problem(Hint::Among(names().filter(|_| are_few).map(str::to_owned).collect()))
}

/// `divides` says that the work-group size, if one is given, divides the global size.
fn cause_of_refused_launch(status: i32, divides: bool) -> Option<(Code, &'static str)> {
    Some(match status {
        CL_INVALID_KERNEL_ARGS => {
            (Code::ArgumentMismatch, "set every argument, and keep its object alive")
        }
        CL_MISALIGNED_SUB_BUFFER_OFFSET => (
            Code::ArgumentMismatch,
            "start each sub-buffer at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN",
        ),
        CL_INVALID_WORK_GROUP_SIZE if !divides => {
            (Code::InvalidLaunch, "round the global size up to a multiple of the work-group's")
        }
        CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE => (
            Code::InvalidLaunch,
            "keep within CL_KERNEL_WORK_GROUP_SIZE, and to the kernel's required size if it has one",
        ),
        CL_INVALID_WORK_DIMENSION => (Code::InvalidLaunch, "use 1, 2 or 3 dimensions"),
        CL_INVALID_GLOBAL_WORK_SIZE | CL_INVALID_GLOBAL_OFFSET => {
            (Code::InvalidLaunch, "check the global size and its offset")
        }
        CL_IMAGE_FORMAT_NOT_SUPPORTED => (Code::ImageFormat, formats::ADVICE),
        CL_INVALID_IMAGE_SIZE => (Code::LimitExceeded, "use smaller images"),
        _ if is_out_of_memory(status) => (
            Code::LimitExceeded,
            "try less memory or smaller work-groups; an earlier kernel's fault can cause this too",
        ),
        _ => return None,
    })
}
