//! The notes on the stand-ins of a whole run, one for each cause.

use clcheck_text::words;

use super::StandIn;
use super::shortfalls::{self, Shortfalls};

/// How many devices a note names before it counts the rest.
const MOST_NAMED: usize = 3;

/// A single stand-in's own notes, or for several a note for each thing that some of them lack.
pub fn notices(stand_ins: &[&StandIn]) -> Vec<String> {
    if let [only] = stand_ins {
        return only.notices();
    }
    let lacks = by_cause(stand_ins, |own| Shortfalls::of(&own.wanted, &own.real).causes());
    let unknown = by_cause(stand_ins, |own| {
        shortfalls::unknown_values(&own.wanted).into_iter().map(str::to_owned).collect()
    });
    let lacks = lacks
        .into_iter()
        .map(|(causes, devices)| format!("as {devices}, the stand-in cannot provide {causes}"));
    let unknown = unknown.into_iter().map(|(causes, devices)| {
        format!("as {devices}, the profile does not give its {causes}, so these are not enforced")
    });
    lacks.chain(unknown).collect()
}

/// The causes and their devices, in words. Causes that have the same devices stand together.
fn by_cause(
    stand_ins: &[&StandIn],
    causes_of: impl Fn(&StandIn) -> Vec<String>,
) -> Vec<(String, String)> {
    let each: Vec<_> = stand_ins.iter().map(|own| (&own.wanted.id, causes_of(own))).collect();
    let mut groups: Vec<(Vec<&String>, Vec<String>)> = Vec::new();
    for cause in words::distinct(each.iter().flat_map(|(_, causes)| causes)) {
        let having = each.iter().filter(|(_, causes)| causes.contains(cause));
        let devices: Vec<String> = having.map(|(id, _)| (*id).clone()).collect();
        match groups.iter_mut().find(|(_, known)| *known == devices) {
            Some((causes, _)) => causes.push(cause),
            None => groups.push((vec![cause], devices)),
        }
    }
    let word = |(causes, devices): (_, Vec<String>)| {
        (words::list(causes, "or"), words::first(&devices, MOST_NAMED, "and"))
    };
    groups.into_iter().map(word).collect()
}
