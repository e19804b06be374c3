//! Programs that the manifest lists.

use crate::sandbox::{NOTHING, Sandbox};
use crate::{DOUBLE, PLAIN};

const HEAD: &str = "[package]\nname = \"listed\"\nversion = \"0.1.0\"\nedition = \"2018\"\n";
const ENTRY: &str = "[[package.metadata.clcheck.programs]]\n";

/// A package that cargo could neither resolve nor compile.
fn package(sandbox: Sandbox, entries: &str) -> Sandbox {
    let rest = "[features]\nextra = []\n[dependencies]\nabsent = { path = \"absent\" }\n";
    sandbox.write("Cargo.toml", format!("{HEAD}{entries}\n{rest}"));
    sandbox.write("src/lib.rs", "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n");
    sandbox.write("double.cl", DOUBLE).write("plain.cl", PLAIN);
    sandbox
}

#[test]
fn files_are_joined_and_built_with_nothing_compiled_or_locked() {
    let entry = "name = \"sum\"\nfiles = [\"common.cl\", \"sum.cl\"]\noptions = \"-D LANES=4\"\ninclude-dirs = [\"headers\"]";
    let sandbox = package(Sandbox::with_drivers(&["pocl"]), &format!("{ENTRY}{entry}"));
    sandbox.write("headers/real.h", "typedef float real;\n");
    sandbox.write(
        "common.cl",
        "\u{feff}#include <real.h>\r\nreal twice(real x) { return 2 * x; } // no line end",
    );
    sandbox.write("sum.cl", "kernel void sum(global real *v) {\n    v[0] = twice(v[LANES]);\n}\n");
    assert_eq!(sandbox.json(&["--features", "extra"]).exits(0).verdicts(), ["built"]);
    sandbox.run(&["matrix"]).exits(0).says("sum");
    sandbox.run(&["requirements"]).exits(0).says("needs no extension");
    assert!(!sandbox.path("Cargo.lock").exists());

    sandbox.write("sum.cl", "kernel void sum(global real *v) {\n    v[0] = twize(v[LANES]);\n}\n");
    let ran = sandbox.json(&["--no-devices"]).exits(1);
    assert_eq!(ran.findings(), ["error[invalid-code] sum.cl:2:12"]);
    assert_eq!(ran.list("programs")[0]["line"], 6);
    sandbox.run(&["--no-devices", "--format", "github"]).exits(1).says("file=sum.cl,line=2");
    sandbox.run(&["--no-devices", "--format", "sarif"]).exits(1).says("\"uri\": \"sum.cl\"");
}

#[test]
fn every_field_of_the_macro_counts() {
    let entry = r#"name = "all"
source = '''
kernel void k(global REAL *v) { v[N] = SCALE * 0.5; }'''
std = "CL1.2"
sample_prelude = "\t#define SCALE \u0032\n"
sample_options = "-D UNUSED"
allow = ["double-literal"]
instances = { one = { options = "-D N=1" }, two = { options = "-D N=2" } }
variants.wide = { options = "-D REAL=double", requires = ["cl_khr_fp64 | 'cl_khr_brand_new'"] }
variants.narrow.options = "-D REAL=float""#;
    let sandbox =
        package(Sandbox::new(), &format!("{ENTRY}{}", entry.replace(" | 'cl_khr_brand_new'", "")));
    let ran = sandbox.json(&["--no-devices", "--against", "apple-m1"]).exits(0);
    assert_eq!(ran.findings(), NOTHING);
    assert_eq!(ran.verdicts(), ["unsupported", "predicted", "unsupported", "predicted"]);
    assert_eq!(ran.list("programs")[2]["variant"], "two/wide");
    assert_eq!(ran.list("programs")[2]["std"], "CL1.2");

    let sandbox =
        package(sandbox, &format!("{ENTRY}{}", entry.replace("\\u0032", "\\u0032 * oops")));
    let ran = sandbox.json(&["--no-devices"]).exits(1);
    assert!(ran.findings().contains(&"error[invalid-code] Cargo.toml:10:44".to_owned()), "{ran:?}");
    assert_eq!(ran.list("programs")[0]["requires"][0][1], "cl_khr_brand_new");
}

#[test]
fn a_string_of_a_rust_file_is_a_part() {
    let rust = "const HEAD: &'static str = \"typedef double real;\";\n\
        fn first() { let src = r#\"\nkernel void a(global real *v) {}\"#; run(src).expect(\"no\"); }\n\
        fn second(t: &str) { let src = format!(\"kernel void b(global {t} *v) {{}}\"); }\n";
    let listing = |name: &str| {
        let entry = format!("name = \"p\"\nfiles = [\"src/k.rs#HEAD\", \"src/k.rs#{name}\"]");
        let sandbox = package(Sandbox::new(), &format!("{ENTRY}{entry}"));
        sandbox.write("src/k.rs", rust).json(&["--no-devices"])
    };
    for name in ["first", "a"] {
        assert_eq!(
            listing(name).exits(1).findings(),
            ["error[undeclared-requirement] src/k.rs:1:37"]
        );
    }
    for (name, cause) in [
        ("src", "2 strings called"),
        ("second", "is a template"),
        ("frist", "did you mean `first`"),
    ] {
        assert_eq!(
            listing(name).exits(2).says(cause).findings(),
            ["error[cannot-check] Cargo.toml:7:27"]
        );
    }
}

#[test]
fn each_mistake_is_placed_in_the_manifest() {
    let good = "name = \"p\"\nfiles = [\"plain.cl\"]";
    for (entry, place, cause) in [
        ("name = \"p\"\nfile = [\"plain.cl\"]", "7:1", "did you mean `files`?"),
        ("name = \"p\"\nfiles = [\"plain.cl\", \"gone.cl\"]", "7:22", "no file `gone.cl`"),
        ("name = \"p\"\nfiles = [\"src\"]", "7:10", "is a folder"),
        ("name = \"p\"\nfiles = [\"src/lib.rs\"]", "7:10", "name one of its strings"),
        ("name = \"p\"\nfiles = []", "7:9", "at least one file"),
        ("name = \"p\"\nfiles = 3", "7:9", "expected a string"),
        ("name = 3\nfiles = [\"plain.cl\"]", "6:8", "expected a string"),
        ("files = [\"plain.cl\"]", "5:1", "has no `name`"),
        ("name = \"p\"", "5:1", "has no `files`"),
        (&format!("{good}\n{ENTRY}{good}"), "9:8", "already called `p`"),
        (&format!("{good}\nsource = \"\""), "8:10", "not both"),
        (&format!("{good}\nrequires = [\"cl_khr_fp46\"]"), "8:13", "did you mean `cl_khr_fp64`"),
        (&format!("{good}\nrequires = \"cl_khr_fp64\""), "8:12", "expected a list"),
        (&format!("{good}\nstd = \"2.0\""), "8:7", "did you mean `CL2.0`"),
        (&format!("{good}\noptions = \"-w -cl-std=CL9\""), "8:15", "not a version"),
        (&format!("{good}\nallow = [\"double-litteral\"]"), "8:10", "`double-literal`"),
        (&format!("{good}\ninclude_dirs = [\"gone\"]"), "8:17", "no folder `gone`"),
        (&format!("{good}\nvariants.a.files = []"), "8:12", "belongs to the whole program"),
        (&format!("{good}\nvariants = [\"a\"]"), "8:12", "expected a table"),
        (&format!("{good}\n[[workspace.metadata.clcheck.programs]]"), "8:1", "belong to a package"),
    ] {
        let sandbox = package(Sandbox::new(), &format!("{ENTRY}{entry}"));
        sandbox
            .write("absent/Cargo.toml", "[package]\nname = \"absent\"\n")
            .write("absent/src/lib.rs", "");
        let ran = sandbox.json(&["--no-devices"]).exits(2).says(cause);
        assert_eq!(
            ran.findings(),
            [format!("error[invalid-settings] Cargo.toml:{place}")],
            "{entry}"
        );
    }
    let sandbox = package(Sandbox::new(), &format!("{ENTRY}{good}"));
    let ran =
        sandbox.write("plain.cl", b"\xff\xfek\0").json(&["--no-devices"]).exits(2).says("UTF-16");
    assert_eq!(ran.findings(), ["error[cannot-check] Cargo.toml:7:10"]);
}

#[test]
fn fix_edits_the_manifest_and_keeps_its_form() {
    let source = "source = 'kernel void k(global T *v) { v[0] = 1; }'";
    let (fp64, file) = ("requires = [\"cl_khr_fp64\"]", "files = [\"double.cl\"]");
    let narrow = format!("{source}\nvariants.a.options = '-D T=int'");
    let heading = "[package.metadata.clcheck.programs.variants.b]";
    for (before, after) in [
        (format!("  {file} # why\n\n# next"), format!("  {file} # why\n  {fp64}\n\n# next")),
        (format!("requires = []\n{file}"), format!("{fp64}\n{file}")),
        (
            format!("{file}\nrequires = [\n  \"cl_khr_fp16\", # old\n  \"cl_khr_fp64\" # used\n]"),
            format!("{file}\nrequires = [\n  # old\n  \"cl_khr_fp64\" # used\n]"),
        ),
        (
            format!("{narrow}\nvariants.b.options = '-D T=double'"),
            format!("{narrow}\nvariants.b.options = '-D T=double'\nvariants.b.{fp64}"),
        ),
        (
            format!("{narrow}\nvariants.b = {{ options = '-D T=double' }}"),
            format!("{narrow}\nvariants.b = {{ options = '-D T=double', {fp64} }}"),
        ),
        (
            format!(
                "options = '-D T=double'\n{source}\nvariants = {{ a.options = '-U T -D T=int', b = {{}} }}"
            ),
            format!(
                "options = '-D T=double'\n{source}\nvariants = {{ a.options = '-U T -D T=int', b = {{ {fp64} }} }}"
            ),
        ),
        (
            format!("options = '-D T=double'\n{}\n{heading}", narrow.replace("-D", "-U T -D")),
            format!(
                "options = '-D T=double'\n{}\n{heading}\n{fp64}",
                narrow.replace("-D", "-U T -D")
            ),
        ),
    ] {
        for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let manifest = |body: &str| {
                format!("{mark}{HEAD}{ENTRY}name = 'p'\n{body}\n").replace('\n', line_end)
            };
            let sandbox = package(Sandbox::new(), "");
            sandbox.write("Cargo.toml", manifest(&before)).run(&["--fix", "--no-devices"]).exits(0);
            assert_eq!(sandbox.read("Cargo.toml"), manifest(&after));
        }
    }
}

#[test]
fn a_members_programs_stand_beside_its_macros() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"member\"]\nmetadata.clcheck.against = [\"apple-m1\"]\n",
    );
    let entry =
        "name = \"shared\"\nfiles = [\"../kernels/double.cl\"]\nrequires = [\"cl_khr_fp64\"]";
    sandbox
        .write("member/Cargo.toml", format!("{HEAD}{ENTRY}{entry}"))
        .write("kernels/double.cl", DOUBLE);
    sandbox
        .write("member/src/lib.rs", "const K: K = cl_kernel! { source: include_str!(\"k.cl\") };");
    sandbox.write("member/src/k.cl", PLAIN);
    let ran = sandbox.json(&["--no-devices"]).exits(1);
    assert_eq!(ran.verdicts(), ["predicted", "unsupported"]);
    assert_eq!(ran.findings(), ["error[missing-capability] kernels/double.cl:1:22"]);
    assert_eq!(ran.list("findings")[0]["labels"][0]["file"], "member/Cargo.toml");
    assert!(!ran.stdout.contains("no program of"));
}

#[test]
fn the_tests_and_the_bindings_cover_them() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.package("listed-and-typed", "", "").run(&["init"]).exits(0);
    let entry = "name = \"fill\"\nfiles = [\"fill.cl\"]\nvariants = { a.options = \"-D T=int\", b.options = \"-D T=uint\" }";
    let manifest = sandbox.read("Cargo.toml");
    sandbox.write("Cargo.toml", format!("{manifest}\n{ENTRY}{entry}\n"));
    sandbox.write("fill.cl", "kernel void fill(global T *v) { v[0] = 1; }\n");
    sandbox.write("build.rs", "fn main() { clcheck_build::Recorder::new().bindings().record(); }");
    let test = "clcheck::tests!();\nmod kernels { clcheck::bindings!(); }\n#[test] fn options() {\n\
        assert_eq!(kernels::fill::SOURCE.variant(\"b\").unwrap().options(), \"-D T=uint\"); }";
    sandbox.write("tests/clcheck.rs", test);
    sandbox
        .cargo(&["test", "--test", "clcheck", "--", "--nocapture"])
        .exits(0)
        .says("fill[b]  built on pocl")
        .says("2 passed");
    assert_eq!(sandbox.json(&[]).exits(0).verdicts(), ["built", "built"]);
    sandbox.write("fill.cl", "kernel void fill(global T *v) { v[0] = none; }\n");
    sandbox.cargo(&["test", "--test", "clcheck"]).exits(101).says("fill.cl:1:40");
}

#[cfg(unix)]
#[test]
fn a_cargo_that_is_old_or_cannot_run_is_no_obstacle() {
    use std::os::unix::fs::PermissionsExt;
    // Before 1.71 cargo names no default members. The second is rustup without its toolchain.
    let old =
        format!("'{}' \"$@\" | sed 's/\"workspace_default_members\":[^]]*],//'", env!("CARGO"));
    for script in [&old, "echo \"error: toolchain '1.40' is not installed\" >&2; exit 1"] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "Cargo.toml",
            "[workspace]\nmembers = [\"a\", \"b\"]\ndefault-members = [\"a\"]\n",
        );
        for name in ["a", "b"] {
            let manifest = format!(
                "{}{ENTRY}name = \"{name}\"\nfiles = [\"../k.cl\"]",
                HEAD.replace("listed", name)
            );
            sandbox
                .write(&format!("{name}/Cargo.toml"), manifest)
                .write(&format!("{name}/src/lib.rs"), "");
        }
        let cargo = sandbox
            .write("k.cl", PLAIN)
            .write("cargo", format!("#!/bin/sh\n{script}\n"))
            .path("cargo");
        std::fs::set_permissions(&cargo, std::fs::Permissions::from_mode(0o755)).unwrap();
        let sandbox = sandbox.env("CARGO", cargo.to_str().unwrap());
        for (flags, name) in [(&[][..], "a"), (&["--manifest-path", "b/Cargo.toml"], "b")] {
            let programs =
                sandbox.json(&[flags, &["--no-devices"]].concat()).exits(0).list("programs");
            assert_eq!(programs.iter().map(|own| &own["name"]).collect::<Vec<_>>(), [name]);
        }
    }
}
