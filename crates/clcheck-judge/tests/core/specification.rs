//! Places where the specification is easily read too strictly, or too loosely.

use clcheck_report::Impact;

use crate::{NOTHING, findings, judge, need_names, objections, profile, program};

macro_rules! fault {
    ($name:literal) => {
        fault!($name, "")
    };
    ($name:literal, $options:literal) => {
        program(include_str!(concat!("../data/faults/", $name, ".cl")), $options)
    };
}

fn weight(source: &str, id: &str) -> Impact {
    judge(&program(source, ""), &profile(id)).impact()
}

#[test]
fn local_memory_that_is_never_used_is_not_counted() {
    assert_eq!(weight("kernel void k() { local int big[1000000]; }", "pocl-3.1"), Impact::None);
    let used = "kernel void k() { local int big[1000000]; big[0] = 1; }";
    assert_eq!(weight(used, "pocl-3.1"), Impact::Excludes);
}

#[test]
fn an_order_that_reaches_only_a_fence_needs_no_feature() {
    assert_eq!(objections(&fault!("fence-order", "-cl-std=CL3.0"), "baseline-3.0"), NOTHING);
}

#[test]
fn constant_variables_that_fit_one_by_one_only_warn() {
    assert_eq!(
        objections(&fault!("two-constant-tables"), "baseline-1.2"),
        ["warning[limit-exceeded] 1:15 a"]
    );
    let nine = judge(&fault!("nine-constant-variables"), &profile("baseline-1.2"));
    assert_eq!(nine.impact(), Impact::Risk);
}

#[test]
fn embedded_devices_have_atomics_from_2_0() {
    assert_eq!(objections(&fault!("embedded-atomic"), "baseline-embedded-2.0"), NOTHING);
    assert_eq!(
        objections(&fault!("embedded-atomic"), "baseline-embedded-1.2"),
        ["error[missing-capability] 1:32 atomic_inc"]
    );
    let sizes = fault!("atomic-size-32", "-cl-std=CL2.0");
    assert_eq!(objections(&sizes, "baseline-embedded-2.0"), NOTHING);
}

#[test]
fn a_reserved_name_is_the_compilers_to_define() {
    assert_eq!(objections(&fault!("compiler-macro"), "pocl-3.1"), NOTHING);
    assert_eq!(judge(&fault!("compiler-macro"), &profile("mali-g610")).impact(), Impact::Unknown);
    let unknown = [
        "#ifndef __VENDOR_THING__\n#error no\n#endif",
        "#if __VENDOR_LEVEL != 7\n#error no\n#endif",
        "#if __clang_major__ < 10\n#error no\n#endif",
        "#ifdef _Vendor\nconstant double d = 1;\n#endif",
        "#ifndef _OPENCL_H_\n#error no\n#endif",
    ];
    for source in unknown {
        assert_eq!(weight(source, "apple-m4-pro"), Impact::Unknown, "{source}");
        let found = findings(&program(source, ""));
        assert!(found.iter().all(|finding| finding.starts_with("warning")), "{source}: {found:?}");
    }
    let not_the_compilers = [
        "#ifndef __GUARD_H__\n#define __GUARD_H__\ntypedef int T;\n#endif\nconstant T t = 1;",
        "#if 0\n#define __OWN\n#endif\n#ifdef __OWN\n#error no\n#endif",
        "#if defined __cplusplus || defined __CUDACC__\n#error no\n#endif",
        "#if defined _HOST_SIDE_H || defined __EMULATOR_HPP_INCLUDED__\n#error no\n#endif",
    ];
    for source in not_the_compilers {
        assert_eq!(weight(source, "apple-m4-pro"), Impact::None, "{source}");
    }
    assert_eq!(weight("#ifndef LANES\n#error no\n#endif", "apple-m4-pro"), Impact::Breaks);
}

#[test]
fn what_some_device_avoids_is_no_error_without_a_target() {
    assert_eq!(
        findings(&fault!("exact-version")),
        ["warning[error-directive] 2:1 #error wrong device"]
    );
    assert_eq!(objections(&fault!("exact-version"), "pocl-3.1"), NOTHING);
    assert_eq!(findings(&fault!("dead-branch")), ["warning[language-version] 2:12 flag"]);
    assert_eq!(
        objections(&fault!("dead-branch"), "apple-m4-pro"),
        ["error[language-version] 2:12 flag"]
    );
    let always = "#ifdef cl_khr_fp64\n#endif\nglobal int flag = 0;";
    assert_eq!(findings(&program(always, "")), ["error[language-version] 3:12 flag"]);
}

#[test]
fn the_least_compiler_does_not_know_the_names_of_later_versions() {
    assert_eq!(
        objections(&fault!("version-name"), "baseline-1.2"),
        ["error[language-version] 3:12 get_global_linear_id"]
    );
    assert_eq!(objections(&fault!("version-name"), "baseline-3.0"), NOTHING);
    assert_eq!(findings(&fault!("version-name")), NOTHING);
}

#[test]
fn needs_that_no_type_name_shows_are_found() {
    let wide = "kernel void k(global int *p) { p[0] = p[1] * 5000000000L >> 32; }";
    assert_eq!(weight(wide, "baseline-embedded-1.2"), Impact::Lacks);
    let mut first = clcheck_profile::Profile::baseline(clcheck_program::Version::V1_0, false);
    first.id = "first".into();
    let step = judge(&program("kernel void k(global char *p) { p[0]++; }", ""), &first);
    assert_eq!(step.problems[0].kind.reason().to_string(), "cl_khr_byte_addressable_store");
    let enumeration =
        "enum E { A = 0x100000000 }; constant char t[sizeof(enum E) == 8 ? 1 : -1] = {0};";
    assert_eq!(weight(enumeration, "pocl-3.1"), Impact::None);
}

#[test]
fn what_a_kernel_cannot_take_is_refused() {
    assert_eq!(findings(&fault!("struct-with-size_t")), ["error[forbidden-construct] 1:35 struct"]);
    assert_eq!(findings(&fault!("event-argument")), ["error[forbidden-construct] 1:15 event_t"]);
}

#[test]
fn the_later_constants_are_known() {
    assert_eq!(need_names(&fault!("channel-type", "-cl-std=CL3.0")), ["__opencl_c_images"]);
    for name in
        ["MAX_WORK_DIM", "CLK_UNSIGNED_INT10X6_EXT", "CLK_UNORM_12X4_EXT", "CLK_UNORM_14X2_EXT"]
    {
        let source = format!("kernel void k(global int *o) {{ o[0] = {name}; }}");
        assert!(crate::needs_of(&program(&source, "-cl-std=CL3.0")).is_complete, "{name}");
    }
}
