//! Finds the program and the place that a report is about.
//!
//! Oclgrind names only the kernel, which many programs may share. The line that it repeats, and
//! whether the position exists, tell most of them apart.

use clcheck_device::log::{self, Build};
use clcheck_text::Place;

use super::Launched;
use super::report::{Report, Spot, shorten};

/// A program that a report may be about, with the place of each of its events.
pub(super) struct Suspect<'a> {
    pub(super) program: &'a Launched,
    pub(super) places: Vec<Option<Place>>,
}

/// The programs that fit a report best. `launchers` are those that launched its kernel.
pub(super) fn suspects<'a>(report: &Report, launchers: &[&'a Launched]) -> Vec<Suspect<'a>> {
    let spots = || report.events.iter().map(|event| event.spot.as_ref());
    let suspect = |program: &&'a Launched| {
        let is_echoed = spots().flatten().all(|spot| has_echo(program, spot));
        // With no rival, an echo that differs only shows that Oclgrind counts lines in its own way.
        let is_placed = is_echoed || launchers.len() == 1;
        let places = spots().map(|spot| place(program, spot.filter(|_| is_placed)?)).collect();
        Suspect { program, places }
    };
    let mut suspects: Vec<Suspect> = launchers.iter().map(suspect).collect();
    let placed = |suspect: &Suspect| suspect.places.iter().flatten().count();
    let most = suspects.iter().map(placed).max();
    suspects.retain(|suspect| Some(placed(suspect)) == most);
    suspects
}

fn has_echo(program: &Launched, spot: &Spot) -> bool {
    let own_line = spot.line.checked_sub(program.prelude_lines + 1);
    let (Some(echo), Some(index)) = (&spot.echo, own_line) else { return true };
    let (text, starts) = (program.unit.source.as_str(), program.unit.source.line_starts());
    let end = starts.get(index + 1).copied().unwrap_or(text.len());
    starts.get(index).is_some_and(|&start| shorten(&text[start..end]) == *echo)
}

fn place(program: &Launched, spot: &Spot) -> Option<Place> {
    let build =
        Build { source: &program.unit.source, outline: &program.outline, honours_line: true };
    let place = log::place(build, &spot.file, spot.line, spot.column.max(1))?;
    Some(place).filter(|place| !place.text().trim().is_empty())
}
