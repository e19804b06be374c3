//! The policy, as tables: levels, verdicts, grouping and the exit status.

use std::sync::Arc;

use clcheck_profile::Profile;
use clcheck_program::{Code, Declaration, LintLevel, Unit, UnitSettings};
use clcheck_text::{Place, Site, SourceFile, SourceText};

use crate::*;

#[derive(Debug)]
struct Sample(Code, Impact);

impl Kind for Sample {
    fn class(&self) -> (Code, Impact) {
        (self.0, self.1)
    }

    fn is_hindrance(&self) -> bool {
        self.0 == Code::NotAnalysed
    }

    fn words(&self, context: &Context) -> Words {
        Words::new(format!("{} has a problem", context.program()))
    }
}

const LACKS: Sample = Sample(Code::MissingCapability, Impact::Lacks);
const MISTAKE: Sample = Sample(Code::InvalidCode, Impact::Breaks);
const LINT: Sample = Sample(Code::NonportableCode, Impact::Risk);
const GAP: Sample = Sample(Code::NotAnalysed, Impact::Unknown);
const UNCHECKED: Sample = Sample(Code::CannotCheck, Impact::Unchecked);
const PROFILE: TargetKind = TargetKind::Profile;
const DEVICE: TargetKind = TargetKind::Device(0);

fn unit(name: &str) -> Unit {
    let source = SourceText::of_file(&SourceFile::new(format!("/{name}.cl"), "kernel void k() {}"));
    let outer = UnitSettings { name: name.into(), ..UnitSettings::default() };
    Arc::new(Declaration { outer, source: source.into(), ..Declaration::default() })
        .units()
        .remove(0)
}

fn in_header(start: usize) -> Site {
    Site::at(Some(Place::new(&SourceFile::new("/shared.h", "one\ntwo\n"), start..start + 3)))
}

fn checked(unit: Unit, trials: Vec<Trial>) -> CheckedUnit {
    CheckedUnit { unit, rules: Arc::default(), needs: Needs::default(), is_skipped: false, trials }
}

fn trial(target: usize, build: Build, kinds: Vec<Sample>) -> Trial {
    let problems = kinds.into_iter().map(|kind| Problem::new(kind, in_header(0))).collect();
    Trial { target, problems, build, is_cached: false }
}

fn on(targets: &[TargetKind], programs: Vec<Vec<CheckedUnit>>) -> Results {
    let mut results = Results { programs, ..Results::default() };
    for &kind in targets {
        results.add_target(Profile::default(), kind);
    }
    results
}

fn run(targets: &[usize], ending: Ending) -> WatchedRun {
    WatchedRun {
        targets: targets.to_vec(),
        ending,
        if_explained: None,
        if_unexplained: None,
        summary: RunSummary::default(),
    }
}

fn levels(report: &Report) -> Vec<Level> {
    report.findings().iter().map(Finding::level).collect()
}

#[test]
fn a_trial_gives_its_verdict_levels_and_status() {
    use {Build::*, Level::*, Verdict as V};
    let rows = [
        (PROFILE, NotAsked, vec![], V::Predicted, vec![], 0),
        (PROFILE, NotAsked, vec![LINT], V::Predicted, vec![Warning], 0),
        (PROFILE, NotAsked, vec![GAP], V::Unknown, vec![Warning], 2),
        (PROFILE, NotAsked, vec![MISTAKE], V::Failed, vec![Error], 1),
        (PROFILE, NotAsked, vec![LACKS, LINT], V::Unsupported, vec![Error], 1),
        (PROFILE, NotAsked, vec![UNCHECKED], V::Unknown, vec![Error], 2),
        (DEVICE, Built, vec![GAP], V::Built, vec![], 0),
        (DEVICE, Built, vec![MISTAKE], V::Built, vec![Warning], 0),
        (DEVICE, Failed, vec![MISTAKE], V::Failed, vec![Error], 1),
        (DEVICE, Failed, vec![LACKS], V::Unsupported, vec![Error], 1),
        (DEVICE, Unanswered, vec![UNCHECKED], V::Unknown, vec![Error], 2),
    ];
    for (target, build, kinds, verdict, expected, status) in rows {
        let row = format!("{target:?} {build:?} {kinds:?}");
        let report =
            conclude(on(&[target], vec![vec![checked(unit("a"), vec![trial(0, build, kinds)])]]));
        let found = (report.programs[0].outcomes[0].verdict, levels(&report), report.exit_status());
        assert_eq!(found, (verdict, expected, status), "{row}");
    }
}

#[test]
fn one_device_of_this_machine_is_enough_unless_all_are_required() {
    for (requires_every_device, level) in [(false, Level::Warning), (true, Level::Error)] {
        let trials = vec![trial(0, Build::Built, vec![]), trial(1, Build::Failed, vec![LACKS])];
        let rules = Arc::new(Rules { requires_every_device, ..Rules::default() });
        let program = CheckedUnit { rules, ..checked(unit("a"), trials) };
        assert_eq!(
            levels(&conclude(on(&[DEVICE, TargetKind::Device(1)], vec![vec![program]]))),
            [level]
        );
    }
}

#[test]
fn a_variant_that_fits_makes_up_for_one_that_does_not() {
    let variant = |kinds| checked(unit("a"), vec![trial(0, Build::NotAsked, kinds)]);
    for (other, expected) in [(vec![], vec![]), (vec![LACKS], vec![Level::Error])] {
        let report = conclude(on(&[PROFILE], vec![vec![variant(vec![LACKS]), variant(other)]]));
        assert_eq!(levels(&report), expected);
    }
}

#[test]
fn settings_move_lints_and_never_lower_other_errors() {
    use {Level::*, LintLevel::*};
    let rows = [
        (LINT, Allow, None),
        (LINT, Warn, Some(Warning)),
        (LINT, Deny, Some(Error)),
        (MISTAKE, Allow, Some(Error)),
        (MISTAKE, Warn, Some(Error)),
    ];
    for (kind, setting, level) in rows {
        let rules = Rules { lints: [(kind.0, setting)].into(), ..Rules::default() };
        let report = conclude(Results { rules, ..vec![Problem::from(kind)].into() });
        assert_eq!(levels(&report), Vec::from_iter(level), "{setting:?}");
    }
}

#[test]
fn a_refusal_is_an_error_only_if_the_command_fails() {
    use {Ending::*, Level::*};
    let rows = [
        (Evidence::Refused, Failed, Error),
        (Evidence::Refused, Succeeded, Warning),
        (Evidence::Refused, Interrupted, Warning),
        (Evidence::Seen, Succeeded, Error),
        (Evidence::Tolerated, Failed, Warning),
        (Evidence::Suspected, Failed, Error),
        (Evidence::Suspected, Succeeded, Warning),
    ];
    for (evidence, ending, level) in rows {
        let mut results = on(&[DEVICE], Vec::new());
        results
            .problems
            .push(Problem::from(Sample(Code::InvalidLaunch, Impact::Breaks)).on(0).with(evidence));
        results.runs.push(run(&[0], ending));
        assert_eq!(levels(&conclude(results)), [level], "{ending:?}");
    }
}

#[test]
fn a_tests_outcome_counts_in_place_of_the_commands() {
    let rows = [
        (Evidence::Refused, Impact::Breaks, false, vec![Level::Warning]),
        (Evidence::Refused, Impact::Breaks, true, vec![Level::Error]),
        (Evidence::Circumstantial, Impact::Risk, false, vec![]),
        (Evidence::Circumstantial, Impact::Risk, true, vec![Level::Warning]),
    ];
    for (evidence, impact, has_failed, expected) in rows {
        let mut results = on(&[DEVICE], Vec::new());
        let tests = vec![Test { name: Some("adds".into()), has_failed }];
        results.problems.push(Problem {
            tests,
            ..Problem::from(Sample(Code::InvalidCall, impact)).on(0).with(evidence)
        });
        results.runs.push(run(&[0], Ending::Failed));
        assert_eq!(levels(&conclude(results)), expected, "{has_failed}");
    }
}

#[test]
fn a_refusal_is_no_error_where_clchecks_own_gap_may_explain_the_failure() {
    use Level::*;
    let rows = [
        (Evidence::Refused, None, (None, 0), vec![Warning, Warning]),
        (Evidence::Refused, None, (None, 1), vec![Error, Warning]),
        (Evidence::Refused, Some("adds"), (Some("adds"), 0), vec![Warning, Warning]),
        (Evidence::Refused, Some("adds"), (Some("sorts"), 0), vec![Error, Warning]),
        (Evidence::Circumstantial, None, (None, 0), vec![Warning]),
        (Evidence::Circumstantial, None, (None, 1), vec![Error, Warning]),
    ];
    let in_test = |name: Option<&str>, problem| {
        let test = name.map(|name| Test { name: Some(name.into()), has_failed: true });
        Problem { tests: Vec::from_iter(test), ..problem }
    };
    for (evidence, test, (test_of_gap, target_of_gap), expected) in rows {
        let mut results = on(&[PROFILE; 2], Vec::new());
        let refusal = Problem::from(Sample(Code::InvalidCall, Impact::Breaks)).on(0);
        results.problems.push(in_test(test, refusal.with(evidence)));
        results.problems.push(in_test(test_of_gap, Problem::from(GAP).on(target_of_gap)));
        results.runs.push(run(&[0, 1], Ending::Failed));
        assert_eq!(levels(&conclude(results)), expected, "{test:?} {test_of_gap:?}");
    }
}

#[test]
fn a_place_in_a_shared_header_is_one_finding_for_all_programs_and_targets() {
    for (second_place, denies_warnings, expected) in [
        (0, false, vec![Level::Warning]),
        (0, true, vec![Level::Error]),
        (4, false, vec![Level::Warning; 2]),
    ] {
        let program = |name, start| {
            let unit = unit(name);
            let problems = vec![Problem::new(LINT, in_header(start)).of(&unit)];
            let on_target =
                |target| Trial { target, problems: problems.clone(), ..Trial::default() };
            vec![checked(unit, vec![on_target(0), on_target(1)])]
        };
        let results = on(&[PROFILE; 2], vec![program("a", 0), program("b", second_place)]);
        assert_eq!(levels(&conclude(Results { denies_warnings, ..results })), expected);
    }
}

#[test]
fn an_error_in_the_code_outranks_an_incomplete_check() {
    let status = |kinds: Vec<Sample>| {
        conclude(Vec::from_iter(kinds.into_iter().map(Problem::from)).into()).exit_status()
    };
    assert_eq!([vec![LINT], vec![UNCHECKED], vec![UNCHECKED, MISTAKE]].map(status), [0, 2, 1]);
}
