//! What keeps a text from being a whole program.

use std::sync::Arc;

use clcheck_frontend::Cause;
use clcheck_judge::{Checker, SourceProblem};
use clcheck_program::{Code, Declaration, LintLevels};
use clcheck_report::{Impact, Problem, format};
use clcheck_text::Place;
use clcheck_text::directives::Outline;

/// An error in the source as it stands.
#[derive(Clone, Default)]
pub struct Mistake {
    pub message: String,
    pub place: Option<Place>,
    /// Whether a later `-cl-std` would allow the construct.
    pub needs_later_language: bool,
    /// Whether a preprocessor condition chose an `#error` or removed a name.
    pub is_from_condition: bool,
}

impl Mistake {
    fn of(problem: &Problem) -> Self {
        Self {
            message: format::words_of(problem, "").message,
            place: problem.site.place.clone(),
            needs_later_language: problem.code() == Code::LanguageVersion,
            is_from_condition: matches!(
                problem.kind.cause(),
                Some(Cause::GuardedName | Cause::LiveError)
            ),
        }
    }
}

#[derive(Clone, Default)]
pub struct Gaps {
    /// What is used but not defined, in the order of first use.
    pub names: Vec<String>,
    /// The error at the first of those names.
    pub first_undeclared: Option<Mistake>,
    /// Those of the names that are used as types.
    pub types: Vec<String>,
    pub headers: Vec<String>,
    /// The first error of another kind. While anything is missing, that may be its cause.
    pub mistake: Option<Mistake>,
    /// Whether conditions leave it no kernel.
    pub hides_kernels: bool,
    /// Whether some variant or instance has no gap at all.
    pub has_whole_form: bool,
}

impl Gaps {
    /// The errors that hold on any device, in any of a declaration's forms.
    pub fn of(declaration: &Declaration) -> Self {
        let mut gaps = Self::default();
        for unit in Arc::new(declaration.clone()).units() {
            let needs = Checker::new(&unit, &LintLevels::default()).needs();
            gaps.hides_kernels |= needs.is_complete && !needs.has_kernel;
            let mut own = Self::default();
            for problem in &needs.problems {
                own.add(problem);
                gaps.add(problem);
            }
            gaps.has_whole_form |= needs.has_kernel && own.is_empty();
        }
        gaps
    }

    fn add(&mut self, problem: &Problem) {
        let written = problem.site.place.as_ref().map_or("", |place| place.text());
        let is_error =
            problem.impact() >= Impact::Breaks && problem.code() != Code::UndeclaredRequirement;
        let undeclared =
            problem.kind().and_then(|own: &SourceProblem| own.diagnostic.undeclared.as_ref());
        match (problem.kind.cause(), undeclared) {
            (Some(Cause::NeverDefined), _) => add_new(&mut self.names, written),
            _ if !is_error => {}
            (Some(cause @ (Cause::Undeclared | Cause::UndeclaredType)), Some(name)) => {
                add_new(&mut self.names, name);
                self.first_undeclared.get_or_insert_with(|| Mistake::of(problem));
                if cause == Cause::UndeclaredType {
                    add_new(&mut self.types, name);
                }
            }
            (Some(Cause::MissingHeader), _) => {
                let line = problem.site.place.as_ref().and_then(|place| {
                    Some(&place.file().text()[place.file().line(place.start().line)?])
                });
                let outline = Outline::of(line.unwrap_or_default());
                let header = outline.directives.first().and_then(|include| include.header());
                add_new(
                    &mut self.headers,
                    header.map_or(written.trim_matches(['"', '<', '>', '\\']), |(name, _)| name),
                );
            }
            _ => _ = self.mistake.get_or_insert_with(|| Mistake::of(problem)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
            && self.headers.is_empty()
            && self.mistake.is_none()
            && !self.hides_kernels
    }
}

fn add_new(names: &mut Vec<String>, name: &str) {
    if !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
}
