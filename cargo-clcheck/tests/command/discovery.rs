//! Packages that declare nothing.

use serde_json::{Value, json};

use crate::sandbox::{NOTHING, Ran, Sandbox};
use crate::{DOUBLE, PLAIN};

fn package(sandbox: Sandbox, more_manifest: &str, library: &str) -> Sandbox {
    let manifest = format!("[package]\nname = \"plain\"\nedition = \"2021\"\n{more_manifest}");
    sandbox.write("Cargo.toml", manifest).write("src/lib.rs", library);
    sandbox
}

/// Each thing found, as `kind file:line`.
fn found(ran: &Ran) -> Vec<String> {
    let describe =
        |own: &Value| format!("{} {}:{}", own["kind"], own["file"], own["line"]).replace('"', "");
    ran.list("found").iter().map(describe).collect()
}

/// Runs the command on the last line of some output.
fn paste(sandbox: &Sandbox, ran: &Ran) -> Ran {
    let words: Vec<&str> = ran.stdout.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(words[..2], ["cargo", "clcheck"], "{ran:?}");
    sandbox.run(&words[2..])
}

#[test]
fn three_commands_lead_from_nothing_to_a_build() {
    let library = r##"
const HEAD: &str = "typedef double real;\n";
pub fn sources() -> [&'static str; 3] { [HEAD, include_str!("maths.txt"), include_str!("sum.cl")] }
pub fn fill() { let src = r#"kernel void fill(global int *v) { v[0] = 1; }"#; }
pub fn options(n: u8) -> String { format!("-D TILE={n} -DELEMENT={}", "short") }
"##;
    let sandbox = package(Sandbox::with_drivers(&["pocl"]), "", library);
    sandbox.write("src/maths.txt", "real twice(real x) { return 2 * x; }");
    sandbox.write("src/sum.cl", "kernel void sum(global real *v) { v[0] = twice(v[1]); }");
    sandbox.write("cl/tile.ocl", "kernel void tile(global ELEMENT *v) { v[TILE] = TILE + TILE; }");
    let first = sandbox.run(&["--against", "apple-m1", "--against", "nvidia-h200"]).exits(2).says(
        "src/sum.cl\n  takes   definitions from src/lib.rs:2 (HEAD) and src/maths.txt\n  \
         needs   cl_khr_fp64 (src/lib.rs:2:29)\n  fits    1 of 2; no fp64 on apple-m1\n",
    );
    let first = first.says("cl/tile.ocl\n  lacks   the macros `ELEMENT` and `TILE`\n\n");
    assert!(!sandbox.path("Cargo.lock").exists() && !sandbox.path("target").exists());

    let second = paste(&sandbox, &first).exits(0).says("guessed values");
    let manifest = sandbox.read("Cargo.toml");
    let entry = "files = [\"src/lib.rs#HEAD\", \"src/maths.txt\", \"src/sum.cl\"]\nrequires = [\"cl_khr_fp64\"]\n";
    assert!(manifest.contains(entry), "{manifest}");
    paste(&sandbox, &second)
        .exits(0)
        .says("3 programs on 1 device and 0 profiles: 0 errors, 1 warning");
    assert_eq!(sandbox.read("src/lib.rs"), library);

    sandbox.run(&["init", "--manifest"]).exits(0).says("nothing changed");
    sandbox
        .write("src/new.cl", PLAIN)
        .run(&[])
        .exits(0)
        .says("has the kernels in src/new.cl, so they were not checked");
    sandbox.run(&["init", "--manifest"]).exits(0).says("updated Cargo.toml\n  new  src/new.cl\n");
    assert!(sandbox.read("Cargo.toml").starts_with(&manifest));
}

#[test]
fn long_is_named_as_a_need_since_an_embedded_device_may_lack_it() {
    let sandbox = package(Sandbox::new(), "", "");
    sandbox.write("src/wide.cl", "kernel void wide(global long *v) { v[0] = 1; }");
    sandbox.run(&["--against", "videocore-4", "--against", "apple-m1"]).exits(2).says(
        "  needs   64-bit integers (src/wide.cl:1:25)\n  fits    1 of 2; no int64 on videocore-4\n",
    );
}

#[test]
fn every_kind_of_string_is_found_and_no_prose() {
    let library = r##"/// kernel void in_docs() {}
// "kernel void in_comment() {}"
const ESCAPED: &str = "kernel void a() {\n}";
const JOINED: &str = concat!("#define N ", 4, "\n", include_str!("b.cl"));
const TOKENS: &str = stringify!(kernel void c(global int *v) { v[0] = 1; });
fn d(t: &str) -> String { format!("kernel void d(global {t} *v) {{ double x = v[0]; }}") }
fn e(s: &mut String) { s.push_str("kernel void e(global int *v) {"); }
fn f() { panic!("expected `kernel void f()`"); assert!(ESCAPED.contains("kernel void a(")); }
const METAL: &str = "kernel void g(device float *v [[buffer(0)]]) {}";
#[cfg(test)] mod tests { const H: &[u8] = b"kernel void h() {}"; }
"##;
    let sandbox = package(Sandbox::new(), "", library);
    let ran =
        sandbox.write("src/b.cl", "kernel void b(global int *v) { v[N] = 1; }").json(&[]).exits(2);
    let lines = ["whole 3", "whole 4", "whole 5", "whole 10", "template 6", "template 7"];
    assert_eq!(found(&ran), lines.map(|line| line.replace(' ', " src/lib.rs:")));
    let all = ran.list("found");
    assert_eq!((&all[3]["in_tests"], &all[4]["holes"]), (&json!(true), &json!(["{t}"])));
    assert_eq!(all[4]["results"], json!([]));
    assert_eq!(ran.findings(), ["error[cannot-check]"]);
    assert_eq!(ran.verdicts(), NOTHING);
}

#[test]
fn what_is_not_whole_gets_no_verdict_and_no_entry() {
    let sandbox = package(Sandbox::new(), "", "");
    sandbox.write("single.cl", "typedef float real;").write("wide.cl", "typedef double real;");
    sandbox.write("a.cl", "kernel void a(global real *v) { v[WIDTH] = 1; }");
    sandbox.write("b.cl", "#define WIDTH 2\nkernel void b(global int *v) { v[WIDTH] = 1 }");
    sandbox.write("c.cl", "#include <made/later.h>\nkernel void c() {}");
    let ran = sandbox.json(&[]).exits(2);
    assert_eq!(found(&ran), ["doubtful b.cl:1", "fragment a.cl:1", "fragment c.cl:1"]);
    let all = ran.list("found");
    assert!(all[0]["doubt"].as_str().unwrap().starts_with("b.cl:2:"));
    assert_eq!(all[1]["lacks"], json!({ "macros": ["WIDTH"], "names": ["real"], "headers": [] }));
    assert_eq!(all[2]["lacks"]["headers"], json!(["made/later.h"]));
    assert!(all.iter().all(|own| own["results"] == json!([])));

    let ran = sandbox.run(&[]).exits(2).says("no kernel in `single.cl` or `wide.cl`");
    assert!(!ran.stdout.contains("fits"));
    paste(&sandbox, &ran).exits(1).says("--> b.cl:2:");
    sandbox.run(&["init", "--manifest"]).exits(0).says("commented out");
    assert!(
        sandbox
            .read("Cargo.toml")
            .lines()
            .skip(3)
            .all(|line| line.is_empty() || line.starts_with('#'))
    );
    sandbox.run(&["init", "--manifest"]).exits(0).says("nothing changed");
}

#[test]
fn headers_languages_and_the_values_of_conditions_are_followed() {
    let library = "const STD: &str = \"-cl-std=CL2.0\"; const DEFINES: (&str, u8) = (\"BITS\", 8);";
    let sandbox = package(Sandbox::new(), "", library);
    sandbox.write(
        "include/lib/body.clh",
        "kernel void k(global int *v) { v[0] = work_group_all(1); }",
    );
    sandbox.write("cl/main.cl", "#include <lib/body.clh>\n");
    let typed = "#if BITS == 8\ntypedef char T;\n#elif BITS == 64\ntypedef double T;\n#endif\nkernel void t(global T *v) {}";
    let ran = sandbox.write("cl/typed.cl", typed).json(&[]).exits(2);
    assert_eq!(found(&ran), ["whole cl/main.cl:1", "fragment cl/typed.cl:1"]);
    assert_eq!(
        ran.list("found")[1]["lacks"],
        json!({ "macros": ["BITS"], "names": [], "headers": [] })
    );
    sandbox.run(&["init", "--manifest"]).exits(0);
    let programs = sandbox.json(&["--no-devices"]).exits(0).list("programs");
    assert_eq!(programs[0]["std"], "CL2.0");
    assert_eq!(
        [&programs[1]["requires"], &programs[2]["requires"]],
        [&json!([]), &json!([["cl_khr_fp64"]])]
    );
}

#[test]
fn only_the_packages_own_text_counts() {
    let sandbox = package(Sandbox::new(), "", "const B: &[u8] = include_bytes!(\"../blob.bin\");");
    sandbox.write(".git/HEAD", "").write(".gitignore", "/made\n").write("nested/Cargo.toml", "");
    for path in ["target/k.cl", "made/k.cl", "nested/k.cl", ".hidden/k.cl", "notes.md"] {
        sandbox.write(path, PLAIN);
    }
    sandbox
        .write("blob.bin", b"\xff\x00kernel void k() {}")
        .write("lisp.cl", "(defun kernel (void) 'a)");
    sandbox
        .write("wide.cl", b"\xff\xfek\0")
        .write("src/deep.rs", format!("\"kernel void\"{}{}", "(".repeat(5000), ")".repeat(5000)));
    sandbox
        .run(&[])
        .exits(2)
        .says("no kernels found")
        .says("`wide.cl`: it is UTF-16")
        .says("nests deeper");
    sandbox.run(&["init", "--manifest"]).exits(2).says("no kernels found");

    sandbox.write("saved.cl", [b"\xef\xbb\xbf// caf\xe9\r\n", PLAIN.as_bytes()].concat());
    assert_eq!(found(&sandbox.json(&[])), ["whole saved.cl:1"]);
    for number in 0..301 {
        sandbox.write(&format!("many/{number}.cl"), "kernel void k() { X; }");
    }
    let ran = sandbox.json(&[]).exits(2).says("2 more with kernels in `plain` went unread");
    assert_eq!(ran.list("found").len(), 300);
}

#[test]
fn every_command_and_format_tells_of_them_and_exits_2() {
    let sandbox = package(Sandbox::new(), "", "");
    sandbox.write("k.cl", DOUBLE);
    for (arguments, text) in [
        (&["matrix"][..], "no fp64"),
        (&["matrix", "--format", "markdown"], "| apple-m1 | no fp64 |"),
        (&["requirements"], "k.cl:1:22"),
        (&["--fix"], "needs   cl_khr_fp64"),
        (&["--format", "github"], "::notice file=k.cl,line=1"),
        (&["--format", "sarif"], "it needs cl_khr_fp64"),
        (&["--format", "cargo-json"], "\"level\":\"note\""),
        (&["--format", "json"], "\"verdict\": \"unsupported\""),
        (&["--against", "aple"], "did you mean `apple`"),
    ] {
        sandbox
            .run(arguments)
            .exits(2)
            .says(text)
            .says("declares no program")
            .says("cargo clcheck init --manifest");
    }
}

#[test]
fn source_made_at_run_time_leads_to_a_watched_run_with_opencl_on() {
    let manifest = "[dependencies]\nocl = { version = \"0.19\", optional = true }\n\
        [features]\nall = [\"gpu\", \"more\"]\nmore = []\ngpu = [\"dep:ocl\"]\n";
    let template = "fn f(t: &str) -> String { format!(\"kernel void k({t} v) {{}}\") }\n";
    let sandbox = package(Sandbox::new(), manifest, template);
    let next = || sandbox.json(&[]).exits(2).list("next")[0]["command"].clone();
    sandbox.write("src/main.rs", "fn main() {}");
    assert_eq!(next(), "cargo clcheck exec -- cargo run --features gpu --bin plain");
    sandbox.write("tests/all.rs", "#[test] fn runs() {}");
    assert_eq!(next(), "cargo clcheck test --features gpu");
}

#[test]
fn a_slip_is_pointed_out_and_so_is_a_default_that_rust_may_replace() {
    let sandbox = package(Sandbox::new(), "", "const OPTIONS: &str = \"-D REAL=double\";");
    sandbox.write("slip.cl", "kernel void k(global int *v) { v[get_globl_id(0)] = 1; }");
    sandbox.write("real.cl", "#ifndef REAL\n#define REAL float\n#endif\nkernel void k(REAL x) {}");
    let all = sandbox.json(&[]).exits(2).list("found");
    assert_eq!(all[0]["switches"], json!(["REAL"]));
    let doubt =
        "slip.cl:1:34: `get_globl_id` is not declared, and is one letter from `get_global_id`";
    assert_eq!(all[1]["doubt"], doubt);
    sandbox.run(&["init", "--manifest"]).exits(0);
    assert!(sandbox.read("Cargo.toml").contains("# If the application defines REAL,"));
}

#[test]
fn several_obstacles_are_summed_up_in_plain_words() {
    let sandbox = package(Sandbox::new(), "", "");
    let source =
        "kernel void k(global double *v, long n) { static constant int one = 1; v[n] = one; }";
    sandbox.write("k.cl", source);
    for (arguments, text) in [
        (
            &[][..],
            "fails as it stands, at k.cl:1:63: `one` needs OpenCL C 2.0, but `k` is compiled",
        ),
        (
            &["k.cl"],
            "fits 0 of 42 older OpenCL C (35), no fp64 (17), unknown (7) and 1 other reason ",
        ),
        (&["matrix", "k.cl"], "apple-m1 no fp64, older OpenCL C "),
        (&["matrix", "k.cl"], "the most devices is a later OpenCL C: 35 of 42."),
        (&["requirements", "k.cl"], "needs a later OpenCL C k.cl:1:63"),
    ] {
        let prose = sandbox.run(arguments).prose();
        assert!(prose.contains(text), "no `{text}` in: {prose}");
    }
}

#[test]
fn each_value_that_rust_defines_is_an_instance_even_if_it_fails() {
    let library = r##"pub fn source(mac: bool) -> String {
    let prelude = if mac { "#define SPACE __global\n" } else { "#define SPACE __generic\n" };
    format!("{prelude}{}", include_str!("k.cl"))
}
const OPTIONS: &str = "-D LAST=(1<<4)";"##;
    let sandbox = package(Sandbox::new(), "", library);
    sandbox.write("src/k.cl", "kernel void k(global int *v) { SPACE int *p = v; p[LAST] = 1; }");
    paste(&sandbox, &sandbox.run(&[]).exits(2)).exits(0).says("-D LAST=(1<<4)");
    let ran = sandbox.json(&["--against", "apple-m1"]).exits(1);
    assert_eq!(ran.verdicts(), ["predicted", "unsupported"]);
    assert_eq!(ran.list("programs")[1]["variant"], "__generic");
}

#[test]
fn tests_that_cannot_reach_opencl_are_not_suggested() {
    let template = "fn f(t: &str) -> String { format!(\"kernel void k({t} v) {{}}\") }\n";
    let sandbox = package(Sandbox::new(), "", template);
    sandbox.write("src/main.rs", "fn main() {}\n#[test] fn adds() {}");
    let next = sandbox.json(&[]).exits(2).list("next");
    assert_eq!(next[0]["command"], "cargo clcheck exec -- cargo run --bin plain");
}

#[test]
fn a_define_of_several_words_is_listed_as_a_prelude() {
    let library = r##"pub fn parts() -> [&'static str; 3] {
    ["#define T unsigned long\n", "#define SPACE global volatile\n", include_str!("k.cl")]
}"##;
    let sandbox = package(Sandbox::new(), "", library);
    sandbox.write("src/k.cl", "kernel void k(global T *v) { SPACE T *p = v; *p = 1; }");
    sandbox.run(&["init", "--manifest"]).exits(0).says("#define T unsigned long");
    let ran = sandbox.json(&["--against", "apple-m1", "--against", "videocore-4"]);
    assert_eq!(ran.verdicts(), ["predicted unsupported"]);
}
