//! The one conclusion: from a run's problems to its findings, verdicts and exit status.
//!
//! It is a pure function. `verdict` decides each unit on each target, `level` says when a problem
//! is an error, `comments` what the user has silenced in place, and `group` when two problems have
//! one cause.

mod comments;
mod group;
mod level;
#[cfg(test)]
mod tests;
mod verdict;

use std::cmp::Reverse;
use std::sync::Arc;

use clcheck_program::Code;
use clcheck_text::words;

use self::group::Groups;
use self::level::Circumstances;
use self::verdict::Program;
use crate::{Evidence, Message, Notice, Problem, Report, Results};

/// Draws the findings, the verdicts and the exit status from all that a run has found out.
pub fn conclude(results: Results) -> Report {
    let unused = comments::unused(&results);
    let Results { root, targets, programs, problems, rules, command, runs, mut notices, .. } =
        results;
    let mut groups = Groups::new(&targets);
    let (mut reports, mut undecided) = (Vec::new(), Vec::new());

    // What went wrong before any program was read comes first.
    let (early, mut late): (Vec<_>, Vec<_>) =
        problems.into_iter().partition(|problem| problem.unit.is_none() && runs.is_empty());
    let hindrances = Vec::from_iter(late.iter().filter(|own| own.kind.is_hindrance()).cloned());
    let alone =
        Circumstances { runs: &runs, hindrances: &hindrances, ..Circumstances::new(&rules) };
    early.into_iter().filter_map(|own| alone.level(own)).for_each(|own| groups.add_alone(own));
    let rules_by_unit: Vec<_> =
        programs.iter().flatten().map(|own| Arc::clone(&own.rules)).collect();
    for alternatives in programs {
        let program = Program::new(&alternatives, &targets, &runs);
        for checked in alternatives {
            let concluded = program.conclude(checked);
            undecided.extend(concluded.is_undecided.then(|| concluded.report.unit.title()));
            groups.add_unit(concluded.problems, &concluded.report);
            reports.push(concluded.report);
        }
    }
    // A probe that a driver refused is shown only if nothing else explains a failure.
    let is_probe = |own: &Problem| {
        matches!(own.evidence, Evidence::Circumstantial) && own.code() != Code::Unsynchronised
    };
    late.sort_by_key(is_probe);
    for levelled in late.into_iter().filter_map(|own| alone.level(own)) {
        let own = &levelled.problem;
        if is_probe(own) && (groups.has_error_on(&own.targets) || alone.is_failure_hindered(own)) {
            continue;
        }
        if levelled.problem.code() == Code::NotAnalysed && rules.requires_whole_check {
            let program = levelled.problem.unit.as_ref().map(|unit| unit.title());
            undecided.extend(program.or(command.clone()));
        }
        groups.add_alone(levelled);
    }
    for run in &runs {
        match if groups.has_error_on(&run.targets) {
            &run.if_explained
        } else {
            &run.if_unexplained
        } {
            Some(Message::Problem(problem)) => {
                alone
                    .level(Problem::clone(problem))
                    .into_iter()
                    .for_each(|own| groups.add_alone(own));
            }
            Some(Message::Notice(text)) => notices.push(Notice::Other(text.clone())),
            None => {}
        }
    }
    for (unit, mut problem) in unused {
        problem.unit = unit.map(|index| reports[index].unit.clone());
        let rules = unit.map_or(&rules, |index| &rules_by_unit[index]);
        Circumstances::new(rules).level(problem).into_iter().for_each(|own| groups.add_alone(own));
    }

    let mut findings = groups.finish();
    if !runs.is_empty() {
        findings.sort_by_key(|finding| Reverse(finding.level));
    }
    if results.denies_warnings {
        level::deny_warnings(&mut findings);
    }
    let summaries = runs.into_iter().map(|run| run.summary).collect();
    let (notices, undecided) = (words::distinct(notices), words::distinct(undecided));
    Report { root, targets, programs: reports, notices, runs: summaries, findings, undecided }
}

impl Report {
    /// 1 if errors were found, or else 2 if something could not be checked, or else 0.
    pub fn exit_status(&self) -> u8 {
        let mut errors = self.findings.iter().filter(|finding| finding.is_error()).peekable();
        let is_incomplete = errors.peek().is_some() || !self.undecided.is_empty();
        if errors.any(|own| !matches!(own.code(), Code::CannotCheck | Code::InvalidSettings)) {
            1
        } else if is_incomplete {
            2
        } else {
            0
        }
    }
}
