//! What the parser finds. Positions are indices of tokens.

use clcheck_program::{Code, Version};

use crate::library::{self, Syntax};
use crate::limit::Limit;

/// When a hazard is more than a warning, or less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Some compilers refuse it.
    Sometimes,
    /// The specification forbids it, and compilers refuse it.
    Always,
    /// It fails wherever the target has this capability in at least this language.
    With(&'static str, Version),
    /// It matters only where nothing ties it to particular targets.
    Unguarded,
}

/// A construct that a lint is about, with its repeats folded in.
pub(crate) struct Hazard {
    pub(crate) code: Code,
    pub(crate) trigger: Trigger,
    /// What to do about it. Hazards with the same advice are repeats of each other.
    pub(crate) help: &'static str,
    pub(crate) message: String,
    pub(crate) at: usize,
    pub(crate) repeats: usize,
}

/// Something that was not understood.
pub(crate) struct Gap {
    pub(crate) at: usize,
    pub(crate) message: String,
    pub(crate) is_undeclared_name: bool,
}

/// How much of something a kernel uses.
pub(crate) struct Demand {
    pub(crate) limit: Limit,
    pub(crate) amount: u64,
    /// Addresses to add to `amount`, in the target's width.
    pub(crate) addresses: u64,
    pub(crate) kernel: usize,
    pub(crate) at: usize,
}

pub(crate) struct Observations {
    /// For each rule, its first use.
    pub(crate) uses: Box<[Option<usize>]>,
    pub(crate) hazards: Vec<Hazard>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) demands: Vec<Demand>,
    /// The name of each kernel.
    pub(crate) kernels: Vec<usize>,
    /// Whether anything depends on the width of addresses.
    pub(crate) reads_address_width: bool,
    /// Where the input went past a limit, and which.
    pub(crate) refusal: Option<(usize, String)>,
}

/// More gaps than this are consequences of the first ones.
const MOST_GAPS: usize = 100;

impl Observations {
    pub(super) fn new() -> Self {
        Self {
            uses: vec![None; library::rules().len()].into_boxed_slice(),
            hazards: Vec::new(),
            gaps: Vec::new(),
            demands: Vec::new(),
            kernels: Vec::new(),
            reads_address_width: false,
            refusal: None,
        }
    }

    pub(super) fn rule(&mut self, rule: u16, at: usize) {
        let first = &mut self.uses[rule as usize];
        if !matches!(*first, Some(earlier) if earlier <= at) {
            *first = Some(at);
        }
    }

    pub(super) fn syntax(&mut self, syntax: Syntax, at: usize) {
        self.rule(library::syntax_rule(syntax), at);
    }

    pub(super) fn gap(&mut self, at: usize, message: String) {
        if self.gaps.len() < MOST_GAPS {
            self.gaps.push(Gap { at, message, is_undeclared_name: false });
        }
    }

    pub(super) fn undeclared(&mut self, at: usize, name: &str) {
        if self.gaps.len() < MOST_GAPS {
            let message = format!("`{}` is not declared", clcheck_text::words::shorten(name, 80));
            if !self.gaps.iter().any(|gap| gap.message == message) {
                self.gaps.push(Gap { at, message, is_undeclared_name: true });
            }
        }
    }

    pub(super) fn hazard(
        &mut self,
        code: Code,
        trigger: Trigger,
        at: usize,
        help: &'static str,
        message: impl FnOnce() -> String,
    ) {
        match self
            .hazards
            .iter_mut()
            .find(|known| known.code == code && known.trigger == trigger && known.help == help)
        {
            Some(known) => known.repeats += usize::from(known.at != at),
            None => self.hazards.push(Hazard {
                code,
                trigger,
                help,
                message: message(),
                at,
                repeats: 0,
            }),
        }
    }

    /// C that OpenCL C does not have.
    pub(super) fn forbidden(&mut self, at: usize, what: &str, help: &'static str) {
        self.hazard(Code::ForbiddenConstruct, Trigger::Always, at, help, || {
            format!("OpenCL C does not allow {what}")
        });
    }
}
