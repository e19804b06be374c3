//! `cargo clcheck matrix`: programs by known devices.

use std::collections::BTreeMap;

use clcheck_program::{Code, Unit};
use clcheck_report::format::terminal as human;
use clcheck_report::{Notice, Outcome, ProgramReport, Reason, Report, Target, Verdict};
use clcheck_settings::{Entry, Settings};
use clcheck_text::words::{self, printable, shorten};

use super::undeclared;
use crate::args::{Arguments, Format};
use crate::discover::describe::brief;
use crate::error::Status;
use crate::project::Project;
use crate::{discover, output, terminal};

const WIDTH: usize = 100;
const WIDEST_CELL: usize = 36;
/// With more programs than this, those that fit the same devices share a line of the short form.
const MOST_SHORT_ROWS: usize = 12;
/// How many obstacles a line of the short form names.
const MOST_OBSTACLES: usize = 3;

pub const CHECK_ADVICE: &str = "`cargo clcheck matrix` shows each device, and `--against NAME` fails the check if one does not fit.";
pub const WATCHED_ADVICE: &str =
    "An application may adapt to its device: `--as NAME` shows what it does on one of them.";

pub fn run(arguments: &Arguments) -> Status {
    let mut project = Project::find(arguments)?;
    if let Some(workspace) = project.undeclared_workspace() {
        return undeclared::run(arguments, &project, workspace);
    }
    for batch in &mut project.batches {
        let mut against = batch.settings.against.take().unwrap_or_default();
        if arguments.targets.against.is_empty() {
            against.insert(0, Entry::new("all"));
        }
        let no_devices = arguments.targets.device.is_empty().then_some(true);
        batch.settings = Settings { against: Some(against), no_devices, ..Settings::default() }
            .over(batch.settings.clone());
    }
    let mut report = project.check(arguments);
    // The matrix informs: a device that cannot run a program is no error here.
    report.retain(|own| {
        matches!(own.code(), Code::CannotCheck | Code::InvalidSettings | Code::GuessedValue)
    });
    report.accept_undecided();
    report.notices.extend(discover::unlisted_notices(&project));
    report.notices.retain(|notice| !matches!(notice, Notice::NoDevice(_)));
    if arguments.format() == Format::Json || report.programs.is_empty() {
        return Ok(output::print(arguments, &report, &project));
    }
    terminal::eprint(
        &(human::findings(&report, terminal::stderr_style()) + &human::notices(&report)),
    );
    terminal::print(&table(&report, arguments.format()));
    Ok(report.exit_status())
}

/// A report's programs by its targets.
pub fn table(report: &Report, format: Format) -> String {
    let matrix = Matrix::of(report);
    if format == Format::Markdown { matrix.markdown() } else { matrix.text() }
}

/// A line for each program, for the end of a run that promises nothing, and then some advice.
pub fn short_form(report: &Report, advice: &str) -> String {
    let matrix = Matrix::of(report);
    let mut rows = Vec::new();
    for column in &matrix.columns {
        let fitting = column.cells.iter().filter(|cell| cell.fits).count();
        rows.push(vec![
            format!("  {}", column.title),
            format!("fits {fitting} of {}", column.cells.len()),
            commonest_obstacles(column),
        ]);
    }
    if rows.len() > MOST_SHORT_ROWS {
        rows = merge_equal_rows(rows);
    }
    format!(
        "\nFor information, on the built-in profiles of real devices:\n{}{}{advice}\n",
        terminal::columns(&rows),
        matrix.costliest()
    )
}

/// `no fp64 (14), no int64 (1)`: each obstacle with the number of targets, the commonest first.
fn commonest_obstacles(column: &Column) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for obstacle in column.cells.iter().flat_map(|cell| &cell.obstacles) {
        *counts.entry(obstacle).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let shown = counts.iter().take(MOST_OBSTACLES).map(|(text, count)| format!("{text} ({count})"));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match counts.len().saturating_sub(MOST_OBSTACLES) {
        0 => shown,
        others => format!("{shown} and {}", words::count(others, "other reason")),
    }
}

/// Rows that differ only in their titles become one, which counts the others.
fn merge_equal_rows(rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let mut groups: Vec<(Vec<String>, usize)> = Vec::new();
    for row in rows {
        match groups.iter_mut().find(|(first, _)| first[1..] == row[1..]) {
            Some((_, others)) => *others += 1,
            None => groups.push((row, 0)),
        }
    }
    for (first, others) in groups.iter_mut().filter(|(_, others)| *others > 0) {
        first[0] += &format!(" and {others} more");
    }
    groups.into_iter().map(|(first, _)| first).collect()
}

struct Cell {
    /// Where no variant fits, there is one for each.
    lines: Vec<String>,
    fits: bool,
    /// In words, what stands against the variant that is nearest to fitting.
    obstacles: Vec<String>,
    /// The requirements that rule out the variant that is nearest to fitting.
    reasons: Vec<Reason>,
}

/// A program with its variants taken together.
struct Column {
    title: String,
    /// One for each target.
    cells: Vec<Cell>,
}

/// The lines of each cell in a row of the table.
type Row = Vec<Vec<String>>;

struct Matrix<'a> {
    report: &'a Report,
    columns: Vec<Column>,
}

/// A reason as something that a program requires.
fn requirement(reason: &Reason) -> String {
    match reason {
        Reason::Other(Code::LanguageVersion) => "a later OpenCL C".into(),
        Reason::Other(Code::ErrorDirective) => "the condition of an #error".into(),
        Reason::Other(Code::GuardedName) => "the condition around a definition".into(),
        Reason::Other(_) => brief(reason),
        _ => reason.to_string(),
    }
}

/// Why a program does not fit a target, each reason in few letters.
fn obstacles(outcome: &Outcome) -> Vec<String> {
    match outcome.reasons[..] {
        [] => vec![outcome.verdict.as_str().to_owned()],
        _ => words::distinct(outcome.reasons.iter().map(brief)),
    }
}

/// The name of a program's variant, apart from its instance.
fn variant_of(unit: &Unit) -> Option<&str> {
    unit.variant.map(|index| unit.declaration.variants[index].name.as_str())
}

fn cell(variants: &[ProgramReport], target: usize) -> Cell {
    let outcomes = variants.iter().filter_map(|program| {
        Some((program, program.outcomes.iter().find(|outcome| outcome.target == target)?))
    });
    let outcomes: Vec<(&ProgramReport, &Outcome)> = outcomes.collect();
    let plain = |text: String, fits: bool| Cell {
        obstacles: Vec::from_iter((!fits).then(|| text.clone())),
        lines: vec![text],
        fits,
        reasons: Vec::new(),
    };
    let variant = |program: &ProgramReport| variant_of(&program.unit).map(str::to_owned);
    let why_not = |(program, outcome): &(&ProgramReport, &Outcome)| {
        let reasons = obstacles(outcome).join(", ");
        match variant(program) {
            Some(name) => format!("{}: {reasons}", shorten(&name, WIDEST_CELL / 2)),
            None => reasons,
        }
    };
    match outcomes.iter().min_by_key(|(_, outcome)| (outcome.verdict, outcome.reasons.len())) {
        None => plain("not checked".into(), false),
        Some((program, outcome)) if outcome.verdict.is_support() => {
            plain(variant(program).map_or("ok".into(), |name| format!("ok ({name})")), true)
        }
        Some((_, nearest)) => Cell {
            lines: outcomes.iter().map(why_not).collect(),
            fits: false,
            obstacles: obstacles(nearest),
            reasons: if nearest.verdict == Verdict::Unsupported {
                nearest.reasons.clone()
            } else {
                Vec::new()
            },
        },
    }
}

impl<'a> Matrix<'a> {
    fn of(report: &'a Report) -> Self {
        let column = |variants: &[ProgramReport]| {
            let unit = &variants[0].unit;
            let instance = unit.instance.map(|index| &unit.declaration.instances[index]);
            let title = instance.map_or_else(
                || unit.name().to_owned(),
                |instance| format!("{}[{}]", unit.name(), instance.name),
            );
            Column {
                title,
                cells: (0..report.targets.len()).map(|target| cell(variants, target)).collect(),
            }
        };
        Self {
            report,
            columns: report
                .programs
                .chunk_by(ProgramReport::is_alternative_to)
                .map(column)
                .collect(),
        }
    }

    /// Names the requirement that rules out the most devices. The specification's minimums are
    /// no devices, so they count only if there is nothing else.
    fn costliest(&self) -> String {
        let targets = &self.report.targets;
        let only_baselines = targets.iter().all(|target| target.profile.is_baseline);
        let counted: Vec<usize> = (0..targets.len())
            .filter(|&target| only_baselines || !targets[target].profile.is_baseline)
            .collect();
        let mut costs: BTreeMap<String, usize> = BTreeMap::new();
        for &target in &counted {
            let reasons = self.columns.iter().flat_map(|column| &column.cells[target].reasons);
            for reason in words::distinct(reasons) {
                *costs.entry(requirement(reason)).or_default() += 1;
            }
        }
        let Some(most) = costs.values().max() else {
            return "No requirement rules out a device.\n".into();
        };
        let tied: Vec<&str> = costs
            .iter()
            .filter(|(_, cost)| *cost == most)
            .map(|(reason, _)| reason.as_str())
            .collect();
        let others = if tied.len() > 1 {
            format!(" It ties with {}.", words::list(&tied[1..], "and"))
        } else {
            String::new()
        };
        let sentence = format!(
            "The requirement that rules out the most devices is {}: {most} of {}.{others}",
            tied[0],
            counted.len()
        );
        terminal::wrap(&sentence, 0)
    }

    fn rows(&self, columns: &[Column], fit: impl Fn(&str) -> String) -> Vec<Row> {
        let titles = columns.iter().map(|column| column.title.as_str());
        let head = ["device"].into_iter().chain(titles).map(|title| vec![fit(title)]).collect();
        let row = |(index, target): (usize, &Target)| {
            let cell =
                |column: &Column| column.cells[index].lines.iter().map(|line| fit(line)).collect();
            [vec![fit(target.id())]].into_iter().chain(columns.iter().map(cell)).collect()
        };
        [head].into_iter().chain(self.report.targets.iter().enumerate().map(row)).collect()
    }

    /// As many tables as it takes to stay within [`WIDTH`].
    fn text(&self) -> String {
        let table = |columns: &[Column]| {
            terminal::columns(
                &self.rows(columns, fit_cell).into_iter().flat_map(spread).collect::<Vec<_>>(),
            )
        };
        let fits =
            |columns: &[Column]| table(columns).lines().all(|line| line.chars().count() <= WIDTH);
        let (mut text, mut rest) = (String::new(), &self.columns[..]);
        while !rest.is_empty() {
            let count =
                (2..=rest.len()).take_while(|count| fits(&rest[..*count])).last().unwrap_or(1);
            text += &(table(&rest[..count]) + "\n");
            rest = &rest[count..];
        }
        text + &self.costliest()
    }

    fn markdown(&self) -> String {
        let joined = |row: Row| row.iter().map(|lines| lines.join("; ")).collect::<Vec<_>>();
        let mut rows: Vec<_> =
            self.rows(&self.columns, markdown_text).into_iter().map(joined).collect();
        rows.insert(1, vec!["---".into(); self.columns.len() + 1]);
        let table: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
        format!("{table}\n{}\n", markdown_text(self.costliest().replace('\n', " ").trim_end()))
    }
}

/// A row as lines of a table, as many as its tallest cell has.
fn spread(row: Row) -> Vec<Vec<String>> {
    let height = row.iter().map(Vec::len).max().unwrap_or(0);
    let line = |index: usize| {
        row.iter()
            .map(|lines: &Vec<String>| lines.get(index).cloned().unwrap_or_default())
            .collect()
    };
    (0..height).map(line).collect()
}

/// A path loses its start and anything else its end.
fn fit_cell(text: &str) -> String {
    let text = printable(text);
    match text.chars().count().checked_sub(WIDEST_CELL) {
        Some(excess @ 1..) if text.contains('/') => {
            format!("…{}", text.chars().skip(excess + 1).collect::<String>())
        }
        _ => shorten(&text, WIDEST_CELL).into_owned(),
    }
}

/// Text that Markdown shows as it is.
fn markdown_text(text: &str) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    let is_inside_word = |index: usize| {
        index > 0
            && chars[index - 1].is_alphanumeric()
            && chars.get(index + 1).is_some_and(|next| next.is_alphanumeric())
    };
    let escape = |(index, &c): (usize, &char)| match c {
        '_' if is_inside_word(index) => c.to_string(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '&' | '~' | '$' | '@' | '#' | '!' => {
            format!("\\{c}")
        }
        _ => c.to_string(),
    };
    chars.iter().enumerate().map(escape).collect()
}
