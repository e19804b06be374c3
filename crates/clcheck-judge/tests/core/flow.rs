//! The flow lints: what triggers each, and the near misses that must stay quiet.

use clcheck_judge::Checker;
use clcheck_program::LintLevels;
use clcheck_text::limits::with_stack;

use super::{NOTHING, findings, program, unit};

const HELPERS: &str = "
    void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
    void sync_if(int other, int wanted) { if (wanted) sync(); }
    int me(void) { return get_local_id(0); }
    int second(int a, int b) { return b; }
    void fill(int *x) { *x = 1; }
    typedef struct { int a, b[2], tail[1]; } S;
    #define B barrier(CLK_LOCAL_MEM_FENCE)
";

fn codes(source: &str) -> Vec<String> {
    let found = with_stack(|| {
        let unit = unit(&program(source, "-cl-std=CL2.0"));
        Checker::new(&unit, &LintLevels::new()).with_flow_lints().needs().findings
    });
    let codes = found.iter().map(|finding| finding.code.to_string());
    codes.filter(|code| code != "nonportable-code").collect()
}

fn assert_bodies(wanted: &[&str], bodies: &[&str]) {
    let start = "kernel void k(global int *p, int n) { int id = get_local_id(0);";
    let codes_of = |body| codes(&format!("{HELPERS}{start} {body} }}"));
    let wrong: Vec<_> = bodies.iter().map(|body| (body, codes_of(body))).collect();
    let wrong: Vec<_> = wrong.iter().filter(|(_, found)| found != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_barrier_that_depends_on_the_id_is_divergent() {
    assert_bodies(
        &["barrier-divergence"],
        &[
            "if (id < n) B;",
            "if (id >= n) return; B;",
            "if (id) goto out; B; out:;",
            "for (int i = id; i < n; i += 64) B;",
            "for (int i = 0; i < n; i++) { B; if (p[id]) break; }",
            "for (int i = 0; i < n; i++) { if (i == id) continue; B; }",
            "do B; while (id--);",
            "switch (id) { case 0: B; }",
            "id ? B : (void)0;",
            "p[0] = id && work_group_any(n);",
            "int x = 0; if (id) x = 1; if (x) B;",
            "if (id) sync();",
            "sync_if(0, id);",
            "if (me()) B;",
            "if (second(0, id)) B;",
            "if (work_group_scan_inclusive_add(id)) B;",
        ],
    );
}

#[test]
fn the_reported_barrier_is_divergent() {
    let source = include_str!("../data/reports/barrier-divergence.cl");
    assert_eq!(codes(source), ["barrier-divergence"]);
}

#[test]
fn a_barrier_that_the_whole_group_reaches_is_not() {
    assert_bodies(
        &[],
        &[
            "if (id < n) p[id] = 0; B;",
            "if (get_group_id(0) >= n) return; B;",
            "for (int i = 0; i < n; i++) { B; if (id) continue; p[i] = 0; }",
            "int i; for (i = id; i < n; i += 64) p[i] = 0; for (i = 0; i < n; i++) B;",
            "for (int i = id; i < 256; i += 64) B;",
            "if (get_global_id(0) / get_local_size(0)) B;",
            "if (get_global_id(0) - id < n) B;",
            "if ((get_global_id(0) + n) / (get_local_size(0) * get_local_size(1))) B;",
            "if (work_group_any(id)) B;",
            "local int x; if (id == 0) x = n; B; if (x) B;",
            "S s; s.a = id; s.b[0] = n; if (s.b[0]) B;",
            "sync_if(id, n);",
            "if (second(id, n)) B;",
            "if (0 && id) B;",
        ],
    );
    let fixed = "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k()";
    assert_eq!(codes(&format!("{fixed} {{ if (get_global_id(1)) barrier(1); }}")), NOTHING);
    let along = format!("{fixed} {{ if (get_global_id(0)) barrier(1); }}");
    assert_eq!(codes(&along), ["barrier-divergence"]);
}

#[test]
fn a_read_that_no_store_precedes_is_uninitialised() {
    assert_bodies(
        &["uninitialised"],
        &[
            "int x; p[0] = x; x = 1;",
            "int x; for (int i = 0; i < n; i++) x += p[i];",
            "int x; for (int i = 0; i < n; i++) x = x + p[i];",
            "int x; if (n) x = 1; else p[0] = x;",
            "int x; goto out; x = 1; out: p[0] = x;",
            "while (n--) { int x; p[0] = x; x = 1; }",
            "int a[2]; p[0] = a[n];",
            "S s; p[0] = s.b[0];",
            "global int *q; q[0] = 1;",
        ],
    );
    assert_bodies(
        &[],
        &[
            "int x; if (n) x = 1; if (n) p[0] = x;",
            "int x; for (int i = 0; i < n; i++) { if (i) p[i] = x; x = i; }",
            "int x; for (int i = 0; i < n; i++) x = i ? x + 1 : 0;",
            "int x; fill(&x); p[0] = x;",
            "int a[2]; fill(a); p[0] = a[0];",
            "S s; fill(s.b); p[0] = s.b[0];",
            "int2 v; v.x = 1; p[0] = v.x;",
            "int x; (void)x; p[0] = sizeof(x);",
            "int x; p[0] = (x = 1, x);",
            "int x; switch (n) { case 0: x = 1; case 1: p[0] = x; }",
            "local int x; p[0] = x;",
        ],
    );
}

#[test]
fn a_function_must_end_with_its_value() {
    assert_eq!(codes("int f(int n) { if (n) return 1; }"), ["uninitialised"]);
    for body in [
        "if (n) return 1; else return 2;",
        "while (1) if (n++) return 1;",
        "switch (n & 1) { case 0: return 1; case 1: return 2; }",
        "do { return 1; } while (0);",
    ] {
        assert_eq!(codes(&format!("int f(int n) {{ {body} }}")), NOTHING, "{body}");
    }
}

#[test]
fn a_constant_index_must_be_inside_its_array() {
    assert_bodies(
        &["out-of-bounds"],
        &[
            "int a[2]; a[2] = 0;",
            "int a[2] = {0}; p[0] = a[-1];",
            "int a[2][3]; a[2][0] = 0;",
            "S s; s.b[1 + 1] = 0;",
            "int4 v = 0; p[0] = v[4];",
        ],
    );
    assert_bodies(
        &[],
        &[
            "int a[2]; a[1] = 0; fill(&a[2] - 1); p[0] = sizeof a[9];",
            "int a[2]; if (n && 0) a[2] = 0;",
            "int a[2] = {0}; const int size = 2; p[0] = size > 2 ? a[2] : 0;",
            "int a[2]; switch (2) { case 3: a[2] = 0; }",
            "((global S *)p)->tail[5] = 0;",
        ],
    );
    assert_eq!(codes("int f(int a[2]) { return a[2]; }"), NOTHING);
}

#[test]
fn flow_lints_run_only_when_asked_and_on_sound_code() {
    let source = "kernel void k() { int a[2]; a[2] = 0; }";
    assert_eq!(codes(source), ["out-of-bounds"]);
    assert_eq!(findings(&program(source, "")), NOTHING);
    assert_eq!(codes("kernel void k() { int a[2]; a[2] = nothing; }"), ["invalid-code"]);
}

#[test]
fn long_chains_are_followed() {
    let sum = format!("int x; p[0] = x{};", " + n".repeat(50_000));
    assert_bodies(&["uninitialised"], &[&sum]);
    let chain = format!("{} B;", "if (id == n) p[0] = 1; else ".repeat(20_000));
    assert_bodies(&["barrier-divergence"], &[&chain]);
}
