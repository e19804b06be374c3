//! `cargo clcheck requirements`.

use std::path::Path;

use clcheck_discover::Switch;
use clcheck_frontend::Limit;
use clcheck_program::Code;
use clcheck_report::ProgramReport;
use clcheck_report::format::{self, terminal as human};
use clcheck_text::Site;
use clcheck_text::words::printable;

use super::undeclared;
use crate::args::{Arguments, Format};
use crate::error::Status;
use crate::project::Project;
use crate::{discover, output, terminal};

pub fn run(arguments: &Arguments) -> Status {
    let mut project = Project::find(arguments)?;
    if let Some(workspace) = project.undeclared_workspace() {
        return undeclared::run(arguments, &project, workspace);
    }
    let mut report = project.check_offline(arguments, &[]);
    report.notices.extend(discover::unlisted_notices(&project));
    if arguments.format() != Format::Human || report.programs.is_empty() {
        return Ok(output::print(arguments, &report, &project));
    }
    let listing: Vec<String> =
        report.programs.iter().map(|own| describe(own, &report.root)).collect();
    // Lints are for the check; only what bears on the list belongs here.
    report.retain(|own| {
        own.is_error()
            || matches!(
                own.code(),
                Code::NotAnalysed | Code::GuessedValue | Code::UnusedRequirement
            )
    });
    terminal::print(&(human::findings(&report, terminal::stdout_style()) + &listing.join("\n")));
    terminal::print(&human::notices(&report));
    Ok(report.exit_status())
}

pub fn describe(program: &ProgramReport, root: &Path) -> String {
    let at =
        |site: &Site| site.place.as_ref().map(|place| place.shown_from(root)).unwrap_or_default();
    let row = |label: &str, what: String, place: String, remark: &str| {
        vec![format!("  {label}"), what, place, remark.to_owned()]
    };
    let (unit, needs, mut rows) = (&program.unit, &program.needs, Vec::new());
    rows.extend(unit.std_option().map(|std| row("language", std.value, String::new(), "")));
    for required in unit.requires() {
        rows.push(row("requires", required.to_string(), at(&Site::at(required.place.clone())), ""));
    }
    for need in &needs.capabilities {
        let remark =
            if unit.declaration.declares && !need.is_declared { " (not declared)" } else { "" };
        rows.push(row(
            "needs",
            need.alternatives.join(" | "),
            at(&need.site),
            &format!("{}{remark}", need.what),
        ));
    }
    rows.extend(needs.too_new().next().map(|problem| {
        row(
            "needs",
            "a later OpenCL C".into(),
            at(&problem.site),
            &format::words_of(problem, "").label,
        )
    }));
    rows.extend(needs.int64.iter().map(|site| {
        row("uses", "64-bit integers".into(), at(site), "optional on embedded devices")
    }));
    let is_notable = |limit: Limit, amount: u64| match limit {
        Limit::ParameterBytes => amount > 256,
        _ => limit == Limit::WorkGroupSize || !limit.is_about_work_groups(),
    };
    let notable = needs.limits.iter().filter(|(limit, (amount, _))| is_notable(**limit, *amount));
    rows.extend(notable.map(|(limit, (amount, site))| {
        row("uses", format!("{amount} {}", limit.noun()), at(site), "")
    }));
    for switch in Switch::all_of(&unit.declaration) {
        let remark = if switch.trials.is_empty() {
            "not defined"
        } else {
            "not defined; `--each-switch` tries it"
        };
        rows.push(row("switch", switch.name, at(&Site::at(switch.place)), remark));
    }
    let last = match (needs.is_complete, needs.capabilities.is_empty()) {
        (false, _) => "  it was not fully analysed, and may need more\n",
        (true, true) => "  needs no extension or feature\n",
        (true, false) => "",
    };
    format!("{}\n{}{last}", printable(&unit.title()), terminal::columns(&rows))
}
