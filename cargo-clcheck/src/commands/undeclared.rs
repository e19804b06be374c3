//! What a check, `matrix` and `requirements` print when nothing is declared.

use std::path::Path;
use std::sync::Arc;

use clcheck_discover::{Found, Kind};
use clcheck_judge::Finding;
use clcheck_program::Record;
use clcheck_runner::{Batch, Notice, Report, Run, human, open_record};
use clcheck_settings::{Entry, Manifest, Settings};
use clcheck_text::words;
use serde_json::{Value, json};

use super::{matrix, requirements};
use crate::args::{Arguments, Command, Format};
use crate::discover::Discovery;
use crate::discover::describe::{self, Subject};
use crate::discover::next::{self, Step};
use crate::error::{CommandError, Status};
use crate::project::{Project, Workspace, folder_of};
use crate::{format, terminal};

/// A check shows this many blocks, and `requirements` all.
const MOST_BLOCKS: usize = 15;

/// Says what looks like OpenCL C. Nothing was promised, so the status is 2 whatever is found.
pub fn run(arguments: &Arguments, project: &Project, workspace: &Workspace) -> Status {
    let discovery = Discovery::of(project);
    let mut shown = Report::default();
    shown.notices.extend(discovery.notes.iter().cloned().map(Notice::Other));
    if discovery.found.is_empty() {
        shown.findings.clone_from(&project.problems);
        return Ok(format::print_about(
            arguments.format(),
            &shown,
            project,
            arguments.named_file(),
        ));
    }
    let is_matrix = matches!(arguments.command, Some(Command::Matrix { .. }));
    let report = judge(
        &discovery,
        project,
        &arguments.settings()?,
        if is_matrix { "all" } else { "devices" },
    )?;
    let subjects: Vec<Subject<'_>> = discovery
        .found
        .iter()
        .zip(&report.programs)
        .map(|(found, program)| Subject { found, program, report: &report })
        .collect();
    let steps = next::steps(&discovery, workspace, &arguments.cargo);
    // Of the run's own findings, only those about the targets are certain.
    shown
        .findings
        .extend(report.findings.iter().filter(|finding| finding.program.is_none()).cloned());
    shown.findings.push(nothing_declared(&discovery));
    if matches!(arguments.format(), Format::Human | Format::Markdown) {
        terminal::eprint(&human::findings(&shown, terminal::stderr_style()));
        print_for_people(
            arguments,
            &discovery,
            &subjects,
            &report,
            &(human::notices(&shown) + &describe::steps(&steps)),
        );
        return Ok(shown.exit_status());
    }
    let advice =
        steps.iter().map(|Step { command, purpose, .. }| format!("run `{command}` to {purpose}"));
    if let Some(error) = shown.findings.last_mut() {
        error.notes.extend(advice);
        error.help = error.notes.pop();
    }
    if arguments.format() == Format::Json {
        shown.targets.clone_from(&report.targets);
        let mut document = format::json::report(&shown);
        document["found"] = subjects.iter().map(Subject::json).collect();
        document["next"] = steps
            .iter()
            .map(|step| json!({ "command": step.command, "purpose": step.purpose }))
            .collect::<Value>();
        format::json::print(&document);
        return Ok(shown.exit_status());
    }
    shown.findings.extend(subjects.iter().map(Subject::finding));
    Ok(format::print_about(arguments.format(), &shown, project, arguments.named_file()))
}

/// A report with a program for each thing found, in the same order. Only the whole ones have
/// verdicts, on the profiles that the settings name or else on a built-in group.
fn judge(
    discovery: &Discovery,
    project: &Project,
    flags: &Settings,
    group: &str,
) -> Result<Report, CommandError> {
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
            let record = Record { programs: own.map(named).collect(), ..Record::default() };
            // Storing it is what makes its paths relative to the workspace.
            let record = open_record(
                &record.to_toml(&str::to_owned),
                &package.name,
                folder,
                Path::new(""),
                &project.root(),
            )
            .map_err(|finding| *finding)?;
            let against = settings.against.clone().filter(|_| is_whole);
            let settings = Settings { against, ..settings.clone() };
            batches.push(Batch { package: Some(package.name.to_string()), settings, record });
        }
    }
    Ok(Run::prepare(&batches, None).check(&batches, &|_, _, _| {}))
}

fn nothing_declared(discovery: &Discovery) -> Finding {
    let packages =
        words::distinct(discovery.found.iter().map(|found| format!("`{}`", found.package)));
    let verb = if packages.len() == 1 { "declares" } else { "declare" };
    Finding::cannot_check(format!(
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
        Some(Command::Requirements { .. }) => {
            whole.iter().map(|subject| requirements::describe(subject.program)).collect()
        }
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
