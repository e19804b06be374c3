//! Input past the limits is refused, and input within them is read.

use clcheck_source::Code;

use crate::{NOTHING, findings, needs_of, profile, program};

fn nest(open: &str, middle: &str, close: &str) -> String {
    [open.repeat(100_000), middle.into(), close.repeat(100_000)].concat()
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let body = |text: String| format!("kernel void k(int x) {{ {text}; }}");
    let doubling = |first: &str, step: &str| {
        let steps: String = (1..64)
            .map(|n| format!("#define M{n}(x) {}\n", step.replace('@', &format!("M{}", n - 1))))
            .collect();
        format!("#define M0(x) {first}\n{steps}M63(a)")
    };
    let sources = [
        body(nest("(", "x", ")")),
        body(nest("{", "", "}")),
        body(nest("- ", "x", "")),
        body(nest("x = ", "x", "")),
        body(nest("x ? x : ", "x", "")),
        body(nest("(int)", "x", "")),
        body(nest("if (x) ", "x", "")),
        body(nest("max(x, ", "x", ")")),
        body(nest("sizeof(int[", "1", "])")),
        format!("int {};", nest("*", "p", "")),
        format!("constant int a[] = {};", nest("{", "1", "}")),
        nest("struct { ", "int a;", "};"),
        format!("#if {}\n#endif", nest("(", "1", ")")),
        format!("#define f(x) x\n{}", nest("f(", "1", ")")),
        doubling("x", "@(x) @(x)"),
        doubling("", "@(x) @(x)"),
        doubling("x", "@(x##x)"),
        doubling("#x", "@(x x)"),
    ];
    for source in sources {
        let program = program(&source, "");
        let found = needs_of(&program).findings;
        assert!(
            found
                .iter()
                .any(|finding| finding.code == Code::CannotCheck
                    && finding.message.contains("limit")),
            "{}",
            &source[..60]
        );
        assert!(
            program.check(&profile("pocl-3.1")).is_ok(),
            "an application is never refused on a guess"
        );
    }
}

#[test]
fn a_header_that_includes_itself_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.h"), "#include \"a.h\"\n#include \"a.h\"").unwrap();
    let found =
        needs_of(&program("#include \"a.h\"", &format!("-I{}", folder.path().display()))).findings;
    assert_eq!(found[0].message, "includes nest deeper than the limit of 200");
}

#[test]
fn long_flat_code_is_within_the_limits() {
    let chain = "if (x == 1) x++; else ".repeat(20_000);
    let (sum, cases) = ("x + ".repeat(50_000), "case 1: ".repeat(20_000));
    let calls: String =
        (1..20_000).map(|n| format!("void f{n}(void) {{ f{}(); }}\n", n - 1)).collect();
    let source = format!(
        "void f0(void) {{}}\n{calls}kernel void k(int x) {{ {chain} x = {sum} 1; switch (x) {{ {cases} f19999(); }} }}"
    );
    assert_eq!(findings(&program(&source, "")), NOTHING);
}

#[test]
fn ten_megabytes_of_generated_source_are_read_to_the_end() {
    let statement =
        "    v[get_global_id(0)] = MIX(v[1], v[2]) + (float)(get_local_id(0) * 12345);\n";
    let body = statement.repeat((10 << 20) / statement.len());
    let source = format!(
        "#define MIX(a, b) ((a) * (b) + (a))\nkernel void k(global float *v) {{\n{body}double d; }}"
    );
    assert_eq!(crate::need_names(&program(&source, "")), ["cl_khr_fp64"]);
}
