//! From a typed tree to checked OpenCL C, and a table of its sites.
//!
//! A kernel's *twin* does what the kernel does, and calls the checks of `runtime.cl` on the way.
//! Each pointer has an *origin* beside it, which follows it through assignments and calls. The twin
//! takes further arguments for the origins and the shadows, and writes what it finds to a log. The
//! interface is internal: use `cargo clcheck test --sanitize`.

mod emit;
mod log;
mod plan;
mod spans;

use clcheck_frontend::Typed;
use clcheck_frontend::types::basic::Space;
use clcheck_text::Site;

pub use self::log::{Fault, HEADER_WORDS, LOG_WORDS, RECORD_WORDS, Record, WorkItem};

/// The words of a slab before its cells.
pub const VOTE_WORDS: u32 = 32;
/// The words for the owner of each slab. Owners lie apart, since different cores write them.
pub const SLOT_WORDS: u32 = 32;

/// What the twin may take for granted of the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Device {
    /// Whether it runs a group's work-items one after another, so that cells need no atomics.
    pub is_sequential: bool,
    /// Whether it is NVIDIA's, whose warps some kernels expect to run in step.
    pub has_warps: bool,
    /// Whether it is llvmpipe, whose time to compile grows with the square of the checks.
    pub inlines_every_call: bool,
    /// The bytes of local memory that a kernel and its checks may share.
    pub local_bytes: u64,
}

/// A kernel with its checks.
///
/// Its parameters are the kernel's own, a scratch buffer and a `uint4` about the slabs. Then each
/// pointer parameter adds a `uint4` and, unless it is `local`, a buffer of stored bytes.
#[derive(Clone, Debug)]
pub struct Twin {
    /// The whole program, already preprocessed.
    pub source: String,
    /// The kernel's name in it.
    pub name: String,
    /// For each of the kernel's own parameters, the space that it points into.
    pub spaces: Vec<Option<Space>>,
    /// The words that the scratch buffer starts with: the log, and one for each site.
    pub fixed_words: u32,
    /// A cell covers two to this power of the bytes of global memory, and of local memory.
    pub shifts: [u32; 2],
    /// What its logs are marked with. After a device's fault, a driver may return another log.
    stamp: u32,
    /// The bytes of the kernel's `local` variables, if its groups need slabs in the scratch buffer.
    pub local_bytes: Option<u32>,
    /// The checks, by the numbers that the log has.
    pub sites: Vec<CheckSite>,
    /// The arguments and variables, likewise.
    pub objects: Vec<Object>,
    /// Whether the kernel may order its work-items with locks or flags of its own.
    pub may_lock: bool,
    /// Whether it uses sub-groups, whose work-items may be meant to run in step.
    pub uses_sub_groups: bool,
    /// The mistakes that it could have and that are not looked for, in words.
    pub blind_spots: Vec<&'static str>,
}

/// A place in the source that is checked.
#[derive(Clone, Debug)]
pub struct CheckSite {
    /// Where it is.
    pub site: Site,
    /// What happens there.
    pub action: Action,
    /// The array that is indexed, or else the function or the operator.
    pub name: String,
    /// Whether a value that is read there is certain to matter.
    pub is_used: bool,
    /// Whether the access is `volatile`.
    pub is_volatile: bool,
}

/// What happens at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Memory is read.
    Read,
    /// Memory is written.
    Write,
    /// Memory is read and written.
    Update,
    /// A struct is written, whose value cannot be compared with another's.
    WriteStruct,
    /// The whole group must get there.
    Barrier,
    /// An operand may make the result undefined, as these words say. If the flag is set, so is the
    /// behaviour.
    Operation(&'static str, bool),
}

/// An argument or a variable that pointers can point into.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub site: Site,
    /// The type of its elements, and their size.
    pub element: (String, u64),
    /// Whether it is indexed, and so no single value.
    pub is_array: bool,
}

/// Why a kernel cannot be checked.
#[derive(Clone, Debug)]
pub struct Unsupported {
    /// Words that follow "since".
    pub reason: String,
    /// Where the cause is.
    pub site: Site,
}

/// Writes the checks into a kernel and the functions that it calls.
///
/// # Errors
/// If those use something that cannot be followed.
pub fn twin(program: &Typed, kernel: &str, device: Device) -> Result<Twin, Box<Unsupported>> {
    let spans = spans::Spans::of(program);
    let plan = plan::Plan::of(program, kernel)?;
    emit::twin(program, &spans, &plan, device)
}

fn unsupported(
    program: &Typed,
    at: clcheck_frontend::tree::TokenId,
    reason: impl Into<String>,
) -> Box<Unsupported> {
    Box::new(Unsupported { reason: reason.into(), site: program.site(at) })
}
