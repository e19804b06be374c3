//! `--format json`.

use clcheck_frontend::Limit;
use clcheck_judge::Finding;
use clcheck_profile::Profile;
use clcheck_program::Unit;
use clcheck_runner::{ProgramReport, Report, Target};
use clcheck_text::{Place, words};
use serde_json::{Map, Value, json};

use crate::terminal;

/// The version of the document.
const FORMAT: u32 = 1;

pub fn print(document: &Value) {
    terminal::print(&format!("{}\n", escaped(&format!("{document:#}"))));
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

pub fn report(report: &Report) -> Value {
    json!({
        "format": FORMAT,
        "targets": report.targets.iter().map(target).collect::<Value>(),
        "programs": report.programs.iter().map(|own| program(own, report)).collect::<Value>(),
        "findings": report.findings.iter().map(finding).collect::<Value>(),
        "notices": strings(&report.notices),
        "found": [],
        "next": [],
    })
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
        "kind": if target.device.is_some() { "device" } else { "profile" },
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
    let (unit, needs) = (program.unit.as_ref(), &program.needs);
    let used = |need: &clcheck_judge::Need| {
        located(
            json!({ "capabilities": need.alternatives, "declared": need.is_declared }),
            need.site.place.as_ref(),
        )
    };
    json!({
        "package": program.package,
        "name": program.name,
        "variant": unit.and_then(Unit::variant_name),
        "file": program.place.as_ref().map(|place| place.file().path()),
        "line": program.place.as_ref().map(|place| place.start().line),
        "std": unit.and_then(Unit::std_option).map(|std| std.value),
        "requires": unit.iter().flat_map(|unit| unit.requires()).map(|required| required.alternatives.clone()).collect::<Value>(),
        "needs": needs.capabilities.iter().map(|need| need.alternatives.clone()).collect::<Value>(),
        "uses": needs.capabilities.iter().map(used).collect::<Value>(),
        "complete": needs.is_complete,
        "limits": limits(needs.limits.iter().map(|(limit, (amount, _))| (*limit, *amount))),
        "results": results(program, report),
    })
}

/// A program's verdict on each target.
pub fn results(program: &ProgramReport, report: &Report) -> Value {
    let result = |outcome: &clcheck_runner::Outcome| json!({ "target": report.targets[outcome.target].id(), "verdict": outcome.verdict.as_str(), "cached": outcome.is_cached, "reasons": strings(&outcome.reasons) });
    program.outcomes.iter().map(result).collect()
}

/// Adds the five fields of a position to an object.
fn located(mut object: Value, place: Option<&Place>) -> Value {
    let (start, end) = (place.map(Place::start), place.map(Place::end));
    object["file"] = json!(place.map(|place| place.file().path()));
    object["line"] = json!(start.map(|start| start.line));
    object["column"] = json!(start.map(|start| start.column));
    object["end_line"] = json!(end.map(|end| end.line));
    object["end_column"] = json!(end.map(|end| end.column));
    object
}

fn finding(finding: &Finding) -> Value {
    let head = json!({
        "code": finding.code.as_str(),
        "level": finding.level.as_str(),
        "message": finding.message,
        "package": finding.package,
        "program": finding.program,
        "variant": finding.variant,
        "targets": finding.targets,
        "capability": finding.capability,
    });
    let mut object = located(head, super::position(finding));
    let labels = finding.site.labels.iter().map(|label| (label.message.as_str(), &label.place));
    let repeats = finding.site.repeats.iter().map(|place| ("also here", place));
    object["labels"] = labels
        .chain(repeats)
        .map(|(message, place)| located(json!({ "message": message }), Some(place)))
        .collect();
    object["notes"] = json!(finding.notes);
    object["help"] = json!(finding.help);
    object
}

fn strings(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
