//! Prints a report in the format that was asked for.

use clcheck_report::format::{
    Package, Surroundings, cargo_json, github, json, sarif, terminal as human,
};
use clcheck_report::{Report, Results, conclude};
use serde_json::json;

use crate::args::{Arguments, Format};
use crate::error::CommandError;
use crate::project::{Project, Workspace};
use crate::{reference, terminal};

/// Prints a report, and returns its exit status.
pub fn print(arguments: &Arguments, report: &Report, project: &Project) -> u8 {
    render(arguments.format(), Some(arguments), report, project)
}

fn render(format: Format, arguments: Option<&Arguments>, report: &Report, project: &Project) -> u8 {
    let package = |own: &cargo_metadata::Package| Package {
        name: own.name.to_string(),
        id: own.id.repr.clone(),
        manifest: own.manifest_path.clone().into(),
        target: own.targets.first().map(|target| json!(target)),
    };
    let packages = project.workspace.as_ref().map(|own| own.selected.iter().map(package).collect());
    let places = Surroundings::new(report, packages, arguments.and_then(Arguments::named_file));
    let describe = |code| {
        [
            reference::summary(code).into(),
            reference::description(code),
            reference::section(code).into(),
        ]
    };
    match format {
        Format::Json => terminal::print(&json::text(&json::report(report))),
        Format::CargoJson => terminal::print(&cargo_json::render(
            report,
            &places,
            &project.cargo_messages,
            project.has_rust_errors,
        )),
        Format::Sarif => terminal::print(&json::text(&sarif::render(report, &places, describe))),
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
    let is_for_people = matches!(format, Format::Human | Format::Markdown);
    // Paths count from the workspace's root, if there is one to be found.
    let has_paths = error.0.iter().any(|problem| problem.place().is_some());
    let workspace = arguments
        .filter(|own| {
            own.files().is_empty() && (has_paths || !is_for_people && format != Format::Json)
        })
        .and_then(|arguments| Workspace::open(&arguments.cargo).ok());
    let project = Project { workspace, ..Project::default() };
    let report = conclude(Results { root: project.root(), ..error.0.into() });
    if !is_for_people {
        return render(format, arguments, &report, &project);
    }
    terminal::eprint(&format!(
        "{}\n",
        human::findings(&report, terminal::stderr_style()).trim_end()
    ));
    report.exit_status()
}
