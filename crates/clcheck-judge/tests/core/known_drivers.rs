//! Profiles agree with what their drivers were seen to do.

use std::path::Path;

use clcheck_profile::Support;
use clcheck_program::Version;
use clcheck_report::{Impact, Level, Reason};

use crate::{NOTHING, judge, objections, profile, program};

/// The profile for each column of `drivers.tsv`.
const PROFILES: [&str; 5] =
    ["pocl-3.1", "llvmpipe-22.3", "oclgrind-21.10", "intel-cpu-2026", "nvidia-h200"];

#[test]
fn no_profile_contradicts_its_driver() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/cases");
    let rows = include_str!("../data/drivers.tsv").lines().filter(|row| !row.starts_with('#'));
    let (mut wrong, mut compared) = (Vec::new(), 0);
    for row in rows.skip(1) {
        let (case, answers) = row.split_once('\t').unwrap();
        let text = std::fs::read_to_string(folder.join(format!("{case}.cl"))).unwrap();
        let options = text.lines().next().unwrap().trim_start_matches("// options:");
        for (id, answer) in PROFILES.into_iter().zip(answers.split('\t')) {
            let judgement = judge(&program(&text, options), &profile(id));
            // A kernel over a limit may build, and then fail to launch.
            let is_over_limit =
                judgement.problems.iter().any(|own| matches!(own.kind.reason(), Reason::Limit(_)));
            let agrees = match answer {
                "builds" => judgement.impact() < Impact::Breaks || is_over_limit,
                _ => judgement.impact() > Impact::None,
            };
            if !agrees {
                wrong.push(format!("{id} {answer} {case}: {:?}", judgement.impact()));
            }
            compared += 1;
        }
    }
    assert_eq!(wrong, NOTHING);
    assert_eq!(compared, 200);
}

#[test]
fn a_language_that_is_not_listed_is_taken_unknown_or_refused() {
    let numbers = program(
        "kernel void k(global uint *v) { v[get_global_linear_id()] = 1; }",
        "-cl-std=CL2.0",
    );
    let expected = [
        ("pocl-3.1", Impact::Risk),
        ("nvidia-h200", Impact::Risk),
        ("nvidia-gtx-1650", Impact::Unknown),
        ("apple-m4-pro", Impact::Excludes),
        ("baseline-3.0", Impact::Excludes),
    ];
    for (id, weight) in expected {
        assert_eq!(judge(&numbers, &profile(id)).impact(), weight, "{id}");
    }
    assert_eq!(
        objections(&numbers, "pocl-3.1"),
        ["warning[unlisted-capability] 1:1 -cl-std=CL2.0"]
    );
}

#[test]
fn what_a_compiler_was_seen_to_take_beats_the_table() {
    let mut device = profile("pocl-3.1");
    device.taken_languages = Some([Version::V1_2, Version::V3_0].into());
    assert_eq!(device.accepts(Version::V2_0), Support::No);
}

#[test]
fn amd_runs_a_required_work_group_above_its_reported_limit() {
    let source = include_str!("../data/reports/ok-reqd-1024-rocm.cl");
    assert_eq!(objections(&program(source, ""), "amd-rx-6700-xt-rocm"), NOTHING);
    let weight = |source, id| judge(&program(source, ""), &profile(id)).impact();
    assert_eq!(weight(source, "apple-radeon-pro-560x"), Impact::Excludes);
    let larger = source.replace("(1024, 1, 1)", "(1024, 2, 1)");
    assert_eq!(weight(&larger, "amd-rx-6700-xt-rocm"), Impact::Excludes);
}

#[test]
fn a_barrier_on_apples_cpu_is_a_warning() {
    let source = program(include_str!("../data/reports/barrier-on-apple-cpu.cl"), "");
    assert_eq!(objections(&source, "apple-core-i7"), ["warning[limit-exceeded] 6:5 barrier"]);
    assert_eq!(objections(&source, "apple-uhd-630"), NOTHING);
}

#[test]
fn nvidia_has_generic_pointers_unless_an_earlier_language_is_named() {
    let source = include_str!("../data/reports/array-parameter-nvidia.cl");
    let weight = |options, id| judge(&program(source, options), &profile(id)).impact();
    assert_eq!(
        objections(&program(source, ""), "nvidia-h200"),
        ["error[private-pointer] 11:12 p", "error[private-pointer] 11:18 p"]
    );
    assert_eq!(weight("", "nvidia-h200"), Impact::Breaks);
    assert_eq!(weight("", "nvidia-gtx-1650"), Impact::Unknown);
    assert_eq!(weight("-cl-std=CL1.2", "nvidia-h200"), Impact::None);
    assert_eq!(weight("", "nvidia-940m"), Impact::None);
    assert_eq!(weight("", "intel-hd-630"), Impact::None);
}

#[test]
fn what_only_one_of_nvidias_readings_refuses_is_unknown() {
    let weight = |source, id| judge(&program(source, ""), &profile(id)).impact();
    let refused = [
        "kernel void k(global int *o) { int pipe = 1; o[0] = pipe; }",
        "#if __OPENCL_C_VERSION__ >= 200\n#error too new\n#endif",
    ];
    for source in refused {
        assert_eq!(weight(source, "nvidia-h200"), Impact::Unknown, "{source}");
        assert!(weight(source, "nvidia-940m") <= Impact::Risk, "{source}");
    }
    let built = "#if __OPENCL_C_VERSION__ < 200\n#error too old\n#endif";
    assert_eq!(weight(built, "nvidia-h200"), Impact::Unknown);
    assert_eq!(weight("kernel void k() { x = 1; }", "nvidia-h200"), Impact::Breaks);
}

#[test]
fn an_inline_kernel_is_not_predicted_on_nvidia() {
    let weight = |words: &str, id| {
        judge(&program(&format!("{words} void k() {{}}"), ""), &profile(id)).impact()
    };
    for id in ["nvidia-h200", "nvidia-gtx-1650"] {
        assert_eq!(weight("kernel inline", id), Impact::Unknown);
        assert!(weight("extern inline kernel", id) <= Impact::Risk);
    }
    assert_eq!(weight("kernel inline", "pocl-3.1"), Impact::Risk);
}

#[test]
fn intels_gpu_driver_builds_what_it_was_seen_to_build() {
    let half = program(include_str!("../data/cases/fp16-missing-pragma.cl"), "");
    let rounded = program("kernel void k() {}", "-cl-fp32-correctly-rounded-divide-sqrt");
    let expected = [
        (&half, "intel-hd-630", Impact::Risk),
        (&rounded, "intel-uhd-alder-lake-n", Impact::Unknown),
    ];
    for (program, id, weight) in expected {
        let judgement = judge(program, &profile(id));
        assert_eq!(judgement.impact(), weight, "{id}");
        let [objection] = &crate::shown(&judgement.problems)[..] else { panic!("{judgement:?}") };
        assert_eq!(objection.level, Level::Warning);
        assert!(format!("{:?}", objection.problem.evidence).contains("GPU driver 22.43"));
    }
    assert_eq!(judge(&half, &profile("intel-iris-6100-beignet")).impact(), Impact::Breaks);
}

#[test]
fn nvidia_builds_a_constant_that_is_only_const() {
    let unit = program("const float pi = 3.14f; kernel void k(global float *v) { *v = pi; }", "");
    assert_eq!(judge(&unit, &profile("nvidia-h200")).impact(), Impact::Unknown);
    assert_eq!(judge(&unit, &profile("apple-m4-pro")).impact(), Impact::Lacks);
}
