//! The analysis, from source text to findings. None of this needs a driver.

mod cases;
mod contradictions;
mod driver_table;
mod flow;
mod guards;
mod hostile;
mod known_drivers;
mod limits;
mod lints;
mod macros;
mod mistakes;
mod needs;
mod parser;
mod preprocessor;
mod rules;
mod samples;
mod shapes;
mod specification;

use clcheck_judge::{Checker, Judgement, Program};
use clcheck_profile::{Profile, stored};
use clcheck_program::{Code, LintLevels, Unit};
use clcheck_report::format::Text;
use clcheck_report::{Level, Needs, Problem, conclude};
use clcheck_text::Site;
use clcheck_text::limits::with_stack;

/// A problem as a report of it alone would show it.
#[derive(Debug)]
struct Finding {
    problem: Problem,
    code: Code,
    level: Level,
    message: String,
    site: Site,
    notes: Vec<String>,
    help: Option<String>,
}

fn shown(problems: &[Problem]) -> Vec<Finding> {
    let show = |problem: &Problem| {
        let report = conclude(vec![problem.clone()].into());
        let Text { code, level, message, site, notes, help, .. } = Text::all(&report).next()?;
        Some(Finding { problem: problem.clone(), code, level, message, site, notes, help })
    };
    problems.iter().filter_map(show).collect()
}

fn unit(program: &Program) -> Unit {
    program.declaration().units().remove(0)
}

fn program(source: &str, options: &str) -> Program {
    Program::new("k", source).options(options)
}

fn profile(id: &str) -> Profile {
    stored::built_in(id).remove(0)
}

fn checker(unit: &Unit) -> Checker {
    Checker::new(unit, &LintLevels::new())
}

fn needs_of(program: &Program) -> Needs {
    with_stack(|| checker(&unit(program)).needs())
}

fn judge(program: &Program, profile: &Profile) -> Judgement {
    with_stack(|| checker(&unit(program)).judge(profile))
}

/// `level[code] line:column text`, where `text` is what the finding points at.
fn brief(finding: &Finding) -> String {
    let place =
        finding.site.place.as_ref().map(|place| {
            format!(" {}:{} {}", place.start().line, place.start().column, place.text())
        });
    format!("{}[{}]{}", finding.level.as_str(), finding.code, place.unwrap_or_default())
}

fn findings(program: &Program) -> Vec<String> {
    shown(&needs_of(program).problems).iter().map(brief).collect()
}

fn objections(program: &Program, id: &str) -> Vec<String> {
    shown(&judge(program, &profile(id)).problems).iter().map(brief).collect()
}

/// Each need as `a|b`.
fn need_names(program: &Program) -> Vec<String> {
    needs_of(program).capabilities.iter().map(|need| need.alternatives.join("|")).collect()
}

const NOTHING: [&str; 0] = [];
