//! Turns reports into findings, one for each place.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use clcheck_judge::{Finding, Level};
use clcheck_program::Code;
use clcheck_text::{Place, words};

use super::Launched;
use super::interpret::{is_load, meaning};
use super::locate::{Suspect, suspects};
use super::report::{Event, Report};

/// One finding for each code and place, errors first.
pub(super) fn findings(reports: &[Report], launched: &[Launched]) -> Vec<Finding> {
    let mut launchers: HashMap<&str, Vec<&Launched>> = HashMap::new();
    for program in launched {
        for kernel in words::distinct(&program.kernels) {
            launchers.entry(kernel).or_default().push(program);
        }
    }
    let mut findings = Vec::new();
    for report in reports {
        let suspects = suspects(report, launchers.get(&*report.kernel).map_or(&[], Vec::as_slice));
        findings.extend(meaning(report, &suspects).map(|found| placed(found, report, &suspects)));
    }
    // Threads and processes report in any order.
    findings.sort_by_cached_key(|finding| {
        let place = finding.site.place.as_ref();
        let position = place.map(|place| (place.file().path().to_owned(), place.range().start));
        (Reverse(finding.level), position, finding.code, finding.message.clone())
    });
    without_repeats(findings)
}

fn without_repeats(mut findings: Vec<Finding>) -> Vec<Finding> {
    let line = |place: &Place| (place.file().path().to_owned(), place.start().line);
    // What is read out of bounds, or before another work-item stores it, counts as uninitialised.
    let mut explained = HashSet::new();
    for Finding { code, level, site, .. } in &findings {
        if matches!(code, Code::OutOfBounds | Code::DataRace) && *level == Level::Error {
            let labels = site.labels.iter().map(|label| &label.place);
            explained.extend(site.place.iter().chain(labels).map(line));
        }
    }
    let mut seen = HashSet::new();
    findings.retain(|finding| {
        let place = finding.site.place.as_ref();
        let follows = finding.code == Code::Uninitialised
            && place.is_some_and(|place| explained.contains(&line(place)));
        let whereabouts = place.map_or_else(|| finding.message.clone(), Place::to_string);
        !follows && seen.insert((finding.code, whereabouts))
    });
    findings
}

/// Puts a finding at its place, or names every place that it may be at.
fn placed(mut finding: Finding, report: &Report, suspects: &[Suspect]) -> Finding {
    let place_of = |suspect: &Suspect| {
        let mut kernels = suspect.program.outline.kernels.iter();
        let name = || kernels.find(|(name, _)| *name == report.kernel)?.1.place.clone();
        suspect.places.iter().flatten().next().cloned().or_else(name)
    };
    let Some(first) = suspects.first() else { return finding };
    let place = place_of(first);
    if suspects.iter().any(|other| place_of(other) != place) {
        for suspect in suspects {
            finding.site.add_note(place_of(suspect), "it may be here");
        }
        let count = words::count(suspects.len(), "program");
        return finding.note(format!("{count} have this kernel, and Oclgrind does not say which"));
    }
    finding.site.place.clone_from(&place);
    let mut events = report.events.iter().zip(&first.places).filter(|(_, place)| place.is_some());
    if let Some((event, _)) = events.next() {
        finding.label = deed(event, finding.code);
    }
    for (event, other) in events {
        if *other == place {
            finding.label += &format!(", and {}", deed(event, finding.code));
        } else {
            finding.site.add_note(other.clone(), deed(event, finding.code));
        }
    }
    if suspects.len() == 1 { finding.of(&first.program.unit) } else { finding }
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
