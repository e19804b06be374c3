//! `--format github`: workflow commands, which GitHub Actions shows on the changed lines.

use clcheck_text::words::printable;

use super::{Surroundings, Text};
use crate::{Level, Report};

/// A command for each finding and each notice, and the totals.
pub fn render(report: &Report, places: &Surroundings) -> String {
    let findings: String = Text::all(report).map(|finding| command(&finding, places)).collect();
    let notice = |text: &String| format!("::notice title=clcheck::{}\n", data(&printable(text)));
    let notices: String = super::notices(report).iter().map(notice).collect();
    format!("{findings}{notices}clcheck: {}\n", super::tally(report))
}

fn command(finding: &Text, places: &Surroundings) -> String {
    let level = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let location = finding.place_on_disk().map(|place| {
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
    // An annotation has one position, so the others are in its text.
    let others = finding.other_places().filter(|(_, place)| place.file().is_on_disk());
    let others = others.map(|(words, place)| {
        let (path, start) = (places.path_in_repository(place), place.start());
        format!("at {path}:{}:{}: {words}", start.line, start.column)
    });
    format!(
        "::{level} {}title={}::{}\n",
        location.unwrap_or_default(),
        finding.code,
        data(&finding.lines(others))
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
