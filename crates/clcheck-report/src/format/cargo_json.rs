//! `--format cargo-json`: findings as cargo reports the compiler's messages, for editors.

use std::path::Path;

use clcheck_text::words::printable;
use clcheck_text::{Fix, Place};
use serde_json::{Value, json};

use super::{Surroundings, Text, terminal};
use crate::Report;

/// cargo's own messages, one for each finding, and the last that says whether all went well.
pub fn render(
    report: &Report,
    places: &Surroundings,
    from_cargo: &[String],
    has_rust_errors: bool,
) -> String {
    let ours = Text::all(report).map(|finding| message(&finding, places, &report.root));
    let last = json!({ "reason": "build-finished", "success": report.exit_status() == 0 && !has_rust_errors });
    let lines = from_cargo.iter().cloned().chain(ours.chain([last]).map(|line| line.to_string()));
    lines.map(|line| super::json::escaped(&line) + "\n").collect()
}

fn message(finding: &Text, places: &Surroundings, root: &Path) -> Value {
    let package = places.package(finding, true);
    let loose_target = json!({ "kind": ["lib"], "crate_types": ["lib"], "name": "clcheck", "src_path": "", "edition": "2024", "doc": false, "doctest": false, "test": false });
    json!({
        "reason": "compiler-message",
        "package_id": package.map_or("clcheck", |package| &package.id),
        "manifest_path": package.map(|package| package.manifest.to_string_lossy()).unwrap_or_default(),
        "target": package.and_then(|package| package.target.clone()).unwrap_or(loose_target),
        "message": diagnostic(finding, &places.anchor(finding), root),
    })
}

fn diagnostic(finding: &Text, anchor: &Place, root: &Path) -> Value {
    let child = |level, text: &String| json!({ "message": printable(text), "code": null, "level": level, "spans": [], "children": [], "rendered": null });
    let primary = span(anchor, &finding.label, true, root);
    let others = finding.other_places().filter(|(_, place)| place.file().is_on_disk());
    let labels = others.map(|(words, place)| span(place, words, false, root));
    let notes = finding.places_in_memory().chain(finding.notes.iter().cloned());
    let children = notes
        .map(|note| child("note", &note))
        .chain(finding.help.iter().map(|help| child("help", help)))
        .chain(finding.fixes.iter().map(|fix| {
            let mut suggestion = child("help", &fix.message);
            suggestion["spans"] = replacements(fix, root);
            suggestion
        }));
    json!({
        "$message_type": "diagnostic",
        "message": printable(&finding.message),
        "code": { "code": finding.code.as_str(), "explanation": null },
        "level": finding.level.as_str(),
        "spans": std::iter::once(primary).chain(labels).collect::<Value>(),
        "children": children.collect::<Value>(),
        "rendered": terminal::finding(finding, root, terminal::Style { colour: false }),
    })
}

fn replacements(fix: &Fix, root: &Path) -> Value {
    let replacement = |(place, text): &(Place, String)| {
        let mut span = span(place, "", true, root);
        span["suggested_replacement"] = json!(text);
        span["suggestion_applicability"] =
            json!(if fix.is_safe { "MachineApplicable" } else { "MaybeIncorrect" });
        span
    };
    fix.edits.iter().map(replacement).collect()
}

fn span(place: &Place, label: &str, is_primary: bool, root: &Path) -> Value {
    let (start, end, file) = (place.start(), place.end(), place.file());
    // Editors use the lines' text to convert columns to UTF-16.
    let line = |number: usize| {
        let text = &file.text()[file.line(number).unwrap_or_default()];
        let from = if number == start.line { start.column } else { 1 };
        json!({ "text": text, "highlight_start": from, "highlight_end": if number == end.line { end.column } else { text.chars().count() + 1 } })
    };
    json!({
        "file_name": file.path_from(root),
        "byte_start": place.range().start,
        "byte_end": place.range().end,
        "line_start": start.line,
        "line_end": end.line,
        "column_start": start.column,
        "column_end": end.column,
        "is_primary": is_primary,
        "text": (start.line..=end.line).map(line).collect::<Value>(),
        "label": (!label.is_empty()).then(|| printable(label)),
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
