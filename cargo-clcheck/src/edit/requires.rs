//! The edits that add and remove entries of `requires`.

use std::ops::Range;
use std::sync::Arc;

use clcheck_judge::RequirementProblem;
use clcheck_profile::Support;
use clcheck_program::{UnitSettings, names};
use clcheck_report::{Problem, ProgramReport, Report, Target};
use clcheck_text::words::{self, printable};
use clcheck_text::{Fix, Place, SourceFile};

use super::{indent_before, line_end, line_start};
use crate::terminal;

/// `changes` are ranges with their new texts, in the order of the file.
fn fix(file: &Arc<SourceFile>, changes: Vec<(Range<usize>, String)>, message: String) -> Fix {
    let edits = changes.into_iter().map(|(range, text)| (Place::new(file, range), text));
    Fix { message, edits: edits.collect(), is_safe: true }
}

fn declarations(report: &Report) -> impl Iterator<Item = &[ProgramReport]> {
    report.programs.chunk_by(|a, b| Arc::ptr_eq(&a.unit.declaration, &b.unit.declaration))
}

/// One round of changes, for a report on the known devices.
pub fn fixes(report: &Report) -> impl Iterator<Item = Fix> {
    declarations(report).flat_map(|programs| edits_of(programs, report))
}

/// The change for one problem. `report` is that of the same programs on the known devices.
pub fn fix_for(problem: &Problem, report: &Report) -> Option<Fix> {
    let unit = problem.unit.as_ref()?;
    let need = match problem.kind()? {
        RequirementProblem::Unused(required) => {
            return Some(removal(required.place.as_ref()?, unit.name()));
        }
        RequirementProblem::Undeclared(need, ..) => &need.usable,
    };
    let programs = declarations(report)
        .find(|own| Arc::ptr_eq(&own[0].unit.declaration, &unit.declaration))?;
    let program = programs
        .iter()
        .find(|own| (own.unit.instance, own.unit.variant) == (unit.instance, unit.variant))?;
    let is_listed = unit.declaration.is_listed();
    let fix = addition(
        home_of(need, program, programs)?,
        &[entry(need, is_listed)],
        unit.name(),
        is_listed,
    )?;
    Some(Fix { is_safe: would_lose(need, program, report).is_none(), ..fix })
}

/// A target that runs a program without any of these capabilities, since a guard avoids their use.
/// Requiring them would rule it out.
pub fn would_lose<'a>(
    alternatives: &[String],
    program: &ProgramReport,
    report: &'a Report,
) -> Option<&'a Target> {
    let fitting = program.outcomes.iter().filter(|outcome| outcome.verdict.is_support());
    fitting
        .map(|outcome| &report.targets[outcome.target])
        .find(|target| alternatives.iter().all(|name| target.profile.support(name) != Support::Yes))
}

/// Says why an entry that a program lacks is not added.
pub fn explain_what_is_left(program: &ProgramReport, report: &Report) {
    for alternatives in undeclared(program) {
        if let Some(target) = would_lose(alternatives, program, report) {
            let text = format!(
                "not fixed: requiring {} would rule out {}, where `{}` fits; require that, or what its guard tests, by hand",
                words::list(alternatives, "or"),
                target.id(),
                program.unit.title()
            );
            terminal::eprint(&format!("{}\n", printable(&text)));
        }
    }
}

fn differences(program: &ProgramReport) -> impl Iterator<Item = &RequirementProblem> {
    program.needs.problems.iter().filter_map(Problem::kind)
}

/// The alternatives of each entry that a unit's `requires` lacks.
pub fn undeclared(program: &ProgramReport) -> impl Iterator<Item = &[String]> {
    differences(program).filter_map(|difference| match difference {
        RequirementProblem::Undeclared(need, ..) => Some(&need.usable[..]),
        RequirementProblem::Unused(_) => None,
    })
}

/// The edits for the units of one declaration: removals if there are any, and otherwise additions.
fn edits_of(programs: &[ProgramReport], report: &Report) -> Vec<Fix> {
    let (name, is_listed) = (programs[0].unit.name(), programs[0].unit.declaration.is_listed());
    let unused = programs.iter().flat_map(differences).filter_map(|difference| match difference {
        RequirementProblem::Unused(required) => required.place.as_ref(),
        RequirementProblem::Undeclared(..) => None,
    });
    let removals: Vec<Fix> =
        words::distinct(unused).into_iter().map(|place| removal(place, name)).collect();
    if !removals.is_empty() {
        return removals;
    }
    let mut additions: Vec<(&UnitSettings, Vec<String>)> = Vec::new();
    for program in programs {
        for alternatives in
            undeclared(program).filter(|own| would_lose(own, program, report).is_none())
        {
            let Some(settings) = home_of(alternatives, program, programs) else { continue };
            let entry = entry(alternatives, is_listed);
            match additions.iter_mut().find(|(known, _)| std::ptr::eq(*known, settings)) {
                Some((_, entries)) => entries.push(entry),
                None => additions.push((settings, vec![entry])),
            }
        }
    }
    additions
        .into_iter()
        .filter_map(|(settings, entries)| {
            addition(settings, &words::distinct(entries), name, is_listed)
        })
        .collect()
}

/// An entry of `requires`, as a manifest or the macro spells it.
pub fn entry(alternatives: &[String], is_listed: bool) -> String {
    let quote = if is_listed { '\'' } else { '"' };
    let spell = |name: &String| match names::check_spelling(name) {
        Ok(()) => name.clone(),
        Err(_) => format!("{quote}{name}{quote}"),
    };
    let entry = alternatives.iter().map(spell).collect::<Vec<_>>().join(" | ");
    if is_listed { format!("\"{entry}\"") } else { entry }
}

/// The outermost settings under which every unit has this need, so that no other is made to require it.
fn home_of<'a>(
    alternatives: &[String],
    program: &'a ProgramReport,
    programs: &[ProgramReport],
) -> Option<&'a UnitSettings> {
    let all_settings = program.unit.all_settings();
    let is_under = |other: &&ProgramReport, settings: &UnitSettings| {
        other.unit.all_settings().into_iter().any(|own| std::ptr::eq(own, settings))
    };
    let all_need_it = |settings: &&&UnitSettings| {
        programs
            .iter()
            .filter(|other| is_under(other, settings))
            .all(|other| undeclared(other).any(|own| own == alternatives))
    };
    all_settings.iter().find(all_need_it).or(all_settings.last()).copied()
}

/// The end of the blanks and comments that start at an offset.
fn skip_trivia(text: &str, mut at: usize) -> usize {
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        let comment = [("//", "\n"), ("/*", "*/"), ("#", "\n")]
            .into_iter()
            .find(|(open, _)| rest.starts_with(open));
        let Some(length) = comment.and_then(|(_, close)| Some(rest.find(close)? + close.len()))
        else {
            return at;
        };
        at += length;
    }
}

/// The offset of the comma after an entry.
fn comma_after(text: &str, end: usize) -> Option<usize> {
    Some(skip_trivia(text, end)).filter(|at| text[*at..].starts_with(','))
}

fn removal(place: &Place, name: &str) -> Fix {
    let (text, Range { mut start, mut end }) = (place.file().text(), place.range());
    let blanks = |from: usize| {
        from + text[from..].len() - text[from..].trim_start_matches([' ', '\t']).len()
    };
    let mut changes = Vec::new();
    match comma_after(text, end) {
        Some(comma) if blanks(end) == comma => end = blanks(comma + 1),
        Some(comma) => changes.push((comma..comma + 1, String::new())),
        None if indent_before(text, start).is_none() => {
            start = text[..start].trim_end_matches([' ', ',']).len()
        }
        None => {}
    }
    if indent_before(text, start).is_some() && text[end..].starts_with(line_end(text)) {
        (start, end) = (line_start(text, start), end + line_end(text).len());
    }
    changes.insert(0, (start..end, String::new()));
    fix(place.file(), changes, format!("`{name}` no longer requires {}", place.text()))
}

fn addition(
    settings: &UnitSettings,
    entries: &[String],
    name: &str,
    is_listed: bool,
) -> Option<Fix> {
    let brackets = settings.requires_list.as_ref().or(settings.body.as_ref())?;
    let (text, Range { start, end }) = (brackets.file().text(), brackets.range());
    let (newline, listed) = (line_end(text), entries.join(", "));
    let insert = |at: usize, new: String| (at..at, new);
    let last =
        settings.requires.last().and_then(|required| required.place.as_ref()).map(Place::range);
    let changes = match (&settings.requires_list, last) {
        (Some(_), None) => vec![insert(start + 1, listed)],
        (Some(_), Some(last)) => match indent_before(text, last.start)
            .filter(|_| indent_before(text, end - 1).is_some())
        {
            Some(indent) => {
                let lines =
                    entries.iter().map(|entry| format!("{indent}{entry},{newline}")).collect();
                let comma =
                    comma_after(text, last.end).is_none().then(|| insert(last.end, ",".into()));
                comma.into_iter().chain([insert(line_start(text, end - 1), lines)]).collect()
            }
            None => vec![insert(last.end, format!(", {listed}"))],
        },
        (None, _) if is_listed => {
            let (at, new) = new_key(text, start..end, &format!("requires = [{listed}]"));
            vec![insert(at, new)]
        }
        (None, _) => {
            let first = skip_trivia(text, start + 1);
            let next_line = text[start..first]
                .find('\n')
                .map(|at| start + at + 1)
                .filter(|at| !text[start..*at].contains("/*"));
            vec![match indent_before(text, first).zip(next_line) {
                _ if first == end - 1 => insert(start + 1, format!(" requires: [{listed}] ")),
                Some((indent, next_line)) => {
                    insert(next_line, format!("{indent}requires: [{listed}],{newline}"))
                }
                None => insert(first, format!("requires: [{listed}], ")),
            }]
        }
    };
    let owner =
        if settings.name == name { name.to_owned() } else { format!("{name}[{}]", settings.name) };
    Some(fix(
        brackets.file(),
        changes,
        format!("`{owner}` now requires {}", words::list(entries, "and")),
    ))
}

/// What to insert where, so that a TOML table gets another pair. `last` is its last pair, or the
/// braces or the heading of an empty table.
fn new_key(text: &str, last: Range<usize>, pair: &str) -> (usize, String) {
    if text[last.start..].starts_with('{') {
        return (last.start + 1, format!(" {pair} "));
    }
    // The indent, and the start of a dotted key such as `variants.double.options`.
    let prefix =
        &text[text[..last.start].rfind(['\n', '{', ',']).map_or(0, |at| at + 1)..last.start];
    if text[skip_trivia(text, last.end)..].starts_with([',', '}']) {
        return (last.end, format!(", {}{pair}", prefix.trim_start()));
    }
    let end_of_line = text[last.end..].find(['\r', '\n']).map_or(text.len(), |at| last.end + at);
    (end_of_line, format!("{}{prefix}{pair}", line_end(text)))
}
