//! The flow lints: what triggers each, and the near misses that must stay quiet.

use clcheck_text::limits::with_stack;

use super::{Finding, NOTHING, findings, program, unit};

const HELPERS: &str = "
    void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
    void sync_if(int other, int wanted) { if (wanted) sync(); }
    int me(void) { return get_local_id(0); }
    int second(int a, int b) { return b; }
    void fill(int *x) { *x = 1; }
    typedef struct { int a, b[2], tail[1]; } S;
    #define B barrier(CLK_LOCAL_MEM_FENCE)
";

fn lints(source: &str) -> Vec<Finding> {
    with_stack(|| {
        let unit = unit(&program(source, "-cl-std=CL2.0"));
        crate::shown(&crate::checker(&unit).with_flow_lints().needs().problems)
    })
}

fn codes(source: &str) -> Vec<String> {
    let codes = lints(source).into_iter().map(|finding| finding.code.to_string());
    codes.filter(|code| code != "nonportable-code" && code != "inline-assembly").collect()
}

fn kernel(body: &str) -> String {
    format!("{HELPERS}kernel void k(global int *p, int n) {{ int id = get_local_id(0); {body} }}")
}

fn assert_bodies(wanted: &[&str], bodies: &[&str]) {
    let found = bodies.iter().map(|body| (&body[..body.len().min(200)], codes(&kernel(body))));
    let wrong: Vec<_> = found.filter(|(_, found)| found != wanted).collect();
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

#[test]
fn the_label_is_on_the_condition_that_differs() {
    // `@` marks where the label belongs.
    for body in [
        "if (@get_local_id(0) < n) { for (int t = 0; t < 4; t++) B; }",
        "if (@id >= n) return; for (int s = n; s > 0; s /= 2) { if (s > 2) B; }",
        "for (int i = id; @i < n; i += 64) for (int j = 0; j < 4; j++) B;",
        "for (int i = 0; i < n; i++) { B; if (@p[id]) break; }",
        "for (int i = 0; i < n; i++) { if (@i == id) continue; int j = 2; while (j--) B; }",
        "for (int i = 0; i < n && @i < id; i++) B;",
        "if (n > 0 && (n > 9 || @id < n) && n < 99) B;",
        "if (n) { int x = 0; if (id) x = 1; if (@x) B; }",
        "if (@id) { int x = n; sync_if(0, x); }",
        "for (int i = 0; i < n; i++) sync_if(i, @id);",
    ] {
        let source = kernel(body);
        let found = lints(&source.replace('@', ""));
        let label = found[0].site.labels.iter().find(|label| label.message.contains("work-item"));
        assert_eq!(Some(label.unwrap().place.range().start), source.find('@'), "{body}");
    }
}

#[test]
fn a_loop_without_an_end_is_followed() {
    assert_bodies(
        &["barrier-divergence"],
        &["for (;;) { if (id) B; }", "if (id) while (1) B;", "again: if (id) B; goto again;"],
    );
    assert_bodies(
        &[],
        &[
            "for (;;) { if (id) p[0] = 1; B; }",
            "for (;;) { for (int i = id; i < n; i++) p[i]++; B; }",
        ],
    );
}

#[test]
fn statements_inside_expressions_are_followed() {
    assert_bodies(
        &["barrier-divergence"],
        &[
            "p[0] = ({ 1; }); if (id) B;",
            "p[0] = ({ if (id) B; 1; });",
            "p[0] = id ? ({ B; 1; }) : 0;",
            "if (({ int x = id; x; })) B;",
            "p[0] = ({ if (id) return; 1; }); B;",
            "switch (({ id; })) { case 0: B; }",
            "for (int i = 0; ({ i < id; }); ({ i++; })) B;",
        ],
    );
    assert_bodies(
        &["uninitialised"],
        &[
            "int x; p[0] = ({ x; });",
            "p[0] = ({ int x; x + 1; });",
            "int x; p[0] = (p[x], ({ x = 1; }));",
        ],
    );
    assert_bodies(&["out-of-bounds"], &["int a[2]; ({ a[2] = 0; });"]);
    assert_bodies(
        &[],
        &[
            "int x; p[0] = (x = 1, ({ x; }));",
            "int x; p[0] = (({ x = 1; }), x);",
            "p[0] = ({ if (id) p[1] = 0; B; 1; });",
            "if (({ int x = id; n; })) B;",
            "int a[2]; p[0] = 0 ? ({ a[2] = 0; }) : sizeof(({ a[3]; }));",
        ],
    );
}

#[test]
fn blocks_are_followed() {
    let enqueue = |block| {
        format!(
            "enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(8), ^{{ {block} }});"
        )
    };
    let divergent = [enqueue("if (get_local_id(0)) B;"), enqueue("return;") + "if (id) B;"];
    assert_bodies(&["barrier-divergence"], &divergent.each_ref().map(String::as_str));
    // The child's work-items all run the block, with the same captured values.
    let sound = [
        format!("if (id == 0) {}", enqueue("B;")),
        enqueue("sync_if(0, id);"),
        enqueue("if (get_local_id(0)) return; p[0] = 1;") + "B;",
        "int x; x = 1; int (^b)(void) = ^{ return x; }; p[0] = b();".into(),
    ];
    assert_bodies(&[], &sound.each_ref().map(String::as_str));
    assert_bodies(
        &["uninitialised"],
        &["int x; int (^b)(void) = ^{ return x; }; x = 1; p[0] = b();"],
    );
    let global =
        "int (^const b)(void) = ^{ int x; return x; }; kernel void k(global int *p) { *p = b(); }";
    assert_eq!(codes(global), ["uninitialised"]);
    assert_bodies(&["not-analysed"], &["void (^b)(void) = ^{ B; }; if (id) b();"]);
    let global =
        "void (^const b)(void) = ^{ barrier(1); }; kernel void k() { if (get_local_id(0)) b(); }";
    assert_eq!(codes(global), ["not-analysed"]);
}

#[test]
fn code_beside_assembly_and_unknown_names_is_followed() {
    let assembly = r#"int x, y; __asm__("mov.u32 %0, 1;" : "=r"(x));"#;
    assert_bodies(&[], &[&format!("{assembly} p[0] = x;")]);
    assert_bodies(&["uninitialised"], &[&format!("{assembly} p[0] = y;")]);
    assert_bodies(&["barrier-divergence"], &[&format!("{assembly} if (id) B;")]);
    assert_bodies(
        &["not-analysed"],
        &[
            "int x; __builtin_vendor(x); p[0] = x;",
            "int x; __builtin_vendor(&x); p[0] = x;",
            "int x = __builtin_vendor(); p[0] = x;",
            "int x; x = __builtin_vendor(); p[0] = x;",
            "int x; __builtin_vendor()[x = 1].y++; p[0] = x;",
            "int x; p[0] = max(__builtin_vendor(&x), 1); p[0] = x;",
            "int a[2]; if (__VENDOR) a[2] = 0; p[0] = __VENDOR ? (a[3] = 0) : 0;",
        ],
    );
    assert_bodies(
        &["barrier-divergence", "not-analysed"],
        &["__builtin_vendor(); if (id) B;", "void elsewhere(void); elsewhere(); if (id) B;"],
    );
}

#[test]
fn one_doubtful_place_does_not_hide_the_rest_of_a_function() {
    assert_bodies(&["out-of-bounds"], &["int a[2]; switch (2) { case 3: a[0] = 0; } a[2] = 0;"]);
    let trap = "int f(int n) { if (n < 0) __builtin_trap(); if (n) return 1; }";
    assert_eq!(codes(trap), ["uninitialised", "not-analysed"]);
    let unreachable = "int f(int n) { if (n) return 1; __builtin_unreachable(); }";
    assert_eq!(codes(unreachable), ["not-analysed"]);
}

#[test]
fn idioms_are_known_at_any_distance() {
    let dead = format!("int a[2]; if (0{}) a[2] = 0;", " && n".repeat(100));
    let copies =
        format!("int a0 = id; {} if (get_global_id(0) - a100) B;", lines(100, "int a# = a@;"));
    assert_bodies(&[], &[&dead, &copies]);
}

/// `count` copies of a text, with each `@` numbered from 0 and each `#` from 1.
fn lines(count: usize, text: &str) -> String {
    let line = |n: usize| text.replace('@', &n.to_string()).replace('#', &(n + 1).to_string());
    (0..count).map(line).collect()
}

/// A function gets a fixed number of steps for each of its parts, and is `not-analysed` past them.
/// So this fails if the work for a shape grows with the square of its size.
#[test]
fn large_functions_take_steps_in_proportion() {
    let all = |text| lines(3000, text);
    let nested = |open, close: &str| [lines(200, open), all("a@ = n;"), close.repeat(200)].concat();
    let shapes = [
        all("if (p[@]) a@ = 1; else a@ = 2;"),
        all("if (n == @) a@ = 1; else ") + ";",
        format!("switch (n) {{ {} }}", all("case @: a@ = 1;")),
        format!("while (n--) switch (p[n]) {{ {} }}", all("case @: a@ = 1; break;")),
        format!("while (n--) {{ {} }}", all("a@ = 1; if (p[@]) continue; if (p[#]) break;")),
        all("for (a@ = 0; a@ < n; a@++) B;"),
        all("a@ = 1; if (p[@]) goto out;") + "out:;",
        all("a@ = 1; if (p[@]) goto l@;") + &all("l@: B;"),
        all("l@: a@ = 1;") + &all("if (p[@]) goto l@;"),
        all("l#: a@ = 1; if (p[@]) goto l@;") + "l0:;",
        all("a@ = 1, ") + "B;",
        all("n && (a@ = 1), ({ B; }), ") + "B;",
        nested("for (int i = 0; i < n; i++) {", "}"),
        nested("do {", "} while (n--);"),
        nested("if (n) {", "}"),
    ];
    for shape in shapes {
        let (start, end) = (all("int a@;"), all("if (a@) B;"));
        let body = format!("{start} {shape} {end} int unset; if (id + unset) B;");
        let found = lints(&kernel(&body));
        let found: Vec<_> = found.iter().map(|own| (own.code.as_str(), own.notes.len())).collect();
        assert_eq!(found, [("uninitialised", 0), ("barrier-divergence", 0)], "{}", &shape[..80]);
    }
}

#[test]
fn an_id_is_followed_through_any_number_of_variables() {
    let (start, copies) = (lines(2000, "int a@ = 0;"), lines(2000, "a@ = a#;"));
    let body = format!("{start} int a2000 = 0; while (n--) {{ {copies} a2000 = id; if (a0) B; }}");
    assert_bodies(&["barrier-divergence"], &[&body]);
}

const NEXT_KERNEL: &str = "kernel void small(global int *o) { int unset; o[0] = unset; }";

#[test]
fn many_divergent_barriers_do_not_hide_the_next_kernel() {
    let source = kernel(&lines(2000, "if (id == @) return; B;")) + NEXT_KERNEL;
    let found = lints(&source);
    assert_eq!(found[0].site.repeats.len(), 1999);
    assert_eq!(codes(&source), ["barrier-divergence", "uninitialised"]);
}

#[test]
fn a_function_that_is_not_followed_is_named_and_the_next_is_checked() {
    // Two rows of labels, each of which leads to both of the next.
    let all = |text| lines(1500, text);
    let web = all("l@: if (p[0]) goto l#; goto r#; r@: if (p[1]) goto l#; goto r#;");
    let (start, stores, reads) = (all("int a@;"), all("a@ = 1;"), all("if (a@) barrier(1);"));
    let tangled = format!(
        "kernel void tangled(global int *p) {{
            {start} if (p[2]) goto r0; {stores} {web} l1500: r1500: {reads}
        }}"
    );
    let skipped = |name| format!("kernel void {name}() {{ __builtin_vendor 1; barrier(1); }}");
    let found = lints(&[tangled, skipped("first"), skipped("second"), NEXT_KERNEL.into()].concat());
    let messages: Vec<_> = found.iter().map(|finding| finding.message.as_str()).collect();
    assert_eq!(
        messages[..4],
        [
            "`unset` is read before anything is stored in it",
            "`tangled` was not checked for `barrier-divergence` or `uninitialised`, because it has \
             too many variables for so tangled a control flow",
            "`first` was not checked for `barrier-divergence`, because a statement in it was not \
             understood",
            "`second` was not checked for `barrier-divergence`, because a statement in it was not \
             understood",
        ]
    );
    assert!(found[1..].iter().all(|finding| finding.code.as_str() == "not-analysed"));
}

#[test]
fn a_printf_conversion_is_read_across_literals() {
    let found = |format| {
        let source = format!("kernel void k() {{ printf({format}, get_global_id(0)); }}");
        super::objections(&program(&source, ""), "baseline-1.2").len()
    };
    assert_eq!([r#""%zu""#, r#""%" "zu""#, r#""%%" "zu %lu""#].map(found), [1, 1, 0]);
}
