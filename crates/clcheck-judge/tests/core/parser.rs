//! What the parser takes, what it lints, and how it recovers.

use clcheck_report::Impact;

use crate::mistakes::clang_takes;
use crate::preprocessor::weight;
use crate::{NOTHING, findings, judge, need_names, needs_of, objections, profile, program};

#[test]
fn the_extensions_that_real_kernels_use_are_understood() {
    let sources = [
        "kernel void k(global int *v) { v[0] = ({ int t = v[1]; t * t; }) ?: 1; }",
        "typedef struct { int a; union { float f; int i; }; } S; kernel void k(global S *s) { *s = (S){ .a = 1, .i = 2 }; s->f = s[1].i; }",
        "kernel void k(global float4 *v) { v[0].wzyx = (float4)(v[1].lo, 1, v[2].s3).xxyy; v[1].s0 = ((float8)(1)).even.hi.y; }",
        "kernel void k(global int *v) { switch (*v) { case 1 ... 3: __attribute__((fallthrough)); default: goto end; } end: ; }",
        "typedef int T; kernel void k(global T *v) { { int T = 2; *v = T * T; } T x = sizeof(T) + sizeof *v; for (T i = 0; i < x; ++i) do x--; while (0); }",
        "typedef unsigned int uint; typedef float f4 __attribute__((ext_vector_type(4))); kernel void k(global f4 *v, uint n) { (*v).x = (max)(n, 1u); }",
        "static int (*rows(int (*p)[4]))[4] { return p; } kernel void k() { int a[2][4]; __typeof__(a[0][0]) b = rows(a)[1][2]; }",
        "__attribute__((overloadable)) int f(int x) { return x; } __attribute__((overloadable)) float f(float x) { return x; } kernel void k(global float *v) { *v = f(*v) + f(1); }",
        "__kernel_exec(64, float4) void k(global const int *restrict const v) { _Static_assert(sizeof(float3) == 16, \"\"); }",
        "enum E { A = 1 << 2, B }; struct N { global struct N *next; enum E e; }; kernel void k(global struct N *n) { n->next->next->e = B; }",
    ];
    for source in sources {
        assert_eq!(findings(&program(source, "")), NOTHING, "{source}");
    }
}

#[test]
fn after_a_mistake_the_rest_is_still_read() {
    let source = "kernel void a() { int x = = 1; half h; }\ntemplate <class T> T f(T) { return 1; }\nkernel void b() { double d; }";
    let program = program(source, "");
    assert_eq!(need_names(&program), ["cl_khr_fp16", "cl_khr_fp64"]);
    assert!(findings(&program).contains(&"error[invalid-code] 1:27 =".to_owned()));
    assert_eq!(judge(&program, &profile("intel-hd-630")).impact(), Impact::Breaks);
    assert_eq!(judge(&program, &profile("apple-m4-pro")).impact(), Impact::Lacks);
}

#[test]
fn a_typo_never_looks_passed() {
    for body in [
        "v[get_globl_id(0)] = 0;",
        "v[0] = w;",
        "v[0] = max(1);",
        "float2 f; v[0] = f.z;",
        "v[0] = 1",
        "v[0][0] = 1;",
    ] {
        let program = program(&format!("kernel void k(global int *v) {{ {body} }}"), "");
        assert_eq!(judge(&program, &profile("pocl-3.1")).impact(), Impact::Breaks, "{body}");
    }
    let typo =
        crate::shown(&needs_of(&program("kernel void k() { get_globl_id(0); }", "")).problems)
            .remove(0);
    assert_eq!(typo.help.unwrap(), "did you mean `get_global_id`?");
}

#[test]
fn a_compilers_own_word_may_make_a_function_overloadable() {
    let source = "int2 _CL_OVERLOADABLE f(int2 x) { return x; }
        int4 _CL_OVERLOADABLE f(int4 x) { return x; }
        __IF_INT64(long g(long x) { return x; }) __IF_INT64(long h(long x) { return x; })
        kernel void k(global int2 *a, global int4 *b) { *a = f(*a); *b = f(*b); }";
    let judgement = crate::judge(&crate::program(source, ""), &crate::profile("nvidia-h200"));
    let heaviest = judgement.problems.iter().map(|problem| problem.impact()).max();
    assert_eq!(heaviest, Some(Impact::Unknown));
}

#[test]
fn a_program_that_allows_not_analysed_may_lack_names() {
    let source = "TABLE float t[] = {1};
        void f(global float *p) {}
        KERNEL void a(GLOBAL float *v, POINTER p) { local int s[2]; SHARED float u[2]; f(v); f(u); }
        kernel void b(GLOBAL const float *v, REAL *w) {}";
    let open = program(source, "").allow([clcheck_program::Code::NotAnalysed]);
    let judgement = judge(&open, &profile("baseline-1.2"));
    assert_eq!(judgement.impact(), Impact::Unknown, "{:?}", judgement.problems);
}

#[test]
fn a_declaration_that_was_skipped_hides_the_built_in() {
    let source = "int sub_group_all(int x, ?) { return x; }\nkernel void k() { sub_group_all(1); }";
    assert_eq!(need_names(&program(source, "")), NOTHING);
}

#[test]
fn lints_point_at_the_token_and_are_errors_only_when_certain() {
    let lints = [
        (
            "kernel void k(global float *v) { *v = *v * 0.5 + *v * 2.0; }",
            "warning[double-literal] 1:44 0.5",
        ),
        ("kernel void k(global float *v) { *v *= M_PI; }", "warning[double-literal] 1:40 M_PI"),
        (
            "kernel void k(global float4 *v) { *v = *v * 0.5; }",
            "warning[ambiguous-literal] 1:45 0.5",
        ),
        ("kernel void k() { long long x; }", "warning[long-long] 1:19 long"),
        ("kernel void k() { int generic; }", "warning[reserved-name] 1:23 generic"),
        ("kernel void k() { if (1) { local int t; } }", "error[local-scope] 1:28 local"),
        ("kernel void k(int *v) {}", "error[address-space] 1:20 v"),
        ("kernel void k(global int *v) { local int *l = v; }", "error[address-space] 1:47 v"),
        ("kernel void k(int n) { int a[n]; }", "error[forbidden-construct] 1:30 n"),
        ("kernel void k(size_t n) {}", "error[forbidden-construct] 1:15 size_t"),
        ("struct S { int a : 1; };", "error[forbidden-construct] 1:18 :"),
        ("void f(void (*p)(void));", "error[forbidden-construct] 1:15 p"),
        ("int f(int x) { return f(x); }", "warning[forbidden-construct] 1:23 f"),
    ];
    for (source, expected) in lints {
        assert_eq!(findings(&program(source, "")), [expected], "{source}");
    }
}

#[test]
fn working_code_is_not_linted() {
    let quiet = [
        (
            "kernel void k(global float4 *v) { float a = 0.5; *v = fmax(*v, 0.5) * (float)0.5 + native_powr(a, 0.5); }",
            "",
        ),
        (
            "kernel void k(global float *v) { *v = pow(*v, 0.5) * 0.5; }",
            "-cl-single-precision-constant",
        ),
        ("kernel void k() { const int n = 2 * 2; int a[n]; }", ""),
        (
            "static inline int f(void) { return 1; } inline int unused(void) { return 1; } kernel void k() { f(); }",
            "",
        ),
        ("inline kernel void k() {} kernel void k();", ""),
        ("kernel void k(); inline kernel void k() {}", ""),
        ("#define LOG(...)\nkernel void k() {}", "-cl-std=CL3.0"),
    ];
    for (source, options) in quiet {
        assert_eq!(findings(&program(source, options)), NOTHING, "{source}");
    }
}

#[test]
fn repeats_are_folded() {
    let source = format!("kernel void k(global float *v) {{ {} }}", "*v *= 0.5;".repeat(50));
    let found = crate::shown(&needs_of(&program(&source, "")).problems);
    assert_eq!((found.len(), found[0].site.repeats.len()), (1, 49));
}

#[test]
fn an_ambiguous_literal_fails_only_where_double_exists() {
    let program = program("kernel void k(global float *v) { *v = fmax(*v, 0.5); }", "");
    assert_eq!(objections(&program, "pocl-3.1"), ["error[ambiguous-literal] 1:48 0.5"]);
    assert_eq!(judge(&program, &profile("apple-m4-pro")).impact(), Impact::Risk);
}

#[test]
fn what_clang_takes_is_never_an_error() {
    let sources = include_str!("../data/extensions.txt").lines().skip(1);
    let is_wrong = |line: &&str| {
        let source = line.replace('¶', "\n");
        !clang_takes(&source, "") || weight(&source) >= Impact::Breaks
    };
    assert_eq!(sources.filter(is_wrong).collect::<Vec<_>>(), NOTHING);
}

#[test]
fn what_only_some_compilers_take_is_unknown() {
    let sources = [
        "#define SUM(a, ...) (a __VA_OPT__(+) __VA_ARGS__)\nconstant int n = SUM(1) + SUM(1, 2);",
        "enum mode : uchar { FAST, EXACT }; void f() { enum mode m = EXACT; }",
        "void f(global int *_Nonnull p) { p[0] = 1; }",
        "void f(int p[_Nonnull 2]) { p[0] = 1; }",
        "void f([[maybe_unused]] int x) {}",
        "void f() { float _Complex z = 1; }",
        "constant uchar bytes[] = {\n#embed \"bytes\"\n}; _Static_assert(sizeof bytes == 9, \"\");",
        "#include <stdint.h>",
        "#ifndef as_float\n#error\n#endif",
        "#ifdef sqrt\n#error\n#endif",
        "#if FP_ILOGBNAN < 0\n#error\n#endif",
    ];
    for source in sources {
        assert_eq!(weight(&format!("{source}\nkernel void k() {{}}")), Impact::Unknown, "{source}");
    }
    let fallbacks = ["NULL", "min", "max", "mad", "fma", "clamp", "as_float"]
        .map(|name| format!("#ifndef {name}\n#define {name} 0\n#endif\n"));
    assert_eq!(weight(&(fallbacks.concat() + "kernel void k() {}")), Impact::None);
}
