//! Checks on real drivers. Targets come in the order oclgrind, pocl, rusticl.

use crate::sandbox::{NOTHING, Sandbox, repository};
use crate::{DOUBLE, PLAIN};

const SAXPY: &str = "use clcheck::{KernelSource, cl_kernel};

const SAXPY: KernelSource = cl_kernel! {
    requires: [cl_khr_fp64],
    source: r#\"kernel void saxpy(double a, global double *y) { y[0] *= a; }\"#,
};
";

fn with_case(drivers: &[&str], case: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers(drivers);
    sandbox.write(
        "k.cl",
        std::fs::read(
            repository().join(format!("crates/clcheck-judge/tests/data/cases/{case}.cl")),
        )
        .unwrap(),
    );
    sandbox
}

#[test]
fn double_is_built_on_pocl_and_an_error_on_rusticl() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    sandbox.package("saxpy", "", SAXPY);
    assert_eq!(sandbox.json(&["--device", "pocl"]).exits(0).verdicts(), ["built"]);
    sandbox.run(&["--device", "rusticl"]).exits(1).says(
        "error[missing-capability]: `SAXPY` needs cl_khr_fp64, which no selected device has
 --> src/lib.rs:5:34
  |
4 |     requires: [cl_khr_fp64],
  |                ----------- declared here
5 |     source: r#\"kernel void saxpy(double a, global double *y) { y[0] *= a; }\"#,
  |                                  ^^^^^^ 64-bit floating point
",
    );
    let any = sandbox.json(&[]).exits(0);
    assert_eq!(
        (any.verdicts(), any.findings()),
        (
            vec!["built unsupported".into()],
            vec!["warning[missing-capability] src/lib.rs:5:34".into()]
        )
    );
    assert_eq!(
        sandbox.json(&["--require", "all"]).exits(1).findings(),
        ["error[missing-capability] src/lib.rs:5:34"]
    );
    sandbox.run(&["--deny", "warnings"]).exits(1);
}

#[test]
fn a_typo_is_at_its_line_and_column_on_every_driver() {
    let sandbox = Sandbox::with_drivers(&["oclgrind", "pocl", "rusticl"]);
    let library = "const A: K = cl_kernel! { source: \"// é\\n\\\r\n   kernel void a() {\\t/* \\u{e9} */ __absent; }\" };\r\n\
        const B: K = cl_kernel! { source: concat!(\"#line 70\\n\", include_str!(\"b.cl\")) };";
    sandbox
        .package("typos", "", library)
        .write("src/b.cl", "#include \"b.h\"\nkernel void b() {\n\t/* 日本 */ __missing; }")
        .write("src/b.h", "// one\n// two\n");
    let ran = sandbox.json(&[]).exits(1);
    assert_eq!(
        ran.findings(),
        ["error[build-failed] src/lib.rs:2:36", "error[build-failed] src/b.cl:3:11"]
    );
    assert_eq!(ran.verdicts(), ["failed failed failed"; 2]);
    let findings = ran.list("findings");
    assert!(findings.iter().all(|finding| finding["targets"].as_array().unwrap().len() == 3));
    assert_eq!(
        (&findings[1]["labels"][0]["file"], &findings[1]["labels"][0]["line"]),
        (&"src/lib.rs".into(), &3.into())
    );
}

#[test]
fn a_mistake_keeps_its_code_on_a_driver_and_yields_to_one_that_builds_it() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let ran = sandbox.write("k.cl", "kernel void k() { absent; }").json(&["k.cl"]).exits(1);
    assert_eq!(ran.findings(), ["error[invalid-code] k.cl:1:19"]);
    assert_eq!(ran.verdicts(), ["failed"]);
    assert!(ran.list("findings")[0]["notes"].to_string().contains("undeclared identifier"));

    // PoCL's own headers declare this type.
    let ran = sandbox.write("k.cl", "kernel void k() { dev_image_t *p; }").json(&["k.cl"]).exits(0);
    assert_eq!(ran.findings(), ["warning[invalid-code] k.cl:1:19"]);
    assert_eq!(ran.verdicts(), ["built"]);
}

#[test]
#[cfg_attr(windows, ignore = "hides the loader of Linux")]
fn having_no_device_is_said_plainly_and_fails_only_on_request() {
    let no_loader = Sandbox::new();
    no_loader.write("libOpenCL.so.1", "");
    let folder = no_loader.path("").to_str().unwrap().to_owned();
    let situations = [
        (no_loader.env("LD_LIBRARY_PATH", &folder), "the OpenCL loader library is not installed"),
        (Sandbox::new(), "no OpenCL platform (driver) is installed"),
        (Sandbox::with_drivers(&["mesa"]), "the platform Clover has no device"),
    ];
    for (sandbox, reason) in situations {
        sandbox
            .write("k.cl", DOUBLE)
            .run(&["k.cl"])
            .exits(0)
            .says(reason)
            .says("apt install")
            .says("fits 25 of 42");
        sandbox.run(&["k.cl", "--require-device"]).exits(2).says(reason);
        sandbox.run(&["k.cl", "--device", "gpu"]).exits(2).says("no OpenCL device matches `gpu`");
        sandbox.run(&["k.cl", "--require-device", "--against", "apple"]).exits(1);
        sandbox.run(&["devices"]).exits(0).says(reason);
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, a driver that exits hangs")]
fn real_crashes_cost_only_their_own_result() {
    let sandbox = with_case(&["oclgrind", "pocl", "rusticl"], "inline-ptx");
    sandbox
        .write("long.cl", "kernel void k(global ulong *v) { v[0] &= 1ULL; }")
        .write("plain.cl", PLAIN);
    for _ in 0..2 {
        let ran = sandbox
            .json(&["k.cl", "long.cl", "plain.cl"])
            .exits(1)
            .says("exited with status 10")
            .says("SIGSEGV");
        assert_eq!(
            ran.verdicts(),
            ["failed built failed", "built built failed", "built built built"]
        );
        assert!(ran.findings().contains(&"error[driver-crash] long.cl:1:42".into()));
        assert_eq!(ran.list("programs")[1]["results"][2]["cached"], false);
    }
}

#[test]
fn a_lenient_driver_gets_a_warning_and_excuses_nothing() {
    let sandbox = with_case(&["oclgrind"], "fp16-arithmetic");
    assert_eq!(
        sandbox.json(&["k.cl"]).exits(0).findings(),
        ["warning[unlisted-capability] k.cl:6:5"]
    );
    let declared = sandbox
        .package("lenient", "", "const K: K = cl_kernel! { source: include_str!(\"../k.cl\") };")
        .json(&[])
        .exits(1);
    assert_eq!(
        declared.findings(),
        ["error[undeclared-requirement] k.cl:6:5", "warning[unlisted-capability] k.cl:6:5"]
    );
}

#[test]
fn a_guard_follows_the_macros_that_the_compiler_really_defines() {
    let ran = with_case(&["oclgrind", "pocl"], "macro-defined-builtin-missing").json(&["k.cl"]);
    assert!(ran.findings().contains(&"warning[unlisted-capability] k.cl:8:9".into()));
    assert_eq!(ran.verdicts(), ["failed built"]);
}

#[test]
fn an_inferred_cause_leads_and_the_drivers_words_follow() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let ran = sandbox
        .write("k.cl", "kernel void k(global long *v) { atom_add(v, v[1]); }")
        .json(&["k.cl"])
        .exits(1);
    assert_eq!(ran.findings()[0], "error[missing-capability] k.cl:1:33");
    ran.says("needs cl_khr_int64_base_atomics").says("call to 'atom_add' is ambiguous");
}

#[test]
fn limits_and_languages_rule_out_a_device_that_would_build() {
    let sandbox = with_case(&["rusticl"], "local-mem-size");
    assert_eq!(
        sandbox.json(&["k.cl", "--options", "-DSIDE=128"]).exits(1).findings(),
        ["error[limit-exceeded] k.cl:5:17"]
    );
    assert_eq!(
        sandbox.json(&["k.cl", "--options", "-DSIDE=8 -cl-std=CL3.1"]).exits(1).findings(),
        ["error[language-version]"]
    );
    // rusticl counts local memory twice, which is its own affair and so only warns.
    assert_eq!(
        sandbox.json(&["k.cl", "--options", "-DSIDE=90"]).exits(0).findings(),
        ["warning[limit-exceeded] k.cl:4:13"]
    );
}

#[test]
fn one_variant_must_fit_and_every_instance() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    let with = |field: &str, single: &str| {
        let cases = format!(
            "wide: {{ options: \"-DT=double\", requires: [cl_khr_fp64] }}, narrow: {{ options: \"-DT={single}\" }}"
        );
        sandbox.package("cases", "", &format!("const K: K = cl_kernel! {{ source: \"kernel void k(global T *v) {{}}\", {field}: {{ {cases} }} }};")).json(&["--require", "all"])
    };
    let variants = with("variants", "float").exits(0);
    assert_eq!(variants.verdicts(), ["built unsupported", "built built"]);
    assert_eq!(variants.findings(), NOTHING);
    assert_eq!(with("instances", "float").exits(1).list("findings")[0]["variant"], "wide");
    assert_eq!(with("variants", "flaot").exits(1).verdicts()[1], "failed failed");
}

#[test]
fn a_program_without_kernels_builds() {
    let sandbox = Sandbox::with_drivers(&["oclgrind", "pocl", "rusticl"]);
    sandbox.write("k.cl", "int twice(int x) { return 2 * x; }");
    assert_eq!(sandbox.json(&["k.cl"]).exits(0).verdicts(), ["built built built"]);
}

#[test]
fn a_build_settles_what_the_analysis_cannot() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    sandbox.write("k.cl", "kernel void k(global int *v) { v[0] = __builtin_abs(v[1]); }");
    assert_eq!(sandbox.json(&["k.cl"]).exits(0).findings(), NOTHING);
    assert_eq!(
        sandbox.json(&["k.cl", "--against", "apple-m4-pro"]).exits(2).verdicts(),
        ["built unknown"]
    );
}

#[test]
fn the_cache_sees_source_headers_and_options_and_survives_damage() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    sandbox
        .write("k.cl", "#include \"a.h\"\n#define B \"b.h\"\n#include B\nkernel void k() {}")
        .write("a.h", "")
        .write("b.h", "");
    let is_cached = |more: &[&str]| {
        sandbox.json(&[&["k.cl"], more].concat()).exits(0).list("programs")[0]["results"][0]["cached"]
            == true
    };
    assert_eq!(
        [
            is_cached(&[]),
            is_cached(&[]),
            is_cached(&["--no-cache"]),
            is_cached(&["--options", "-DX"])
        ],
        [false, true, false, false]
    );
    sandbox.run(&["k.cl"]).says("(cached)");
    for file in ["a.h", "b.h", "k.cl"] {
        sandbox.write(file, sandbox.read(file) + "\n");
        assert_eq!([is_cached(&[]), is_cached(&[])], [false, true], "{file}");
    }
    for entry in std::fs::read_dir(sandbox.path("cache/clcheck")).unwrap() {
        std::fs::write(entry.unwrap().path(), b"\xff damaged").unwrap();
    }
    let together: Vec<_> = (0..4)
        .map(|_| sandbox.command(&["k.cl"]).stdout(std::process::Stdio::null()).spawn().unwrap())
        .collect();
    assert!(together.into_iter().all(|mut run| run.wait().unwrap().success()));
    assert!(is_cached(&[]));
}
