//! The forms in which a report is printed.

mod cargo_json;
mod github;
pub mod json;
mod places;
mod sarif;

use std::path::Path;

use clcheck_judge::Finding;
use clcheck_runner::{Report, human};
use clcheck_text::{Home, Place};

use self::places::Places;
use crate::args::{Arguments, Format};
use crate::error::CommandError;
use crate::project::{Project, Workspace};
use crate::terminal;

/// Prints a report, and returns its exit status.
pub fn print(format: Format, report: &Report, project: &Project) -> u8 {
    print_about(format, report, project, None)
}

/// Like [`print()`], with the file that stands in for findings that have no place.
pub fn print_about(format: Format, report: &Report, project: &Project, named: Option<&Path>) -> u8 {
    let places = Places::new(project, named);
    match format {
        Format::Json => json::print(&json::report(report)),
        Format::CargoJson => terminal::print(&cargo_json::render(report, project, &places)),
        Format::Sarif => json::print(&sarif::render(report, &places)),
        Format::Github => terminal::print(&github::render(report, &places)),
        _ if report.programs.is_empty() => {
            terminal::eprint(&human::report(report, terminal::stderr_style()))
        }
        _ => terminal::print(&human::report(report, terminal::stdout_style())),
    }
    report.exit_status()
}

/// Prints why a command could not do its work, and returns the exit status.
pub fn print_error(format: Format, error: CommandError, arguments: Option<&Arguments>) -> u8 {
    let report = Report::of_findings(error.0);
    if matches!(format, Format::Human | Format::Markdown) {
        terminal::eprint(&format!(
            "{}\n",
            human::findings(&report, terminal::stderr_style()).trim_end()
        ));
        return report.exit_status();
    }
    // Paths count from the workspace's root, if there is one to be found.
    let workspace = arguments
        .filter(|arguments| format != Format::Json && arguments.files().is_empty())
        .and_then(|arguments| Workspace::open(&arguments.cargo).ok());
    let project = Project { workspace, ..Project::default() };
    print_about(format, &report, &project, arguments.and_then(Arguments::named_file))
}

/// A finding's place, unless it is in options that no file holds.
fn position(finding: &Finding) -> Option<&Place> {
    finding.site.place.as_ref().filter(|place| place.file().home() != Home::Options)
}

/// A finding's place, if another tool can open it.
fn place_on_disk(finding: &Finding) -> Option<&Place> {
    finding.site.place.as_ref().filter(|place| place.file().is_on_disk())
}

/// All of a finding's words, a line each, for formats with one text field.
fn sentences(finding: &Finding) -> Vec<String> {
    let elsewhere = finding
        .site
        .place
        .iter()
        .filter(|place| !place.file().is_on_disk())
        .map(|place| format!("at {place}"));
    let notes = finding.notes.iter().map(|note| format!("note: {note}"));
    let lines = [finding.message.clone()]
        .into_iter()
        .chain(elsewhere)
        .chain(notes)
        .chain(finding.help.iter().map(|help| format!("help: {help}")));
    lines.map(|line| clcheck_text::words::printable(&line).into_owned()).collect()
}
