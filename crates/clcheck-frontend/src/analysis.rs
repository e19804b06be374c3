//! The summary of one reading, which outlives the reading's tokens and tree.

use std::sync::Arc;

use clcheck_program::Code;
use clcheck_text::{Place, Site, SourceText};

use crate::builtins::Rule;
use crate::diagnostic::{Cause, Diagnostic, Severity};
use crate::interface::Signature;
use crate::limit::Limit;
use crate::pattern::Pattern;
use crate::preprocess::LineMark;
use crate::target::Question;

/// The first use of a rule. Later uses are the repeats of its site.
pub struct Use {
    /// The rule.
    pub rule: &'static Rule,
    /// Where.
    pub site: Site,
    /// The text of the token to which the rule applies.
    pub spelling: String,
    /// The extensions that pragmas have enabled before the use.
    pub enabled: Vec<String>,
}

/// How much of a limit a kernel uses.
pub struct Demand {
    /// What is limited.
    pub limit: Limit,
    pub(crate) amount: u64,
    pub(crate) addresses: u64,
    /// The least and the most that a driver may count, where the specification leaves that open.
    pub range: Option<(u64, u64)>,
    /// The name of the kernel that makes the demand, or for [`Limit::GlobalVariable`] and
    /// [`Limit::ProgramConstantData`] that of the variable at `site`.
    pub kernel: String,
    /// Where.
    pub site: Site,
}

impl Demand {
    /// The amount on a device with this address width, which is 64 if unknown.
    pub fn amount(&self, address_bits: Option<u64>) -> u64 {
        self.amount.saturating_add(self.addresses * (address_bits.unwrap_or(64) / 8).min(8))
    }
}

/// What is needed to interpret a driver's log and the host's calls.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// Each kernel, with where its name is written.
    pub kernels: Vec<(String, Site)>,
    /// What the host sees of each kernel. The list is empty unless all of the source was
    /// understood.
    pub signatures: Vec<Signature>,
    /// The kernels in branches that were not taken, each with the directive that decided so.
    pub hidden_kernels: Vec<(String, Place)>,
    /// The live `#line` directives.
    pub line_marks: Vec<LineMark>,
    /// The headers that the driver reads from disk.
    pub headers: Vec<Arc<SourceText>>,
    /// Whether the driver may read files that are not among `headers`.
    pub has_unknown_inputs: bool,
}

/// A program as some targets read it. Whether a device can run the program is decided later.
#[derive(Default)]
pub struct Analysis {
    /// The macros that the preprocessor asked the target for, with the answers.
    pub reads: Vec<(String, Option<i64>)>,
    /// The numbers that `#if` conditions compare those macros with.
    pub comparisons: Vec<(String, i64)>,
    /// The questions that type checking asked the target, with the answers.
    pub answers: Vec<(Question, bool)>,
    /// Whether some constant, such as `0.1`, is a `double` only on targets with fp64.
    pub has_double_constant: bool,
    /// The rules that apply to the program.
    pub uses: Vec<Use>,
    /// The preprocessor's errors, and any of clcheck's limits that the program exceeds.
    pub stops: Vec<Diagnostic>,
    /// All the other diagnostics.
    pub diagnostics: Vec<Diagnostic>,
    /// How much the kernels use of each limit.
    pub demands: Vec<Demand>,
    /// The program's first call of a barrier.
    pub first_barrier: Option<Site>,
    /// The first place of each pattern that was found.
    pub patterns: Vec<(Pattern, Site)>,
    /// Each extension that a pragma enables.
    pub pragmas: Vec<(String, Site)>,
    /// What is needed to interpret a driver's log and the host's calls.
    pub outline: Arc<Outline>,
}

impl Analysis {
    /// Whether all of the source was read and typed, so that no use can have been missed.
    pub fn is_complete(&self) -> bool {
        self.is_understood() && self.diagnostics.iter().all(|own| own.cause != Cause::NeverDefined)
    }

    /// Like [`Self::is_complete`], but functions may be left for another program to define.
    pub fn is_understood(&self) -> bool {
        let hides_uses = |diagnostic: &Diagnostic| {
            diagnostic.cause != Cause::NeverDefined
                && (diagnostic.severity == Severity::Undecided
                    || diagnostic.code == Code::InvalidCode)
        };
        self.stops.is_empty() && !self.diagnostics.iter().any(hides_uses)
    }
}
