//! The rules that the layer checks by itself, from the lists of errors in the specification.
//!
//! A row has the rule's class, the specification's status, and words that follow the function's
//! name. Each `{}` takes the next of a violation's values. Advice and labels may follow.

use clcheck_opencl::*;

use super::wire::Wire;

/// What follows from breaking a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The specification refuses the call, and so does a stand-in.
    Invalid,
    /// The specification refuses the call, but drivers are not known to.
    Overlooked,
    /// Like `Invalid`, for something that only this device lacks.
    Lacking,
    /// Like `Invalid`, for a kernel's argument.
    Argument,
    /// Like `Invalid`, for a function that is newer than the platform.
    TooNew,
    /// The function is newer than the device, but the platform has it.
    NewerThanDevice,
    /// The driver refused the call, and only the driver knows why.
    Refusal,
    /// The application asked for something that a device may lack.
    Probe,
    /// A dead handle, which no driver is given.
    Released,
    /// A released handle whose object another object keeps alive.
    KeptAlive,
    /// Objects are never released.
    Leak,
    /// The allocations do not fit the device.
    Overcommitted,
    /// Nothing orders two uses of the same bytes.
    Race,
    /// That may be so, and a failing test suggests it.
    PossibleRace,
    /// The layer did what drivers may do, which may be why a test fails.
    HeldBack,
}

/// A rule's row.
pub struct Row {
    /// What follows from breaking the rule.
    pub class: Class,
    /// The specification's status, unless it depends on the argument.
    pub status: i32,
    /// The words.
    pub words: &'static str,
    /// What to do.
    pub help: &'static [&'static str],
    /// A label for each of a violation's stacks after the first.
    pub labels: &'static [&'static str],
}

macro_rules! rules {
    ($($name:ident: $class:ident, $status:ident, $words:literal
        $(, help $help:literal)? $(, labels $labels:expr)?;)+) => {
        /// A rule.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $(#[doc = $words] $name,)+
        }

        const RULES: &[(Rule, Row)] = &[$((Rule::$name, Row {
            class: Class::$class,
            status: $status,
            words: $words,
            help: &[$($help)?],
            labels: [$($labels,)? &[] as &[&str]][0],
        })),+];
    };
}

impl Rule {
    /// Its row.
    pub fn row(self) -> &'static Row {
        &RULES[self as usize].1
    }
}

impl Wire for Rule {
    fn put(&self, out: &mut Vec<u8>) {
        (*self as u8).put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        RULES.get(usize::from(u8::take(bytes)?)).map(|(rule, _)| *rule)
    }
}

const LIFETIME: &[&str] = &["it is made here", "and released here"];
const OTHER_COMMAND: &[&str] = &["the other command"];
const MAPPING: &[&str] = &["it is mapped here"];
const ORIGIN: &[&str] = &["it is made here"];

rules! {
    Refused: Refusal, CL_SUCCESS, "fails with {}";
    TooNew: TooNew, CL_INVALID_OPERATION, "came with OpenCL {}, but {device} has OpenCL {}",
        help "ask for the device's version first, and fall back on an older function";
    NewerThanDevice: NewerThanDevice, CL_SUCCESS, "came with OpenCL {}, but {device} has OpenCL {}",
        help "its platform has the function, but need not support it for this device";
    Lacks: Lacking, CL_INVALID_OPERATION, "needs {}, which {device} lacks";

    // Arguments of any function.
    NullObject: Invalid, CL_INVALID_VALUE, "is given null for `{}`, which must be {}";
    BadValue: Invalid, CL_INVALID_VALUE, "is given {} for `{}`, which must be {}";
    Null: Invalid, CL_INVALID_VALUE, "is given a null `{}`";
    Zero: Invalid, CL_INVALID_VALUE, "is given 0 for `{}`";
    BadCount: Invalid, CL_INVALID_VALUE, "is given a count of {} for `{}`, which is {}";
    DataWithoutCallback: Invalid, CL_INVALID_VALUE, "is given `user_data`, but no `pfn_notify`";
    OtherContext: Invalid, CL_INVALID_CONTEXT, "is given `{}` and `{}` from different contexts";
    OtherDevice: Invalid, CL_INVALID_DEVICE, "is given {} in `{}`, which is no device of its {}";
    ExclusiveFlags: Invalid, CL_INVALID_VALUE, "is given both {} and {}, which exclude each other";
    MissingFlag: Invalid, CL_INVALID_VALUE, "is given {} without {}";
    UnknownProperty: Invalid, CL_INVALID_PROPERTY, "is given the property {}, which it does not have";
    RepeatedProperty: Invalid, CL_INVALID_PROPERTY, "is given the property {} twice";

    // Queries.
    NothingAsked: Invalid, CL_INVALID_VALUE, "is given null for both `{}` and their count";
    AnswerTooLarge: Invalid, CL_INVALID_VALUE, "has {} bytes for {}, but `param_value_size` is {}";
    NoProfile: Invalid, CL_PROFILING_INFO_NOT_AVAILABLE, "has no times for `event`, since {}";
    NoAnswer: Probe, CL_INVALID_VALUE, "has no answer to {} on {device}",
        help "check the device's own version and extensions first, or accept the refusal";
    NoDevice: Probe, CL_DEVICE_NOT_FOUND, "finds no device of the type {}";

    // Memory.
    HostPointerMissing: Invalid, CL_INVALID_HOST_PTR, "is given {}, but a null `host_ptr`";
    HostPointerUnused: Invalid, CL_INVALID_HOST_PTR,
        "is given a `host_ptr`, but neither CL_MEM_USE_HOST_PTR nor CL_MEM_COPY_HOST_PTR";
    AgainstParent: Invalid, CL_INVALID_VALUE, "is given {}, but the parent was made with {}";
    OutsideBuffer: Invalid, CL_INVALID_VALUE, "{} bytes {} to {} of a buffer of {}",
        help "`{}` and the size count bytes, not elements", labels ORIGIN;
    OutsideImage: Invalid, CL_INVALID_VALUE, "is given `{}` {} and `region` {} for an image of {}",
        help "an origin is 0 and a region is 1 in each dimension that an image lacks", labels ORIGIN;
    OutsideAllocation: Invalid, CL_INVALID_VALUE, "uses bytes {} to {} of a shared allocation of {}";
    Misaligned: Invalid, CL_MISALIGNED_SUB_BUFFER_OFFSET,
        "is given a sub-buffer that starts at byte {}, but {device} needs a multiple of {}",
        help "round the origin to CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts bits";
    HostAccess: Invalid, CL_INVALID_OPERATION, "{} `{}`, which was made with {}", labels ORIGIN;
    CopyOverlap: Invalid, CL_MEM_COPY_OVERLAP, "copies bytes {} to {} onto bytes {} to {} of the same memory";
    FormatMismatch: Invalid, CL_IMAGE_FORMAT_MISMATCH, "copies an image of {} to one of {}";
    SlicePitchOfFlatImage: Overlooked, CL_INVALID_VALUE,
        "is given {} for `slice_pitch`, which must be 0 for an image without slices";
    OverlappingMaps: Overlooked, CL_INVALID_OPERATION,
        "maps bytes {} to {}, of which some are mapped already, and one of the two is for writing",
        labels MAPPING;
    NotMapped: Invalid, CL_INVALID_VALUE, "is given {} for `mapped_ptr`, which is no mapping of `memobj`";
    Overcommitted: Overcommitted, CL_SUCCESS, "brings the live allocations to {} bytes, but {device} has {}",
        help "a driver may fail any later command with CL_MEM_OBJECT_ALLOCATION_FAILURE";

    // Programs, kernels and events.
    HasKernels: Invalid, CL_INVALID_OPERATION, "is given a program that still has {}",
        help "release its kernels first, or make another program";
    NotBuilt: Invalid, CL_INVALID_PROGRAM_EXECUTABLE, "is given a program that has not been {}";
    NoParameter: Argument, CL_INVALID_ARG_INDEX, "is given {} for `arg_index`, but kernel `{}` has {}";
    ImageAccess: Argument, CL_INVALID_ARG_VALUE,
        "is given an image made with {} for `{}` of kernel `{}`, whose access that forbids", labels ORIGIN;
    StatusSetTwice: Invalid, CL_INVALID_OPERATION, "is given an event whose status has been set";

    // Lifetimes.
    Released: Released, CL_INVALID_VALUE, "is given {} for `{}` after its last release", labels LIFETIME;
    ReleasedArgument: Released, CL_INVALID_KERNEL_ARGS, "launches kernel `{}` after {} was released",
        help "a kernel does not keep its arguments alive", labels LIFETIME;
    KeptAlive: KeptAlive, CL_SUCCESS, "is given {} for `{}` after its last release",
        help "only another object keeps it alive; release it later, or retain it", labels LIFETIME;
    KeptArgument: KeptAlive, CL_SUCCESS, "launches kernel `{}` after {} was released",
        help "only another object keeps it alive; release it after the launch", labels LIFETIME;
    PilesUp: Leak, CL_SUCCESS, "makes {} {}s here that are never released";
    OutlivesContext: Leak, CL_SUCCESS, "makes {} here that is never released, although its context is",
        labels &["the context is released here"];

    // Order.
    Race: Race, CL_SUCCESS, "{} {} that `{}` {}, and nothing orders the two",
        help "put the other command's event in this one's wait list", labels OTHER_COMMAND;
    PossibleRace: PossibleRace, CL_SUCCESS, "{} {} that `{}` {}, and nothing orders the two",
        help "put the other command's event in this one's wait list", labels OTHER_COMMAND;
    UsesMapped: Race, CL_SUCCESS, "{} bytes that are mapped for {}", help "unmap them first", labels MAPPING;
    MayUseMapped: PossibleRace, CL_SUCCESS, "{} memory that is mapped for {}", help "unmap it first", labels MAPPING;
    ImageReadAndWritten: Race, CL_SUCCESS, "gives kernel `{}` one image to read as `{}` and to write as `{}`",
        help "write to a second image, or use one `read_write` parameter", labels &["the launch"];
    HostChanged: Race, CL_SUCCESS, "does not block, and its host memory was {} before anything waited for it",
        help "wait for the transfer first, or make it blocking", labels &["the first wait"];
    HostMayBeFreed: PossibleRace, CL_SUCCESS,
        "does not block, and its host memory seems to have been freed before anything waited for it",
        help "wait for the transfer first, or make it blocking", labels &["the first wait"];
    NeverWaitedFor: PossibleRace, CL_SUCCESS, "does not block, and nothing ever waits for it",
        help "wait for its event or finish its queue before you use the data; a flush does not wait";
    HostPointerGone: Race, CL_SUCCESS, "uses a CL_MEM_USE_HOST_PTR object whose host memory was freed",
        help "keep the memory for as long as the object, or use CL_MEM_COPY_HOST_PTR", labels ORIGIN;
    HostPointerChanged: PossibleRace, CL_SUCCESS,
        "uses a CL_MEM_USE_HOST_PTR object whose host memory was {} without a mapping",
        help "keep the memory, and map the object to change it", labels ORIGIN;
    ResultNeverMapped: PossibleRace, CL_SUCCESS,
        "writes to a CL_MEM_USE_HOST_PTR object that is never mapped or read afterwards",
        help "the host's memory is up to date only after a map or a read", labels ORIGIN;
    HeldBack: HeldBack, CL_SUCCESS, "got its data only when the application waited, as drivers may arrange",
        help "if the data is used before that wait, wait earlier", labels &["the first wait"];
    OwnCopy: HeldBack, CL_SUCCESS,
        "wrote to a copy of a CL_MEM_USE_HOST_PTR buffer, as drivers may arrange",
        help "if the host's memory is used before it is mapped, map it earlier", labels &["it is mapped or read here"];
}
