//! `--format sarif`: SARIF 2.1.0, for code scanning.

use std::path::{Component, Path};

use clcheck_program::Code;
use clcheck_text::{Place, words};
use serde_json::{Value, json};

use super::{Surroundings, Text};
use crate::{Notice, Report};

/// `describe` gives a code's summary, its description and its whole section of the reference.
pub fn render(report: &Report, places: &Surroundings, describe: fn(Code) -> [String; 3]) -> Value {
    let codes = words::distinct(report.findings.iter().map(|finding| finding.code()));
    let rule = |code: &Code| {
        let [short, full, help] = describe(*code).map(|text| message(&text));
        json!({ "id": code.as_str(), "shortDescription": short, "fullDescription": full, "help": help })
    };
    let notification = |notice: &Notice| {
        let text = message(&words::printable(&notice.to_string()));
        json!({ "level": "note", "message": text })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "clcheck", "version": env!("CARGO_PKG_VERSION"), "rules": codes.iter().map(rule).collect::<Value>() } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.exit_status() != 2,
                "toolExecutionNotifications": report.notices.iter().map(notification).collect::<Value>(),
            }],
            "results": Text::all(report).map(|finding| result(&finding, &codes, places)).collect::<Value>(),
        }],
    })
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": if text.contains("](") { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text } })
}

fn result(finding: &Text, codes: &[Code], places: &Surroundings) -> Value {
    let labels =
        finding.site.labels.iter().filter(|label| label.place.file().is_on_disk()).enumerate();
    let related = labels.map(|(id, label)| json!({ "id": id, "physicalLocation": location(&label.place, places), "message": message(&label.message) }));
    json!({
        "ruleId": finding.code.as_str(),
        "ruleIndex": codes.iter().position(|code| *code == finding.code),
        "level": finding.level.as_str(),
        "message": message(&finding.lines()),
        "locations": [{ "physicalLocation": location(&places.anchor(finding), places) }],
        "relatedLocations": related.collect::<Value>(),
    })
}

fn location(place: &Place, places: &Surroundings) -> Value {
    let (start, end) = (place.start(), place.end());
    json!({
        "artifactLocation": { "uri": uri(&places.path_in_repository(place)) },
        "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let encoded: String =
        path.replace(std::path::MAIN_SEPARATOR, "/").bytes().map(encode).collect();
    match Path::new(path).components().next() {
        Some(Component::RootDir) => format!("file:///{}", encoded.trim_start_matches('/')),
        // On Windows, a share's host is the URI's, and a drive keeps its colon.
        Some(Component::Prefix(_)) if encoded.starts_with("//") => format!("file:{encoded}"),
        Some(Component::Prefix(_)) => format!("file:///{}", encoded.replacen("%3A", ":", 1)),
        _ => encoded,
    }
}
