//! What the lints leave unsaid, so that the rest is worth reading.

use clcheck_program::{Code, LintLevel};
use clcheck_report::{Results, conclude};
use clcheck_text::limits::with_stack;

use crate::{NOTHING, brief, checker, findings, judge, objections, profile, program, shown, unit};

const INLINE: &str = "inline int one() { return 1; } kernel void k(global int *v) { *v = one(); }";
const BARRIER: &str = "kernel void k() { barrier(CLK_LOCAL_MEM_FENCE); }";
const TABLES: &str = include_str!("../data/faults/nine-constant-variables.cl");

#[test]
fn warnings_that_are_off_by_default_show_once_their_level_is_set() {
    let cases = [
        (INLINE, "nvidia-h200", Code::PlainInline),
        (BARRIER, "apple-core-i7", Code::LimitExceeded),
        (TABLES, "apple-uhd-630", Code::LimitExceeded),
    ];
    for (source, id, code) in cases {
        assert_eq!(objections(&program(source, ""), id), NOTHING);
        let mut results = Results::from(judge(&program(source, ""), &profile(id)).problems);
        results.rules.lints.insert(code, LintLevel::Warn);
        let codes: Vec<_> = conclude(results).findings().iter().map(|own| own.code()).collect();
        assert_eq!(codes, [code]);
    }
}

#[test]
fn plain_inline_warns_where_nothing_is_inlined() {
    assert_eq!(findings(&program(INLINE, "")), NOTHING);
    assert_eq!(findings(&program(INLINE, "-cl-opt-disable")), ["warning[plain-inline] 1:1 inline"]);
}

#[test]
fn a_comparison_with_an_exact_constant_is_no_double_arithmetic() {
    let found = |test| findings(&program(&format!("int f(float x) {{ return {test}; }}"), ""));
    for test in ["x > 0.0", "30.5 <= x", "x == -1."] {
        assert_eq!(found(test), NOTHING);
    }
    assert_eq!(found("x < 0.1"), ["warning[double-literal] 1:29 0.1"]);
    assert_eq!(found("x * 0.5 > 0.0"), ["warning[double-literal] 1:29 0.5"]);
}

#[test]
fn a_test_for_nan_or_infinity_warns_under_finite_math() {
    let found = |test: &str, options| {
        findings(&program(
            &format!("int f(float x, float y, int n) {{ return\n{test}; }}"),
            options,
        ))
    };
    let tests = [
        ("isnan(x / y)", "2:1 isnan"),
        ("isinf(x)", "2:1 isinf"),
        ("isfinite(x)", "2:1 isfinite"),
        ("x != x", "2:3 !="),
        ("x == INFINITY", "2:3 =="),
        ("-INFINITY != x", "2:11 !="),
    ];
    for (test, place) in tests {
        for option in ["-cl-fast-relaxed-math", "-cl-finite-math-only"] {
            assert_eq!(found(test, option), [format!("warning[finite-math] {place}")]);
        }
        assert_eq!(found(test, "-cl-unsafe-math-optimizations"), NOTHING);
    }
    for test in ["x != y", "n != n", "x == MAXFLOAT", "sizeof(isnan(x))"] {
        assert_eq!(found(test, "-cl-fast-relaxed-math"), NOTHING);
    }
}

#[test]
fn an_empty_argument_warns_only_if_the_helper_uses_it() {
    let found = |call: &str| {
        let source = format!(
            "int set(int a) {{ a = 1; return a; }} int relay(int a) {{ return set(a); }}
            int unused(int a) {{ return 1; }} int next(int a) {{ a += 1; return a; }}
            int relay_next(int a) {{ return next(a); }} int again(int a) {{ return again(a); }}
            kernel void k(global int *v) {{ int x;\n{call}; }}"
        );
        let needs = with_stack(|| checker(&unit(&program(&source, ""))).with_flow_lints().needs());
        let all = shown(&needs.problems);
        Vec::from_iter(all.iter().filter(|own| own.code == Code::Uninitialised).map(brief))
    };
    for call in ["x = set(x); *v = x", "*v = relay(x)", "*v = unused(x)", "*v = again(x)"] {
        assert_eq!(found(call), NOTHING, "{call}");
    }
    assert_eq!(found("*v = next(x)"), ["warning[uninitialised] 5:11 x"]);
    assert_eq!(found("*v = relay_next(x)"), ["warning[uninitialised] 5:17 x"]);
    assert_eq!(found("set(x); *v = x"), ["warning[uninitialised] 5:14 x"]);
    assert_eq!(found("*v = set(x + 1)"), ["warning[uninitialised] 5:10 x"]);
}
