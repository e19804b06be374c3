//! `--each-switch`.

use crate::sandbox::{NOTHING, Sandbox};
use crate::workspaces::names;

#[test]
fn a_branch_that_nothing_turns_on_is_listed_and_checked_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cl",
        "kernel void k(global float *v) {\n#ifdef WITH_OFFSET\n    v[0] += ofset;\n#endif\n}\n",
    );
    assert_eq!(sandbox.json(&["k.cl"]).exits(0).findings(), NOTHING);
    let listing = sandbox.run(&["requirements", "k.cl"]).exits(0).prose();
    assert!(listing.contains("switch WITH_OFFSET k.cl:2:8 not defined"), "{listing}");
    let ran = sandbox.json(&["k.cl", "--each-switch"]).exits(1);
    assert_eq!(ran.findings(), ["error[invalid-code] k.cl:3:13"]);
    assert_eq!(ran.list("findings")[0]["program"], "k.cl -D WITH_OFFSET");
    sandbox.run(&["k.cl", "--each-switch"]).says("note: with `-D WITH_OFFSET`");
}

#[test]
fn only_what_is_left_open_is_a_switch() {
    let source = "#include \"own.h\"
#ifndef N\n#define N 4\n#endif
#if defined(cl_khr_fp64) || defined(__APPLE__) || GIVEN || IN_HEADER || defined(M_PI)\n#endif
#ifdef OUTER\n#if defined(INNER)\n#endif\n#else\n#if MODE == 2\n#elif MODE == 3\n#endif\n#endif
#if defined(A) && defined(B)\n#endif
#ifdef RETIRED\n#error no more\n#endif
#ifdef TYPE\nTYPE f(TYPE x) { return x; }\n#endif
kernel void k() {}";
    let sandbox = Sandbox::new();
    sandbox
        .write("k.cl", source)
        .write("inc/own.h", "#define IN_HEADER 1\n#ifdef OF_HEADER\n#endif\n");
    let ran = sandbox.json(&["k.cl", "--options", "-DGIVEN=0 -I inc", "--each-switch"]).exits(0);
    let expected = [
        "",
        " -D A -D B",
        " -D INNER -D OUTER",
        " -D MODE=2",
        " -D MODE=3",
        " -D OF_HEADER",
        " -D OUTER",
    ];
    assert_eq!(names(&ran), expected.map(|options| format!("k.cl{options}")));
    ran.says("`k.cl` was not checked with `TYPE`");
}
