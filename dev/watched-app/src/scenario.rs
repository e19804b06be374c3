//! What to do, in terms that both bindings can follow.

/// One program, one kernel and one launch.
#[derive(Clone)]
pub struct Scenario {
    pub source: &'static str,
    pub options: &'static str,
    pub kernel: &'static str,
    pub arguments: Vec<Argument>,
    pub global: usize,
    pub local: Option<usize>,
}

/// What to pass for a parameter.
#[derive(Clone, Copy)]
pub enum Argument {
    /// Nothing.
    Skipped,
    Int(i32),
    Long(u64),
    /// A buffer of this many `int`s, all zero.
    Buffer(usize),
    /// A buffer of this many `int`s, which nothing has written.
    FreshBuffer(usize),
    /// This many bytes of local memory.
    Local(usize),
    /// A 2D image of this width and a height of 1, with 3 or 4 channels of 8 bits.
    Image {
        width: usize,
        channels: u8,
    },
    Sampler,
}

impl Scenario {
    /// Launches the kernel `k` with 64 work-items.
    pub fn new(source: &'static str, arguments: &[Argument]) -> Self {
        let arguments = arguments.to_vec();
        Self { source, options: "", kernel: "k", arguments, global: 64, local: None }
    }

    pub fn sized(self, global: usize, local: usize) -> Self {
        Self { global, local: Some(local), ..self }
    }
}

pub type Outcome = Result<(), Box<dyn std::error::Error>>;
