//! Whether one target can run a program.

use std::sync::Arc;

use clcheck_frontend::{Analysis, Outline, Signature, Use};
use clcheck_profile::{Profile, canonical};
use clcheck_program::Code;
use clcheck_report::{Impact, Problem, Rules};
use clcheck_text::Site;

use super::capabilities::Lack;
use super::clauses::{self, UnmetClause};
use super::diagnostics::problem_for;
use super::languages::LaterLanguage;
use super::obstacles::{Cure, Obstacle};
use super::pragmas::missing_pragmas;
use super::{Checker, View, blocks, known_bugs, limits};

/// All that the analysis has to say of a program on a target.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// What speaks against the program there.
    pub problems: Vec<Problem>,
    /// What is needed to read the driver's answer.
    pub outline: Arc<Outline>,
    has_one_interface: bool,
}

impl Judgement {
    /// The greatest impact among its problems, with the program's `allow` but no settings.
    pub fn impact(&self) -> Impact {
        Rules::default().worst(&self.problems)
    }

    /// A kernel's signature, if it is certain that the target's compiler reads it so.
    pub fn signature(&self, kernel: &str) -> Option<&Signature> {
        if !self.has_one_interface {
            return None;
        }
        self.outline.signatures.iter().find(|signature| signature.name == kernel)
    }
}

impl Checker {
    /// Judges the program on a target, allowing for what its driver is known to do.
    pub fn judge(&mut self, profile: &Profile) -> Judgement {
        self.judge_either_language(View::new(profile, self.language_on(profile)))
    }

    /// Judges the program by what a device reports, for comparison with its driver's own answer.
    pub fn judge_live(&mut self, profile: &Profile) -> Judgement {
        let view = View { is_live: true, ..View::new(profile, self.language_on(profile)) };
        self.judge_either_language(view)
    }

    /// What the program uses in the branches that `wanted` takes, and `other` lacks.
    pub fn lacks_of(&mut self, other: &Profile, wanted: &Profile) -> Vec<(String, Site)> {
        let language = self.language_on(wanted);
        let analysis = self.analyse(&View::new(wanted, language));
        let mut lacks = Vec::new();
        for used in analysis.uses.iter().filter(|used| !used.rule.advisory) {
            for clause in clauses::unmet(used, &View::new(other, language)) {
                if let UnmetClause::Missing(choice) = clause
                    && choice.usable.iter().all(|name| other.leniency(name).is_none())
                {
                    lacks.push((canonical(&choice.listed[0]).to_owned(), used.site.clone()));
                }
            }
        }
        lacks
    }

    /// Of two `-cl-std` options, PoCL obeys the first and most drivers the last.
    fn judge_either_language(&mut self, view: View<'_>) -> Judgement {
        let mut judgement = self.judge_view(view.clone());
        if let Some((language, conflict)) = self.conflicting_language(Impact::Unknown) {
            let other = self.judge_view(View { language, ..view });
            if judgement.problems.iter().any(blocks) != other.problems.iter().any(blocks) {
                judgement.problems = self.own(vec![conflict]);
            }
        }
        judgement
    }

    fn judge_view(&mut self, view: View<'_>) -> Judgement {
        let analysis = self.analyse(&view);
        let has_no_compiler = view.profile.compiler == Some(false);
        let mut problems = Vec::from_iter(has_no_compiler.then(|| Lack::of_compiler().into()));
        let language = self.unlisted_language(&view);
        // If the target rejects the language, what the source needs in it does not matter.
        let reads_source = !language.iter().any(blocks);
        problems.extend(language);
        problems.extend(self.unmet_requirements(view.profile, &analysis));
        problems.extend(self.option_problems_on(view.profile));
        let mut has_one_interface = false;
        if reads_source {
            let found;
            (found, has_one_interface) = self.under_any_answers(&view, &analysis);
            for problem in found {
                // A missing capability is one problem, however many constructs need it.
                let is_repeated = |known: &&mut Problem| match problem.code() {
                    code @ Code::MissingCapability => {
                        (known.code(), known.kind.capability()) == (code, problem.kind.capability())
                    }
                    _ => known.is_same_as(&problem),
                };
                match problems.iter_mut().find(is_repeated) {
                    Some(known) => known.site.add_repeats(&problem.site),
                    None => problems.push(problem),
                }
            }
            self.apply_behaviours(&view, &analysis, &mut problems);
            problems.extend(known_bugs::met(view.profile, &self.unit, &analysis));
        }
        Judgement {
            problems: self.own(problems),
            outline: Arc::clone(&analysis.outline),
            has_one_interface,
        }
    }

    pub(super) fn source_problems(&mut self, view: &View<'_>, analysis: &Analysis) -> Vec<Problem> {
        let obstacles = self.obstacles(view, analysis);
        let mut problems: Vec<_> =
            obstacles.iter().flat_map(|own| obstacle_problems(view, own)).collect();
        for used in &analysis.uses {
            for clause in clauses::unmet(used, view) {
                problems.extend(self.use_problem(view, analysis, used, &clause));
            }
        }
        problems.extend(limits::exceeded(view.profile, analysis));
        problems.extend(self.diagnostic_problems(view, analysis, !obstacles.is_empty()));
        problems.extend(missing_pragmas(&self.unit.declaration, view, analysis));
        self.apply_werror(view, analysis, &mut problems);
        problems
    }

    fn use_problem(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        used: &Use,
        clause: &UnmetClause,
    ) -> Option<Problem> {
        let (rule, site) = (used.rule, used.site.clone());
        let impact = if rule.advisory { Impact::Risk } else { Impact::Lacks };
        let problem = match (self.vouching_macro(view, analysis, used), clause) {
            (Some(defined), UnmetClause::Missing(_)) => return Some(Problem::new(defined, site)),
            (Some(_), _) => return None,
            (None, UnmetClause::Language(needed, capability)) => {
                LaterLanguage::new(Some(used), *needed, *capability, view.language)
                    .on(view.profile)
                    .at(used)
            }
            (None, UnmetClause::Missing(choice)) => {
                let mut lack = Lack::certain(&choice.listed, rule.what, impact);
                lack.instead = rule.instead;
                Problem::new(lack, site)
            }
            (None, UnmetClause::Unknown(choice)) => {
                Problem::new(Lack::new(&choice.listed, view.profile, rule.what, impact), site)
            }
        };
        Some(self.allowing_for_leniency(view, used, clause, problem))
    }
}

fn obstacle_problems(view: &View<'_>, obstacle: &Obstacle) -> Vec<Problem> {
    let site = || obstacle.stop.site.clone();
    match &obstacle.cure {
        Cure::Capabilities(clauses) => {
            let lack = |clause: &Vec<String>| {
                Lack::new(clause, view.profile, obstacle.label(), Impact::Lacks)
            };
            clauses.iter().map(|clause| Problem::new(lack(clause), site())).collect()
        }
        Cure::Language(needed) => {
            vec![Problem::new(
                LaterLanguage::new(None, *needed, None, view.language).on(view.profile),
                site(),
            )]
        }
        Cure::Macro(_) | Cure::None => vec![problem_for(&obstacle.stop)],
    }
}
