//! What typed calls get of a program, and what is refused.

use std::sync::Arc;

use clcheck_frontend::ParameterKind;
use clcheck_frontend::shapes::{Definition, DefinitionKind, Shape, Shapes};
use clcheck_frontend::types::basic::{Access, Image, Scalar, Space};
use clcheck_program::Code;
use clcheck_text::SourceText;

use super::mistakes::clang_takes;
use super::*;

fn shapes_of(unit: &Unit) -> (Shapes, Vec<Finding>) {
    let (shapes, problems) = with_stack(|| crate::checker(unit).shapes());
    (shapes, crate::shown(&problems))
}

/// The structs and unions, and the enums.
fn records_and_enums(shapes: &Shapes) -> (Vec<&Definition>, Vec<&Definition>) {
    shapes.types.iter().partition(|own| !matches!(own.kind, DefinitionKind::Enum(..)))
}

/// Asserts the names that are kept, and a part of each finding's message.
#[track_caller]
fn check_unit(unit: &Unit, kept: &str, refused: &[&str]) {
    let (shapes, findings) = shapes_of(unit);
    let (records, enums) = records_and_enums(&shapes);
    let types = records.into_iter().chain(enums).flat_map(|own| &own.names);
    let names: Vec<_> = types.chain(shapes.kernels.iter().map(|own| &own.name)).cloned().collect();
    let messages: Vec<_> = findings.iter().map(|finding| &finding.message).collect();
    assert_eq!((&*names.join(" "), messages.len()), (kept, refused.len()), "{messages:#?}");
    for (message, part) in messages.iter().zip(refused) {
        assert!(message.contains(part), "{message}");
    }
}

#[track_caller]
fn check(source: &str, kept: &str, refused: &[&str]) {
    check_unit(&unit(&program(source, "")), kept, refused);
}

#[test]
fn hard_layouts_are_those_of_clang() {
    let source = "
        #define A(n) __attribute__((aligned(n)))
        #define P __attribute__((packed))
        typedef int wide A(16); typedef wide narrow A(2); typedef short pair[2] A(8);
        enum P small { ONE = 200 }; enum A(8) spaced { TWO }; enum huge { ALL = ~0UL };
        struct P early;
        struct early { char a; int b; };
        struct typedefs { char a; wide b; char c; narrow d[3]; pair e; };
        struct enums { char a; enum small b; enum spaced c; char d; enum huge e; };
        struct P packed { char a; wide b; float3 c; int d A(4); } A(2);
        struct fields { char a; int b P; A(32) char c, d; _Alignas(8) char e; };
        struct inner { char a; struct { char b; long c; } P; union { half d; int3 e; }; char f; };
        struct endian { char a; float4 b __attribute__((endian(host))); };
        #pragma pack(push, 2)
        struct capped { char a; long b A(16); struct typedefs c; };
        #pragma pack(pop)
        struct leading { char a; A(16) struct { char b; }; P struct { int c; }; char d; };
        union after { char a[5]; int b; };\n";
    let (shapes, findings) = shapes_of(&unit(&program(source, "")));
    let (records, enums) = records_and_enums(&shapes);
    assert_eq!((findings.len(), records.len()), (0, 14));
    assert!(matches!(&enums[2].kind, DefinitionKind::Enum(_, all) if all[0].1 == u64::MAX.into()));
    let mut claims = Vec::new();
    for record in records.iter().filter(|record| !record.names.is_empty()) {
        let keyword = if record.kind == DefinitionKind::Union { "union" } else { "struct" };
        let ty = format!("{keyword} {}", record.names[0]);
        claims
            .push(format!("sizeof({ty}) == {} && _Alignof({ty}) == {}", record.size, record.align));
        for (name, at) in record.fields.iter().filter_map(|f| Some((f.name.as_ref()?, f.offset))) {
            claims.push(format!("__builtin_offsetof({ty}, {name}) == {at}"));
        }
    }
    let claims: String =
        claims.iter().map(|own| format!("_Static_assert({own}, \"\");\n")).collect();
    assert!(clang_takes(&format!("{source}{claims}"), "-cl-std=CL1.2"), "{claims}");
}

#[test]
fn a_type_with_no_form_takes_its_holders_and_leaves_the_rest() {
    for (member, reason) in [
        ("size_t n", "32 or 64 bits"),
        ("global int *p", "a pointer"),
        ("char a[sizeof(size_t)]", "depending on the width of addresses"),
        ("bool b", "`bool`"),
        ("int a : 3", "bit-field"),
        ("int n; int rest[]", "no fixed size"),
        ("", "empty"),
        ("int a __attribute__((aligned))", "without a number"),
    ] {
        let source = format!(
            "typedef struct {{ {member}{} }} S; struct T {{ S s[2]; }}; struct U {{ char a[sizeof(int)]; }};
             kernel void a(global S *s) {{}} kernel void b(struct U u, global void *p) {{}}",
            if member.is_empty() { "" } else { ";" }
        );
        check(&source, "U b", &[reason, "holds `S`", "takes `S`"]);
    }
    let pipe = program("kernel void a(read_only pipe int p) {}", "-cl-std=CL2.0");
    check_unit(&unit(&pipe), "", &["a pipe"]);
    let allowed = program("struct S { bool b; };", "").allow([Code::NoRustForm]);
    check_unit(&unit(&allowed), "", &[]);
}

#[test]
fn what_differs_between_the_devices_that_meet_the_requirements_is_refused() {
    let either = |test: &str, other: &str| {
        format!(
            "#if {test}\n#define R double\n#else\n{other}\n#endif\ntypedef R real;
             kernel void a(real x) {{}} kernel void b(int n) {{ real x; }}"
        )
    };
    let float = |test| either(test, "#define R float");
    check(&float("defined(cl_khr_fp64)"), "b", &["depending on `cl_khr_fp64`"]);
    check(&float("__OPENCL_VERSION__ == 210"), "b", &["`__OPENCL_VERSION__`"]);
    check(&float("defined(__AMD__) && cl_khr_fp16 && !__ENDIAN_LITTLE__"), "b", &["`__AMD__`"]);
    check(&float("__GNUC__ * 3 == 21"), "b", &["the value of `__GNUC__`"]);
    check(&either("defined(cl_khr_fp64)", "#error no"), "a b", &[]);
    check(&either("defined(cl_khr_fp64)", ""), "a b", &[]);
    let required = program(&float("defined(cl_khr_fp64)"), "").requires(["cl_khr_fp64"]);
    check_unit(&unit(&required), "a b", &[]);
    check("#ifdef cl_khr_fp64\nkernel void a(double x) {}\n#endif\n", "a", &[]);
    let guard = |n| format!("#ifdef __VENDOR{n}__\nvoid f{n}(void) {{}}\n#endif\n");
    check(&((0..30).map(guard).collect::<String>() + "kernel void a(int n) {}"), "a", &[]);
}

#[test]
fn what_rests_on_a_sample_is_refused() {
    let source = "enum { COUNT = N };
        struct A { int a[COUNT]; }; struct B { given b; };
        struct C { int a;\n#if !N\nint b;\n#endif\n};
        #if N > 1\nvoid helper(void) {}\n#endif
        struct D { int d; };
        kernel __attribute__((reqd_work_group_size(N, 1, 1))) void a(int n) { given x = N; }
        kernel void b(given n) {}";
    let mut declaration = (*program(source, "").declaration()).clone();
    declaration.sample_prelude = SourceText::of_options("typedef float given;");
    declaration.sample_options = SourceText::of_options("-D N=4");
    check_unit(&Arc::new(declaration).units()[0], "D a", &["depends on `sample_prelude`"; 4]);
}

#[test]
fn samples_reach_through_pragmas_pasting_and_earlier_declarations() {
    for (source, kept) in [
        (
            "#if !N\n#pragma pack(push, 1)\n#endif\nstruct A { int a; };\n#if !N\n#pragma pack(pop)\n#endif\nstruct B { int b; };",
            "B",
        ),
        (
            "#define J(a, b) a##b\n#define V(a, b) J(a, b)\nstruct A { V(int, N) a; }; struct B { V(int, 2) b; };",
            "B",
        ),
        ("struct EMPTY A; struct A { int a; }; struct B { int b; };", "B"),
        (
            "#if !N\n#define a c\n#endif\nstruct A { int a; };\n#undef N\n#define N 2\nstruct B { int b[N]; };",
            "B",
        ),
    ] {
        let mut declaration = (*program(source, "").declaration()).clone();
        declaration.sample_options = SourceText::of_options("-D N=4 -D EMPTY=");
        check_unit(&Arc::new(declaration).units()[0], kept, &["depends on `sample_prelude`"]);
    }
}

#[test]
fn a_search_that_must_stop_keeps_only_what_no_macro_reaches() {
    let all: Vec<_> = (0..14).map(|n| format!("defined(__VENDOR{n}__)")).collect();
    let source = format!(
        "struct A {{ int a;\n#if {}\nint b;\n#endif\n}}; struct B {{ int b; }};",
        all.join(" && ")
    );
    check(&source, "B", &["more of a device's macros", "may be missing"]);
}

#[test]
fn each_alternative_of_a_requirement_counts() {
    let real = |test: &str| {
        let source = format!("struct S {{\n#if {test}\ndouble x;\n#else\nfloat x;\n#endif\n}};");
        unit(&program(&source, "").requires(["cl_khr_fp64 | cl_amd_fp64"]))
    };
    check_unit(&real("defined(cl_khr_fp64) || defined(cl_amd_fp64)"), "S", &[]);
    check_unit(&real("defined(cl_khr_fp64)"), "", &["differs between devices"]);
}

#[test]
fn each_parameter_has_its_kind() {
    let source = "struct Open; kernel void a(uchar3 a, constant half *b, global struct Open *c,
        local void *d, read_only image2d_array_t e, sampler_t f) {}";
    let (shapes, _) = shapes_of(&unit(&program(source, "")));
    let parameters = shapes.kernels[0].parameters.iter();
    let kinds: Vec<_> = parameters.map(|own| (own.kind, own.shape.clone())).collect();
    let pointer = |space, pointee_size| ParameterKind::Pointer { space, pointee_size };
    let expected = [
        (ParameterKind::Value { size: Some(4) }, Some(Shape::Number(Scalar::UChar, 3))),
        (pointer(Space::Constant, Some(2)), Some(Shape::Number(Scalar::Half, 1))),
        (pointer(Space::Global, None), None),
        (pointer(Space::Local, None), None),
        (ParameterKind::Image { image: Image::TwoDArray, access: Access::ReadOnly }, None),
        (ParameterKind::Sampler, None),
    ];
    assert_eq!(kinds, expected);
}

#[test]
fn a_parameter_may_differ_between_devices_where_the_host_passes_the_same() {
    let either = |one: &str, other: &str| {
        format!("kernel void a(\n#ifdef cl_khr_fp64\n{one}\n#else\n{other}\n#endif\np) {{}}")
    };
    check(&either("global int *", "constant int *"), "a", &[]);
    check(&either("read_only image2d_t", "write_only image2d_t"), "a", &[]);
    check(&either("char", "signed char"), "a", &[]);
    check(&either("global int *", "local int *"), "", &["differs between devices"]);
    check(&either("image2d_t", "image3d_t"), "", &["differs between devices"]);
}

#[test]
fn no_cut_of_a_program_panics() {
    let source = "/* é */ #define T(x) x // t\n#ifdef cl_khr_fp64\n#pragma pack(1)\n#endif
        typedef struct S { T(int) a, b[2]; union { enum { X, Y = 2 } e; }; } S; /**/ ///<
        kernel void k(S s /*s*/, global struct S *p) { struct L { int l; } l; }";
    for (cut, c) in source.char_indices() {
        let without = [&source[..cut], &source[cut + c.len_utf8()..]].concat();
        for text in [&source[..cut], &without] {
            let (shapes, findings) = shapes_of(&unit(&program(text, "")));
            assert!(shapes.types.iter().all(|own| own.size % own.align == 0), "{text}");
            assert!(findings.iter().all(|own| own.code == Code::NoRustForm), "{text}");
        }
    }
}

#[test]
fn a_mistake_in_a_body_leaves_the_shapes() {
    check("struct S { int a; }; kernel void a(int n) { n = m; }", "S a", &[]);
    check("kernel void a(int n) { n = ; } struct S { int a; };", "S a", &[]);
    check("#ifdef cl_khr_fp64\nkernel void a(int n) { n = m; }\n#endif", "a", &[]);
}

#[test]
fn a_damaged_reading_gives_nothing() {
    check(
        "struct S { int a; }; kernel void a(int n) { n = m; } struct T { m x; };",
        "",
        &["has a mistake"],
    );
    check("[[odd]] kernel void a(int n) {}", "", &["not fully analysed"]);
}

#[test]
fn comments_and_the_names_of_types_are_kept() {
    let source = "#define REAL float\n// Far.\n\n/** A body.\n * More. */\ntypedef struct {
        // Where.\nREAL at; // Metres.\nunsigned int id;\n} Body;
        /// Steps.\nkernel void step(global Body *all, // All.\n/* Time. */ REAL dt) {}";
    let (shapes, _) = shapes_of(&unit(&program(&source.replace('\n', "\r\n"), "")));
    let (body, step) = (&shapes.types[0], &shapes.kernels[0]);
    assert_eq!([&body.docs.0, &step.docs], ["A body.\nMore.", "Steps."]);
    let fields = body.fields.iter().map(|own| [&*own.type_name.0, &own.docs.0]);
    let all: Vec<_> =
        fields.chain(step.parameters.iter().map(|own| [&*own.type_name, &own.docs])).collect();
    assert_eq!(
        all,
        [["REAL", "Where.\nMetres."], ["unsigned int", ""], ["Body", "All."], ["REAL", "Time."]]
    );
}
