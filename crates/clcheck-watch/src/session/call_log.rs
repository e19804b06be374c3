//! The problems of an application's calls, and where each call was made.

use std::collections::HashMap;

use clcheck_program::Code;
use clcheck_report::{Caller, Evidence, Problem, format};
use clcheck_text::Place;

/// Calls that differ only in their numbers get this many problems, each of which costs a backtrace.
const MOST_OF_A_KIND: usize = 256;

/// A problem's targets, code, capability or subject, and program.
type Topic = (Vec<usize>, Code, Option<String>, Option<String>);

#[derive(Default)]
pub(super) struct CallLog {
    /// Each with its sentence, and the number of its call site.
    problems: Vec<(Problem, String, u32)>,
    by_topic: HashMap<Topic, Vec<usize>>,
    /// For each call site, the places in the user's code that made its call.
    callers: Vec<Vec<Place>>,
    /// Whether a problem was dropped, since there were too many like it.
    pub(super) has_overflowed: bool,
}

fn is_refusal(problem: &Problem) -> bool {
    matches!(problem.evidence, Evidence::Refused)
}

impl CallLog {
    pub(super) fn new_call_site(&mut self) -> u32 {
        self.callers.push(Vec::new());
        (self.callers.len() - 1) as u32
    }

    /// Adds a problem unless it is known, and returns the number of its call site, which the call
    /// may have already.
    pub(super) fn add(&mut self, problem: Problem, call_site: Option<u32>) -> Option<u32> {
        let subject = problem.kind.subject().or(problem.kind.capability().map(str::to_owned));
        let topic = (
            problem.targets.clone(),
            problem.code(),
            subject,
            problem.unit.as_ref().map(|own| own.title()),
        );
        let (similar, sentence) = (
            self.by_topic.get(&topic).map_or(&[][..], Vec::as_slice),
            format::words_of(&problem, "").message,
        );
        let is_same = |index: &&usize| {
            self.problems[**index].1 == sentence && self.problems[**index].0.site == problem.site
        };
        if let Some(&index) = similar.iter().find(is_same) {
            let (known, _, call_site) = &mut self.problems[index];
            if is_refusal(&problem) {
                *known = problem;
            }
            return Some(*call_site);
        }
        // A refusal is never dropped for the sake of calls that went through.
        let counts =
            |index: &&usize| !is_refusal(&problem) || is_refusal(&self.problems[**index].0);
        if similar.iter().filter(counts).count() >= MOST_OF_A_KIND {
            self.has_overflowed = true;
            return None;
        }
        let call_site = call_site.unwrap_or_else(|| self.new_call_site());
        self.by_topic.entry(topic).or_default().push(self.problems.len());
        self.problems.push((problem, sentence, call_site));
        Some(call_site)
    }

    pub(super) fn add_caller(&mut self, call_site: u32, place: Option<Place>) {
        if let (Some(callers), Some(place)) = (self.callers.get_mut(call_site as usize), place)
            && !callers.contains(&place)
        {
            callers.push(place);
        }
    }

    /// The first place that made the call of a call site.
    pub(super) fn caller(&self, call_site: u32) -> Caller {
        self.callers[call_site as usize].first().cloned().map_or(Caller::None, Caller::At)
    }

    /// Each problem, once for each place that made its call.
    pub(super) fn problems(&self) -> impl Iterator<Item = Problem> {
        self.problems.iter().flat_map(|(problem, _, call_site)| {
            let places = &self.callers[*call_site as usize];
            let callers = places
                .iter()
                .cloned()
                .map(Caller::At)
                .chain(places.is_empty().then_some(Caller::Unknown));
            callers.map(|caller| Problem { caller, ..problem.clone() })
        })
    }
}
