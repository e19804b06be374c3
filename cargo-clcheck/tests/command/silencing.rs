//! `// clcheck: allow(CODE) REASON`, in checks.

use crate::sandbox::{NOTHING, Ran, Sandbox};

fn check(body: &str, flags: &[&str]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("k.cl", format!("kernel void k(global float *v) {{\n{body}\n}}\n"));
    sandbox.json(&[&["k.cl", "--no-devices"], flags].concat())
}

#[test]
fn a_comment_silences_its_own_line_or_the_next_and_no_other() {
    let rows: [(&str, &[&str]); 8] = [
        ("*v *= 0.5; // clcheck: allow(double-literal) meant", &[]),
        ("// clcheck: allow(double_literal, long-long) meant\n*v *= 0.5 + 1LL;", &[]),
        (
            "*v *= 0.5; // clcheck: allow(double-literal) meant\n*v *= 0.7;",
            &["warning[double-literal] k.cl:3:7"],
        ),
        (
            "*v *= 0.5;\n*v *= 0.7; // clcheck: allow(double-literal) meant",
            &["warning[double-literal] k.cl:2:7"],
        ),
        ("#define H 0.5 // clcheck: allow(double-literal) meant\n*v *= H;\n*v += H;", &[]),
        ("#define H 0.5\n*v *= H; // clcheck: allow(double-literal) meant\n*v += 1;", &[]),
        (
            "#define H 0.5\n*v *= H; // clcheck: allow(double-literal) meant\n*v += H;",
            &["warning[double-literal] k.cl:2:11"],
        ),
        ("*v = nope; // clcheck: allow(invalid-code) please", &["error[invalid-code] k.cl:2:6"]),
    ];
    for (body, expected) in rows {
        for flags in [&[][..], &["--against", "apple"]] {
            assert_eq!(check(body, flags).findings(), expected, "{body} {flags:?}");
        }
    }
}

#[test]
fn the_place_that_is_left_has_its_own_words_and_fix() {
    let body =
        "float a, b;\nv[0] = a; // clcheck: allow(uninitialised) any value will do\nv[1] = b;";
    let found = check(body, &[]).list("findings");
    assert_eq!(found[0]["message"], "`b` is read before anything is stored in it");

    let body = "*v *= 0.5; // clcheck: allow(double-literal) meant\n*v *= 0.7;\n*v *= 0.9;";
    let found = check(body, &[]).list("findings");
    let fixes: Vec<_> =
        found[0]["fixes"].as_array().unwrap().iter().map(|own| &own["message"]).collect();
    assert_eq!(fixes, ["write `0.7f`", "write `0.9f`"]);
}

#[test]
fn places_past_the_listed_ones_are_never_silenced() {
    let body = "*v *= 0.5; // clcheck: allow(double-literal) meant\n".repeat(2001) + "*v *= 0.7;";
    check(&body, &[]).says("too many to list");
}

#[test]
fn a_comment_lowers_what_a_declaration_s_allow_lowers() {
    let body = "*v = GIVEN; // clcheck: allow(not-analysed) the application defines it";
    assert_eq!(check(body, &["--against", "apple-m1"]).exits(0).findings(), NOTHING);
    let body = "{ local int t; t = 1; } // clcheck: allow(local-scope) our one driver takes it";
    assert_eq!(check(body, &["--against", "apple-m1"]).exits(0).verdicts(), ["predicted"]);
}

#[test]
fn a_comment_that_silences_nothing_is_reported_where_that_is_certain() {
    let rows: [(&str, &[&str]); 8] = [
        ("*v = 1; // clcheck: allow(double-literal) once", &["warning[unused-allow] k.cl:2:27"]),
        (
            "*v *= 0.5; // clcheck: allow(double-literal, long-long)",
            &["warning[unused-allow] k.cl:2:46"],
        ),
        ("*v = 1; // clcheck: allow(data-rase)", &["warning[unused-allow] k.cl:2:27"]),
        ("*v = 1; // clcheck: allow double-literal", &["warning[unused-allow] k.cl:2:12"]),
        ("// clcheck: allow(double-literal, unused-allow) generated\n*v = 1;", &[]),
        ("*v = 1; // clcheck: allow(data-race) only a sanitized run can tell", &[]),
        ("#ifdef OTHER\n*v *= 0.5; // clcheck: allow(double-literal) meant\n#endif", &[]),
        ("*v = 1; // clcheck: has nothing against this", &[]),
    ];
    for (body, expected) in rows {
        assert_eq!(check(body, &[]).exits(0).findings(), expected, "{body}");
    }
    check(rows[2].0, &["-D", "warnings"]).exits(1).says("did you mean `data-race`?");
}

#[test]
fn a_comment_works_in_a_rust_string_and_is_used_if_any_instance_needs_it() {
    let library = r##"const K: K = cl_kernel! {
        instances: { real: { options: "-D T=float" }, whole: { options: "-D T=int" } },
        source: r#"kernel void k(global T *v) {
            // clcheck: allow(double-literal) meant
            *v *= 0.5;
        }"#,
    };"##;
    assert_eq!(
        Sandbox::new().package("quiet", "", library).json(&["--no-devices"]).exits(0).findings(),
        NOTHING
    );
}
