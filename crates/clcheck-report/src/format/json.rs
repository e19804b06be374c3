//! `--format json`.

use std::path::Path;

use clcheck_frontend::Limit;
use clcheck_profile::Profile;
use clcheck_text::{Fix, Home, Place, words};
use serde_json::{Map, Value, json};

use super::Text;
use crate::{Need, Outcome, ProgramReport, Report, RunSummary, Target};

/// The version of the document.
const FORMAT: u32 = 1;

/// A document as it is printed.
pub fn text(document: &Value) -> String {
    format!("{}\n", escaped(&format!("{document:#}")))
}

/// Escapes what JSON allows in a string, but a terminal or a CI runner would obey.
pub(super) fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '[' if text.ends_with("##") => text.push_str("\\u005b"),
            _ if c != '\n' && words::is_unprintable(c) => {
                text.push_str(&format!("\\u{:04x}", u32::from(c)))
            }
            _ => text.push(c),
        }
    }
    text
}

/// The document for a report.
pub fn report(report: &Report) -> Value {
    let mut document = json!({
        "format": FORMAT,
        "targets": report.targets.iter().map(target).collect::<Value>(),
        "programs": report.programs.iter().map(|own| program(own, report)).collect::<Value>(),
        "findings": Text::all(report).map(|own| finding(&own, &report.root)).collect::<Value>(),
        "notices": strings(&report.notices),
        "found": [],
        "next": [],
    });
    let run = |own: &RunSummary| json!({ "device": own.device, "failure": own.failure, "passed": own.passed, "failed": own.failed });
    if !report.runs.is_empty() {
        document["runs"] = report.runs.iter().map(run).collect();
    }
    document
}

fn limits(amounts: impl Iterator<Item = (Limit, u64)>) -> Value {
    amounts
        .map(|(limit, amount)| (limit.key().to_owned(), amount.into()))
        .collect::<Map<_, _>>()
        .into()
}

fn target(target: &Target) -> Value {
    let profile: &Profile = &target.profile;
    json!({
        "id": profile.id,
        "kind": if target.is_live() { "device" } else { "profile" },
        "name": profile.name,
        "vendor": profile.vendor,
        "platform": profile.platform,
        "driver": profile.driver,
        "source": profile.source,
        "types": profile.types,
        "version": profile.version.map(|version| version.to_string()),
        "languages": profile.known_languages().iter().map(ToString::to_string).collect::<Value>(),
        "embedded": profile.embedded,
        "extensions": profile.extensions,
        "features": profile.features,
        "limits": limits(profile.limits.iter().map(|(limit, amount)| (*limit, *amount))),
    })
}

fn program(program: &ProgramReport, report: &Report) -> Value {
    let (unit, needs) = (&program.unit, &program.needs);
    let (place, root) = (program.place(), &report.root);
    let used = |need: &Need| {
        located(
            json!({ "capabilities": need.alternatives, "declared": need.is_declared }),
            need.site.place.as_ref(),
            root,
        )
    };
    json!({
        "package": unit.declaration.package,
        "name": unit.name(),
        "variant": unit.variant_name(),
        "file": place.as_ref().map(|place| place.file().path_from(root)),
        "line": place.as_ref().map(|place| place.start().line),
        "std": unit.std_option().map(|std| std.value),
        "requires": unit.requires().iter().map(|required| required.alternatives.clone()).collect::<Value>(),
        "needs": needs.capabilities.iter().map(|need| need.alternatives.clone()).collect::<Value>(),
        "uses": needs.capabilities.iter().map(used).collect::<Value>(),
        "complete": needs.is_complete,
        "limits": limits(needs.limits.iter().map(|(limit, (amount, _))| (*limit, *amount))),
        "results": results(program, report),
    })
}

/// A program's verdict on each target.
pub fn results(program: &ProgramReport, report: &Report) -> Value {
    let result = |outcome: &Outcome| json!({ "target": report.targets[outcome.target].id(), "verdict": outcome.verdict.as_str(), "cached": outcome.is_cached, "reasons": strings(&outcome.reasons) });
    program.outcomes.iter().map(result).collect()
}

/// Adds the five fields of a position to an object.
fn located(mut object: Value, place: Option<&Place>, root: &Path) -> Value {
    let (start, end) = (place.map(Place::start), place.map(Place::end));
    object["file"] = json!(place.map(|place| place.file().path_from(root)));
    object["line"] = json!(start.map(|start| start.line));
    object["column"] = json!(start.map(|start| start.column));
    object["end_line"] = json!(end.map(|end| end.line));
    object["end_column"] = json!(end.map(|end| end.column));
    object
}

fn finding(finding: &Text, root: &Path) -> Value {
    let unit = finding.units.first();
    let head = json!({
        "code": finding.code.as_str(),
        "level": finding.level.as_str(),
        "message": finding.message,
        "package": unit.and_then(|unit| unit.declaration.package.as_ref()),
        "program": unit.map(|unit| unit.name()),
        "variant": finding.variant(),
        "programs": finding.units.iter().map(|unit| unit.title()).collect::<Value>(),
        "targets": finding.targets.iter().map(|target| target.id()).collect::<Value>(),
        "test": finding.tests.first(),
        "tests": finding.tests,
        "capability": finding.capabilities.first(),
        "capabilities": finding.capabilities,
    });
    // Options that no file holds have no position.
    let place = finding.site.place.as_ref().filter(|place| place.file().home() != Home::Options);
    let mut object = located(head, place, root);
    object["labels"] = finding
        .other_places()
        .map(|(message, place)| located(json!({ "message": message }), Some(place), root))
        .collect();
    object["notes"] = json!(finding.notes);
    object["help"] = json!(finding.help);
    object["fixes"] = finding.fixes.iter().map(|own| fix(own, root)).collect();
    object
}

fn fix(fix: &Fix, root: &Path) -> Value {
    let edit = |(place, text): &(Place, String)| {
        located(json!({ "replacement": text }), Some(place), root)
    };
    json!({ "message": fix.message, "safe": fix.is_safe, "edits": fix.edits.iter().map(edit).collect::<Value>() })
}

fn strings(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
