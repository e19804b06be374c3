//! What a run left unchecked, and the words for it.

use clcheck_judge::{Finding, Level};
use clcheck_program::Code;
use clcheck_text::words;

use crate::protocol::Unseen;

/// A part of a run that was not checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// A process of this name used a driver without the layer.
    Unwatched(String),
    /// A process lost its connection, for this reason.
    Disconnected(String),
    /// The layer passed something on unchecked.
    Unseen(Unseen),
    /// Under `--sanitize`, a process used this device, which is not Oclgrind.
    NotSanitized(String),
    /// A process used this device, which clcheck's own listing lacks.
    UnlistedDevice(String),
    /// A process did not find the one device that it was to see.
    DeviceMissing,
    /// A call was refused after the command's end, in a process whose status is unknown.
    LateRefusal,
    /// A process that uses OpenCL was still running when clcheck stopped waiting.
    StillUsesOpenCl,
    /// Processes of these names outlived the command, and had not used OpenCL.
    LeftRunning(Vec<String>),
    /// Processes of these names could not be stopped.
    NotStopped(Vec<String>),
    /// The command built no program.
    NoProgram(IdleCause),
    /// The command built programs, but none from source.
    NoSource,
    /// The command asked for a GPU and found none, but built programs.
    NoGpu,
    /// The command failed in this way, for a cause that a finding gives.
    EndedEarly(String),
    /// Calls of one kind gave too many different findings.
    TooManyFindings,
}

/// The likely reason why a command built no program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum IdleCause {
    /// The machine has no device, for this reason.
    NoDevice(String),
    AskedForGpu,
    /// The command may have listed all devices, and looked for a GPU among them.
    MachineLacksGpu,
    Unknown,
}

/// How a gap is shown.
pub(super) enum Shown {
    /// `cannot-check` always gives status 2, and `not-analysed` under `--as` and `--sanitize`.
    Finding(Box<Finding>),
    Notice(String),
}

const TRY_AS: &str =
    "to give it a GPU, use `--as` with one of the devices that `cargo clcheck profiles` lists";

impl Gap {
    pub(super) fn describe(&self, command: &str) -> Shown {
        let not_analysed = |message| Finding::new(Code::NotAnalysed, Level::Warning, message);
        let names = |names: &[String]| {
            words::list(words::distinct(names).iter().map(|name| format!("`{name}`")), "and")
        };
        let unchecked = |what| not_analysed(format!("{what} was not checked"));
        let finding = match self {
            Self::Unwatched(name) => not_analysed(format!("the process `{name}` was not watched"))
                .note("it loaded an OpenCL driver without clcheck's layer")
                .help("pass `OPENCL_LAYERS` on to it, and let it use the system's loader"),
            Self::Disconnected(reason) => {
                Finding::cannot_check(format!("a process was not watched: {reason}"))
            }
            Self::Unseen(Unseen::Build) => unchecked("a build")
                .note("its devices, headers or parts were made where clcheck could not see"),
            Self::Unseen(Unseen::Launch) => unchecked("a launch")
                .note("its kernel or queue was made where clcheck could not see"),
            Self::Unseen(Unseen::Allocation) => {
                unchecked("an allocation").note("the driver did not name its context's devices")
            }
            Self::Unseen(Unseen::Panic) => {
                Finding::cannot_check("a call failed because of a bug in clcheck's layer")
                    .note("the application got CL_OUT_OF_HOST_MEMORY")
            }
            Self::Unseen(Unseen::ClosedFiles) => {
                not_analysed("the sanitizer's reports on a process may be lost".into())
                    .note("the process closed files that it had not opened, perhaps Oclgrind's log")
            }
            Self::Unseen(Unseen::CommandBuffers) => {
                return Shown::Notice(format!(
                    "`{command}` may use command buffers, whose launches are not checked"
                ));
            }
            Self::NotSanitized(device) => {
                not_analysed(format!("a process used {device}, where nothing is sanitized"))
                    .help("pass `OCL_ICD_VENDORS` on to it unchanged")
            }
            Self::UnlistedDevice(device) => {
                return Shown::Notice(format!(
                    "{device} is not among the devices that clcheck finds, so only its driver \
                     checked its limits and capabilities"
                ));
            }
            Self::DeviceMissing => {
                Finding::cannot_check(format!("`{command}` did not find the device of this run"))
                    .note("it may choose its own drivers, as by setting OCL_ICD_VENDORS")
                    .help("give clcheck the same environment, or choose a device with `--device`")
            }
            Self::LateRefusal => {
                not_analysed(format!("a call was refused after `{command}` had ended"))
                    .note("whether the process that made it went on to succeed is not known")
                    .help("make the command wait for that process")
            }
            Self::StillUsesOpenCl => {
                Finding::cannot_check(format!("`{command}` left a process that uses OpenCL"))
                    .note("clcheck stopped waiting, so the rest of its calls are not watched")
                    .help("make the command wait for it, or wait longer with `--timeout`")
            }
            Self::LeftRunning(left) => {
                return Shown::Notice(format!(
                    "`{command}` left {} running, whose later OpenCL calls are not watched",
                    names(left)
                ));
            }
            Self::NotStopped(left) => {
                return Shown::Notice(format!("{} could not be stopped", names(left)));
            }
            Self::NoProgram(cause) => {
                let finding = Finding::cannot_check(format!(
                    "`{command}` built no program, so none was checked"
                ));
                match cause {
                    IdleCause::NoDevice(reason) => {
                        finding.note(format!("there is no OpenCL device: {reason}"))
                    }
                    IdleCause::AskedForGpu => {
                        finding.note("it asked for a GPU and found none").help(TRY_AS)
                    }
                    IdleCause::MachineLacksGpu => {
                        finding.note("this machine has no GPU, which it may need").help(TRY_AS)
                    }
                    IdleCause::Unknown => finding.help("run a test or a command that builds one"),
                }
            }
            Self::NoSource => Finding::cannot_check(format!(
                "`{command}` built no program from source, so none was checked"
            ))
            .help("if it keeps built binaries in a cache, turn that off for the run"),
            Self::NoGpu => {
                return Shown::Notice(format!(
                    "`{command}` asked for a GPU and found none; {TRY_AS}"
                ));
            }
            Self::EndedEarly(how) => {
                return Shown::Notice(format!(
                    "`{command}` {how}, so it may have left some of its work undone and unchecked"
                ));
            }
            Self::TooManyFindings => {
                return Shown::Notice(
                    "some calls gave too many findings of one kind, and the rest are left out"
                        .into(),
                );
            }
        };
        Shown::Finding(finding.into())
    }
}
