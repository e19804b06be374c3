//! Files as people save them.

use std::path::Path;

use crate::sandbox::{Sandbox, repository};
use crate::{DOUBLE, PLAIN};

/// The same text in each form that must read alike.
fn forms(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.to_owned(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.trim_end().to_owned(),
    ];
    texts.map(String::into_bytes).into()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn a_kernel_gives_the_same_findings_in_every_form() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let text = "/* café */ kernel void a() {\n#define A \\\n 1\n\t/* é */ __absent;\n}\n";
    let latin1 = text.chars().map(|c| c as u8).collect();
    for form in forms(text).into_iter().chain([latin1, text.replace('\n', "\r").into()]) {
        assert_eq!(
            sandbox.write("my dir/ké.cl", form).json(&["my dir/ké.cl"]).exits(1).findings(),
            ["error[build-failed] my dir/ké.cl:4:10"]
        );
    }
}

#[test]
fn a_utf16_kernel_or_header_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("src/wide.cl", utf16("kernel void k() {}\n"));
    sandbox.write("outer.cl", "#include \"src/wide.cl\"\n");
    for file in ["src/wide.cl", "outer.cl"] {
        sandbox.run(&[file]).exits(2).says("it is UTF-16");
    }
    let library = "pub const K: clcheck::KernelSource = clcheck::cl_kernel! { source: include_str!(\"wide.cl\") };\n";
    sandbox.package("wide", "", library).run(&[]).says("it is UTF-16");
}

#[test]
fn rust_and_settings_give_the_same_findings_in_every_form() {
    let sandbox = Sandbox::new();
    let library =
        "const K: K = cl_kernel! { source: r\"\n\tkernel void k(global double *v) {}\" };\n";
    let manifest = "[package]\nname = \"forms\"\n[package.metadata.clcheck]\n\tagianst = []\n";
    for (library, manifest) in forms(library).into_iter().zip(forms(manifest)) {
        let ran =
            sandbox.write("src/lib.rs", library).write("Cargo.toml", manifest).json(&[]).exits(1);
        assert_eq!(
            ran.findings(),
            [
                "error[invalid-settings] Cargo.toml:4:2",
                "error[undeclared-requirement] src/lib.rs:2:23"
            ]
        );
    }
}

#[test]
fn profiles_and_pastes_give_the_same_verdicts_in_every_form() {
    let sandbox = Sandbox::new();
    for (file, expected) in [
        ("clinfo.txt", "predicted unsupported"),
        ("clinfo.json", "predicted unsupported"),
        ("profile-v1.toml", "unsupported"),
    ] {
        let text = std::fs::read_to_string(
            repository().join("crates/clcheck-profile/tests/data").join(file),
        )
        .unwrap();
        for form in forms(&text).into_iter().chain([utf16(&text)]) {
            assert_eq!(
                sandbox
                    .write("k.cl", DOUBLE)
                    .write("p", form)
                    .json(&["k.cl", "--against", "p"])
                    .exits(1)
                    .verdicts(),
                [expected]
            );
        }
    }
}

#[test]
fn a_cut_off_paste_is_unknown_and_says_so() {
    let text =
        std::fs::read_to_string(repository().join("crates/clcheck-profile/tests/data/clinfo.txt"))
            .unwrap();
    let sandbox = Sandbox::new();
    sandbox
        .write("k.cl", "kernel void k(global long *v) { atom_inc(v); }")
        .write("p", &text[..text.find("Address bits").unwrap()]);
    assert_eq!(
        sandbox.json(&["k.cl", "--against", "p"]).exits(2).says("the paste is cut off").verdicts(),
        ["unknown"]
    );
}

#[test]
fn bad_files_get_a_message_that_names_the_cause() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let files = [
        ("", 0, "has no kernel"),
        ("int a;\0", 1, "NUL byte"),
        ("/* open", 1, "comment is never closed"),
        (&" ".repeat(33 << 20), 2, "limit of 32 MiB"),
    ];
    for (text, status, message) in files {
        sandbox.write("k.cl", text).run(&["k.cl"]).exits(status).says(message);
    }
    sandbox
        .write("k.cl", format!("constant int a = {}1;", "(".repeat(50_000)))
        .run(&["k.cl"])
        .exits(2)
        .says("nests deeper than the limit");
    assert_eq!(
        sandbox
            .write("k.cl", PLAIN)
            .json(&["none.cl", "k.cl"])
            .exits(2)
            .says("cannot read `none.cl`")
            .verdicts(),
        ["built"]
    );
    sandbox.run(&["matirx"]).exits(2).says("did you mean `cargo clcheck matrix`?");
    sandbox
        .write("p.toml", "format = 9")
        .run(&["k.cl", "--against", "p.toml"])
        .exits(2)
        .says("newer than this clcheck")
        .says("p.toml:1:10");
}

#[test]
fn loose_files_take_options_requirements_and_each_other() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    sandbox
        .write("a.cl", "\u{feff}#include \"t.h\" // no newline")
        .write("inc dir/t.h", "typedef TYPE T;")
        .write("b.cl", "\u{feff}kernel void k(global T *v) {}");
    let joined = |options, more: &[&str]| {
        sandbox.json(&[&["a.cl", "b.cl", "--concat", "--options", options], more].concat())
    };
    assert_eq!(joined("-I \"inc dir\" -D TYPE=int", &[]).exits(0).verdicts(), ["built"]);
    let undeclared = joined(
        "-I \"inc dir\" -D TYPE=double",
        &["--no-devices", "--requires", "cl_khr_gl_sharing"],
    )
    .exits(1);
    let header = Path::new("inc dir").join("t.h");
    assert_eq!(
        undeclared.findings(),
        [format!("error[undeclared-requirement] {}:1:9", header.display())]
    );
    joined("-cl-std=CL9", &[]).exits(2).says("not a version of OpenCL C");
    joined("", &["--requires", "cl_khr_fp46"]).exits(2).says("did you mean `cl_khr_fp64`?");
}

#[test]
fn marks_that_are_far_apart_are_all_shown() {
    let source = format!("#define T double\n{}kernel void k(T d) {{}}", "\n".repeat(100_000));
    Sandbox::new()
        .write("far.cl", source)
        .run(&["far.cl", "--against", "apple-m4-pro"])
        .exits(1)
        .says("--> far.cl:1:11")
        .says("100002 | kernel void k(T d) {}");
}
