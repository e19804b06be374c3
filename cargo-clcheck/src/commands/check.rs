//! `cargo clcheck`, without a subcommand.

use clcheck_program::Code;
use clcheck_report::Finding;

use super::{matrix, undeclared};
use crate::args::{Arguments, Format};
use crate::error::Status;
use crate::project::Project;
use crate::{discover, edit, output, terminal};

/// One round removes entries and the next adds them; a new requirement can open a new branch.
const MOST_FIX_ROUNDS: usize = 8;

pub fn run(arguments: &Arguments) -> Status {
    for _ in 0..if arguments.fix { MOST_FIX_ROUNDS } else { 0 } {
        let mut project = Project::find(arguments)?;
        let report = project.check_offline(arguments, &["devices"]);
        if !edit::fix::apply(&report, &project)? {
            break;
        }
    }
    let mut project = Project::find(arguments)?;
    if let Some(workspace) = project.undeclared_workspace() {
        return undeclared::run(arguments, &project, workspace);
    }
    let untried = if arguments.each_switch { project.add_switches() } else { Vec::new() };
    let mut report = project.check(arguments);
    report.notices.extend(untried);
    let is_about_requires =
        |own: &Finding| matches!(own.code(), Code::UndeclaredRequirement | Code::UnusedRequirement);
    if arguments.format() != Format::Human && report.findings().iter().any(is_about_requires) {
        let offline = project.check_offline(arguments, &["devices"]);
        report.add_fixes(|problem| edit::requires::fix_for(problem, &offline));
    }
    report.notices.extend(discover::unlisted_notices(&project));
    let status = output::print(arguments, &report, &project);
    // With nothing to check on, say at least where the programs would run.
    let names_profiles = project.batches.iter().any(|batch| batch.settings.against.is_some());
    if arguments.format() == Format::Human
        && report.targets.is_empty()
        && !report.programs.is_empty()
        && !names_profiles
        && status != 2
    {
        let offline = project.check_offline(arguments, &["devices"]);
        terminal::print(&matrix::short_form(&offline, matrix::CHECK_ADVICE));
    }
    Ok(status)
}
