//! Guards, alternatives, equivalences and promotions.

use clcheck_judge::Program;
use clcheck_program::Code;
use clcheck_report::Impact;

use crate::{NOTHING, findings, judge, need_names, objections, profile, program};

const DOUBLE: &str = "kernel void k(global double *v) {}";
const EITHER_FP64: &str = "#if defined(cl_khr_fp64)\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n\
    #elif defined(cl_amd_fp64)\n#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n#else\n#error no fp64\n#endif\n\
    kernel void k(global double *v) {}";

fn declaring(source: &str, options: &str, requires: &[&str]) -> Program {
    program(source, options).requires(requires)
}

#[test]
fn a_need_must_be_declared_under_any_of_its_names() {
    assert_eq!(
        findings(&declaring(DOUBLE, "", &[])),
        ["error[undeclared-requirement] 1:22 double"]
    );
    assert_eq!(findings(&declaring(DOUBLE, "", &["cl_khr_fp64"])), NOTHING);
    assert_eq!(findings(&declaring(DOUBLE, "", &["__opencl_c_fp64"])), NOTHING);
    assert_eq!(findings(&program(DOUBLE, "")), NOTHING);
    assert_eq!(findings(&declaring(DOUBLE, "", &[]).allow([Code::UndeclaredRequirement])), NOTHING);
}

#[test]
fn each_alternative_must_be_enough() {
    let found = findings(&declaring(DOUBLE, "", &["cl_khr_fp64 | cl_amd_fp64"]));
    assert_eq!(found, ["error[undeclared-requirement] 1:22 double"]);
    assert_eq!(findings(&declaring(EITHER_FP64, "", &["cl_khr_fp64 | cl_amd_fp64"])), NOTHING);
    let sub_groups = "kernel void k(global int *v) {\n#ifdef cl_intel_subgroups\n*v = intel_sub_group_shuffle(1, 0u);\n#endif\n*v = get_sub_group_id(); }";
    let program = declaring(
        sub_groups,
        "-cl-std=CL3.0",
        &["cl_khr_subgroups | __opencl_c_subgroups | cl_intel_subgroups"],
    );
    assert_eq!(findings(&program), NOTHING);
    assert_eq!(need_names(&program), ["cl_khr_subgroups|__opencl_c_subgroups|cl_intel_subgroups"]);
}

#[test]
fn an_error_that_a_capability_avoids_is_a_need() {
    assert_eq!(need_names(&program(EITHER_FP64, "")), ["cl_khr_fp64|cl_amd_fp64"]);
    assert_eq!(
        objections(&program(EITHER_FP64, ""), "apple-m4-pro"),
        ["error[missing-capability] 6:1 #error no fp64"]
    );
    let guards = [
        (
            "#ifdef cl_khr_fp16\n#define OK\n#endif\n#ifndef OK\n#error\n#endif",
            &["cl_khr_fp16"][..],
        ),
        (
            "#if !(defined cl_khr_fp16 && (defined cl_khr_fp64 || defined cl_amd_fp64))\n#error\n#endif",
            &["cl_khr_fp16", "cl_khr_fp64|cl_amd_fp64"],
        ),
        ("#if !__IMAGE_SUPPORT__\n#error\n#endif", &["__opencl_c_images"]),
        (
            "#ifndef cl_khr_fp16\n#error\n#endif\ntypedef int a;\n#ifndef cl_khr_fp64\n#error\n#endif",
            &["cl_khr_fp16", "cl_khr_fp64"],
        ),
        // The directives alone do not lead away from this one.
        (
            "#ifdef cl_khr_fp16\nenum { A = __COUNTER__ };\n#endif\n#if !__COUNTER__\n#error\n#endif",
            &["cl_khr_fp16"],
        ),
        // The directives alone do not lead to this one.
        (
            "enum { A = __COUNTER__ };\n#if __COUNTER__ && !defined cl_khr_fp16\n#error\n#endif",
            &["cl_khr_fp16"],
        ),
    ];
    for (source, expected) in guards {
        assert_eq!(need_names(&program(source, "")), expected, "{source}");
        assert_eq!(findings(&declaring(source, "", expected)), NOTHING, "{source}");
    }
}

#[test]
fn an_error_that_no_capability_avoids_depends_on_the_target() {
    let vendor = program("#ifndef __NV_CL_C_VERSION\n#error\n#endif", "");
    assert_eq!(findings(&vendor), ["warning[error-directive] 2:1 #error"]);
    assert_eq!(objections(&vendor, "nvidia-h200"), NOTHING);
    assert_eq!(objections(&vendor, "apple-m4-pro"), ["error[error-directive] 2:1 #error"]);
    assert_eq!(
        findings(&program("#if __OPENCL_C_VERSION__ < 200\n#error\n#endif", "")),
        ["error[language-version] 2:1 #error"]
    );
}

#[test]
fn guarded_use_is_optional() {
    let source = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\nkernel void k(global real *v) {}";
    assert_eq!(need_names(&program(source, "")), NOTHING);
    assert_eq!(objections(&program(source, ""), "apple-m4-pro"), NOTHING);
    let old_language = "kernel void k(global int *v) {\n#ifdef cl_khr_subgroups\n*v = get_sub_group_id();\n#endif\n}";
    assert_eq!(objections(&program(old_language, ""), "mali-g610"), NOTHING);
}

#[test]
fn a_name_that_a_guard_removes_is_reported_with_the_guard() {
    let source =
        "#ifdef cl_khr_fp64\ntypedef double real;\n#endif\nkernel void k(global real *v) {}";
    assert_eq!(need_names(&program(source, "")), ["cl_khr_fp64"]);
    let finding =
        crate::shown(&judge(&program(source, ""), &profile("apple-m4-pro")).problems).remove(0);
    assert_eq!(crate::brief(&finding), "error[missing-capability] 4:22 real");
    assert_eq!(finding.site.labels[0].place.text(), "#ifdef cl_khr_fp64");

    let vendor = program(
        "#ifdef __NV_CL_C_VERSION\nint f(void) { return 1; }\n#endif\nkernel void k() { f(); }",
        "",
    );
    assert_eq!(objections(&vendor, "pocl-3.1"), ["error[guarded-name] 4:19 f"]);
    let users_own =
        program("#ifdef WITH_F\nint f(void) { return 1; }\n#endif\nkernel void k() { f(); }", "");
    assert_eq!(objections(&users_own, "pocl-3.1"), ["error[invalid-code] 4:19 f"]);
}

#[test]
fn an_unused_requirement_warns_and_still_excludes() {
    let unused = declaring("kernel void k() {}", "", &["cl_khr_fp64"]);
    assert_eq!(findings(&unused), ["warning[unused-requirement]"]);
    assert_eq!(judge(&unused, &profile("apple-m4-pro")).impact(), Impact::Excludes);
    assert_eq!(
        findings(&declaring("kernel void k() {}", "", &["cl_khr_gl_sharing", "cl_acme_warp"])),
        NOTHING
    );
    assert_eq!(
        findings(&declaring("kernel void k() { T x; }", "", &["cl_khr_fp64"])),
        ["error[invalid-code] 1:19 T"]
    );
}

#[test]
fn what_a_language_has_in_its_core_is_no_need() {
    let source = "kernel void k(global int *v) { int *p = v; *p = work_group_any(1) + sub_group_shuffle(1, 0u); }";
    let (generic, collective) =
        ("__opencl_c_generic_address_space", "__opencl_c_work_group_collective_functions");
    assert_eq!(need_names(&program(source, "-cl-std=CL2.0")), ["cl_khr_subgroup_shuffle"]);
    assert_eq!(
        need_names(&program(source, "-cl-std=CL3.0")),
        [generic, collective, "cl_khr_subgroup_shuffle"]
    );
    assert_eq!(need_names(&program(source, "-cl-std=CL3.1")), [generic, collective]);
    let implied = declaring(
        "kernel void k(read_write image2d_t p) {}",
        "-cl-std=CL3.0",
        &["__opencl_c_read_write_images"],
    );
    assert_eq!(findings(&implied), NOTHING);
}

#[test]
fn the_name_of_a_later_version_may_be_undefined_on_an_older_device() {
    let source = "kernel void k() {\n#if __OPENCL_C_VERSION__ >= CL_VERSION_3_0\nget_local_linear_id();\n#endif\n}";
    assert_eq!(findings(&program(source, "")), NOTHING);
    assert_eq!(objections(&program(source, ""), "nvidia-h200"), NOTHING);
    assert_eq!(judge(&program(source, ""), &profile("apple-m4-pro")).impact(), Impact::Unknown);
}

#[test]
fn a_macro_that_only_the_compiler_knows_matters_only_if_the_outcome_differs() {
    let either = program(
        "kernel void k(global float *v) {\n#ifdef FP_FAST_FMAF\n*v = fma(*v, *v, *v);\n#endif\n}",
        "",
    );
    assert_eq!(judge(&either, &profile("apple-m4-pro")).impact(), Impact::None);
    let differs = program("#ifdef FP_FAST_FMAF\nconstant double x = 1;\n#endif\n", "");
    assert_eq!(judge(&differs, &profile("apple-m4-pro")).impact(), Impact::Unknown);
    assert_eq!(judge(&differs, &profile("pocl-3.1")).impact(), Impact::None);
}
