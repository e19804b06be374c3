//! The rules of C99's preprocessor.

use clcheck_report::Impact;

use crate::mistakes::clang_takes;
use crate::{NOTHING, findings, judge, needs_of, profile, program, unit};

/// What a source comes to on a device whose compiler was never asked for its macros.
pub(super) fn weight(source: &str) -> Impact {
    judge(&program(source, ""), &profile("intel-hd-630")).impact()
}

fn expand_with(source: &str, options: &str) -> String {
    clcheck_frontend::spellings(&unit(&program(source, options)))
        .unwrap_or_else(|error| vec![error])
        .join(" ")
}

#[track_caller]
fn check(source: &str, expected: &str) {
    assert_eq!(expand_with(source, ""), expected);
}

#[test]
fn rescanning_never_expands_a_macro_inside_itself() {
    check("#define a a b\n#define b a\na b", "a a a b");
    check("#define f(x) x + g\n#define g(x) f(x)\nf(1)(2)(3)", "1 + 2 + g ( 3 )");
    check("#define id(x) x\n#define self id(self)\nid(id)(1) self", "id ( 1 ) self");
    check("#define f(x) [x]\nf\n(\n1\n) f + f(f(2))", "[ 1 ] f + [ [ 2 ] ]");
    check("#define open f(\n#define f(x) <x>\nopen 1)", "< 1 >");
}

#[test]
fn pasting_and_quoting_take_arguments_unexpanded() {
    check(
        "#define N 4\n#define cat(a, b) a##b\n#define xcat(a, b) cat(a, b)\ncat(f, N) xcat(f, N)",
        "fN f4",
    );
    check(
        "#define t(a, b, c) a ## b ## c\nt(1,,3) t(,,) t(,2,) t(<,<,=) t(x y, z, w v)",
        "13 2 <<= x yzw v",
    );
    check("#define s(x) #x\ns( a  +\n\"q\\n\" '\"' ) s()", r#""a + \"q\\n\" '\"'" """#);
    check("#define hh # ## #\n#define s(x) #x\n#define xs(x) s(x)\nxs(a hh b)", "\"a ## b\"");
}

#[test]
fn variadic_macros() {
    check(
        "#define v(a, ...) a: __VA_ARGS__ #__VA_ARGS__\nv(1, 2, (3, 4)) v(1)",
        "1 : 2 , ( 3 , 4 ) \"2, (3, 4)\" 1 : \"\"",
    );
    check("#define p(f, rest...) f(0, ## rest)\np(a) p(a, 1, 2)", "a ( 0 ) a ( 0 , 1 , 2 )");
}

#[test]
fn conditions_use_clangs_arithmetic_of_either_sign() {
    let holds = [
        "-1 > 0u",
        "-1 < 0",
        "1 << 40 == 0x10000000000",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "0 && 1 / 0 || 1",
        "(1 ? -1 : 0u) > 0",
        "'a' == 97 && '\\377' < 0 && '\\n' == 10",
        "010 == 8 && ~0 == -1",
        "UNDEFINED == 0",
        "defined X && !defined(Y)",
        "(2, 3) == 3",
        "INT_MAX > 0 && defined FLT_MAX",
        "18446744073709551615 / 2 > 0",
        "D",
        "ULONG_MAX > UINT_MAX && ULONG_MAX + 1 > ULONG_MAX && ULONG_MAX != -1",
        "0x8000000000000000 > -1 && UINT_MAX > -1",
        "(1 ? 2, 3 : 4) == 3",
    ];
    for condition in holds {
        let source =
            format!("#define X\n#define D defined(X)\n#if !({condition})\n#error\n#endif\n");
        check(&source, "");
        assert!(clang_takes(&source, ""), "{condition}");
    }
    check("#if 0\n#if (\n#else\n'\n#endif\n#elif 1\na\n#elif 1/0\n#else\nb\n#endif", "a");
}

#[test]
fn splices_trigraphs_digraphs_and_comments() {
    check("dou\\\nble a\\  \r\nb /* x *\\\n/ c // d \\\ne\nf", "double ab c f");
    check(
        "??=define A <: ??) %>\n%:define B 1\nA B 1e+5 0x1p-2 a.b 1..2",
        "[ ] } 1 1e+5 0x1p-2 a . b 1..2",
    );
    check("#define A 1 /* two\nlines */ + 2\rA", "1 + 2");
}

#[test]
fn line_numbers_and_pragmas() {
    check(
        "__LINE__\n#line 40 \"x.cl\"\n__LINE__ __FILE__\n#define L __LINE__\nL __COUNTER__ __COUNTER__",
        "1 40 \"x.cl\" 42 0 1",
    );
    check(
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA _Pragma(\"unroll\") ;",
        "A 1 ;",
    );
    let through_operator = "#define ON(x) _Pragma(#x)\nON(OPENCL EXTENSION cl_khr_fp16 : enable)\nkernel void k() { half x; }";
    assert_eq!(findings(&program(through_operator, "")), NOTHING);
}

#[test]
fn options_define_undefine_and_include() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    std::fs::write(folder.path().join("sub/a.h"), "#pragma once\n#include \"b.h\"\na").unwrap();
    std::fs::write(folder.path().join("sub/b.h"), "#include \"a.h\"\nb").unwrap();
    let options = format!("-DA -D B=x+y -DF(v)=v*2 -DC -UC -I {}", folder.path().display());
    let source = "#define H <sub/a.h>\n#include H\n#include \"sub/a.h\"\nA B F(3) C";
    assert_eq!(expand_with(source, &options), "b a 1 x + y 3 * 2 C");
}

#[test]
fn mistakes_are_errors_at_their_place() {
    let mistakes = [
        ("int a; /* b", "invalid-source] 1:8 /*"),
        ("#if 1\nint a;", "invalid-source] 1:1 #if 1"),
        ("#endif", "invalid-source] 1:2 endif"),
        ("#defien A", "invalid-source] 1:2 defien"),
        ("#define f(a) a\nf(1, 2)", "invalid-source] 2:1 f"),
        ("#define f(a) a\nf(1", "invalid-source] 2:1 f"),
        ("#define f(a) #b", "invalid-source] 1:14 #"),
        ("#define c(a, b) a##b\nc(+, x)", "invalid-source] 2:3 +"),
        ("#if 1 / 0\n#endif", "invalid-source] 1:7 /"),
        ("#if 1.5\n#endif", "invalid-source] 1:5 1.5"),
        ("#if FLT_MAX > 0\n#endif", "invalid-source] 1:5 FLT_MAX"),
        ("int a = @;", "invalid-source] 1:9 @"),
        ("int a;\0", "invalid-source] 1:7 \0"),
        ("#include \"none.h\"", "missing-include] 1:10 \"none.h\""),
        ("#error can't", "error-directive] 1:1 #error can't"),
    ];
    for (source, expected) in mistakes {
        assert_eq!(findings(&program(source, ""))[0], format!("error[{expected}"), "{source}");
    }
    assert_eq!(findings(&program("#if 0\n#include \"none.h\"\n#endif\n", "")), NOTHING);
}

#[test]
fn a_token_keeps_its_spelling_and_its_chain_of_expansions() {
    let source = "#define WIDE double\n#define VAR(n) WIDE n\nkernel void k() {\n  VAR(x);\n}";
    let site = needs_of(&program(source, "")).capabilities.remove(0).site;
    assert_eq!(site.place.unwrap().to_string(), "<k>:1:14");
    let chain: Vec<_> =
        site.labels.iter().map(|label| format!("{} {}", label.place, label.message)).collect();
    assert_eq!(
        chain,
        ["<k>:2:16 in this expansion of `WIDE`", "<k>:4:3 in this expansion of `VAR`"]
    );

    let site = needs_of(&program("kernel void k() { T x; }", "-w -D T=double"))
        .capabilities
        .remove(0)
        .site;
    assert_eq!((site.place.unwrap().text(), site.labels[0].place.text()), ("T", "-D T=double"));
}

#[test]
fn va_opt_expands_as_in_c23() {
    check(
        "#define E\n#define f(a, ...) a __VA_OPT__(+ (1)) __VA_ARGS__\nf(x) f(x, y) f(x, E)",
        "x x + ( 1 ) y x",
    );
    check("#define p(a, ...) a ## __VA_OPT__(b) __VA_OPT__() ## c\np(x) p(x, y)", "x c xb c");
}

#[test]
fn escapes_are_checked_wherever_clang_reads_them() {
    let mut wrong = Vec::new();
    for line in include_str!("../data/escapes.txt").lines().skip(1) {
        let (verdict, source) = line.split_once(' ').unwrap();
        let source = source.replace('¶', "\n") + "\nkernel void k() {}";
        let is_right = match (verdict, weight(&source)) {
            ("error", Impact::Breaks) => !clang_takes(&source, ""),
            ("builds", Impact::None) => clang_takes(&source, ""),
            (verdict, weight) => (verdict, weight) == ("unknown", Impact::Unknown),
        };
        wrong.extend((!is_right).then_some(line));
    }
    assert_eq!(wrong, NOTHING);
    let path = program("#line 1 \"C:\\Users\\a.cl\"\nkernel void k() {}", "");
    assert_eq!(findings(&path), ["error[invalid-source] 1:9 \"C:\\Users\\a.cl\""]);
}

#[test]
fn a_guard_proves_what_it_tests() {
    let assume = "#if __has_builtin(__builtin_assume)\n__builtin_assume(n > 0);\n#endif";
    let expected = [
        (assume.to_owned(), Impact::None),
        (format!("#if defined(__has_builtin)\n{assume}\n#endif"), Impact::None),
        (format!("#ifndef __has_builtin\n#define __has_builtin(x) 0\n#endif\n{assume}"), Impact::None),
        ("#if __has_builtin(__builtin_expect)\n#define L(x) __builtin_expect(x, 1)\n#else\n#define L(x) x\n#endif\nif (L(n)) n++;".into(), Impact::None),
        ("#if __has_builtin(__builtin_bit_cast)\nn = __builtin_bit_cast(int, 1.0f);\n#endif".into(), Impact::None),
        ("#if __has_attribute(unused)\n__attribute__((unused))\n#endif\nint m;".into(), Impact::None),
        ("#if __has_c_attribute(gnu::unused)\n[[gnu::unused]]\n#endif\nint m;".into(), Impact::None),
        ("#if __has_feature(nullability)\nint *_Nonnull p = &n;\n#endif".into(), Impact::None),
        ("#if __has_extension(cxx_fixed_enum)\nenum E : uchar { A }; _Static_assert(sizeof(enum E) == 1, \"\");\n#endif".into(), Impact::None),
        // The guard proves its own name only, and the operands are still checked.
        (assume.replace("assume(n", "expect(n"), Impact::Unknown),
        (assume.replace("n > 0", "m > 0"), Impact::Unknown),
        (format!("{assume}\n__builtin_assume(n);"), Impact::Unknown),
        (format!("#ifndef __has_builtin\n#define __has_builtin(x) 0\n#endif\n{}", assume.replace("n > 0", "m")), Impact::Unknown),
    ];
    for (body, expected) in expected {
        assert_eq!(weight(&format!("kernel void k(int n) {{\n{body}\n}}")), expected, "{body}");
    }
}
