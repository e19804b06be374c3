use std::fs;

use tempfile::TempDir;

use super::*;

struct Project {
    folder: TempDir,
    sources: Sources,
}

fn project(files: &[(&str, &str)]) -> Project {
    let folder = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Project { sources: Sources::new(folder.path()), folder }
}

impl Project {
    /// Where the last `token` of a text was written, and what stands there if that is other text.
    #[track_caller]
    fn find(&self, text: &str, token: &str) -> String {
        let traced = self.sources.trace(&SourceFile::exact("saved.cl", text));
        assert_eq!(traced.as_str(), text);
        let at = text.rfind(token).unwrap();
        let place = traced.place(at..at + token.len()).unwrap();
        if place.text() == token { place.to_string() } else { format!("{place} {}", place.text()) }
    }

    fn frame(&self, backtrace: &str) -> Option<String> {
        let backtrace = backtrace.replace("ROOT", self.folder.path().to_str().unwrap());
        self.sources.frame(&backtrace).map(|place| format!("{place} {}", place.text()))
    }
}

const FILL: &str = "kernel void fill(global double *v) {\n    v[get_global_id(0)] = 1;\n}\n";

#[test]
fn joined_files_keep_their_lines_whatever_ends_them() {
    let common = "\u{feff}// é\r\ntypedef long index_type;\r\n";
    let project = project(&[("cl/fill.cl", FILL), ("cl/common.h", common), ("README.md", FILL)]);
    let text = format!("\n\n{common}#define MADE 1\n{FILL}");
    assert_eq!(project.find(&text, "long"), "cl/common.h:2:9");
    assert_eq!(project.find(&text, "MADE"), "saved.cl:5:9");
    assert_eq!(project.find(&text, "double"), "cl/fill.cl:1:25");
    assert_eq!(project.find(&text, "}"), "cl/fill.cl:3:1");
    assert_eq!(project.find("\u{feff}int made;", "made"), "saved.cl:1:6");
}

#[test]
fn what_fills_a_hole_is_placed_at_the_hole() {
    let rust = r##"fn source<'a>(ty: &'a str) -> String { // a " in a comment
    let _ = ('"', '\\', /* " /* " */ " */ b"\"");
    format!(r#"kernel void {name}_all(global {ty} *v) {{
        double x = {0:.1} + {y};
        {body}
        if (x) {{ v[0] = ({ty})x; }}
    }}"#)
}"##;
    let project = project(&[("src/lib.rs", rust)]);
    let text = "kernel void add_all(global float *v) {\n double x = 1.0 + 2 + 3;\n one();\n \
                two();\n if (x) { v[0] = (float)x; }\n}";
    assert_eq!(project.find(text, "global"), "src/lib.rs:3:39");
    assert_eq!(project.find(text, "double"), "src/lib.rs:4:9");
    assert_eq!(project.find(text, "v[0]"), "src/lib.rs:6:19");
    assert_eq!(project.find(text, "}"), "src/lib.rs:7:5");
    assert_eq!(project.find(text, "float"), "src/lib.rs:6:27 {ty}");
    assert_eq!(project.find(text, "add"), "src/lib.rs:3:28 {name}");
    assert_eq!(project.find(text, "two"), "saved.cl:4:2");
    assert_eq!(
        project.find(text, "+"),
        "src/lib.rs:4:20 {0:.1} + {y}",
        "either may be the template's"
    );
}

#[test]
fn escapes_and_pieces_of_one_line_are_followed() {
    let rust = "const A: &str = \"kernel void k(global int *v) {\\n\\tv[0] = \\\n    half_of(1);\";\n\
                const B: &str = concat!(\"printf(\\\"\\u{e9}\\\", first);\", \"second(v, v, v);\");";
    let project = project(&[("a.rs", rust)]);
    let text = "kernel void k(global int *v) {\n\tv[0] = half_of(1);printf(\"é\", first);\
                second(v, v, v);}";
    assert_eq!(project.find(text, "half_of"), "a.rs:2:5");
    assert_eq!(project.find(text, "first"), "a.rs:3:45");
    assert_eq!(project.find(text, "second"), "a.rs:3:56");
}

#[test]
fn literals_of_c_and_templates_in_files_are_read() {
    let c = "const char *source = \"kernel void k(global \"\n  \"double *v) {\\n\"\n  \"}\";";
    let project = project(&[("app.c", c), ("t.cl", "kernel void t(global {ty} *out) {{\n}}")]);
    assert_eq!(project.find("kernel void k(global double *v) {\n}", "double"), "app.c:2:4");
    assert_eq!(project.find("kernel void t(global int *out) {\n}", "out"), "t.cl:1:28");
}

#[test]
fn neighbours_settle_a_shared_line_or_nothing_does() {
    let other = FILL.replace("fill", "other");
    let longer = format!("{FILL}void more(void) {{ }}\n");
    let files = [("a.cl", FILL), ("b.cl", &other), ("c.cl", &other), ("d.cl", &longer)];
    let project = project(&[&files[..], &[("target/a.cl", FILL), (".git/a", FILL)]].concat());
    assert_eq!(project.find(FILL, "get_global_id"), "a.cl:2:7");
    assert_eq!(project.find(&longer, "get_global_id"), "d.cl:2:7");
    assert_eq!(project.find(&other, "get_global_id"), "saved.cl:2:7");
    assert_eq!(project.find("void made_elsewhere(void) {\n}", "}"), "saved.cl:2:1");
}

#[test]
fn braces_outside_a_macro_are_no_hole() {
    let project = project(&[("a.rs", r#"const A: &str = "kernel void nothing() {}";"#)]);
    assert_eq!(project.find("kernel void nothing() { x; }", "void"), "saved.cl:1:8");
}

#[test]
fn options_are_found_in_their_literal() {
    let project = project(&[("a.rs", r#"f("-cl-std=CL2.0", format!("-D N={n} -cl-fast-math"))"#)]);
    let place = |options: &str, token: &str| {
        let at = options.find(token).unwrap();
        project.sources.trace(&SourceFile::options(options)).place(at..at + 1).unwrap().to_string()
    };
    assert_eq!(place(" -cl-std=CL2.0 -w", "-cl"), "a.rs:1:4");
    assert_eq!(place("-D N=4 -cl-fast-math", "-cl"), "a.rs:1:38");
    assert_eq!(place("-D N=4 -cl-fast-math", "4"), "a.rs:1:34");
    assert_eq!(place("-w", "-w"), "<options>:1:1");
}

#[test]
fn long_and_repetitive_text_is_traced() {
    let long: String = (0..20_000).map(|n| format!("x{n} += 1;\nsame(line);\n")).collect();
    let project = project(&[("long.cl", &long), ("a.rs", r#"format!("same_{a}({b}) never")"#)]);
    assert_eq!(project.find(&long, "same"), "long.cl:40000:1");
    let traced = project.sources.trace(&SourceFile::exact("saved.cl", &*long));
    assert!(traced.pieces().count() < 3);
    assert_eq!(project.find(&"same_x(".repeat(20_000), "x"), "saved.cl:1:139999");
}

#[test]
fn a_frame_is_the_innermost_call_that_the_user_wrote() {
    let rust = "fn launch() {\n    /* é */ kernel.enq();\n    core::enqueue::<T>();\n}";
    let project = project(&[
        ("a/src/lib.rs", rust),
        ("b/src/lib.rs", "fn other() {\n    x();\n}"),
        ("app.c", "int main() {\n  clFinish(queue);\n}"),
        ("vendor/ocl/.cargo-checksum.json", ""),
        ("vendor/ocl/kernel.rs", rust),
        ("target/out/made.rs", rust),
    ]);
    let foreign = "0: <unknown>\n1: f\n  at /rustc/1/library/std/src/rt.rs:2:5\n\
                   2: g\n  at ROOT/vendor/ocl/kernel.rs:2:5\n3: h\n  at ROOT/target/out/made.rs:2:5\n";
    assert_eq!(project.frame(foreign), None);
    for (frame, expected) in [
        ("a::launch\n at ROOT/a/src/lib.rs:2:20", "a/src/lib.rs:2:20 enq"),
        ("a::launch::{{closure}}\n at ./src/lib.rs:2:20", "a/src/lib.rs:2:20 enq"),
        ("a::launch\n at a/src/lib.rs:3:5", "a/src/lib.rs:3:5 core::enqueue"),
        ("main\n at ./app.c:2:11", "app.c:2:3 clFinish"),
        ("main\n at ROOT/app.c:2", "app.c:2:3 clFinish(queue);"),
    ] {
        let backtrace = format!("{foreign}4: {frame}\n5: main\n  at ROOT/app.c:1:5");
        assert_eq!(project.frame(&backtrace).as_deref(), Some(expected));
    }
}
