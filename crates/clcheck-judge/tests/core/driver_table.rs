//! The sample of each row of known driver behaviour. The command's tests run those of the host.

use std::collections::HashSet;
use std::sync::Arc;

use clcheck_judge::{Judgement, KnownBug};
use clcheck_profile::Profile;
use clcheck_profile::behaviour::{BEHAVIOURS, Behaviour, Condition};
use clcheck_program::{Code, Unit};
use clcheck_report::{Evidence, Level};
use clcheck_text::limits::with_stack;

use crate::{NOTHING, brief, checker, profile, program, shown, unit};

fn device_of(row: &Behaviour) -> Profile {
    let line = row.field("on");
    let mut parts = line.split(", ");
    let mut device = profile(parts.next().unwrap());
    for part in parts {
        match part.split_once(' ').unwrap() {
            ("device", name) => device.name = name.into(),
            ("driver", version) => device.driver = Some(version.into()),
            other => panic!("{other:?}"),
        }
    }
    device
}

fn sample_of(row: &Behaviour) -> Unit {
    let mut declaration =
        (*program(&row.field("sample"), &row.field("options")).declaration()).clone();
    declaration.is_part =
        row.bug.iter().any(|bug| bug.conditions.contains(&Condition::CompiledApart));
    Arc::new(declaration).units().remove(0)
}

fn judge(unit: &Unit, device: &Profile) -> Judgement {
    with_stack(|| checker(unit).with_flow_lints().judge(device))
}

fn bugs(judgement: &Judgement) -> Vec<&'static str> {
    judgement
        .problems
        .iter()
        .filter_map(|own| own.kind::<KnownBug>())
        .map(|own| own.row.id)
        .collect()
}

/// The same device, on a platform that no row names.
fn elsewhere(mut device: Profile) -> Profile {
    device.platform = Some("Another".into());
    device
}

#[test]
fn every_row_has_an_id_of_its_own_and_one_sample() {
    assert!(BEHAVIOURS.len() >= 60);
    let mut ids = HashSet::new();
    for row in &*BEHAVIOURS {
        assert!(ids.insert(row.id), "{}", row.id);
        assert_ne!(row.field("sample").is_empty(), row.field("host").is_empty(), "{}", row.id);
        let device = device_of(row);
        let mut rows = device.behaviours(|_| true).chain(device.bugs().map(|(row, _)| row));
        assert!(rows.any(|own| own.id == row.id), "{}", row.id);
    }
}

#[test]
fn each_correction_changes_the_judgement_of_its_sample() {
    let mut wrong = Vec::new();
    for row in BEHAVIOURS.iter().filter(|row| row.bug.is_none() && row.field("host").is_empty()) {
        let (sample, device) = (sample_of(row), device_of(row));
        let (with, without) = (judge(&sample, &device), judge(&sample, &elsewhere(device)));
        let is_cited = with.problems.iter().any(
            |own| matches!(own.evidence, Evidence::KnownDriver(fact, _) if fact.what == row.what),
        );
        let (with, without) = (with.impact(), without.impact());
        if format!("{with:?}") != row.field("gives") || (with == without && !is_cited) {
            wrong.push(format!("{}: {with:?}, and elsewhere {without:?}", row.id));
        }
    }
    assert_eq!(wrong, NOTHING);
}

#[test]
fn each_bug_is_found_in_its_sample_and_on_its_driver_alone() {
    let plain = unit(&program("kernel void k(global int *v) { *v = 1; }", "-D N=1 -I ."));
    for row in BEHAVIOURS.iter().filter(|row| row.field("host").is_empty()) {
        let Some(bug) = &row.bug else { continue };
        let (sample, device) = (sample_of(row), device_of(row));
        let judgement = judge(&sample, &device);
        assert_eq!(bugs(&judgement), [row.id]);
        let findings = shown(&judgement.problems);
        assert!(findings.iter().all(|own| own.code != Code::InvalidCode), "{findings:?}");
        let finding = findings.iter().find(|own| own.code == Code::KnownDriverBug).unwrap();
        assert_eq!((finding.level, finding.help.as_deref()), (Level::Warning, Some(bug.advice)));
        assert!(finding.notes.iter().any(|note| note.contains(row.source)), "{finding:?}");
        assert_eq!(bugs(&judge(&plain, &device)), NOTHING);
        assert_eq!(bugs(&judge(&sample, &elsewhere(device))), NOTHING);
    }
}

#[test]
fn reported_bugs_are_found_at_their_places() {
    let cases = [
        (
            include_str!("../data/reports/define-depth-on-mali.cl"),
            "-D depth=0",
            "mali-g610",
            "1:1 -D depth=0",
        ),
        (
            include_str!("../data/reports/reduce-on-old-adreno.cl"),
            "-cl-std=CL2.0",
            "adreno-650",
            "7:12 sub_group_reduce_add",
        ),
        (
            include_str!("../data/reports/compound-literal-amd.cl"),
            "",
            "amd-rx-6700-xt-rocm",
            "4:23 (",
        ),
    ];
    for (source, options, id, place) in cases {
        let judgement = judge(&unit(&program(source, options)), &profile(id));
        let found: Vec<_> = shown(&judgement.problems).iter().map(brief).collect();
        assert_eq!(found, [format!("warning[known-driver-bug] {place}")]);
    }
}

#[test]
fn near_misses_meet_no_bug() {
    let cases = [
        ("mali-g610", "-D depth2=1 -U depth", "int depth = 1; *v = depth;"),
        ("apple-uhd-630", "-D \"N=1  + 2\" -I . -D M -I.", ""),
        ("llvmpipe-22.3", "-D \"N=1 + 2\" -D S=\\\"s\\\"", ""),
        (
            "llvmpipe-22.3",
            "",
            "struct W { long a[4]; } w = (struct W){{0}}; w = (struct W){{*v, 1}};",
        ),
        ("llvmpipe-22.3", "", "struct W { int a[4]; } w = (struct W){{1, 2, 3, 4}};"),
        ("pocl-3.1", "", "int e; *v = get_global_size(2) + get_global_id(3) + frexp(1.f, &e);"),
        (
            "oclgrind-21.10",
            "",
            "uint x = *v, y = v[1]; *v = (x << 3 | x >> 28) + (x << 3 | y >> 29);",
        ),
        ("oclgrind-21.10", "-cl-opt-disable", "uint x = *v; *v = x << 3 | x >> 29;"),
        ("intel-arc-a380", "-cl-std=CL3.0", "atomic_fetch_or((global atomic_uint *)v, 1u);"),
        ("nvidia-h200", "", "printf(\"%d\", *v);"),
    ];
    for (id, options, body) in cases {
        let unused = "long unused(long x) { return mad_sat(x, x, x); }";
        let source = format!("{unused} kernel void k(global int *v) {{ {body} }}");
        let judgement = judge(&unit(&program(&source, options)), &profile(id));
        assert_eq!(bugs(&judgement), NOTHING, "{options} {body}");
        assert!(judgement.problems.iter().all(|own| own.code() != Code::InvalidCode), "{body}");
    }
}
