//! Finding kernels without compiling.

use clcheck_rust::scan::{Configuration, Package, scan};
use clcheck_settings::Manifest;
use clcheck_text::limits::with_stack;

/// The names of the programs found, with `?` after those that could not be evaluated, and `-`
/// after those that are off.
/// In the files, `K` stands for a declaration's body.
fn found(files: &[(&str, &str)], cfgs: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [("Cargo.toml", "[package]\nname = \"p\"")].iter().chain(files) {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text.replace("{K}", "{ source: \"kernel void k() {}\" }")).unwrap();
    }
    let mut configuration = Configuration::default();
    configuration.is_open = true;
    cfgs.iter().for_each(|cfg| configuration.set(cfg));
    let roots = Manifest::load(folder.path()).unwrap().roots;
    let package = Package {
        folder: folder.path().into(),
        roots,
        configuration,
        variables: Vec::new(),
        inherits_environment: false,
    };
    let record = with_stack(|| scan(&package).record);
    let programs = record.programs.iter().map(|program| program.outer.name.clone());
    let skipped = record.skipped.iter().map(|skipped| format!("{}?", skipped.name));
    programs.chain(skipped).chain(record.off.iter().map(|off| format!("{}-", off.name))).collect()
}

#[test]
fn modules_are_followed_as_the_compiler_follows_them() {
    let files = [
        (
            "src/lib.rs",
            "pub mod a; mod b; #[path = \"other/c.rs\"] mod r#c; mod inline { pub(crate) mod d; } include!(\"part.rs\");",
        ),
        (
            "src/a.rs",
            "mod child; #[path = \"beside.rs\"] mod x; mod inner { #[path = \"deep.rs\"] mod y; }",
        ),
        ("src/a/child.rs", "const CHILD: S = cl_kernel!{K};"),
        ("src/beside.rs", "const BESIDE: S = cl_kernel!{K};"),
        ("src/a/inner/deep.rs", "const DEEP: S = cl_kernel!{K};"),
        ("src/b/mod.rs", "\u{feff}const B: S = cl_kernel!{K};"),
        ("src/other/c.rs", "mod e;"),
        ("src/other/e.rs", "const E: S = cl_kernel!{K};"),
        ("src/inline/d.rs", "const D: S = cl_kernel!{K};"),
        ("src/part.rs", "const PART: S = cl_kernel!{K};"),
        ("src/orphan.rs", "const ORPHAN: S = cl_kernel!{K};"),
        ("src/main.rs", "#!/usr/bin/env don't\nmod b; fn main() { cl_kernel!{K}; }"),
        ("examples/demo.rs", "static DEMO: S = cl_kernel!{K};"),
    ];
    assert_eq!(
        found(&files, &[]),
        ["CHILD", "BESIDE", "DEEP", "B", "E", "D", "PART", "main", "DEMO", "src/orphan.rs?"]
    );
}

#[test]
fn the_macro_is_found_under_any_name_and_in_any_position() {
    let library = "use clcheck::{KernelSource, cl_kernel as first}; mod relay;
        // const COMMENT: S = cl_kernel!{K};
        const TEXT: &str = \"cl_kernel!\";
        const PATH: S = ::clcheck::cl_kernel!{K};
        pub static mut RENAMED: S = relay::second!{K};
        impl T { const ASSOCIATED: S = first!(name: \"own\", source: \"\"); }
        fn f<A, B>() { let mut local = vec![cl_kernel!{K}]; other!{K}; }
        lazy_static! { static ref LAZY: S = cl_kernel!{K}; }
        macro_rules! wrap { ($s:expr) => { cl_kernel! { source: $s } } }
        const BAD: S = cl_kernel! { source: TEXT };";
    let files =
        [("src/lib.rs", library), ("src/relay.rs", "pub(crate) use crate::first as second;")];
    assert_eq!(
        found(&files, &[]),
        ["PATH", "RENAMED", "own", "local", "LAZY", "f?", "BAD?", "wrap?"]
    );
}

#[test]
fn cfgs_decide_or_leave_a_doubt() {
    let library = "#[cfg(feature = \"on\")] const ON: S = cl_kernel!{K};
        #[cfg(any(windows, feature = \"off\"))] mod absent;
        #[cfg(not(unix))] fn off<A, B>() { cl_kernel!{K}; }
        const AFTER: S = cl_kernel!{K};
        fn arms() { match 0 { #[cfg(windows)] 0 => cl_kernel!{K}, _ => {} } #[cfg(windows)] if a { b } else { cl_kernel!{K} } }
        #[cfg_attr(unix, cfg(windows))] const NESTED: S = cl_kernel!{K};
        mod inner { #![cfg(windows)] const INNER: S = cl_kernel!{K}; }
        cfg_if! { if #[cfg(unix)] { const IF: S = cl_kernel!{K}; } else { const ELSE: S = cl_kernel!{K}; } }
        #[cfg(not(test))] const SHIPS: S = cl_kernel!{K};
        #[cfg(test)] mod tests { const TEST: S = cl_kernel!{K}; }
        #[cfg(has_gpu)] const CUSTOM: S = cl_kernel!{K};";
    let with = |cfgs: &[&str]| {
        let names =
            found(&[("src/lib.rs", library)], &[&["unix", "feature=\"on\""], cfgs].concat());
        names.join(" ").replace(" off- arms- arms- NESTED- INNER- ELSE-", " …")
    };
    assert_eq!(with(&[]), "ON AFTER IF SHIPS TEST? CUSTOM? …");
    assert_eq!(with(&["test", "has_gpu"]), "ON AFTER IF SHIPS TEST CUSTOM …");
    assert_eq!(with(&["not(test)", "not(has_gpu)"]), "ON AFTER IF SHIPS … TEST- CUSTOM-");
}

#[test]
fn a_file_that_cannot_be_read_is_not_passed_over() {
    let deep = format!("mod m {{ {}{} }}", "(".repeat(50_000), ")".repeat(50_000));
    let files = [
        ("src/lib.rs", "mod gone; mod broken; mod deep; #[path = \"lib.rs\"] mod again;"),
        ("src/broken.rs", "mod m { \""),
        ("src/deep.rs", &deep),
    ];
    assert_eq!(
        found(&files, &[]),
        ["src/gone.rs?", "src/broken.rs?", "src/deep.rs?", "src/lib.rs?"]
    );
}

#[test]
fn a_cfg_reaches_as_far_as_in_rust() {
    // `OFF` is the attribute, and each `{K}` stands under it.
    let places = [
        "fn f() { OFF run::<u8, u16>(cl_kernel!{K}); NEXT; }",
        "fn f() { OFF let _ = |a, b| cl_kernel!{K}; NEXT; }",
        "fn f() { OFF if a { b } else { cl_kernel!{K} } NEXT; }",
        "fn f() { OFF { cl_kernel!{K}; } NEXT; }",
        "fn f() { OFF cl_kernel!{K}; NEXT; }",
        "fn f() { g(OFF h::<A, B>(cl_kernel!{K}), NEXT) }",
        "fn f() { S { OFF a: h::<A, B>(cl_kernel!{K}), b: NEXT } }",
        "fn f() { match 0 { OFF S { a } if a => h::<A, B>(cl_kernel!{K}), _ => NEXT } }",
        "fn f(OFF a: u8) { |OFF b| { #![cfg(windows)] cl_kernel!{K} }; NEXT }",
        "fn f() { vec![OFF h::<A, B>(cl_kernel!{K}), NEXT]; }",
        "fn f() { assert!({ OFF h::<A, B>(cl_kernel!{K}); NEXT }, \"why\"); }",
        "impl T { OFF fn f() -> R<A, B> { cl_kernel!{K} } const N: S = NEXT; }",
        "trait T { fn f() { #![cfg(windows)] cl_kernel!{K}; } const N: S = NEXT; }",
        "lazy_static! { OFF static ref f: R<A, B> = cl_kernel!{K}; static ref N: S = NEXT; }",
        "fn f() { cfg_select! { windows => h::<A, B>(cl_kernel!{K}), _ => { NEXT } } }",
    ];
    for place in places {
        let next = "cl_kernel! { name: \"next\", source: \"\" }";
        let library = place.replace("OFF", "#[cfg(windows)]").replace("NEXT", next);
        assert_eq!(found(&[("src/lib.rs", &library)], &[]), ["next", "f-"], "{place}");
    }
}

#[test]
fn every_kernel_in_the_files_is_accounted_for() {
    let library = "declare!(hidden); #[cfg(feature = \"gpu\")] mod gpu;
        #[cfg_attr(windows, path = \"windows.rs\")] #[cfg_attr(unix, path = \"unix.rs\")] mod os;
        const FOREIGN: S = other::kernel!{K};
        const SHADER: S = shader! { source: \"void main() {}\" };
        fn table() { map! { 1 => cl_kernel!{K} } }
        fn unclear() { map! { #[cfg(windows)] 1 => cl_kernel!{K} } }
        const EXPRESSION: S = include!(\"expression.in\");";
    let files = [
        ("src/lib.rs", library),
        ("src/hidden.rs", "const HIDDEN: S = cl_kernel!{K};"),
        ("src/gpu.rs", "const GPU: S = cl_kernel!{K};"),
        ("src/windows.rs", "const WINDOWS: S = cl_kernel!{K};"),
        ("src/unix.rs", "const UNIX: S = cl_kernel!{K};"),
        ("src/expression.in", "cl_kernel!{K}"),
        ("tests/t.rs", "const TEST: S = cl_kernel!{K};"),
        ("benches/b/main.rs", "const BENCH: S = cl_kernel!{K};"),
        ("tests/other/Cargo.toml", ""),
        ("tests/other/src/lib.rs", "const ANOTHER_PACKAGES: S = cl_kernel!{K};"),
    ];
    assert_eq!(
        found(&files, &["unix"]).join(" "),
        "UNIX table EXPRESSION FOREIGN? unclear? TEST? BENCH? src/hidden.rs? GPU- WINDOWS-"
    );
    assert!(found(&files, &["unix", "test"]).join(" ").contains("EXPRESSION TEST BENCH "));
}

#[test]
fn a_file_that_cannot_be_parsed_is_not_passed_over() {
    let chain = format!("const K: S = {}cl_kernel!{{K}};", "!".repeat(50_000));
    let brackets = format!("cl_kernel!{}{};", "(".repeat(300_000), ")".repeat(300_000));
    for library in ["const K: = cl_kernel!{K};", &chain, &brackets] {
        assert_eq!(found(&[("src/lib.rs", library)], &[]), ["src/lib.rs?"]);
    }
    // Just inside the limit, the stack suffices.
    let nested = |open: &str, close: &str, levels| {
        format!("const K: S = {}cl_kernel!{{K}}{};", open.repeat(levels), close.repeat(levels))
    };
    for library in [nested("&", "", 2000), nested("{", "}", 220), nested("return ", "", 2000)] {
        assert_eq!(found(&[("src/lib.rs", &library)], &[]), ["K"]);
    }
}
