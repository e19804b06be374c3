//! Mistakes in a kernel: each cause at its token, what the messages say, and recovery.

use std::io::Write;
use std::process::{Command, Stdio};

use clcheck_frontend::Cause;
use clcheck_program::Code;
use clcheck_report::{Impact, Level};

use crate::{Finding, NOTHING, findings, judge, needs_of, objections, profile, program};

/// It has fp64, fp16 and the generic address space.
const RICH: &str = "intel-hd-630";

struct Sample {
    cause: &'static str,
    source: String,
    options: &'static str,
    offset: usize,
}

fn samples() -> Vec<Sample> {
    let lines = include_str!("../data/mistakes.txt").lines();
    let sample = |line: &'static str| {
        let (options, line) = match line.strip_prefix("2.0 ") {
            Some(rest) => ("-cl-std=CL2.0", rest),
            None => ("-cl-std=CL1.2", line),
        };
        let (cause, marked) = line.split_once(' ').unwrap();
        Sample {
            cause,
            source: marked.replace('@', ""),
            options,
            offset: marked.find('@').unwrap(),
        }
    };
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(sample).collect()
}

/// The findings on a device that has everything in every language.
fn found(source: &str, options: &str) -> Vec<Finding> {
    let mut device = profile(RICH);
    // Its driver is known to be more lenient than clang.
    device.platform = None;
    device.languages = None;
    device.c_version = Some(clcheck_program::Version::V2_0);
    device.grant("__opencl_c_device_enqueue");
    crate::shown(&judge(&program(source, options), &device).problems)
}

#[test]
fn each_sample_has_its_cause_at_its_token_and_nothing_else() {
    let mut wrong = Vec::new();
    for Sample { cause, source, options, offset } in samples() {
        let describe = |finding: &Finding| {
            let cause = finding
                .problem
                .kind
                .cause()
                .map_or(finding.code.to_string(), |cause| format!("{cause:?}"));
            (cause, finding.site.place.as_ref().unwrap().range().start)
        };
        let mut all = found(&source, options);
        all.retain(|finding| !matches!(finding.code, Code::Uninitialised));
        let all: Vec<_> = all.iter().map(describe).collect();
        if all != [(cause.to_owned(), offset)] {
            wrong.push(format!("{source}\n    wanted {cause} at {offset}, found {all:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_cause_of_an_error_has_a_sample() {
    let sampled: Vec<_> = samples().iter().map(|sample| sample.cause).collect();
    let is_missing = |cause: &&Cause| {
        cause.code() == Code::InvalidCode && !sampled.contains(&format!("{cause:?}").as_str())
    };
    let missing: Vec<_> = Cause::ALL.iter().filter(is_missing).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

/// What clang prints for a source, or else its errors.
pub(super) fn clang(source: &str, options: &str) -> Result<String, String> {
    let mut clang = Command::new("clang-19")
        .args(["-x", "cl", "-target", "spir64", "-w", "-"])
        .args(options.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("scripts/test installs clang-19");
    clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = clang.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

pub(super) fn clang_takes(source: &str, options: &str) -> bool {
    clang(source, &format!("{options} -fsyntax-only")).is_ok()
}

#[test]
fn a_sample_is_an_error_exactly_if_clang_refuses_it() {
    let disagrees = |sample: &Sample| {
        let is_error = found(&sample.source, sample.options)
            .iter()
            .any(|finding| finding.level == Level::Error);
        is_error == clang_takes(&sample.source, sample.options)
    };
    let wrong: Vec<_> =
        samples().into_iter().filter(disagrees).map(|sample| sample.source).collect();
    assert_eq!(wrong, NOTHING);
}

#[test]
fn messages_name_the_types_and_the_cure() {
    let expected = [
        (
            "void f(float4 a, int4 b) { a = b; }",
            "`int4` does not convert to `float4`",
            "`convert_float4(…)`",
        ),
        (
            "void f(int a, uint b) { min(a, b); }",
            "several forms of `min` fit (int, uint) equally well",
            "argument 2, cast it to `int`",
        ),
        (
            "void f(int n) { sqrt(n); }",
            "several forms of `sqrt` fit (int) equally well",
            "cast it to `float`",
        ),
        (
            "void f(float4 a, int4 b) { fmax(a, b); }",
            "no form of `fmax` takes (float4, int4)",
            "`convert_float4(…)`",
        ),
        ("void f(int count) { cuont++; }", "`cuont` is not declared", "did you mean `count`?"),
        (
            "void f() { get_globl_id(0); }",
            "`get_globl_id` is not declared",
            "did you mean `get_global_id`?",
        ),
        ("void f() { int a = TILE; }", "`TILE` is not declared", "`-D`"),
        (
            "typedef struct { int mass; } Body; void f(Body b) { b.mas; }",
            "`Body` has no member `mas`",
            "did you mean `mass`?",
        ),
        ("void f(float x) { x = 2f; }", "`2f` is not a number", "`2.0f`"),
        ("void f(float x) { x % 2; }", "`%` cannot take `float` and `int`", "`fmod`"),
        (
            "void f(global const int *p) { int x = p; }",
            "`global const int *` does not convert to `int`",
            "`*`",
        ),
    ];
    for (source, message, help) in expected {
        let finding = found(source, "").remove(0);
        assert_eq!(finding.message, message);
        assert!(finding.help.as_ref().is_some_and(|own| own.contains(help)), "{finding:?}");
    }
    let ambiguous = found("void f(int a, uint b) { min(a, b); }", "").remove(0);
    assert_eq!(ambiguous.notes, ["there is `min(int, int)`", "there is `min(uint, uint)`"]);
}

#[test]
fn later_mistakes_are_still_found() {
    let source = "void a(int x) { x = 1\n x = y; if (x { x.z; } }
struct S { int p q; float r; };
void b(int n m) { 1 + ; int4 v = (float4)(0); }
void c(void) { if (1) {
kernel void d(global int *v) { *v = v; }";
    let expected = [
        "1:21 1",
        "2:6 y",
        "2:15 {",
        "2:18 .",
        "3:16 p",
        "4:14 m",
        "4:23 ;",
        "4:30 v",
        "6:1 kernel",
        "6:35 =",
    ];
    assert_eq!(
        findings(&program(source, "")),
        expected.map(|place| format!("error[invalid-code] {place}"))
    );
}

#[test]
fn a_call_can_be_ambiguous_on_some_targets_only() {
    let root = program("kernel void k(global float *v, int n) { *v = sqrt(n); }", "");
    assert_eq!(objections(&root, "pocl-3.1"), ["error[invalid-code] 1:46 sqrt"]);
    assert_eq!(objections(&root, "apple-m4-pro"), ["warning[nonportable-code] 1:46 sqrt"]);
    assert_eq!(findings(&root), ["warning[nonportable-code] 1:46 sqrt"]);

    let least = program("kernel void k(global uint *v) { *v = min(get_global_id(0), *v); }", "");
    assert_eq!(objections(&least, "apple-m4-pro"), ["error[invalid-code] 1:38 min"]);
    assert_eq!(objections(&least, "apple-radeon-pro-560x"), NOTHING);
    let mut silent = profile("apple-m4-pro");
    silent.address_bits = None;
    assert_eq!(judge(&least, &silent).impact(), Impact::Unknown);
}

#[test]
fn with_no_target_a_mistake_that_some_devices_avoid_is_a_warning() {
    let guarded = program("#ifndef __NV_CL_C_VERSION\nvoid f(void) { 1 = 2; }\n#endif", "");
    assert_eq!(findings(&guarded), ["warning[invalid-code] 2:18 ="]);
    assert_eq!(objections(&guarded, "apple-m4-pro"), ["error[invalid-code] 2:18 ="]);
    let typed = program("void f(void) { as_long(0.5); }", "");
    assert_eq!(findings(&typed), ["warning[invalid-code] 1:16 as_long"]);
    let everywhere = program("#ifdef cl_khr_fp64\n#endif\nvoid f(void) { 1 = 2; }", "");
    assert_eq!(findings(&everywhere), ["error[invalid-code] 3:18 ="]);
}

#[test]
fn an_application_is_never_refused_for_a_mistake() {
    let program = program("kernel void k(global REAL *v) { *v = 1 }", "");
    assert!(!crate::shown(&needs_of(&program).problems).is_empty());
    assert!(program.check(&profile("apple-m4-pro")).is_ok());
}

#[test]
fn the_reported_mistakes_are_found_on_their_lines() {
    let reports = [
        (include_str!("../data/reports/vector-into-scalar.cl"), "-DLANES=2", "error[invalid-code]"),
        (
            include_str!("../data/reports/macro-missing-in-dead-helper.cl"),
            "-DMODE=0",
            "error[invalid-code]",
        ),
        (include_str!("../data/reports/pointer-type-mismatch.cl"), "", "warning[nonportable-code]"),
        (include_str!("../data/reports/vector-index.cl"), "", "warning[nonportable-code]"),
    ];
    for (source, options, expected) in reports {
        let line = source.lines().position(|line| line.contains("<-- here")).unwrap() + 1;
        let found = findings(&program(source, options));
        assert!(
            matches!(&found[..], [only] if only.starts_with(&format!("{expected} {line}:"))),
            "{found:?}"
        );
    }
}
