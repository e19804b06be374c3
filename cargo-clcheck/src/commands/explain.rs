//! `cargo clcheck explain`.

use clcheck_frontend::builtins::{self, Rule};
use clcheck_profile::{Support, stored};
use clcheck_profile::{canonical, implied_by};
use clcheck_program::Code;
use clcheck_program::names::{self, Kind};
use clcheck_text::words;

use crate::error::Status;
use crate::reference::{section, summary};
use crate::terminal;

pub fn run(name: Option<&str>) -> Status {
    let Some(name) = name else {
        let rows: Vec<_> = Code::ALL
            .iter()
            .map(|code| vec![code.to_string(), summary(*code).to_owned()])
            .collect();
        terminal::print(&terminal::columns(&rows));
        return Ok(0);
    };
    let is_capability = names::kind(name).is_some()
        || builtins::rules().iter().any(|rule| mentions(rule, name))
        || !owners(name, Support::Yes).is_empty();
    match Code::parse(name) {
        Ok(code) => terminal::print(&format!("{code}\n\n{}\n", section(code))),
        Err(_) if is_capability => terminal::print(&capability(name)),
        Err(_) => {
            let similar = words::closest(name, Code::ALL.iter().map(|code| code.as_str()))
                .or_else(|| names::closest(name));
            let advice = similar
                .map_or("`cargo clcheck explain` lists the codes".into(), |known| {
                    format!("did you mean `{known}`?")
                });
            return Err(format!(
                "`{name}` is neither a finding's code nor a known capability; {advice}"
            )
            .into());
        }
    }
    Ok(0)
}

fn mentions(rule: &Rule, name: &str) -> bool {
    rule.needs.iter().flatten().any(|alternative| alternative.capability == Some(canonical(name)))
}

/// The built-in real devices that stand so towards a capability.
fn owners(name: &str, support: Support) -> Vec<String> {
    stored::built_in("devices")
        .into_iter()
        .filter(|profile| profile.support(name) == support)
        .map(|profile| profile.id)
        .collect()
}

fn capability(name: &str) -> String {
    let kind = match names::kind(name) {
        _ if names::is_feature(name) => {
            "An optional feature of OpenCL C 3.0. Its macro is defined from that language on."
        }
        Some(Kind::Language) => {
            "An extension that changes what kernels may contain. The device itself must list it, and its compiler then defines a macro of this name."
        }
        Some(Kind::Api) => {
            "An extension of the host API. The device or its platform may list it. Kernels show no need for it, so declare it if your host code does."
        }
        _ if name.starts_with("CL_") => {
            "A property that devices report through a query. It is inferred and checked, and need not be declared."
        }
        _ => "A vendor's extension. The device or its platform may list it.",
    };
    let mut text = format!("{name}\n\n{}", terminal::wrap(kind, 0));
    let mut paragraph = |heading: &str, lines: Vec<String>| {
        text.extend((!lines.is_empty()).then(|| format!("\n{heading}\n")));
        text.extend(lines.iter().map(|line| terminal::wrap(line, 2)));
    };
    let same = names::all()
        .iter()
        .map(|(other, _)| other)
        .filter(|other| *other != name && canonical(other) == canonical(name));
    paragraph("The same as:", same.cloned().collect());
    paragraph("Implies:", implied_by(name).into_iter().map(str::to_owned).collect());
    let describe = |rule: &Rule| {
        let names: Vec<&str> = rule
            .patterns
            .iter()
            .flat_map(|patterns| patterns.split(' '))
            .filter_map(|name| name.split('=').next())
            .collect();
        if names.is_empty() {
            rule.what.to_owned()
        } else {
            format!("{}: {}", rule.what, names.join(" "))
        }
    };
    paragraph(
        "Needed for:",
        builtins::rules().iter().filter(|rule| mentions(rule, name)).map(describe).collect(),
    );
    for (heading, support) in [
        ("Built-in profiles with it:", Support::Yes),
        ("Without it:", Support::No),
        ("Not reported by:", Support::Unknown),
    ] {
        paragraph(
            heading,
            Some(owners(name, support).join(" "))
                .filter(|ids| !ids.is_empty())
                .into_iter()
                .collect(),
        );
    }
    text
}
