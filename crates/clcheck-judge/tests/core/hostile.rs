//! Input past the limits is refused, and input within them is read.

use clcheck_judge::Program;
use clcheck_program::Code;
use clcheck_report::Needs;
use clcheck_text::limits::with_stack;

use crate::{NOTHING, brief, profile, program, unit};

/// With the flow lints, which must bear the same input.
fn needs_of(program: &Program) -> Needs {
    with_stack(|| crate::checker(&unit(program)).with_flow_lints().needs())
}

fn findings(program: &Program) -> Vec<String> {
    crate::shown(&needs_of(program).problems).iter().map(brief).collect()
}

fn nest(open: &str, middle: &str, close: &str) -> String {
    [open.repeat(100_000), middle.into(), close.repeat(100_000)].concat()
}

/// `count` copies of a text, with each `@` numbered.
fn numbered(count: usize, text: &str) -> String {
    (0..count).map(|number| text.replace('@', &number.to_string())).collect()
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
    let long_text = format!("\"{}\"", "a".repeat(1 << 20));
    let callers: String =
        (1..12_000).map(|n| format!("kernel void k{n}() {{ k{}(); }}\n", n - 1)).collect();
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
        format!("constant int a{};", "[1]".repeat(2000)),
        format!("#define S {long_text}\n{}", "S ".repeat(1000)),
        format!("#line 1 {long_text}\n{}", "__FILE__ ".repeat(1000)),
        body(["do {".repeat(300), "x;".repeat(50_000), "} x;".repeat(300)].concat()),
        numbered(
            12_000,
            "struct S@ { int a; }; void __attribute__((overloadable)) f(struct S@ s);",
        ),
        body(format!(
            "struct {{ {} }} s; {}",
            numbered(6000, "struct { int m@; };"),
            numbered(6000, "s.m@;")
        )),
        format!("kernel void k0() {{ local int t; t = 1; }}\n{callers}"),
    ];
    for source in sources {
        let program = program(&source, "");
        let found = crate::shown(&needs_of(&program).problems);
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
    let found = crate::shown(
        &needs_of(&program("#include \"a.h\"", &format!("-I{}", folder.path().display()))).problems,
    );
    assert_eq!(found[0].message, "includes nest deeper than the limit of 200");
}

#[test]
fn long_flat_code_is_within_the_limits() {
    let chain = "if (x == 1) x++; else ".repeat(20_000);
    let (sum, cases) = ("x + ".repeat(50_000), numbered(20_000, "case @: "));
    let calls: String =
        (1..20_000).map(|n| format!("void f{n}(void) {{ f{}(); }}\n", n - 1)).collect();
    let source = format!(
        "void f0(void) {{}}\n{calls}kernel void k(int x) {{ {chain} x = {sum} 1; switch (x) {{ {cases} f19999(); }} }}"
    );
    assert_eq!(findings(&program(&source, "")), NOTHING);
}

#[test]
fn many_kernels_that_share_a_library_are_within_the_limits() {
    let source = format!(
        "{} void all(void) {{ {} }} {}",
        numbered(1000, "void f@(void) {}"),
        numbered(1000, "f@();"),
        numbered(5000, "kernel void k@() { all(); }")
    );
    assert_eq!(findings(&program(&source, "")), NOTHING);
}

#[test]
fn long_lists_of_names_are_within_the_limits() {
    let many = |text| numbered(50_000, text);
    let preludes = [
        format!("struct S {{ {} }}; void f(struct S s) {{ {} }}", many("int m@;"), many("s.m@;")),
        format!("#define f({} last) {}", many("p@,"), many("p@ ")),
        many("#ifdef cl_vendor_name@\n#endif\n"),
        many("#pragma push_macro(\"a\")\n") + &many("#pragma pop_macro(\"b\")\n"),
        format!("#line 1 \"{}\"\n{}", "a".repeat(1 << 20), many("#line 1@\n")),
    ];
    for prelude in preludes {
        let source = format!("{prelude}\nkernel void k(double d) {{}}");
        assert_eq!(crate::need_names(&program(&source, "")), ["cl_khr_fp64"], "{}", &source[..40]);
    }
}

#[test]
fn a_long_chain_of_macros_keeps_both_its_ends() {
    let chain: String = (1..1000).map(|n| format!("#define A{n} A{}\n", n - 1)).collect();
    let source = format!("#define A0 double\n{chain}kernel void k(A999 d) {{}}");
    let site = needs_of(&program(&source, "")).capabilities.remove(0).site;
    let labels: Vec<_> = site.labels.iter().map(|label| label.place.text()).collect();
    assert_eq!(
        (site.place.unwrap().text(), labels[0], labels[labels.len() - 1]),
        ("double", "A0", "A999")
    );
}

#[test]
fn a_structure_cannot_be_its_own_anonymous_member() {
    let tag = "struct __attribute__((packed)) S";
    let source =
        format!("{tag} {{ {tag} {{ int a; }}; }}; kernel void k() {{ struct S s;\ns.b; }}");
    assert_eq!(
        findings(&program(&source, "")),
        ["error[invalid-code] 1:67 S", "error[invalid-code] 2:3 b"]
    );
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

/// Each source is read in a process of its own, whose peak is then that source's.
#[test]
#[cfg(target_os = "linux")]
fn tables_and_empty_statements_take_less_memory_than_in_clang() {
    const VARIABLE: &str = "CLCHECK_TEST_SOURCE";
    // The last number is the peak of `clang-19 -fsyntax-only` in KiB, as GNU time gives it.
    let sources = [
        ("constant uint t[] = {", "1,2,", 500_000, "}; kernel void k() {}", 187_000),
        ("constant uint t[][2] = {", "{1,2},", 330_000, "}; kernel void k() {}", 198_000),
        ("kernel void k() {", ";", 15_000_000, "}", 449_000),
    ];
    let Ok(index) = std::env::var(VARIABLE) else {
        for index in 0..sources.len() {
            let child = std::process::Command::new(std::env::current_exe().unwrap())
                .args(["--exact", std::thread::current().name().unwrap()])
                .env(VARIABLE, index.to_string())
                .output()
                .unwrap();
            let log = String::from_utf8_lossy(&child.stdout);
            assert!(log.contains("1 passed"), "{log}");
        }
        return;
    };
    let (start, item, count, end, most) = sources[index.parse::<usize>().unwrap()];
    assert_eq!(findings(&program(&[start, &item.repeat(count), end].concat(), "")), NOTHING);
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    assert!(peak.parse::<usize>().unwrap() < most, "{item} takes {peak} KiB");
}
