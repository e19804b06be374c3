//! `init` on packages that are not new.

use serde_json::Value;

use crate::sandbox::{Sandbox, repository};

fn metadata(sandbox: &Sandbox) -> Value {
    let ran = sandbox.cargo(&["metadata", "--no-deps", "--format-version", "1"]);
    assert_eq!(ran.status, 0, "{}\n{}", ran.stderr, sandbox.read("Cargo.toml"));
    ran.list("packages").remove(0)
}

#[test]
fn init_follows_renamed_and_conditional_crates_and_a_nested_test() {
    let sandbox = Sandbox::new();
    let manifest = "[target.'cfg(unix)'.dependencies]\ncl = { package = 'clcheck', version = '0.1' }\n\
        [target.'cfg(unix)'.build-dependencies]\ncl-b = { package = 'clcheck-build', version = '0.1' }\n";
    sandbox.package("renamed", manifest, "").write("tests/clcheck/main.rs", "mod mine {}\n");
    sandbox.run(&["init"]).exits(0);
    assert!(sandbox.read("build.rs").ends_with("\n    #[cfg(unix)]\n    cl_b::record();\n}\n"));
    assert_eq!(
        sandbox.read("tests/clcheck/main.rs"),
        "mod mine {}\n\n#[cfg(unix)]\ncl::tests!(ignore_if_empty);\n"
    );
    assert!(!sandbox.path("tests/clcheck.rs").exists());
    let package = metadata(&sandbox);
    let platforms: Vec<_> =
        package["dependencies"].as_array().unwrap().iter().map(|own| &own["target"]).collect();
    assert_eq!(platforms, ["cfg(unix)"; 3]);
}

#[test]
fn init_says_what_to_add_by_hand_and_then_goes_on() {
    let sandbox = Sandbox::new();
    let script = "fn main() {\n    if done() { return; }\n    generate();\n}\n";
    sandbox.package("early", "", "").write("build.rs", script);
    sandbox.run(&["init"]).exits(2).says("`return` in line 2").says(".record();` by hand");
    assert_eq!(sandbox.read("build.rs"), script);
    sandbox.write("build.rs", "fn main() { run(); clcheck_build::record(); }");
    sandbox.run(&["init"]).exits(0).says("updated Cargo.toml");
}

#[test]
fn init_adds_a_script_to_a_published_manifest_but_revives_none() {
    let sandbox = Sandbox::new();
    sandbox.package("published", "build = false\n", "").run(&["init"]).exits(0);
    let targets = metadata(&sandbox)["targets"].to_string();
    assert!(targets.contains("custom-build"), "{targets}");

    sandbox.package("published", "build = false\n", "");
    sandbox.run(&["init"]).exits(2).says("turns off the build.rs");
}

#[test]
fn init_refuses_a_test_that_would_never_run() {
    let sandbox = Sandbox::new();
    sandbox.package("bare", "[[test]]\nname = 'clcheck'\nharness = false\n", "");
    sandbox
        .write("tests/clcheck.rs", "fn main() {}")
        .run(&["init"])
        .exits(2)
        .says("harness = false");
}

/// A manifest whose dependencies are written in any of the ways that cargo takes.
fn manifest(random: &mut fastrand::Rng) -> String {
    let (mut top, mut tables) = (String::new(), String::new());
    let mut inherited = String::from("[workspace.dependencies]\n");
    let is_renamed = random.bool();
    for (kind, ours) in [
        ("dependencies", "clcheck"),
        ("dev-dependencies", "clcheck"),
        ("build-dependencies", "clcheck-build"),
    ] {
        let key = if is_renamed { format!("my-{ours}") } else { ours.to_owned() };
        let source = format!("package = '{ours}', path = {:?}", repository().join(ours));
        if kind != "dev-dependencies" {
            inherited += &format!("{key} = {{ {source} }}\n");
        }
        for platform in ["", "target.'cfg(unix)'."] {
            let table = platform.to_owned() + &kind.replace('-', ["-", "_"][random.usize(..2)]);
            let mut entries = vec!["other = '1'".to_owned()];
            match random.u8(..6) {
                0 => entries.push(format!("{key} = {{ {source}, default-features = false }}")),
                1 => entries.push(format!("{key}.workspace = true")),
                _ => {}
            }
            match random.u8(..4) {
                0 => {}
                1 if platform.is_empty() => {
                    top += &format!("{table} = {{ {} }}\n", entries.join(", "))
                }
                2 if platform.is_empty() => {
                    top.extend(entries.iter().map(|entry| format!("{table}.{entry}\n")))
                }
                _ => tables += &format!("[{table}]\n{}\n", entries.join("\n")),
            }
        }
    }
    top += ["", "test = [{ name = 'mine' }]\n"][random.usize(..2)];
    let edition = ["2015", "2021"][random.usize(..2)];
    let more = ["", "autotests = false\n", "metadata.mine = 1\n", "metadata = { mine = 1 }\n"]
        [random.usize(..4)];
    let mark = ["", "\u{feff}"][random.usize(..2)];
    format!(
        "{mark}{top}[package]\nname = 'seeded'\nedition = '{edition}'\n{more}{tables}{inherited}"
    )
    .replace('\n', ["\n", "\r\n"][random.usize(..2)])
}

#[test]
fn after_init_cargo_reads_the_manifest_with_all_that_it_had() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..40 {
        let (sandbox, text) = (Sandbox::new(), manifest(&mut random));
        sandbox.write("Cargo.toml", &text).write("src/lib.rs", "").write("tests/mine.rs", "");
        if random.bool() {
            sandbox.write("tests/clcheck/main.rs", "");
        }
        let before = metadata(&sandbox);
        sandbox.run(&["init"]).exits(0);
        let (after, written) = (metadata(&sandbox), sandbox.read("Cargo.toml"));
        let list = |package: &Value, key: &str| package[key].as_array().unwrap().clone();
        let (old, new) = (list(&before, "dependencies"), list(&after, "dependencies"));
        for dependency in &old {
            // Two changes are meant: a path gains a version, and the tests' dependency their feature.
            let mut dependency = dependency.clone();
            if dependency["path"].is_string() {
                dependency["req"] = format!("^{}", env!("CARGO_PKG_VERSION")).into();
            }
            let mut for_tests = dependency.clone();
            if dependency["name"] == "clcheck" && dependency["kind"] == "dev" {
                for_tests["features"] = ["test"].into();
            }
            assert!(
                new.contains(&dependency) || new.contains(&for_tests),
                "{dependency}\n{written}"
            );
        }
        for (name, kind) in [("clcheck", Value::Null), ("clcheck-build", "build".into())] {
            let count = |all: &[Value]| {
                all.iter().filter(|own| own["name"] == name && own["kind"] == kind).count()
            };
            assert!(count(&old) == 0 || count(&new) == count(&old), "{name}\n{written}");
        }
        assert!(new.iter().all(|own| own["req"] != "*"), "{written}");
        assert!(new.iter().any(|own| own["name"] == "clcheck-build"), "{written}");
        assert!(new.iter().any(|own| own["features"][0] == "test"), "{written}");
        let targets = list(&after, "targets");
        assert!(
            list(&before, "targets").iter().all(|target| targets.contains(target)),
            "{written}"
        );
        assert_eq!(
            targets.iter().filter(|target| target["name"] == "clcheck").count(),
            1,
            "{written}"
        );
        sandbox.run(&["init"]).exits(0).says("nothing changed");
    }
}
