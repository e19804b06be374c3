//! Sizes, layout and what each kernel uses.

use clcheck_frontend::Limit;
use clcheck_judge::Weight;

use crate::{NOTHING, judge, needs_of, objections, profile, program};

fn amount(source: &str, limit: Limit) -> u64 {
    needs_of(&program(source, "")).limits.get(&limit).map_or(0, |(amount, _)| *amount)
}

#[test]
fn constant_expressions_and_layout() {
    let declarations = "typedef struct { char c; float3 v; short s; } Padded;
        typedef struct __attribute__((packed)) { char c; int i; } Packed;
        typedef struct { char c; } __attribute__((aligned(64))) Aligned;
        typedef union { char c[5]; int i; } Union;
        enum { A = 3, B, C = B * 2 };
        constant int N = 7;
        constant short TABLE[][2] = { 1, 2, { 3 }, [4] = { 5 }, 6 };
        constant char TEXT[] = \"a\\n\" \"b\";";
    let values = [
        ("sizeof(Padded)", 48),
        ("sizeof(Packed)", 5),
        ("sizeof(Aligned)", 64),
        ("sizeof(Union[2])", 16),
        ("sizeof(struct { enum { D }; char c; })", 1),
        ("sizeof(struct { struct { char a; int b; } __attribute__((packed)); char c; })", 6),
        ("C", 8),
        ("N * 2", 14),
        ("sizeof TABLE", 24),
        ("sizeof TEXT", 4),
        ("(uchar)300", 44),
        ("1 << 33", 2),
        ("(int)(2.5f * 2)", 5),
        ("-1 < 0u ? 1 : 2", 2),
        ("vec_step(float3)", 4),
        ("sizeof((char)1 + (char)1)", 4),
        ("__builtin_offsetof(Padded, s)", 32),
        ("0xffffffff / 0x10000000", 15),
    ];
    for (expression, value) in values {
        let source =
            format!("{declarations}\nkernel void k() {{ local char t[{expression}]; t[0] = 1; }}");
        assert_eq!(amount(&source, Limit::LocalMemory), value, "{expression}");
    }
}

#[test]
fn pragma_pack_caps_the_alignment_of_members() {
    let source = |pragmas: &[&str]| {
        let pragmas: String =
            pragmas.iter().map(|pragma| format!("#pragma pack({pragma})\n")).collect();
        format!(
            "{pragmas}struct S {{ char c; float4 v __attribute__((aligned(32))); }};
            _Pragma(\"pack()\") kernel void k() {{ local struct S s; s.c = 1; }}"
        )
    };
    let sizes: [(&[&str], u64); 6] = [
        (&[], 64),
        (&["1"], 17),
        (&["2", ""], 64),
        (&["push, 4"], 20),
        (&["2", "push", "push, 8", "pop"], 18),
        (&["push, 1", "pop"], 64),
    ];
    for (pragmas, size) in sizes {
        assert_eq!(amount(&source(pragmas), Limit::LocalMemory), size, "{pragmas:?}");
    }
    assert!(!needs_of(&program(&source(&["push, name, 1"]), "")).is_complete);
}

#[test]
fn an_exact_fit_passes_and_one_more_does_not() {
    let list = |parameter: &str, count| {
        (0..count).map(|index| format!("{parameter}{index}")).collect::<Vec<_>>().join(", ")
    };
    let kernels: [(&dyn Fn(usize) -> String, usize); 5] = [
        (&|bytes| format!("kernel void k() {{ local char t[{bytes}]; t[0] = 1; }}"), 49152),
        (
            &|bytes| {
                format!(
                    "constant char t[{bytes}] = {{0}}; kernel void k(global char *v) {{ *v = t[*v]; }}"
                )
            },
            65536,
        ),
        (&|count| format!("kernel void k({}) {{}}", list("write_only image2d_t p", count)), 32),
        (
            &|size| {
                format!("__attribute__((reqd_work_group_size({size}, 2, 1))) kernel void k() {{}}")
            },
            512,
        ),
        (
            &|size| {
                format!("kernel __attribute__((reqd_work_group_size(1, 1, {size}))) void k() {{}}")
            },
            64,
        ),
    ];
    for (kernel, most) in kernels {
        assert_eq!(objections(&program(&kernel(most), ""), "nvidia-h200"), NOTHING);
        assert_eq!(
            judge(&program(&kernel(most + 1), ""), &profile("nvidia-h200")).weight,
            Weight::Excludes,
            "{}",
            kernel(most + 1)
        );
    }
    // NVIDIA's driver is known to take more constant arguments than it reports.
    for (id, most, beyond) in
        [("pocl-3.1", 8, Weight::Excludes), ("nvidia-h200", 9, Weight::Unknown)]
    {
        let kernel =
            |count| program(&format!("kernel void k({}) {{}}", list("constant int *c", count)), "");
        assert_eq!(objections(&kernel(most), id), NOTHING);
        assert_eq!(judge(&kernel(most + 1), &profile(id)).weight, beyond, "{id}");
    }
}

#[test]
fn a_kernel_counts_what_it_calls_and_nothing_else() {
    let source = "constant int X[10] = {0}, Y[20] = {0};
        int reads_x(int i) { return X[i] + sizeof Y; }
        kernel void inner() { local int a[100]; reads_x(a[0]); }
        kernel void outer() { local int b[50], unused[1000]; b[0] = 1; inner(); inner(); reads_x(X[0]); }
        kernel void apart() { local int c[120]; c[0] = 1; }";
    assert_eq!(
        (amount(source, Limit::LocalMemory), amount(source, Limit::ConstantData)),
        (600, 40)
    );
}

#[test]
fn some_limits_only_warn() {
    let group = program("__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k() {}", "");
    assert_eq!(
        objections(&group, "baseline-1.2"),
        ["warning[limit-exceeded] 1:16 reqd_work_group_size"]
    );
    let large = program("typedef struct { char c[2000]; } S; kernel void k(S s) {}", "");
    assert_eq!(objections(&large, "pocl-3.1"), ["warning[limit-exceeded] 1:53 s"]);
}

#[test]
fn sizes_follow_the_width_of_addresses() {
    let program = program("kernel void k() { local size_t t[8192]; t[0] = 1; }", "");
    assert_eq!(objections(&program, "apple-radeon-pro-560x"), NOTHING);
    assert_eq!(objections(&program, "apple-m4-pro"), ["error[limit-exceeded] 1:32 t"]);
}

#[test]
fn a_size_that_cannot_be_evaluated_is_unknown() {
    let program = program("kernel void k() { local int t[sizeof(event_t)]; t[0] = 1; }", "");
    assert_eq!(objections(&program, "pocl-3.1"), ["warning[not-analysed] 1:29 t"]);
}

#[test]
fn a_sub_group_size_must_be_on_offer() {
    let with = |size| {
        program(
            &format!("__attribute__((intel_reqd_sub_group_size({size}))) kernel void k() {{}}"),
            "",
        )
    };
    assert_eq!(objections(&with(16), "intel-hd-630"), NOTHING);
    assert_eq!(
        objections(&with(4), "intel-hd-630"),
        ["error[limit-exceeded] 1:16 intel_reqd_sub_group_size"]
    );
}
