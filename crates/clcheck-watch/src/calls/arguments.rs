//! Whether an argument suits its parameter, by the rules of `clSetKernelArg`.

use clcheck_frontend::types::basic::Space;
use clcheck_frontend::{Parameter, ParameterKind, Signature};
use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::words;

use super::{Checked, images, marking, quoted, refuse};
use crate::protocol::Argument;

/// The size of `cl_mem` and `cl_sampler`. The application has this program's architecture.
const HANDLE_BYTES: u64 = size_of::<usize>() as u64;

/// An argument of a kernel that is, or may be, wrong.
#[derive(Debug)]
pub(super) struct ArgumentProblem {
    pub(super) kernel: String,
    pub(super) index: u32,
    pub(super) argument: Argument,
    pub(super) flaw: Flaw,
}

#[derive(Debug)]
pub(super) enum Flaw {
    NoParameter,
    /// It does not suit the parameter of this name and kind.
    Mismatch(String, ParameterKind),
    /// It is a handle, for a value of the same size.
    HandleAsValue(String, ParameterKind),
    /// The driver refuses it with this status, for a parameter of this kind.
    Refused(i32, Option<ParameterKind>),
}

impl Kind for ArgumentProblem {
    fn class(&self) -> (Code, Impact) {
        match self.flaw {
            Flaw::HandleAsValue(..) => (Code::ArgumentMismatch, Impact::Risk),
            Flaw::Refused(CL_MAX_SIZE_RESTRICTION_EXCEEDED, _) => {
                (Code::LimitExceeded, Impact::Breaks)
            }
            _ => (Code::ArgumentMismatch, Impact::Breaks),
        }
    }

    /// Two arguments that one line sets give two findings.
    fn subject(&self) -> Option<String> {
        Some(format!("{}[{}]", self.kernel, self.index))
    }

    fn words(&self, context: &Context) -> Words {
        let (kernel, index, given) = (quoted(&self.kernel), self.index, given(self.argument));
        let mismatch = |name, kind| {
            Words::new(format!(
                "argument {index} of kernel {kernel} is {given}, but `{name}` takes {}",
                wanted(kind)
            ))
        };
        match &self.flaw {
            Flaw::NoParameter => Words::new(format!("kernel {kernel} has no argument {index}")).help("arguments count from 0"),
            Flaw::Mismatch(name, kind) => Words { help: advice(*kind, self.argument).map(str::to_owned), ..mismatch(name, *kind) },
            Flaw::HandleAsValue(name, kind) => mismatch(name, *kind)
                .note("a handle has the parameter's size, so the kernel gets the handle itself as the value"),
            Flaw::Refused(status, kind) => {
                let words = Words::new(format!("{} refuses {given} as argument {index} of kernel {kernel}", context.device));
                match (kind, *status) {
                    (Some(ParameterKind::Value { size: Some(_) }), CL_INVALID_ARG_SIZE) => words
                        .note("the size is right; some drivers leave out the padding that ends a structure")
                        .help("fill that padding with a member, or pass the structure in a buffer"),
                    (Some(ParameterKind::Image { .. }), CL_INVALID_ARG_VALUE) => {
                        words.help("the image's flags must allow what the kernel does with it")
                    }
                    _ => words,
                }
            }
        }
    }
}

pub(super) fn check(
    kernel: &Signature,
    index: u32,
    argument: Argument,
    device: &Profile,
) -> Checked {
    let problem = |flaw| ArgumentProblem { kernel: kernel.name.clone(), index, argument, flaw };
    let Some(parameter) = kernel.parameters.get(index as usize) else {
        let label = format!("it has {}", words::count(kernel.parameters.len(), "parameter"));
        return refuse(
            CL_INVALID_ARG_INDEX,
            marking(problem(Flaw::NoParameter), &kernel.site, label),
        );
    };
    let Some(status) = error_code(parameter.kind, argument, device) else { return Ok(()) };
    let problem = problem(Flaw::Mismatch(parameter.name.clone(), parameter.kind));
    refuse(status, marking_parameter(problem, index, parameter))
}

/// An object's handle has the size of a `ulong`, so no device can tell that it is misplaced.
pub(super) fn doubt(kernel: &Signature, index: u32, argument: Argument) -> Option<Problem> {
    let parameter = kernel.parameters.get(index as usize)?;
    if parameter.kind != (ParameterKind::Value { size: Some(HANDLE_BYTES) }) || !is_object(argument)
    {
        return None;
    }
    let flaw = Flaw::HandleAsValue(parameter.name.clone(), parameter.kind);
    Some(marking_parameter(
        ArgumentProblem { kernel: kernel.name.clone(), index, argument, flaw },
        index,
        parameter,
    ))
}

fn is_object(argument: Argument) -> bool {
    matches!(
        argument,
        Argument::Buffer { .. } | Argument::Image { .. } | Argument::Sampler | Argument::Pipe
    )
}

/// The size that the application gave with an argument.
fn size_of_argument(argument: Argument) -> u64 {
    match argument {
        Argument::Size { bytes } | Argument::Value { bytes, .. } => bytes,
        _ => HANDLE_BYTES,
    }
}

/// The error code for an argument that does not suit a parameter.
fn error_code(kind: ParameterKind, argument: Argument, device: &Profile) -> Option<i32> {
    use {Argument as Given, ParameterKind as Wanted};
    let size = size_of_argument(argument);
    match (kind, argument) {
        (Wanted::Unknown, _) | (_, Given::Unset | Given::Unknown) => None,
        (Wanted::Pointer { space: Space::Local, .. }, Given::Size { bytes }) => {
            let needs_some = device.version.is_some_and(|own| own < Version::V3_1);
            (bytes == 0 && needs_some).then_some(CL_INVALID_ARG_SIZE)
        }
        (Wanted::Pointer { space: Space::Local, .. }, _) => Some(CL_INVALID_ARG_VALUE),
        (Wanted::Pointer { .. }, Given::Svm) => None,
        (_, Given::Svm) => Some(CL_INVALID_ARG_VALUE),
        (Wanted::Value { .. }, Given::Size { .. }) => Some(CL_INVALID_ARG_VALUE),
        (Wanted::Value { size: wanted }, _) => (wanted? != size).then_some(CL_INVALID_ARG_SIZE),
        _ if size != HANDLE_BYTES => Some(CL_INVALID_ARG_SIZE),
        // A null buffer is given as a null pointer, or as a pointer to a null handle.
        (
            Wanted::Pointer { .. },
            Given::Buffer { .. } | Given::Size { .. } | Given::Value { is_zero: true, .. },
        )
        | (Wanted::Sampler, Given::Sampler)
        | (Wanted::Pipe, Given::Pipe) => None,
        (Wanted::Image { image, .. }, Given::Image { kind }) if images::kind_of(image) == kind => {
            None
        }
        (Wanted::Sampler, _) => Some(CL_INVALID_SAMPLER),
        _ => Some(CL_INVALID_MEM_OBJECT),
    }
}

pub(super) fn marking_parameter(
    problem: impl Into<Problem>,
    index: u32,
    parameter: &Parameter,
) -> Problem {
    marking(problem, &parameter.site, format!("parameter {index} is `{}`", parameter.written_type))
}

fn bytes(count: u64) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}

fn given(argument: Argument) -> String {
    match argument {
        Argument::Size { bytes: count } => format!("a size of {} with no value", bytes(count)),
        Argument::Value { bytes: count, .. } => format!("a value of {}", bytes(count)),
        Argument::Buffer { .. } => "a buffer".into(),
        Argument::Image { kind } => images::noun(kind).into(),
        Argument::Sampler => "a sampler".into(),
        Argument::Pipe => "a pipe".into(),
        Argument::Svm => "a pointer to shared virtual memory".into(),
        Argument::Unset | Argument::Unknown => "an unknown object".into(),
    }
}

fn wanted(kind: ParameterKind) -> String {
    match kind {
        ParameterKind::Value { size: Some(size) } => format!("a value of {}", bytes(size)),
        ParameterKind::Value { size: None } | ParameterKind::Unknown => "a value".into(),
        ParameterKind::Pointer { space: Space::Local, .. } => {
            "a positive size of local memory".into()
        }
        ParameterKind::Pointer { .. } => "a buffer".into(),
        ParameterKind::Image { image, .. } => images::noun(images::kind_of(image)).into(),
        ParameterKind::Sampler => "a sampler".into(),
        ParameterKind::Pipe => "a pipe".into(),
    }
}

fn advice(kind: ParameterKind, argument: Argument) -> Option<&'static str> {
    use {Argument as Given, ParameterKind as Wanted};
    Some(match (kind, argument) {
        (Wanted::Pointer { space: Space::Local, .. }, Given::Size { .. }) => {
            "ask for at least one byte, even if the kernel uses none"
        }
        (Wanted::Pointer { space: Space::Local, .. }, _) => {
            "pass only a size: `arg_local` in ocl, `set_arg_local_buffer` in opencl3, a null value in C"
        }
        (Wanted::Value { size: Some(size) }, Given::Value { bytes, .. })
            if size.checked_mul(3) == bytes.checked_mul(4) =>
        {
            "a vector of three takes the room of four, and a structure ends with its padding"
        }
        (Wanted::Value { size: Some(4) }, Given::Value { bytes: 8, .. }) => {
            "pass a 32-bit type: `usize`, `i64` and `f64` have 8 bytes"
        }
        (Wanted::Value { .. }, Given::Value { .. }) => "pass a type with the parameter's size",
        (Wanted::Image { .. }, Given::Image { .. }) => return None,
        _ => "check that the arguments are in the kernel's order, and that none is left out",
    })
}
