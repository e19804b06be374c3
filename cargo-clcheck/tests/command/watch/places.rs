//! Where a watched run's findings are placed, and how they are folded.

use crate::sandbox::Sandbox;

/// Builds 200 programs with three mistakes: in a template, in what fills a hole, and in no literal.
/// It calls OpenCL itself, so that it compiles in a moment.
const RUST: &str = r##"
use std::ptr::null;
#[link(name = "OpenCL")]
unsafe extern "C" {
    fn clGetPlatformIDs(room: u32, all: &mut usize, count: usize) -> i32;
    fn clGetDeviceIDs(platform: usize, kind: u64, room: u32, all: &mut usize, count: usize) -> i32;
    fn clCreateContext(_: usize, count: u32, all: &usize, _: usize, _: usize, _: usize) -> usize;
    fn clCreateProgramWithSource(_: usize, n: u32, _: &*const u8, _: &usize, _: usize) -> usize;
    fn clBuildProgram(_: usize, n: u32, _: usize, _: *const u8, _: usize, _: usize) -> i32;
    fn clReleaseProgram(_: usize) -> i32;
}
fn source(n: usize) -> String {
    match n % 3 {
        0 => format!("kernel void a{n}(global int *v) {{\n\tv[{n}] = absent;\n}}"),
        1 => format!(r#"kernel void b{n}(global int *v) {{
            v[{n}] = (int)({})v[0];
        }}"#, "double"),
        _ => ["kernel void c", &n.to_string(), "(global int *v) { *v = ", "filled", "; }"].concat(),
    }
}
fn main() {
    let (mut platform, mut device) = (0, 0);
    unsafe {
        clGetPlatformIDs(1, &mut platform, 0);
        clGetDeviceIDs(platform, 0xffff_ffff, 1, &mut device, 0);
        let context = clCreateContext(0, 1, &device, 0, 0, 0);
        for text in (0..std::env::args().nth(1).unwrap().parse().unwrap()).map(source) {
            let program = clCreateProgramWithSource(context, 1, &text.as_ptr(), &text.len(), 0);
            clBuildProgram(program, 0, 0, null(), 0, 0);
            clReleaseProgram(program);
        }
    }
    std::process::exit(1);
}
"##;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.write("src/app.rs", RUST);
    let arguments = ["--edition=2024", "-Cdebuginfo=1", "src/app.rs"];
    assert!(sandbox.program("rustc").args(arguments).status().unwrap().success());
    sandbox
}

const WATCH: [&str; 3] = ["exec", "--as", "apple-m4-pro"];

#[test]
fn two_hundred_programs_with_three_causes_give_three_findings() {
    let sandbox = sandbox();
    let arguments = [&WATCH[..], &["--save", "saved", "--format", "json", "--", "./app", "200"]];
    // The second run finds the first one's copies in the workspace.
    for _ in 0..2 {
        let ran = sandbox.run(&arguments.concat()).exits(1);
        let found = ran.findings();
        assert_eq!(found.len(), 3, "{found:?}");
        assert_eq!(found[0], "error[invalid-code] src/app.rs:14:70");
        assert_eq!(found[1], "error[missing-capability] src/app.rs:16:28");
        assert!(found[2].contains("clcheck/captured/c2-"), "{found:?}");
        let captured = &ran.list("findings")[2];
        assert!(sandbox.read(captured["file"].as_str().unwrap()).contains("*v = filled;"));
        assert!(captured.to_string().contains("built here"), "{captured}");
        ran.says("also in 66 other programs").says("also in 65 other programs");
    }
    let human = sandbox.run(&[&WATCH[..], &["--", "./app", "200"]].concat()).exits(1);
    assert!(human.stdout.lines().count() + human.stderr.lines().count() < 70, "{human:?}");
}

#[test]
fn every_format_points_into_the_template() {
    let sandbox = sandbox();
    for (format, parts) in [
        ("human", &["--> src/app.rs:16:28"][..]),
        ("json", &[r#""file":"src/app.rs""#, r#""line":16,"column":28"#]),
        ("github", &["file=src/app.rs,line=16,", "col=28"]),
        ("sarif", &[r#""uri":"src/app.rs""#, r#""startLine":16"#, r#""startColumn":28"#]),
        ("cargo-json", &[r#""file_name":"src/app.rs""#, r#""line_start":16"#]),
    ] {
        let ran = sandbox.run(&[&WATCH[..], &["--format", format, "--", "./app", "2"]].concat());
        let squeeze = |text: &str| text.split_whitespace().collect::<String>();
        let output = squeeze(&(ran.stdout.clone() + &ran.stderr));
        assert!(parts.iter().all(|part| output.contains(&squeeze(part))), "{format}: {ran:?}");
    }
}

/// Builds its first argument, and fails if the driver refuses it.
fn builder() -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r#"int main(int count, char **given) { start(); return !build(given[1], ""); }"#;
    sandbox.c_application("app", source);
    sandbox
}

#[test]
fn saving_replaces_only_what_an_earlier_run_saved() {
    let sandbox = builder();
    let source = |n: u32| format!("kernel void scale(global int *v) {{ *v *= {n}; }}");
    let save = |n| sandbox.run(&["exec", "--save", "kernels", "--", "./app", &source(n)]).exits(0);
    // The user's file is theirs even where it has the very text that was captured.
    sandbox.write("kernels/scale.cl", source(1));
    for n in [1, 2] {
        save(n);
        assert_eq!(sandbox.read("kernels/scale.captured.cl"), source(n));
    }
    sandbox.write("kernels/scale.captured.cl", "edited");
    save(3);
    assert_eq!(sandbox.read("kernels/scale.cl"), source(1));
    assert_eq!(sandbox.read("kernels/scale.captured.cl"), "edited");
    assert_eq!(sandbox.read("kernels/scale.captured-2.cl"), source(3));
    assert!(!sandbox.path("kernels/scale.options").exists());
}

#[test]
fn a_captured_copy_that_the_user_edited_is_kept() {
    let (sandbox, source) = (builder(), "kernel void made() { absent; }");
    let copy = || {
        let ran = sandbox.run(&["exec", "--format", "json", "--", "./app", source]).exits(1);
        ran.list("findings")[0]["file"].as_str().unwrap().to_owned()
    };
    let first = copy();
    sandbox.write(&first, "edited");
    assert_eq!(sandbox.read(&copy()), source);
    assert_eq!(sandbox.read(&first), "edited");
}

/// Builds its first argument with three texts of a header, in two folders, and deletes them all.
const GENERATOR: &str = r#"
static void with(const char *folder, const char *type, const char *source) {
    CHECK(!chdir(folder));
    FILE *header = fopen("made/real.h", "w");
    fprintf(header, "typedef %s real;\n", type);
    fclose(header);
    CHECK(build(source, "-I made -D HEADER=<real.h>"));
    CHECK(!unlink("made/real.h") && !chdir(".."));
}
int main(int count, char **given) {
    start();
    with("one", "float", given[1]);
    with("one", "double", given[1]);
    with("two", "int", given[1]);
}"#;

#[test]
fn a_header_counts_as_it_was_when_the_program_was_built() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.write("one/made/.keep", "").write("two/made/.keep", "").c_application("app", GENERATOR);
    // Only some compilers have `__has_include`, so the last program is `unknown` where it may fit.
    for (include, fitting) in [
        ("#include \"real.h\"", 2),
        ("#include HEADER", 2),
        ("#if __has_include(<real.h>)\n#include <real.h>\n#endif", 0),
    ] {
        let source = format!("{include}\nkernel void twice(global real *v) {{ *v += *v; }}");
        let ran = sandbox.run(&["exec", "--", "./app", &source]).exits(0);
        let rows: Vec<_> = ran.stdout.lines().filter(|line| line.contains(" fits ")).collect();
        let needs_doubles: Vec<_> = rows.iter().map(|row| row.contains("no fp64")).collect();
        assert_eq!(needs_doubles, [false, true, false], "{ran:?}");
        let fit_all = rows.iter().filter(|row| !row.contains('('));
        assert_eq!(fit_all.count(), fitting, "{ran:?}");
    }
}

#[test]
fn programs_of_one_kernel_are_named_by_what_differs() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let source = r##"
        #define AXPY(bits) "#define WIDTH 4\n#define BITS " #bits "\nkernel void axpy() {}"
        int main() {
            start();
            CHECK(build(AXPY(32), "") && build(AXPY(64), ""));
            CHECK(build(AXPY(64), "-D TILE=8") && build(AXPY(64), "-w"));
        }"##;
    let arguments = ["exec", "--save", "saved", "--format", "json", "--", "./app"];
    let programs = sandbox.c_application("app", source).run(&arguments).exits(0).list("programs");
    let names: Vec<_> = programs.iter().map(|program| program["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["axpy", "axpy[BITS=64]", "axpy[TILE=8]", "axpy[4]"]);
    assert_eq!(sandbox.read("saved/axpy-3.options"), "-D TILE=8");
}

#[test]
fn a_test_for_nan_under_fast_math_is_placed_in_the_applications_string() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let source = r#"int main() { start(); return !build(
"kernel void pull(global float *v) { float force = v[0] / v[1];\n"
"    v[0] = isnan(force) ? 0.0f : force; }", "-cl-fast-relaxed-math"); }"#;
    let ran =
        sandbox.c_application("app", source).run(&["exec", "--format", "json", "--", "./app"]);
    assert_eq!(ran.exits(0).findings(), ["warning[finite-math] app.c:3:13"]);
}
