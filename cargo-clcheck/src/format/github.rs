//! `--format github`: workflow commands, which GitHub Actions shows on the changed lines.

use std::path::Path;

use clcheck_judge::{Finding, Level};
use clcheck_runner::{Report, human};
use clcheck_text::files;
use clcheck_text::words::printable;

pub(super) fn render(report: &Report, root: &Path) -> String {
    let findings: String = report.findings.iter().map(|finding| command(finding, root)).collect();
    let notices: String = human::notices(report)
        .lines()
        .map(|line| {
            format!("::notice title=clcheck::{}\n", data(line.trim_start_matches("note: ")))
        })
        .collect();
    format!("{findings}{notices}clcheck: {}\n", human::tally(report))
}

fn command(finding: &Finding, root: &Path) -> String {
    let level = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        _ => "notice",
    };
    let location = super::place_on_disk(finding).map(|place| {
        // GitHub wants paths from the top of the repository, which may lie above the workspace.
        let path = match std::env::var_os("GITHUB_WORKSPACE").filter(|top| root.starts_with(top)) {
            Some(top) => files::relative(&root.join(place.file().path()), top.as_ref()),
            None => place.file().path().to_owned(),
        };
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
