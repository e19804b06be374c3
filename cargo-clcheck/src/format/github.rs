//! `--format github`: workflow commands, which GitHub Actions shows on the changed lines.

use clcheck_judge::{Finding, Level};
use clcheck_runner::{Report, human};
use clcheck_text::words::printable;

use super::places::Places;

pub(super) fn render(report: &Report, places: &Places) -> String {
    let findings: String = report.findings.iter().map(|finding| command(finding, places)).collect();
    let notices: String = human::notices(report)
        .lines()
        .map(|line| {
            format!("::notice title=clcheck::{}\n", data(line.trim_start_matches("note: ")))
        })
        .collect();
    format!(
        "{findings}{notices}clcheck: {}\n",
        human::tally_of(&report.findings.iter().collect::<Vec<_>>())
    )
}

fn command(finding: &Finding, places: &Places) -> String {
    let level = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        _ => "notice",
    };
    let location = super::place_on_disk(finding).map(|place| {
        let path = places.path_in_repository(place);
        let (path, start, end) = (
            data(&printable(&path)).replace(':', "%3A").replace(',', "%2C"),
            place.start(),
            place.end(),
        );
        format!(
            "file={path},line={},col={},endLine={},endColumn={},",
            start.line, start.column, end.line, end.column
        )
    });
    format!(
        "::{level} {}title={}::{}\n",
        location.unwrap_or_default(),
        finding.code,
        data(&super::sentences(finding).join("\n"))
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
