//! The analysis, from source text to findings. None of this needs a driver.

mod cases;
mod contradictions;
mod flow;
mod guards;
mod hostile;
mod known_drivers;
mod limits;
mod macros;
mod mistakes;
mod needs;
mod parser;
mod preprocessor;
mod rules;
mod samples;
mod shapes;
mod specification;

use clcheck_judge::{Checker, Finding, Judgement, Needs, Program};
use clcheck_profile::{Profile, stored};
use clcheck_program::{LintLevels, Unit};
use clcheck_text::limits::with_stack;

fn unit(program: &Program) -> Unit {
    program.declaration().units().remove(0)
}

fn program(source: &str, options: &str) -> Program {
    Program::new("k", source).options(options)
}

fn profile(id: &str) -> Profile {
    stored::built_in(id).remove(0)
}

fn needs_of(program: &Program) -> Needs {
    with_stack(|| Checker::new(&unit(program), &LintLevels::new()).needs())
}

fn judge(program: &Program, profile: &Profile) -> Judgement {
    with_stack(|| Checker::new(&unit(program), &LintLevels::new()).judge(profile))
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
    needs_of(program).findings.iter().map(brief).collect()
}

fn objections(program: &Program, id: &str) -> Vec<String> {
    judge(program, &profile(id))
        .objections
        .iter()
        .map(|objection| brief(&objection.finding))
        .collect()
}

/// Each need as `a|b`.
fn need_names(program: &Program) -> Vec<String> {
    needs_of(program).capabilities.iter().map(|need| need.alternatives.join("|")).collect()
}

const NOTHING: [&str; 0] = [];
