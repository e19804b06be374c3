//! Findings for the front end's diagnostics.

use clcheck_frontend::{Analysis, Cause, Diagnostic, Extent, Question, Severity};
use clcheck_program::{Code, LintLevel, Version};
use clcheck_text::words;

use super::obstacles::{further_macros, tested_macros};
use super::{Checker, View, clauses};
use crate::{Finding, Level};
use clcheck_profile::Support;

impl Checker {
    /// The findings for the diagnostics that hold on a target. An error among them fails there
    /// for certain. `is_stopped` says that the build ends earlier, which may well be the cause of
    /// every mistake and of all that was not understood.
    pub(super) fn diagnostic_findings(
        &self,
        view: &View<'_>,
        analysis: &Analysis,
        is_stopped: bool,
    ) -> Vec<Finding> {
        let uses_fp64 = analysis.uses.iter().any(|used| clauses::mentions(used, "cl_khr_fp64"));
        let is_part = self.unit.declaration.is_part;
        let (mut findings, mut undecided) = (Vec::new(), Vec::new());
        for diagnostic in &analysis.diagnostics {
            let applies = match diagnostic.code {
                _ if diagnostic.cause == Cause::NeverDefined => !is_stopped && !is_part,
                Code::DoubleLiteral => !uses_fp64,
                Code::VariadicMacro => view.language < Version::V3_0,
                Code::RuntimeInclude => self.is_macro(),
                Code::InvalidCode | Code::NotAnalysed => !is_stopped,
                // Without the extension, its absence is the finding.
                Code::MissingPragma => diagnostic
                    .capability
                    .is_some_and(|name| view.profile.support(name) == Support::Yes),
                _ => true,
            };
            match self.severity(diagnostic) {
                _ if !applies => {}
                Severity::Error => findings.push(self.finding_for(diagnostic, Level::Error)),
                Severity::Warning => findings.push(self.finding_for(diagnostic, Level::Warning)),
                Severity::Undecided => undecided.push(diagnostic),
                Severity::Unguarded => {}
            }
        }
        if findings.iter().all(|finding| finding.code != Code::InvalidCode) {
            findings.extend(self.undecided_finding(&undecided));
        }
        findings
    }

    /// A program that allows `not-analysed` may get its missing names from the application.
    fn severity(&self, diagnostic: &Diagnostic) -> Severity {
        let allows_unknown = self.unit.declaration.allow.contains(&Code::NotAnalysed)
            || self.levels.get(&Code::NotAnalysed) == Some(&LintLevel::Allow);
        if allows_unknown && !self.unit.declaration.is_captured && is_undeclared_name(diagnostic) {
            Severity::Undecided
        } else {
            diagnostic.severity
        }
    }

    /// The warnings for what no guard ties to the compilers that have it.
    pub(super) fn unguarded_findings(&self, analysis: &Analysis) -> Vec<Finding> {
        let is_nvidias = |name: &String| name.starts_with("cl_nv_");
        if self.unit.requires().iter().any(|required| required.alternatives.iter().all(is_nvidias))
        {
            return Vec::new();
        }
        let unguarded =
            analysis.diagnostics.iter().filter(|own| own.severity == Severity::Unguarded);
        unguarded.map(|diagnostic| self.finding_for(diagnostic, Level::Warning)).collect()
    }

    pub(super) fn finding_for(&self, diagnostic: &Diagnostic, level: Level) -> Finding {
        let mut finding =
            Finding::new(diagnostic.code, level, &diagnostic.message).at(diagnostic.site.clone());
        finding.cause = Some(diagnostic.cause);
        finding.undeclared.clone_from(&diagnostic.undeclared);
        finding.capability = diagnostic.capability.map(str::to_owned);
        finding.notes.clone_from(&diagnostic.notes);
        finding.help =
            diagnostic.help.clone().or_else(|| self.advice_for(diagnostic).map(str::to_owned));
        finding.site.add_note(diagnostic.guard.clone(), "this guard removes its definition");
        if diagnostic.repeats > 0 {
            finding
                .notes
                .push(format!("the same in {}", words::count(diagnostic.repeats, "more place")));
        }
        finding
    }

    /// Advice that depends on how the program was given to clcheck.
    fn advice_for(&self, diagnostic: &Diagnostic) -> Option<&'static str> {
        let is_name = (is_undeclared_name(diagnostic) || diagnostic.cause == Cause::ForeignName)
            && !self.unit.declaration.is_captured;
        Some(match (diagnostic.cause, self.is_macro()) {
            (Cause::MissingHeader, true) => "name its folder in `include_dirs`, which embeds it",
            (Cause::MissingHeader, false) => "name its folder with `-I`",
            (_, true) if is_name => {
                "if the application defines it, give a `sample_prelude` or `sample_options`"
            }
            (_, false) if is_name => {
                "if the application defines it, define it for the check with `-D`"
            }
            _ => return None,
        })
    }

    /// One finding for all that was not understood.
    fn undecided_finding(&self, undecided: &[&Diagnostic]) -> Option<Finding> {
        let (first, rest) = undecided.split_first()?;
        let mut finding = self.finding_for(first, Level::Warning);
        finding.code = Code::NotAnalysed;
        finding.message =
            format!("`{}` was not fully analysed: {}", self.unit.title(), first.message);
        if !rest.is_empty() {
            finding
                .notes
                .push(format!("not understood either: {}", words::count(rest.len(), "more place")));
        }
        Some(finding)
    }

    /// What lets some devices compile a program that has mistakes on this target: a macro the other
    /// way round, or capabilities that change its types. `None` if every reading has a mistake.
    pub(super) fn way_past_mistakes(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
    ) -> Option<String> {
        let macros = tested_macros(analysis);
        let lacked = analysis
            .answers
            .iter()
            .filter(|(asked, answer)| matches!(asked, Question::Has(_)) && !answer);
        let richer = View { reversed: lacked.map(|(asked, _)| *asked).collect(), ..view.clone() };
        let absent: Vec<&str> =
            macros.iter().copied().filter(|name| view.value(name).is_none()).collect();

        let mut trials: Vec<(View<'_>, String)> = Vec::new();
        for name in &macros {
            trials.extend(
                view.varying(name, analysis).into_iter().map(|view| (view, format!("`{name}`"))),
            );
        }
        trials.extend(richer.reversed.first().map(|asked| (richer.clone(), asked.to_string())));
        trials.extend(
            absent.first().map(|name| (view.flipping(absent.iter().copied()), format!("`{name}`"))),
        );
        let is_mistake = |own: &Diagnostic| own.code == Code::InvalidCode;
        let passes =
            |other: &Analysis| other.stops.is_empty() && !other.diagnostics.iter().any(is_mistake);
        if let Some((_, subject)) = trials.into_iter().find(|(view, _)| passes(&self.analyse(view)))
        {
            return Some(subject);
        }
        let further = further_macros(analysis);
        (!further.is_empty() && passes(&self.analyse(&view.flipping(further.iter().copied()))))
            .then(|| format!("`{}`", self.deciding_macro(view, &further, Extent::Whole, &passes)))
    }
}

fn is_undeclared_name(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.cause, Cause::Undeclared | Cause::UndeclaredType)
}
