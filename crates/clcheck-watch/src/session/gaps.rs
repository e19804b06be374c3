//! What a run left unchecked, and the words for it.

use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Message, Problem, Words};
use clcheck_text::words;

use crate::command::Ending;
use crate::protocol::Unseen;
use crate::{Watch, loader};

/// A part of a run that was not checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// A process of this name used a driver without the layer.
    Unwatched(String),
    /// A process lost its connection, for this reason.
    Disconnected(String),
    /// The layer passed something on unchecked.
    Unseen(Unseen),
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
    /// `--stop-after` ended the command after this many launches.
    StoppedAfter(u64),
    /// The user stopped the command.
    Interrupted,
    /// No process loaded the layer. With how the command failed, if it did.
    NoLayer(Option<String>),
    /// The command failed in this way.
    Failed(String, Blame),
    /// Calls of one kind gave too many different findings.
    TooManyFindings,
}

/// What a command's failure is put down to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blame {
    /// Another finding gives the cause.
    Finding,
    /// Another finding may, but the command also crashed or timed out.
    Crash,
    Clcheck,
    StandIn,
    Sanitizer,
    /// With what to try next.
    Command(&'static str),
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

const TRY_AS: &str =
    "to give it a GPU, use `--as` with one of the devices that `cargo clcheck profiles` lists";

/// What to try after a failure that no finding explains.
pub(super) fn next_step(ending: &Ending, watch: &Watch) -> &'static str {
    match (ending, watch.settings.against.is_some(), watch.sanitize) {
        (Ending::TimedOut(_), ..) => {
            "if it is meant to run for ever, use `--stop-after N`; otherwise give it a longer `--timeout`"
        }
        (Ending::Crashed(_), true, false) => {
            "try `--sanitize`, since a kernel that leaves its buffer can crash the process; if it finds nothing, the stand-in's compiler may be at fault"
        }
        (Ending::Crashed(_), false, false) => {
            "try `--sanitize`, since a kernel that leaves its buffer can crash the process"
        }
        (_, false, false) => {
            "try `--sanitize`, which checks what the kernels do, or `--as NAME` for a device on which it works"
        }
        (_, true, false) => {
            "add `--sanitize`, which checks what the kernels do, or leave `--as` out to see if the device matters"
        }
        (_, true, true) => "leave `--as` out to see if the device matters",
        (_, false, true) => {
            "run it without clcheck, or on another driver with `--device`, to see if either matters"
        }
    }
}

/// A gap in a run of a command.
#[derive(Debug)]
pub(super) struct RunProblem {
    pub(super) gap: Gap,
    pub(super) command: String,
    /// Which devices the run saw, unless they were the machine's own.
    pub(super) stage: Option<String>,
}

impl RunProblem {
    /// A gap that leaves nothing unchecked that was promised is only noted.
    pub(super) fn message(self, targets: &[usize]) -> Message {
        if self.class().1 == Impact::None {
            return Message::Notice(self.describe().message);
        }
        Message::Problem(Box::new(Problem { targets: targets.to_vec(), ..self.into() }))
    }

    fn describe(&self) -> Words {
        let command = &self.command;
        let names = |names: &[String]| {
            words::list(words::distinct(names).iter().map(|name| format!("`{name}`")), "and")
        };
        let unchecked = |what| Words::new(format!("{what} was not checked"));
        let it = |predicate: &str| Words::new(format!("`{command}` {predicate}"));
        match &self.gap {
            Gap::Unwatched(name) => Words::new(format!("the process `{name}` was not watched"))
                .note("it loaded an OpenCL driver without clcheck's layer")
                .help("pass `OPENCL_LAYERS` on to it, and let it use the system's loader"),
            Gap::Disconnected(reason) => Words::new(format!("a process was not watched: {reason}")),
            Gap::Unseen(Unseen::Build) => unchecked("a build")
                .note("its devices, headers or parts were made where clcheck could not see"),
            Gap::Unseen(Unseen::Launch) => unchecked("a launch")
                .note("its kernel or queue was made where clcheck could not see"),
            Gap::Unseen(Unseen::Commands) => it(
                "can enqueue an extension's commands, so the order of its commands is not checked",
            ),
            Gap::Unseen(Unseen::Allocation) => {
                unchecked("an allocation").note("the driver did not name its context's devices")
            }
            Gap::Unseen(Unseen::Panic) => {
                Words::new("a call failed because of a bug in clcheck's layer")
                    .note("the application got CL_OUT_OF_HOST_MEMORY")
            }
            Gap::Unseen(Unseen::Log) => {
                Words::new("the sanitizer's checks of a launch were never read")
                    .note("its process ended before the launch did")
                    .help("wait for the queue before the process ends, as with `clFinish`")
            }
            Gap::Unseen(Unseen::StoredBytes) => it(
                "launches kernels behind user events or from callbacks, so unstored bytes in their buffers are not looked for",
            ),
            Gap::Unseen(Unseen::CommandBuffers) => {
                it("may use command buffers, whose launches are not checked")
            }
            Gap::UnlistedDevice(device) => Words::new(format!(
                "{device} is not among the devices that clcheck finds, so only its driver checked its \
                 limits and capabilities"
            )),
            Gap::DeviceMissing => it("did not find the device of this run")
                .note("it may choose its own drivers, as by setting OCL_ICD_VENDORS")
                .help("give clcheck the same environment, or choose a device with `--device`"),
            Gap::LateRefusal => {
                Words::new(format!("a call was refused after `{command}` had ended"))
                    .note("whether the process that made it went on to succeed is not known")
                    .help("make the command wait for that process")
            }
            Gap::StillUsesOpenCl => it("left a process that uses OpenCL")
                .note("clcheck stopped waiting, so the rest of its calls are not watched")
                .help("make the command wait for it, or wait longer with `--timeout`"),
            Gap::LeftRunning(left) => it(&format!(
                "left {} running, whose later OpenCL calls are not watched",
                names(left)
            )),
            Gap::NotStopped(left) => Words::new(format!("{} could not be stopped", names(left))),
            Gap::NoProgram(cause) => {
                let words = it("built no program, so none was checked");
                match cause {
                    IdleCause::NoDevice(reason) => {
                        words.note(format!("there is no OpenCL device: {reason}"))
                    }
                    IdleCause::AskedForGpu => {
                        words.note("it asked for a GPU and found none").help(TRY_AS)
                    }
                    IdleCause::MachineLacksGpu => {
                        words.note("this machine has no GPU, which it may need").help(TRY_AS)
                    }
                    IdleCause::Unknown => words.help("run a test or a command that builds one"),
                }
            }
            Gap::NoSource => it("built no program from source, so none was checked")
                .help("if it keeps built binaries in a cache, turn that off for the run"),
            Gap::NoGpu => it(&format!("asked for a GPU and found none; {TRY_AS}")),
            Gap::TooManyFindings => Words::new(
                "some calls gave too many findings of one kind, and the rest are left out",
            ),
            Gap::StoppedAfter(count) => it(&format!(
                "was ended after {count} launch{}, so its later calls and its leaks were not checked",
                if *count == 1 { "" } else { "es" }
            )),
            Gap::Interrupted => it("was interrupted").note("the findings are those up to then"),
            Gap::NoLayer(failure) => {
                loader::why_not_loaded().reason().notes(failure.iter().map(|how| it(how).message))
            }
            Gap::Failed(how, Blame::Finding) => {
                it(&format!("{how}, so it may have left some of its work undone and unchecked"))
            }
            Gap::Failed(how, Blame::Crash) => {
                it(how).note("the run was cut short, so the findings are those up to then")
            }
            Gap::Failed(how, Blame::Clcheck) => it(how),
            Gap::Failed(how, Blame::StandIn) => {
                it(how).note("the cause may be what the stand-in cannot do")
            }
            Gap::Failed(how, Blame::Sanitizer) => {
                it(how).note("the cause may be the sanitizer's checks")
            }
            Gap::Failed(how, Blame::Command(next)) => it(how)
                .note("no error in its OpenCL calls explains that, so see its own output")
                .help(*next),
        }
    }
}

impl Kind for RunProblem {
    /// `cannot-check` always gives status 2, and `not-analysed` under `--as` and `--sanitize`.
    fn class(&self) -> (Code, Impact) {
        use Gap::*;
        match self.gap {
            Unseen(
                self::Unseen::CommandBuffers | self::Unseen::Commands | self::Unseen::StoredBytes,
            )
            | UnlistedDevice(_)
            | LeftRunning(_)
            | NotStopped(_)
            | NoGpu
            | StoppedAfter(_)
            | TooManyFindings
            | Failed(_, Blame::Finding) => (Code::NotAnalysed, Impact::None),
            Failed(_, Blame::Crash | Blame::Command(_)) => (Code::CommandFailed, Impact::Breaks),
            Disconnected(_)
            | Unseen(self::Unseen::Panic)
            | DeviceMissing
            | StillUsesOpenCl
            | NoProgram(_)
            | NoSource
            | Interrupted
            | NoLayer(_)
            | Failed(..) => (Code::CannotCheck, Impact::Unchecked),
            Unwatched(_) | Unseen(_) | LateRefusal => (Code::NotAnalysed, Impact::Unknown),
        }
    }

    fn words(&self, _: &Context) -> Words {
        self.describe().notes(&self.stage)
    }
}
