//! Turns Oclgrind's reports into problems, one for each place.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use clcheck_program::Code;
use clcheck_report::{Evidence, Impact, Kind, Problem};
use clcheck_text::{Place, Site, words};

use super::Launched;
use super::interpret::{Sighting, is_load, meaning};
use super::locate::{Suspect, suspects};
use super::report::{Event, Report};

/// One problem for each code and place, the certain ones first.
pub(super) fn problems(reports: &[Report], launched: &[Launched]) -> Vec<Problem> {
    let mut launchers: HashMap<&str, Vec<&Launched>> = HashMap::new();
    for program in launched {
        for kernel in words::distinct(&program.kernels) {
            launchers.entry(kernel).or_default().push(program);
        }
    }
    let mut problems = Vec::new();
    for report in reports {
        let suspects = suspects(report, launchers.get(&*report.kernel).map_or(&[], Vec::as_slice));
        problems.extend(
            meaning(report, &suspects)
                .map(|seen| placed(seen, report, &suspects).with(Evidence::Seen)),
        );
    }
    // Threads and processes report in any order.
    problems.sort_by_cached_key(|problem| {
        let position = problem
            .site
            .place
            .as_ref()
            .map(|own| (own.file().path().to_owned(), own.range().start));
        (Reverse(problem.impact()), position, problem.code(), format!("{:?}", problem.kind))
    });
    without_echoes(problems)
}

/// Oclgrind reports one mistake in several ways.
fn without_echoes(mut problems: Vec<Problem>) -> Vec<Problem> {
    let line = |place: &Place| (place.file().path().to_owned(), place.start().line);
    // What is read out of bounds, or before another work-item stores it, counts as uninitialised.
    let mut explained = HashSet::new();
    for problem in problems.iter().filter(|own| own.impact() == Impact::Breaks) {
        if matches!(problem.code(), Code::OutOfBounds | Code::DataRace) {
            let labels = problem.site.labels.iter().map(|label| &label.place);
            explained.extend(problem.site.place.iter().chain(labels).map(line));
        }
    }
    let mut seen = HashSet::new();
    problems.retain(|problem| {
        let Some(place) = &problem.site.place else { return true };
        let follows = problem.code() == Code::Uninitialised && explained.contains(&line(place));
        !follows && seen.insert((problem.code(), place.to_string()))
    });
    problems
}

/// Puts a sighting at its place, or names every place that it may be at.
fn placed(mut seen: Sighting, report: &Report, suspects: &[Suspect]) -> Problem {
    let place_of = |suspect: &Suspect| {
        let mut kernels = suspect.program.outline.kernels.iter();
        let name = || kernels.find(|(name, _)| *name == report.kernel)?.1.place.clone();
        suspect.places.iter().flatten().next().cloned().or_else(name)
    };
    let Some(first) = suspects.first() else { return seen.into() };
    let (place, (code, _), mut site) = (place_of(first), seen.class(), Site::default());
    if suspects.iter().any(|other| place_of(other) != place) {
        suspects.iter().for_each(|suspect| site.add_note(place_of(suspect), "it may be here"));
        seen.candidates = Some(suspects.len());
        return Problem::new(seen, site);
    }
    let mut events = report.events.iter().zip(&first.places).filter(|(_, place)| place.is_some());
    let mut deeds = Vec::from_iter(events.next().map(|(event, _)| deed(event, code)));
    for (event, other) in events {
        if *other == place {
            deeds.push(deed(event, code))
        } else {
            site.add_note(other.clone(), deed(event, code))
        }
    }
    (seen.label, site.place) = (deeds.join(", and "), place);
    let problem = Problem::new(seen, site);
    if suspects.len() == 1 { problem.of(&first.program.unit) } else { problem }
}

/// `work-item (3,0,0) writes here`.
fn deed(event: &Event, code: Code) -> String {
    let actor = match &event.work_item {
        Some(id) => format!("work-item ({id})"),
        None => "part of the work-group".into(),
    };
    let verb = match code {
        Code::BarrierDivergence => "waits here",
        Code::DataRace | Code::OutOfBounds if is_load(event) => "reads here",
        Code::DataRace | Code::OutOfBounds if event.instruction.starts_with("store") => {
            "writes here"
        }
        _ => "gets here",
    };
    format!("{actor} {verb}")
}
