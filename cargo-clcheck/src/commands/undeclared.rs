//! What a check, `matrix` and `requirements` print when nothing is declared.

use std::sync::Arc;

use clcheck_discover::{Found, Kind};
use clcheck_program::Record;
use clcheck_report::format::{json, terminal as human};
use clcheck_report::{CannotCheck, Notice, Report, Results, conclude};
use clcheck_runner::{Batch, Run, adopt};
use clcheck_settings::{Entry, Manifest, Settings};
use clcheck_text::words;
use serde_json::json;

use super::{matrix, requirements};
use crate::args::{Arguments, Command, Format};
use crate::discover::Discovery;
use crate::discover::describe::{self, Subject};
use crate::discover::next::{self, Step};
use crate::error::{CommandError, Status};
use crate::project::{Project, Workspace, folder_of};
use crate::{output, terminal};

/// A check shows this many blocks, and `requirements` all.
const MOST_BLOCKS: usize = 15;

/// Says what looks like OpenCL C. Nothing was promised, so the status is 2 whatever is found.
pub fn run(arguments: &Arguments, project: &Project, workspace: &Workspace) -> Status {
    let discovery = Discovery::of(project);
    let notices = discovery.notes.iter().cloned().map(Notice::Other).collect();
    let mut shown = Results { root: project.root(), notices, ..Results::default() };
    if discovery.found.is_empty() {
        shown.problems.clone_from(&project.problems);
        return Ok(output::print(arguments, &conclude(shown), project));
    }
    let group =
        if matches!(arguments.command, Some(Command::Matrix { .. })) { "all" } else { "devices" };
    let mut results = judge(&discovery, project, &arguments.settings()?, group)?;
    // Of the run's own problems, only those about the targets are certain.
    shown.problems = std::mem::take(&mut results.problems);
    let report = conclude(Results { root: project.root(), ..results });
    let subjects = discovery.found.iter().zip(&report.programs);
    let subjects: Vec<_> =
        subjects.map(|(found, program)| Subject { found, program, report: &report }).collect();
    let steps = next::steps(&discovery, workspace, &arguments.cargo);
    let mut reason = nothing_declared(&discovery);
    if matches!(arguments.format(), Format::Human | Format::Markdown) {
        shown.problems.push(reason.into());
        let shown = conclude(shown);
        terminal::eprint(&human::findings(&shown, terminal::stderr_style()));
        let ending = human::notices(&shown) + &describe::steps(&steps);
        print_for_people(arguments, &discovery, &subjects, &report, &ending);
        return Ok(shown.exit_status());
    }
    for (index, Step { command, purpose, .. }) in steps.iter().enumerate() {
        let advice = format!("run `{command}` to {purpose}");
        reason = if index + 1 == steps.len() { reason.help(advice) } else { reason.note(advice) };
    }
    shown.problems.push(reason.into());
    if arguments.format() != Format::Json {
        shown.problems.extend(subjects.iter().map(Subject::problem));
        return Ok(output::print(arguments, &conclude(shown), project));
    }
    let shown = conclude(Results { targets: report.targets.clone(), ..shown });
    let mut document = json::report(&shown);
    document["found"] = subjects.iter().map(Subject::json).collect();
    document["next"] = steps
        .iter()
        .map(|step| json!({ "command": step.command, "purpose": step.purpose }))
        .collect();
    terminal::print(&json::text(&document));
    Ok(shown.exit_status())
}

/// The results for a program for each thing found, in the same order. Only the whole ones have
/// verdicts, on the profiles that the settings name or else on a built-in group.
fn judge(
    discovery: &Discovery,
    project: &Project,
    flags: &Settings,
    group: &str,
) -> Result<Results, CommandError> {
    let mut batches = Vec::new();
    for package in project.workspace.iter().flat_map(|workspace| &workspace.selected) {
        let folder = folder_of(package);
        let mut settings = flags.clone().over(Manifest::load(folder)?.settings);
        settings.against.get_or_insert_with(|| vec![Entry::new(group)]);
        let settings = Settings { no_devices: Some(true), ..Settings::default() }.over(settings);
        for is_whole in [true, false] {
            let own = discovery.found.iter().filter(|found| {
                found.package == package.name.as_str() && (found.kind == Kind::Whole) == is_whole
            });
            let named = |found: &Found| {
                let mut declaration = found.declaration.clone();
                declaration.outer.name.clone_from(&found.title);
                Arc::new(declaration)
            };
            let mut record = Record { programs: own.map(named).collect(), ..Record::default() };
            adopt(&mut record, &package.name, folder);
            let against = settings.against.clone().filter(|_| is_whole);
            let settings = Settings { against, ..settings.clone() };
            batches.push(Batch { package: Some(package.name.to_string()), settings, record });
        }
    }
    Ok(Run::prepare(&batches, None).check(&batches, &|_, _, _| {}))
}

fn nothing_declared(discovery: &Discovery) -> CannotCheck {
    let packages =
        words::distinct(discovery.found.iter().map(|found| format!("`{}`", found.package)));
    let verb = if packages.len() == 1 { "declares" } else { "declare" };
    CannotCheck::new(format!(
        "{} {verb} no program, so nothing was checked",
        words::few(&packages, "and")
    ))
}

fn print_for_people(
    arguments: &Arguments,
    discovery: &Discovery,
    subjects: &[Subject<'_>],
    report: &Report,
    ending: &str,
) {
    let (whole, others): (Vec<Subject<'_>>, Vec<_>) =
        subjects.iter().partition(|subject| subject.found.kind == Kind::Whole);
    let mut blocks = match arguments.command {
        Some(Command::Requirements { .. }) => whole
            .iter()
            .map(|subject| requirements::describe(subject.program, &report.root))
            .collect(),
        Some(_) if whole.is_empty() => Vec::new(),
        Some(_) => {
            let mut judged = report.clone();
            judged.programs = whole.iter().map(|subject| subject.program.clone()).collect();
            vec![matrix::table(&judged, arguments.format())]
        }
        None => check_blocks(arguments, discovery, subjects),
    };
    let head = match (&arguments.command, whole.is_empty()) {
        (None, false) => format!(
            "For information, this is the OpenCL C that was found, judged on {}.\n",
            targets(report)
        ),
        _ => "For information, this is the OpenCL C that was found.\n".to_owned(),
    };
    if arguments.format() == Format::Markdown {
        terminal::print(&blocks.concat());
        return terminal::eprint(&format!(
            "{head}\n{}{ending}",
            describe::blocks(&others).join("\n")
        ));
    }
    if arguments.command.is_some() {
        blocks.extend(describe::blocks(&others));
    }
    let gap = if ending.starts_with('\n') { "" } else { "\n" };
    terminal::print(&format!("{head}\n{}{gap}{ending}", blocks.join("\n")));
}

/// The blocks of what is shipped, and a line for whatever they leave out.
fn check_blocks(
    arguments: &Arguments,
    discovery: &Discovery,
    subjects: &[Subject<'_>],
) -> Vec<String> {
    let (shipped, in_tests): (Vec<Subject<'_>>, Vec<_>) =
        subjects.iter().partition(|subject| discovery.is_shipped(subject.found));
    let mut blocks = describe::blocks(&shipped);
    let mut left_out = Vec::new();
    if blocks.len() > MOST_BLOCKS {
        blocks.truncate(MOST_BLOCKS);
        left_out.push(format!("the rest of these {}", shipped.len()));
    }
    if !in_tests.is_empty() {
        left_out.push(format!("{} more that only tests use", in_tests.len()));
    }
    if !left_out.is_empty() {
        let command = next::command("requirements", &arguments.cargo);
        blocks.push(terminal::wrap(
            &format!("`{command}` also shows {}.", words::list(left_out, "and")),
            0,
        ));
    }
    blocks
}

fn targets(report: &Report) -> String {
    match &report.targets[..] {
        [only] => format!("the profile {}", words::printable(only.id())),
        all => format!("the profiles of {}", words::count(all.len(), "device")),
    }
}
