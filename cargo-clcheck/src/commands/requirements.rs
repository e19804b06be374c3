//! `cargo clcheck requirements`.

use clcheck_frontend::Limit;
use clcheck_judge::Level;
use clcheck_program::Code;
use clcheck_runner::{ProgramReport, human};
use clcheck_text::Site;
use clcheck_text::words::printable;

use super::undeclared;
use crate::args::{Arguments, Format};
use crate::error::Status;
use crate::project::Project;
use crate::{discover, format, terminal};

pub fn run(arguments: &Arguments) -> Status {
    let mut project = Project::find(arguments)?;
    if let Some(workspace) = project.undeclared_workspace() {
        return undeclared::run(arguments, &project, workspace);
    }
    let mut report = project.check_offline(arguments, &[]);
    report.notices.extend(discover::unlisted_notices(&project));
    if arguments.format() != Format::Human || report.programs.is_empty() {
        return Ok(format::print(arguments.format(), &report, &project));
    }
    let listing: Vec<String> = report.programs.iter().map(describe).collect();
    // Lints are for the check; only what bears on the list belongs here.
    report.findings.retain(|finding| {
        finding.level == Level::Error
            || matches!(
                finding.code,
                Code::NotAnalysed | Code::GuessedValue | Code::UnusedRequirement
            )
    });
    terminal::print(&(human::findings(&report, terminal::stdout_style()) + &listing.join("\n")));
    terminal::print(&human::notices(&report));
    Ok(report.exit_status())
}

pub fn describe(program: &ProgramReport) -> String {
    let at = |site: &Site| site.place.as_ref().map(ToString::to_string).unwrap_or_default();
    let row = |label: &str, what: String, place: String, remark: &str| {
        vec![format!("  {label}"), what, place, remark.to_owned()]
    };
    let (needs, mut rows) = (&program.needs, Vec::new());
    if let Some(unit) = &program.unit {
        rows.extend(unit.std_option().map(|std| row("language", std.value, String::new(), "")));
        rows.extend(unit.requires().into_iter().map(|required| {
            row("requires", required.to_string(), at(&Site::at(required.place.clone())), "")
        }));
        for need in &needs.capabilities {
            let remark = if unit.declaration.declares && !need.is_declared {
                format!("{} (not declared)", need.what)
            } else {
                need.what.to_owned()
            };
            rows.push(row("needs", need.alternatives.join(" | "), at(&need.site), &remark));
        }
    }
    let too_new = needs
        .findings
        .iter()
        .find(|finding| finding.code == Code::LanguageVersion && finding.level == Level::Error);
    rows.extend(
        too_new.map(|finding| {
            row("needs", "a later OpenCL C".into(), at(&finding.site), &finding.label)
        }),
    );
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
    let last = match (needs.is_complete, needs.capabilities.is_empty()) {
        (false, _) => "  it was not fully analysed, and may need more\n",
        (true, true) => "  needs no extension or feature\n",
        (true, false) => "",
    };
    format!("{}\n{}{last}", printable(&program.title()), terminal::columns(&rows))
}
