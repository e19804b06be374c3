//! Fixes as data, every place of a finding, and SARIF's fingerprints.

use serde_json::{Value, json};

use crate::sandbox::{NOTHING, Sandbox};

/// Makes the edits of JSON's fixes, which all lie in one file.
fn edited(text: &str, findings: &[Value]) -> String {
    let fixes = findings.iter().flat_map(|finding| finding["fixes"].as_array().unwrap());
    let offset = |edit: &Value, line: &str, column: &str| {
        let before = text.split_inclusive('\n').take(edit[line].as_u64().unwrap() as usize - 1);
        before.map(str::len).sum::<usize>() + edit[column].as_u64().unwrap() as usize - 1
    };
    let mut edits: Vec<_> = fixes.flat_map(|fix| fix["edits"].as_array().unwrap()).collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(offset(edit, "line", "column")));
    let mut changed = text.to_owned();
    for edit in edits {
        let range = offset(edit, "line", "column")..offset(edit, "end_line", "end_column");
        changed.replace_range(range, edit["replacement"].as_str().unwrap());
    }
    changed
}

#[test]
fn each_fix_cures_its_finding_and_none_that_may_change_a_result_is_made() {
    let rows = [
        ("*v = gian + gian;", "*v = gain + gain;"),
        (
            "struct { int bias; } s = {0}; *v = s.bais;",
            "struct { int bias; } s = {0}; *v = s.bias;",
        ),
        ("goto dnoe; done:;", "goto done; done:;"),
        ("*v *= 0.5; *v += M_PI; *v -= 1e3;", "*v *= 0.5f; *v += M_PI_F; *v -= 1e3f;"),
        ("*v = fmax(*v, .5);", "*v = fmax(*v, .5f);"),
        ("float4 f = n;", "float4 f = convert_float4(n);"),
        ("float4 f; f = (n + 1) * n, f = 1;", "float4 f; f = convert_float4((n + 1) * n), f = 1;"),
        ("take(((n).wzyx));", "take(convert_float4(((n).wzyx)));"),
        ("take(gain > 0 ? n : -n);", "take(convert_float4(gain > 0 ? n : -n));"),
    ];
    let program = |body| {
        format!(
            "void take(float4 f) {{}}\nkernel void k(global float *v, float gain, int4 n) {{\n{body}\n}}\n"
        )
    };
    let sandbox = Sandbox::new();
    for (wrong, right) in rows {
        let found = sandbox.write("k.cl", program(wrong)).json(&["k.cl", "--fix"]).list("findings");
        assert_eq!(sandbox.read("k.cl"), program(wrong));
        assert_eq!(edited(&program(wrong), &found), program(right));
        assert_eq!(
            sandbox.write("k.cl", program(right)).json(&["k.cl"]).findings(),
            NOTHING,
            "{right}"
        );
    }
}

#[test]
fn text_that_a_macro_puts_together_gets_no_fix() {
    let source = "#define JOIN(a, b) a##b\n#define TWICE(x) x + x\nkernel void k(int gain, int4 n) { gain = JOIN(gi, an); float4 f = TWICE(n); }";
    let found = Sandbox::new().write("k.cl", source).json(&["k.cl"]).exits(1).list("findings");
    assert_eq!(found.iter().map(|own| &own["fixes"]).collect::<Vec<_>>(), [&json!([]); 2]);
}

#[test]
fn fix_adds_a_pragma_and_guards_it_if_the_use_is_guarded() {
    const PRAGMA: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
    let plain = "kernel void k(global half *v) { half h = *v; *v = h; }\n";
    let guarded = format!("#ifdef cl_khr_fp16\n{plain}#endif\nkernel void other() {{}}\n");
    let sandbox = Sandbox::new();
    for (source, added) in
        [(plain, PRAGMA.to_owned()), (&guarded, format!("#ifdef cl_khr_fp16\n{PRAGMA}#endif\n"))]
    {
        let ran =
            sandbox.write("k.cl", source).json(&["k.cl", "--fix", "--against", "intel-hd-630"]);
        assert_eq!(ran.exits(0).findings(), NOTHING);
        assert_eq!(sandbox.read("k.cl"), added + source);
    }
    sandbox.package("halves", "", &format!("const K: K = cl_kernel! {{ source: \"{plain}\" }};"));
    assert_eq!(sandbox.json(&["--fix"]).exits(0).findings(), NOTHING);
    let expected = format!(
        "const K: K = cl_kernel! {{ requires: [cl_khr_fp16], source: \"{PRAGMA}{plain}\" }};"
    );
    assert_eq!(sandbox.read("src/lib.rs"), expected);
}

#[test]
fn an_entry_of_requires_is_a_fix() {
    let library = |requires, ty| {
        format!(
            "const K: K = cl_kernel! {{ requires: [{requires}], source: \"kernel void k(global {ty} *v) {{ *v = 1; }}\" }};"
        )
    };
    for (wrong, right) in [
        (library("", "double"), library("cl_khr_fp64", "double")),
        (library("cl_khr_fp64", "int"), library("", "int")),
    ] {
        let found = Sandbox::new().package("entry", "", &wrong).json(&[]).list("findings");
        assert_eq!((edited(&wrong, &found), &found[0]["fixes"][0]["safe"]), (right, &json!(true)));
    }
}

const TWO_PLACES: &str = "kernel void k(global float *v) {\n*v *= 0.5;\n*v += 0.7;\n}\n";

#[test]
fn every_format_has_every_place_and_the_fixes() {
    let sandbox = Sandbox::new();
    let run =
        |format| sandbox.write("k.cl", TWO_PLACES).run(&["k.cl", "--format", format]).exits(0);
    assert_eq!(run("json").list("findings")[0]["labels"][0]["line"], 3);
    run("github").says("%0Aat k.cl:3:7: also here%0A");

    let result = &run("sarif").list("runs")[0]["results"][0];
    let region = json!({ "startLine": 3, "startColumn": 7, "endLine": 3, "endColumn": 10 });
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"], region);
    let replacements = &result["fixes"][1]["artifactChanges"][0]["replacements"];
    assert_eq!(
        *replacements,
        json!([{ "deletedRegion": region, "insertedContent": { "text": "0.7f" } }])
    );

    let first = serde_json::from_str(run("cargo-json").stdout.lines().next().unwrap());
    let Ok(cargo_metadata::Message::CompilerMessage(compiler)) = first else { panic!("{first:?}") };
    assert_eq!(compiler.message.spans.iter().map(|own| own.line_start).collect::<Vec<_>>(), [2, 3]);
    let suggested = compiler.message.children.iter().flat_map(|child| &child.spans);
    assert_eq!(
        suggested.map(|own| own.suggested_replacement.as_deref().unwrap()).collect::<Vec<_>>(),
        ["0.5f", "0.7f"]
    );
}

#[test]
fn each_call_of_a_macro_is_a_place_and_its_body_has_one_fix() {
    let source = "#define H 0.5\nkernel void k(global float *v) {\n*v *= H;\n*v += H;\n}";
    let finding = &Sandbox::new().write("k.cl", source).json(&["k.cl"]).list("findings")[0];
    let lines: Vec<_> =
        finding["labels"].as_array().unwrap().iter().map(|own| &own["line"]).collect();
    assert_eq!(lines, [3, 4]);
    assert_eq!(finding["fixes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_fingerprint_survives_edits_elsewhere_and_tells_equal_lines_apart() {
    let fingerprints = |source: &str| -> Vec<Value> {
        let runs =
            Sandbox::new().write("k.cl", source).run(&["k.cl", "--format", "sarif"]).list("runs");
        let results = runs[0]["results"].as_array().unwrap();
        results.iter().map(|own| own["partialFingerprints"]["clcheck/v1"].clone()).collect()
    };
    let before = fingerprints("kernel void k() {\nbreak;\nbreak;\n}");
    assert!(before.len() == 2 && before[0] != before[1]);
    let after = fingerprints(
        "// New.\nkernel void renamed(int n) {\n  n = nope;\n  break ;\n\n  break;\n}",
    );
    assert_eq!(after[1..], before);
}
