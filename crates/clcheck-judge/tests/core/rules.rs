//! Every rule of the table has kernels that trigger it, and near misses that do not.

use clcheck_frontend::builtins;
use clcheck_program::names;

use crate::{needs_of, profile, program, samples, unit};

#[test]
fn every_rule_is_triggered_and_nearly_missed() {
    let (samples, device) = (samples::all(), profile("intel-cpu-2026"));
    let mut wrong = Vec::new();
    for rule in builtins::rules().iter().filter(|rule| !rule.needs.is_empty()) {
        let own: Vec<_> = samples.iter().filter(|sample| sample.rule == rule.id).collect();
        assert!(
            own.iter().any(|sample| sample.triggers) && own.iter().any(|sample| !sample.triggers),
            "{}",
            rule.id
        );
        for sample in own {
            let program = program(&sample.source, &sample.options);
            let needs = needs_of(&program);
            let is_met = crate::checker(&unit(&program)).rules_on(&device).contains(&rule.id);
            if is_met != sample.triggers || !needs.is_complete {
                wrong.push(format!("{}: {}{:?}", rule.id, sample.source, needs.problems.first()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn the_table_spells_capabilities_correctly() {
    let ways = builtins::rules().iter().flat_map(|rule| &rule.needs).flatten();
    for name in ways.filter_map(|way| way.capability).filter(|name| !name.starts_with("CL_DEVICE"))
    {
        assert_eq!(names::check_spelling(name), Ok(()));
    }
}
