//! Findings and verdicts for people, in the style of the Rust compiler.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use clcheck_text::words::{self, printable};
use clcheck_text::{Place, SourceFile};

use super::{Text, tally};
use crate::{Level, Outcome, ProgramReport, Report, RunSummary, Verdict};

/// How to render.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// Whether to use colour.
    pub colour: bool,
}

/// The renderer keeps every line of a snippet in memory, so marks further apart get their own.
const MOST_LINES: usize = 10_000;

/// One finding, ending with a newline.
pub fn finding(finding: &Text, root: &Path, style: Style) -> String {
    let level = match finding.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Note => annotate_snippets::Level::NOTE,
    };
    let mut group = Group::with_title(
        level.primary_title(printable(&finding.message)).id(finding.code.as_str()),
    );
    let primary = finding
        .site
        .place
        .iter()
        .map(|place| (place, finding.label.as_str(), AnnotationKind::Primary));
    let others = finding
        .site
        .labels
        .iter()
        .map(|label| (&label.place, label.message.as_str(), AnnotationKind::Context));
    let marks: Vec<_> = primary.chain(others).collect();
    for path in words::distinct(marks.iter().map(|(place, ..)| place.file().path())) {
        let mut own: Vec<_> =
            marks.iter().filter(|(place, ..)| place.file().path() == path).copied().collect();
        while let Some(line) = own.first().map(|(place, ..)| place.start().line) {
            let near;
            (near, own) = own
                .into_iter()
                .partition(|(place, ..)| place.start().line.abs_diff(line) < MOST_LINES);
            group = group.element(snippet(&near, root));
        }
    }
    let repeats = repeats_note(&finding.site.repeats, root);
    let notes = finding
        .notes
        .iter()
        .chain(&repeats)
        .map(|note| annotate_snippets::Level::NOTE.message(printable(note)));
    let group = group.elements(notes).elements(
        finding.help.iter().map(|help| annotate_snippets::Level::HELP.message(printable(help))),
    );
    let renderer = if style.colour { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(140).render(&[group]) + "\n"
}

/// Names the first few of the later places with the same cause.
fn repeats_note(repeats: &[Place], root: &Path) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let mut names: Vec<String> =
        repeats.iter().take(MOST_NAMED).map(|place| place.shown_from(root)).collect();
    if repeats.len() > MOST_NAMED {
        names.push(words::count(repeats.len() - MOST_NAMED, "more place"));
    }
    (!names.is_empty()).then(|| format!("also at {}", words::list(names, "and")))
}

/// The lines of one file that some marks lie on. `marks` is not empty.
fn snippet<'a>(
    marks: &[(&'a Place, &'a str, AnnotationKind)],
    root: &Path,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let file: &SourceFile = marks[0].0.file();
    let first = marks.iter().map(|(place, ..)| place.start().line).min().unwrap_or(1);
    let last = marks
        .iter()
        .map(|(place, ..)| place.end().line)
        .max()
        .unwrap_or(1)
        .min(first + 3 * MOST_LINES);
    let (start, end) = (
        file.line(first).map_or(0, |line| line.start),
        file.line(last).map_or(file.text().len(), |line| line.end),
    );
    let annotation = |(place, label, kind): &(&'a Place, &'a str, AnnotationKind)| {
        let range = Place::new(marks[0].0.file(), place.range()).range();
        let within = |offset: usize| offset.clamp(start, end) - start;
        kind.span(within(range.start)..within(range.end))
            .label(Some(printable(label)).filter(|label| !label.is_empty()))
    };
    Snippet::source(harmless(&file.text()[start..end]))
        .line_start(first)
        .path(printable(&file.path_from(root)).into_owned())
        .annotations(marks.iter().map(annotation))
}

/// Source text that no terminal or CI runner will obey. Every byte keeps its offset.
fn harmless(source: &str) -> String {
    let replace = |(at, c): (usize, char)| match (c, c.len_utf8()) {
        ('\r', _) if source[at + 1..].starts_with('\n') => ' ',
        ('\r', _) => '\n',
        ('\n' | '\t', _) => c,
        ('[', _) if source[..at].ends_with("##") => '?',
        _ if !words::is_unprintable(c) && c != '\u{feff}' => c,
        (_, 1) => '?',
        (_, 2) => '¿',
        _ => char::REPLACEMENT_CHARACTER,
    };
    source.char_indices().map(replace).collect()
}

/// All findings.
pub fn findings(report: &Report, style: Style) -> String {
    Text::all(report).map(|text| finding(&text, &report.root, style) + "\n").collect()
}

/// One line for each program, saying where it stands.
pub fn verdicts(report: &Report) -> String {
    let row = |program: &ProgramReport| (program.unit.title(), standing(program, report, true));
    table(&report.programs.iter().map(row).collect::<Vec<_>>())
}

/// Like [`verdicts`], but programs with equal verdicts share a line.
fn brief_verdicts(report: &Report) -> String {
    let mut groups: Vec<(&ProgramReport, usize)> = Vec::new();
    let mut indices = HashMap::new();
    for program in &report.programs {
        let verdicts: Vec<_> =
            program.outcomes.iter().map(|each| (each.target, each.verdict)).collect();
        let index = *indices.entry(verdicts).or_insert(groups.len());
        match groups.get_mut(index) {
            Some((_, others)) => *others += 1,
            None => groups.push((program, 0)),
        }
    }
    let row = |(first, others): (&ProgramReport, usize)| match others {
        0 => (first.unit.title(), standing(first, report, true)),
        _ => (format!("{} and {others} more", first.unit.title()), standing(first, report, false)),
    };
    table(&groups.into_iter().map(row).collect::<Vec<_>>())
}

/// `built on pocl; unsupported on 7 targets`.
fn standing(program: &ProgramReport, report: &Report, shows_cache: bool) -> String {
    let mut verdicts = words::distinct(program.outcomes.iter().map(|outcome| outcome.verdict));
    if verdicts.is_empty() {
        return "checked on no target".into();
    }
    verdicts.sort();
    let name = |outcome: &Outcome| {
        let mark = if outcome.is_cached && shows_cache { " (cached)" } else { "" };
        format!("{}{mark}", report.targets[outcome.target].id())
    };
    let describe = |verdict: Verdict| {
        let own: Vec<&Outcome> =
            program.outcomes.iter().filter(|outcome| outcome.verdict == verdict).collect();
        let targets = if own.len() > 4 {
            words::count(own.len(), "target")
        } else {
            own.into_iter().map(name).collect::<Vec<_>>().join(", ")
        };
        format!("{} on {targets}", verdict.as_str())
    };
    verdicts.into_iter().map(describe).collect::<Vec<_>>().join("; ")
}

/// Two columns, of which the first is padded.
fn table(rows: &[(String, String)]) -> String {
    let widths = rows.iter().map(|(title, _)| printable(title).chars().count());
    let width = widths.max().unwrap_or(0).min(40);
    let mut text = String::new();
    for (title, line) in rows {
        let _ = writeln!(text, "{:width$}  {}", printable(title), printable(line));
    }
    text
}

/// The notices, one to a line.
pub fn notices(report: &Report) -> String {
    super::notices(report).iter().map(|notice| format!("note: {}\n", printable(notice))).collect()
}

/// The findings, the verdicts, the notices and a last line of totals.
pub fn report(report: &Report, style: Style) -> String {
    [findings(report, style), verdicts(report), notices(report), totals(report)].concat()
}

/// Like [`report`], but programs with equal verdicts share a line.
pub fn brief_report(report: &Report, style: Style) -> String {
    [findings(report, style), brief_verdicts(report), runs(report), notices(report), totals(report)]
        .concat()
}

/// A table of the tests by device, if the command ran more than once.
fn runs(report: &Report) -> String {
    const MOST_NAMED: usize = 3;
    if report.runs.len() < 2 {
        return String::new();
    }
    let row = |run: &RunSummary| {
        let failed: Vec<_> = run.failed.iter().map(|name| format!("`{name}`")).collect();
        let passed = (!run.passed.is_empty()).then(|| format!("{} passed", run.passed.len()));
        let rest = match &run.failure {
            _ if !failed.is_empty() => Some(format!(
                "{} failed: {}",
                failed.len(),
                words::first(&failed, MOST_NAMED, "and")
            )),
            Some(how) => Some(format!("the command {how}")),
            None => passed.is_none().then(|| "succeeded".to_owned()),
        };
        (
            run.device.clone().unwrap_or_default(),
            passed.into_iter().chain(rest).collect::<Vec<_>>().join("; "),
        )
    };
    let head = ("device".to_owned(), "result".to_owned());
    format!(
        "\n{}\n",
        table(&[head].into_iter().chain(report.runs.iter().map(row)).collect::<Vec<_>>())
    )
}

fn totals(report: &Report) -> String {
    let devices = report.targets.iter().filter(|target| target.is_live()).count();
    let (programs, profiles) = (
        words::count(report.programs.len(), "program"),
        words::count(report.targets.len() - devices, "profile"),
    );
    match report.programs.len() {
        0 if report.findings().iter().all(|own| own.first().targets.is_empty()) => {
            format!("clcheck: nothing was checked: {}\n", tally(report))
        }
        _ => format!(
            "clcheck: {programs} on {} and {profiles}: {}\n",
            words::count(devices, "device"),
            tally(report)
        ),
    }
}
