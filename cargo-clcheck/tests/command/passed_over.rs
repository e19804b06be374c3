//! A check names the packages and files that it passes over.

use crate::PLAIN;
use crate::sandbox::{NOTHING, Sandbox};
use crate::workspaces::kernel;

const LISTED: &str = "[[package.metadata.clcheck.programs]]\nname = \"k\"\nfiles = [\"k.cl\"]\n";

fn add_package(sandbox: &Sandbox, folder: &str, name: &str, more_manifest: &str) {
    let manifest = format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n{more_manifest}");
    sandbox.write(&format!("{folder}/Cargo.toml"), manifest);
    sandbox.write(&format!("{folder}/src/lib.rs"), "");
}

/// The notices, apart from the one that there is no device.
fn notices(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let all = sandbox.json(arguments).list("notices");
    let texts = all.iter().map(|notice| notice.as_str().unwrap().to_owned());
    texts.filter(|text| !text.starts_with("no OpenCL device")).collect()
}

#[test]
fn a_package_outside_the_workspace_is_named_with_its_command() {
    let sandbox = Sandbox::new();
    add_package(&sandbox, ".", "app", "[dependencies]\napp-core = { path = \"core\" }");
    for (folder, name) in [("core", "app-core"), ("plain", "plain"), ("tests/case", "case")] {
        add_package(&sandbox, folder, name, "");
    }
    sandbox.write("core/src/k.cl", PLAIN).write("tests/case/k.cl", PLAIN);
    let note = "the kernels in `core` belong to no member of this workspace, and were not checked; \
        run `cargo clcheck --manifest-path core/Cargo.toml`";
    assert_eq!(notices(&sandbox, &["--workspace"]), [note]);
    sandbox.run(&["init", "--manifest"]).exits(2).says(note);
    sandbox.run(&["--manifest-path", "core/Cargo.toml"]).exits(2).says("src/k.cl\n  needs");
}

#[test]
fn members_beside_a_root_package_are_named_unless_packages_are_chosen() {
    let sandbox = Sandbox::new();
    add_package(&sandbox, ".", "app", "[workspace]\nmembers = [\"gpu\", \"plain\"]");
    add_package(&sandbox, "gpu", "gpu", "");
    add_package(&sandbox, "plain", "plain", "");
    sandbox.write("gpu/k.cl", PLAIN);
    let note = "the kernels in `gpu` were not checked; `--workspace` selects every member";
    assert_eq!(notices(&sandbox, &[]), [note]);

    sandbox.write("src/lib.rs", kernel("", "K"));
    for command in ["--no-devices", "matrix", "requirements"] {
        assert_eq!(notices(&sandbox, &[command]), [note]);
    }
    assert_eq!(notices(&sandbox, &["-p", "app"]), NOTHING);
    assert_eq!(notices(&sandbox, &["--manifest-path", "plain/Cargo.toml"]), NOTHING);
    sandbox.run(&["--workspace"]).exits(0).says("no program of `gpu` has the kernels in gpu/k.cl");
}

#[test]
fn a_passing_check_names_the_files_that_it_could_not_search() {
    let sandbox = Sandbox::new();
    add_package(&sandbox, ".", "app", LISTED);
    let library = r#"const MADE: &str = include_str!(concat!(env!("OUT_DIR"), "/made.cl"));
        const LATIN: &str = include_str!("latin.txt");"#;
    sandbox.write("k.cl", PLAIN).write("src/lib.rs", library).write("src/latin.txt", b"caf\xe9");
    sandbox.write("wide.cl", b"\xff\xfek\0").write("src/wide.rs", b"\xff\xfek\0");
    sandbox.write("src/broken.rs", "include_str!(\"other.txt\"");
    sandbox.write("by_macro.cl", "#define K(n) KERN(n) {}\nK(a)");
    sandbox
        .write("again.cl", format!("#ifndef A\n#define A\n#include \"again.cl\"\n{PLAIN}#endif"));
    sandbox.write("host.c", "#include \"shared.cl\"").write("shared.cl", PLAIN);
    let mut ran = sandbox.run(&[]).exits(0);
    for text in [
        "`made.cl`, which `src/lib.rs` includes: it is missing, or only a build knows",
        "`latin.txt`, which `src/lib.rs` includes: line 1 is not UTF-8",
        "`wide.cl`: it is UTF-16",
        "`src/wide.rs`: it is UTF-16",
        "`src/broken.rs`: it is not valid Rust",
        "no program of `app` uses by_macro.cl",
        "has the kernels in again.cl and shared.cl,",
    ] {
        ran = ran.says(text);
    }
}

#[test]
#[cfg(unix)]
fn the_search_follows_links_out_of_the_package_and_names_broken_ones() {
    let sandbox = Sandbox::new();
    add_package(&sandbox, "app", "app", LISTED);
    sandbox.write("app/k.cl", PLAIN).write("common/more.cl", PLAIN);
    let links =
        [("../common", "cl"), ("..", "up"), (".", "here"), ("no", "gone.cl"), ("no", "gone")];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, sandbox.path("app").join(link)).unwrap();
    }
    let notices = notices(&sandbox, &["--manifest-path", "app/Cargo.toml"]);
    let [broken, unlisted] = &notices[..] else { panic!("{notices:?}") };
    assert!(broken.starts_with("cannot read `gone.cl`"), "{broken}");
    assert!(unlisted.contains("the kernels in cl/more.cl,"), "{unlisted}");
}

#[test]
fn a_rust_file_that_is_too_large_to_scan_is_not_passed() {
    let sandbox = Sandbox::new();
    add_package(&sandbox, ".", "app", "");
    sandbox.write("src/lib.rs", kernel("", "K")).write("src/huge.rs", vec![b' '; (32 << 20) + 1]);
    sandbox.run(&["--against", "apple-m1"]).exits(2).says("`src/huge.rs` was not checked");
}

#[test]
fn a_kernel_in_a_file_that_does_not_parse_is_named_without_a_direct_dependency() {
    let sandbox = Sandbox::new();
    add_package(&sandbox, ".", "app", LISTED);
    sandbox.write("k.cl", PLAIN).write("src/lib.rs", kernel("", "K") + "struct ;");
    sandbox.run(&["--against", "apple-m1"]).exits(2).says("`src/lib.rs` was not checked");
}
