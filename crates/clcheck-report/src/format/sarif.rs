//! `--format sarif`: SARIF 2.1.0, for code scanning.

use std::collections::HashMap;
use std::path::{Component, Path};

use clcheck_program::Code;
use clcheck_text::{Fix, Home, Place, checksum, words};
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
    let mut fingerprints = HashMap::new();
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
            "results": Text::all(report).map(|finding| result(&finding, &codes, places, &mut fingerprints)).collect::<Value>(),
        }],
    })
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": if text.contains("](") { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text } })
}

/// `earlier` counts the findings that have had each fingerprint.
fn result(
    finding: &Text,
    codes: &[Code],
    places: &Surroundings,
    earlier: &mut HashMap<String, usize>,
) -> Value {
    let others = finding.other_places().filter(|(_, place)| place.file().is_on_disk()).enumerate();
    let related = others.map(|(id, (words, place))| json!({ "id": id, "physicalLocation": location(place, places), "message": message(words) }));
    let fingerprint = fingerprint(finding, places);
    let number = earlier.entry(fingerprint.clone()).or_default();
    *number += 1;
    let mut result = json!({
        "ruleId": finding.code.as_str(),
        "ruleIndex": codes.iter().position(|code| *code == finding.code),
        "level": finding.level.as_str(),
        "message": message(&finding.lines([])),
        "locations": [{ "physicalLocation": location(&places.anchor(finding), places) }],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": { "clcheck/v1": format!("{fingerprint}:{number}") },
    });
    if !finding.fixes.is_empty() {
        result["fixes"] = finding.fixes.iter().map(|own| fix(own, places)).collect();
    }
    result
}

/// What stays when lines move or are indented anew. Services store it, so it must not change.
fn fingerprint(finding: &Text, places: &Surroundings) -> String {
    let anchor = places.anchor(finding);
    let line = anchor.file().line(anchor.start().line).unwrap_or_default();
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let subject = match finding.place_on_disk() {
        Some(place) => [squeezed(&place.file().text()[line]), squeezed(place.text())].join("\n"),
        None => finding.message.clone(),
    };
    // The name of a copy changes with its text.
    let path = if anchor.file().home() == Home::Disk {
        places.path_in_repository(&anchor)
    } else {
        String::new()
    };
    checksum([finding.code.as_str(), &finding.capabilities.join(" "), &path, &subject].join("\n"))
}

fn fix(fix: &Fix, places: &Surroundings) -> Value {
    let replacement = |(place, text): &(Place, String)| json!({ "deletedRegion": region(place), "insertedContent": { "text": text } });
    json!({
        "description": message(&fix.message),
        "artifactChanges": [{
            "artifactLocation": artifact(fix.place(), places),
            "replacements": fix.edits.iter().map(replacement).collect::<Value>(),
        }],
    })
}

fn location(place: &Place, places: &Surroundings) -> Value {
    json!({ "artifactLocation": artifact(place, places), "region": region(place) })
}

fn artifact(place: &Place, places: &Surroundings) -> Value {
    json!({ "uri": uri(&places.path_in_repository(place)) })
}

fn region(place: &Place) -> Value {
    let (start, end) = (place.start(), place.end());
    json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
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
