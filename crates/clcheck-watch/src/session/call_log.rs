//! The problems of an application's calls, and where each call was made.

use std::collections::HashMap;

use clcheck_program::Code;
use clcheck_report::{Caller, Evidence, Problem, Test, format};

use super::outcomes::{Occasion, Outcomes};

/// Calls that differ only in their numbers get this many problems, each of which costs a backtrace.
const MOST_OF_A_KIND: usize = 256;

/// A problem's targets, code, capability or subject, and program.
type Topic = (Vec<usize>, Code, Option<String>, Option<String>);

#[derive(Default)]
pub(super) struct CallLog {
    /// Each with its sentence, and the number of its call site.
    problems: Vec<(Problem, String, u32)>,
    by_topic: HashMap<Topic, Vec<usize>>,
    /// For each call site, the occasions on which its call was made.
    callers: Vec<Vec<Occasion>>,
    /// The number of each of the layers' violations, by its process and its key.
    violations: HashMap<(usize, u64), usize>,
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

    /// Adds a violation, or replaces what an earlier message said of it.
    pub(super) fn add_violation(&mut self, key: u64, problem: Problem, occasion: Occasion) {
        let index = *self.violations.entry((occasion.process, key)).or_insert(self.problems.len());
        if let Some((known, _, call_site)) = self.problems.get_mut(index) {
            (*known, self.callers[*call_site as usize]) = (problem, vec![occasion]);
        } else {
            let call_site = self.new_call_site();
            self.add_caller(call_site, occasion);
            self.problems.push((problem, String::new(), call_site));
        }
    }

    pub(super) fn add_caller(&mut self, call_site: u32, occasion: Occasion) {
        if let Some(callers) =
            self.callers.get_mut(call_site as usize).filter(|own| !own.contains(&occasion))
        {
            callers.push(occasion);
        }
    }

    /// The first place that made the call of a call site.
    pub(super) fn caller(&self, call_site: u32) -> Caller {
        self.callers[call_site as usize]
            .iter()
            .find_map(|own| own.place.clone())
            .map_or(Caller::None, Caller::At)
    }

    /// The tests that made it; none unless it was made only by tests.
    pub(super) fn tests(&self, call_site: u32, outcomes: &Outcomes) -> Vec<Test> {
        self.callers[call_site as usize]
            .iter()
            .map(|own| outcomes.test_of(own))
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// Each problem, once for each occasion of its call.
    pub(super) fn problems(&self, outcomes: &Outcomes) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (problem, _, call_site) in &self.problems {
            let occasions = &self.callers[*call_site as usize];
            if occasions.is_empty() {
                problems.push(Problem { caller: Caller::Unknown, ..problem.clone() });
            }
            for occasion in occasions {
                let has_succeeded = outcomes.processes[occasion.process].status == Some(0);
                if has_succeeded && matches!(problem.evidence, Evidence::Circumstantial) {
                    continue;
                }
                let (caller, tests) = (
                    occasion.place.clone().map_or(Caller::Unknown, Caller::At),
                    outcomes.test_of(occasion),
                );
                let mut problem =
                    Problem { caller, tests: Vec::from_iter(tests), ..problem.clone() };
                let in_test = occasion.test.as_ref().and_then(|(_, place)| place.clone());
                problem.site.add_note(
                    in_test.filter(|own| {
                        occasion.place.as_ref().is_some_and(|call| !call.is_on_line_of(own))
                    }),
                    "reached from this line of the test",
                );
                problems.push(problem);
            }
        }
        problems
    }
}
