//! Judges a program both ways where a profile does not say how its compiler reads it.

use clcheck_frontend::{Analysis, Question};
use clcheck_profile::Support;
use clcheck_profile::macros::Definition;
use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::words;

use super::search::ReadBranches;
use super::{Checker, View, blocks};

/// With more doubts than this, not every combination of them is tried.
const MOST_DOUBTS: usize = 5;

/// Something that a program depends on, and that the profile does not say.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Doubt {
    Macro(String),
    Question(Question),
}

/// A program that builds under some answers to these doubts, and not under others.
#[derive(Debug)]
struct Undecided(Vec<Doubt>);

impl Kind for Undecided {
    fn class(&self) -> (Code, Impact) {
        (Code::NotAnalysed, Impact::Unknown)
    }

    fn words(&self, context: &Context) -> Words {
        let name = |doubt: &Doubt| match doubt {
            Doubt::Macro(name) => format!("`{name}`"),
            Doubt::Question(question) => question.to_string(),
        };
        let names = words::list(words::distinct(self.0.iter().map(name)), "and");
        Words::new(format!("{} depends on {names}", context.program()))
            .detail("does not say how its compiler defines that")
    }
}

fn undecided(doubts: &[Doubt], cause: Option<&Problem>) -> Vec<Problem> {
    vec![Problem::new(
        Undecided(doubts.to_vec()),
        cause.map(|own| own.site.clone()).unwrap_or_default(),
    )]
}

fn note_doubts(doubts: &mut Vec<Doubt>, view: &View<'_>, analysis: &Analysis) {
    let is_unknown = |name: &&String| view.definition(name) == Definition::Unknown;
    let macros = analysis.reads.iter().map(|(name, _)| name).filter(is_unknown);
    let questions =
        analysis.answers.iter().filter(|(asked, _)| view.knowledge(*asked) == Support::Unknown);
    let all = macros
        .cloned()
        .map(Doubt::Macro)
        .chain(questions.map(|(asked, _)| Doubt::Question(*asked)));
    for doubt in all {
        if doubts.len() <= MOST_DOUBTS && !doubts.contains(&doubt) {
            doubts.push(doubt);
        }
    }
}

/// The target with the other answer to each doubt whose bit is set in `combination`.
fn supposing<'a>(view: &View<'a>, doubts: &[Doubt], combination: usize) -> View<'a> {
    let mut other = view.clone();
    for (_, doubt) in doubts.iter().enumerate().filter(|(bit, _)| combination >> bit & 1 == 1) {
        match doubt {
            Doubt::Macro(name) => other = other.flipping([name.as_str()]),
            Doubt::Question(question) => other.reversed.push(*question),
        }
    }
    other
}

fn blocker(problems: &[Problem]) -> Option<&Problem> {
    problems.iter().find(|problem| blocks(problem))
}

fn have_same_signatures(one: &Analysis, other: &Analysis) -> bool {
    let (own, others) = (&one.outline.signatures, &other.outline.signatures);
    own.len() == others.len() && own.iter().zip(others).all(|(a, b)| a.takes_the_same(b))
}

impl Checker {
    /// The problems of the source. If it compiles under some answers to the doubts and not under
    /// others, the result is a single problem that says so. With them comes whether the kernels' signatures
    /// are the same under all answers.
    pub(super) fn under_any_answers(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
    ) -> (Vec<Problem>, bool) {
        let mut problems = self.source_problems(view, analysis);
        let mut doubts = Vec::new();
        note_doubts(&mut doubts, view, analysis);
        let mut has_one_interface = true;
        // Macros that are harmless in every combination on one target are read on the others only
        // in the combinations that open a branch. The last opens most, so it comes first.
        let is_known = |known: &Vec<Doubt>| {
            doubts.iter().all(|doubt| matches!(doubt, Doubt::Macro(_)) && known.contains(doubt))
        };
        let mut read = ReadBranches::default();
        let mut all = 0;
        if doubts.len() > 1
            && blocker(&problems).is_none()
            && self.harmless_doubts.iter().any(is_known)
        {
            read.add(self, view);
            all = (1 << doubts.len()) - 1;
        }
        let mut step = 0usize;
        while step + 1 < 1 << doubts.len() {
            step += 1;
            let combination = if step <= all { all + 1 - step } else { step };
            let other_view = supposing(view, &doubts, combination);
            if step <= all && !read.add(self, &other_view) && step > 1 {
                continue;
            }
            let other_analysis = self.analyse(&other_view);
            let other = self.source_problems(&other_view, &other_analysis);
            note_doubts(&mut doubts, view, &other_analysis);
            if blocker(&other).is_some() != blocker(&problems).is_some()
                || doubts.len() > MOST_DOUBTS
            {
                let cause = blocker(&problems).or(blocker(&other));
                return (undecided(&doubts, cause), false);
            }
            has_one_interface &= have_same_signatures(analysis, &other_analysis);
            if problems.iter().all(|problem| problem.impact() <= Impact::Risk) {
                problems.extend(
                    other.into_iter().filter(|problem| problem.impact() == Impact::Unknown),
                );
            }
        }
        if all == 0 && problems.iter().all(|problem| problem.impact() <= Impact::Risk) {
            self.harmless_doubts.push(doubts.clone());
        }
        // So far a doubted macro had one value or none.
        for doubt in doubts.iter().filter(|_| blocker(&problems).is_some()) {
            let Doubt::Macro(name) = doubt else { continue };
            for other_view in view.varying(name, analysis) {
                let other_analysis = self.analyse(&other_view);
                if blocker(&self.source_problems(&other_view, &other_analysis)).is_none() {
                    return (undecided(std::slice::from_ref(doubt), blocker(&problems)), false);
                }
            }
        }
        (problems, has_one_interface)
    }
}
