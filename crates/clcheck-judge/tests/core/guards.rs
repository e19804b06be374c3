//! Branches of `#if` that a target does not take, or may not.

use clcheck_report::Impact;

use crate::{NOTHING, brief, judge, profile, program, unit};

#[test]
fn a_guard_is_marked_only_if_its_branch_declares_the_name() {
    let labels = |dead: &str| {
        let source =
            format!("#ifdef A\n{dead}\n#endif\nkernel void k(global float *v) {{ *v = W; }}");
        let judgement = judge(&program(&source, ""), &profile("apple-m4-pro"));
        assert_eq!(judgement.impact(), Impact::Breaks);
        judgement.problems[0].site.labels.len()
    };
    for declares in ["#define W 1", "constant float W = 1;", "real W;", "constant float4 *W;"] {
        assert_eq!(labels(declares), 1, "{declares}");
    }
    for uses in ["int f() { return W; }", "#define V W", "int f(int a) { return a * W; }"] {
        assert_eq!(labels(uses), 0, "{uses}");
    }
}

#[test]
fn another_vendors_macros_hide_no_error() {
    let tests =
        ["900", "906", "908", "1010", "1030", "1100"].map(|n| format!("defined(__gfx{n}__)"));
    let source =
        format!("#if {}\n#else\nglobal int flag;\n#endif\nkernel void k() {{}}", tests.join("||"));
    let weight = |id| judge(&program(&source, ""), &profile(id)).impact();
    assert_eq!(weight("apple-m4-pro"), Impact::Lacks);
    assert_eq!(weight("amd-rx-6700-xt-rocm"), Impact::Unknown);
}

#[test]
fn a_name_pasted_from_a_library_macro_is_no_error() {
    let source = "#define JOIN(a, b) a##b\n#define WIDE(a, b) JOIN(a, b)\nkernel void k(global WIDE(int, CHAR_BIT) *v) {}";
    assert_eq!(judge(&program(source, ""), &profile("apple-m4-pro")).impact(), Impact::Unknown);
}

#[test]
fn with_no_target_a_mistake_in_a_guarded_branch_is_a_warning() {
    let findings = |body: &str| -> Vec<String> {
        let source = format!("kernel void k(global float *v) {{\n{body}\n#endif\n}}");
        let mut checker = crate::checker(&unit(&program(&source, "")));
        crate::shown(&checker.needs_on_any_device().problems).iter().map(brief).collect()
    };
    for guard in [
        "#ifdef cl_khr_fp64",
        "#ifdef __NV_CL_C_VERSION",
        "#if defined(cl_khr_fp64) && defined(cl_khr_fp16)",
        "#if defined(cl_khr_fp64) && !defined(cl_khr_fp16)",
        "#if __OPENCL_VERSION__ >= 200",
    ] {
        assert_eq!(findings(&format!("{guard}\n*v = nope;")), ["warning[invalid-code] 3:6 nope"]);
    }
    assert_eq!(findings("#ifdef cl_khr_fp64\ndouble d = *v; *v = d;"), NOTHING);
    assert_eq!(findings("#ifdef MY_SWITCH\n*v = nope;"), NOTHING);
}

#[test]
fn a_branch_that_compilers_macros_open_is_read_on_every_target() {
    let source = "kernel void k(global float *v) {\n#if defined(__GNUC__) && !defined(__SPIR__)\ndouble d = *v; *v = d;\n#endif\n#ifdef __SPIR__\n#endif\n}";
    let mut checker = crate::checker(&unit(&program(source, "")));
    assert_eq!(checker.judge(&profile("amd-rx-570")).impact(), Impact::None);
    assert_eq!(checker.judge(&profile("apple-m4-pro")).impact(), Impact::Unknown);
}

#[test]
fn a_way_past_an_error_is_found_among_many_macros() {
    let others: String = (0..40).map(|n| format!("#ifdef __OTHER_{n}\n#endif\n")).collect();
    for body in ["#error no", "nope;"] {
        let source = format!("{others}kernel void k() {{\n#ifndef __WANTED\n{body}\n#endif\n}}");
        let found = crate::shown(&crate::needs_of(&program(&source, "")).problems);
        assert_eq!(found[0].level.as_str(), "warning", "{body}");
        assert_eq!(found[0].notes, ["it depends on `__WANTED`, so some devices avoid it"]);
    }
}
