//! From analyses to needs and problems.

mod capabilities;
mod clauses;
mod diagnostics;
mod doubts;
mod judge;
mod known_bugs;
mod known_drivers;
mod languages;
mod limits;
mod needs;
mod obstacles;
mod options;
mod pragmas;
mod requirements;
mod search;
mod shapes;
mod view;

use std::sync::Arc;

use clcheck_frontend::{Analyser, Analysis, Extent};
use clcheck_profile::Profile;
use clcheck_program::{Code, LintLevel, LintLevels, Unit, Version};
use clcheck_report::{Impact, Problem};

pub use self::diagnostics::SourceProblem;
pub use self::judge::Judgement;
pub use self::known_bugs::KnownBug;
pub use self::requirements::{RequirementProblem, reconcile};
use self::view::View;

/// Checks one program against any number of targets, reading it as seldom as it can.
///
/// Deeply nested source needs a deep stack: run it under [`clcheck_text::limits::with_stack`].
pub struct Checker {
    unit: Unit,
    /// The language that the program asks for.
    std: Option<Version>,
    /// Whether the user allows `not-analysed`, as for source that the application completes.
    allows_unknown: bool,
    analyser: Analyser,
    /// The width of addresses for which needs are inferred.
    address_bits: u64,
    /// The sets of doubts whose every combination passed on some target.
    harmless_doubts: Vec<Vec<doubts::Doubt>>,
}

impl Checker {
    /// Lexes a program.
    pub fn new(unit: &Unit, levels: &LintLevels) -> Self {
        Self {
            unit: unit.clone(),
            std: unit.std(),
            allows_unknown: unit.declaration.allow.contains(&Code::NotAnalysed)
                || levels.get(&Code::NotAnalysed) == Some(&LintLevel::Allow),
            analyser: Analyser::new(unit),
            address_bits: 64,
            harmless_doubts: Vec::new(),
        }
    }

    /// Also runs the lints that follow control flow, such as `barrier-divergence`, and looks for
    /// the code that drivers have bugs in.
    #[cfg(feature = "flow")]
    pub fn with_flow_lints(self) -> Self {
        Self {
            analyser: self
                .analyser
                .with_flow_lints()
                .with_patterns(clcheck_profile::behaviour::patterns()),
            ..self
        }
    }

    /// Also describes the kernels, for [`Judgement::signature`].
    pub fn with_signatures(self) -> Self {
        Self { analyser: self.analyser.with_signatures(), ..self }
    }

    /// The language in which a target compiles the program.
    pub fn language_on(&self, profile: &Profile) -> Version {
        self.std.unwrap_or_else(|| profile.default_language())
    }

    /// Whether the program tests any macro that a target defines.
    pub fn reads_macros_of(&mut self, profile: &Profile) -> bool {
        let analysis = self.analyse(&View::new(profile, self.language_on(profile)));
        !analysis.reads.is_empty()
    }

    /// The ids of the table's rules that the program meets on a target.
    pub fn rules_on(&mut self, profile: &Profile) -> Vec<&'static str> {
        let analysis = self.analyse(&View::new(profile, self.language_on(profile)));
        analysis.uses.iter().map(|used| used.rule.id).collect()
    }

    /// Lends the program's tree, as a target reads it.
    ///
    /// # Errors
    /// If the reading stops early.
    #[cfg(feature = "flow")]
    pub fn with_tree<T>(
        &mut self,
        profile: &Profile,
        visit: impl FnOnce(&clcheck_frontend::Typed) -> T,
    ) -> Result<T, Box<clcheck_frontend::Diagnostic>> {
        let view = View::new(profile, self.language_on(profile));
        self.analyser.with_tree(view.language, &view, visit)
    }

    fn analyse(&mut self, view: &View<'_>) -> Arc<Analysis> {
        self.read(view, Extent::Whole)
    }

    fn read(&mut self, view: &View<'_>, extent: Extent) -> Arc<Analysis> {
        self.analyser.analyse(view.language, view, extent)
    }

    /// Names the program in each problem.
    fn own(&self, problems: Vec<Problem>) -> Vec<Problem> {
        problems.into_iter().map(|problem| problem.of(&self.unit)).collect()
    }
}

/// Whether a problem keeps the program from running on a target.
fn blocks(problem: &Problem) -> bool {
    problem.impact() >= Impact::Breaks
}
