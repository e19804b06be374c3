//! `init` on packages that use OpenCL only with a feature.

use serde_json::{Value, json};

use crate::dependencies::compiled;
use crate::sandbox::{Sandbox, repository};

fn features(sandbox: &Sandbox) -> Value {
    let ran = sandbox.cargo(&["metadata", "--no-deps", "--format-version", "1"]).exits(0);
    ran.list("packages")[0]["features"].clone()
}

#[test]
fn without_the_feature_nothing_of_clcheck_is_built_and_with_it_the_kernels_are_checked() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let manifest = "[features]\ngpu = ['opencl3']\n[dependencies]\nopencl3 = { version = '0.12', optional = true }\n";
    let said = sandbox.package("gated", manifest, "").run(&["init"]).exits(0).prose();
    assert!(said.contains("only with the feature `gpu`"), "{said}");
    assert!(said.contains("cargo test --features gpu"), "{said}");
    assert!(compiled(&sandbox, &["--edges=no-dev"]).is_empty());
    sandbox.write("src/lib.rs", "\n").cargo(&["fmt", "--check"]).exits(0);

    let kernel = "#[cfg(feature = \"gpu\")]
        pub const K: clcheck::KernelSource = clcheck::cl_kernel! { source: \"kernel void k() {}\" };";
    let without = sandbox.write("src/lib.rs", kernel).cargo(&["test"]).exits(0);
    assert!(!without.stdout.contains("clcheck_programs"), "{without:?}");
    assert!(!without.stderr.contains("warning"), "{without:?}");
    let test = ["test", "--features", "gpu", "--test", "clcheck", "--", "--nocapture"];
    sandbox.cargo(&test).exits(0).says("K  built on pocl");
    sandbox.run(&["--features", "gpu"]).exits(0).says("K  built on pocl");
    sandbox.run(&[]).exits(2).says("--features gpu");
}

#[test]
fn clcheck_joins_the_features_that_turn_opencl_on() {
    const OCL: &str = "[dependencies]\nocl = { version = '0.19', optional = true }\n";
    let cases: &[(&str, &str, &str, &[&str])] = &[
        (OCL, "", "", &["ocl"]),
        (OCL, "gpu = ['dep:ocl']\nall = ['gpu', 'ocl/x']\nweak = ['ocl?/x']", "", &["gpu"]),
        (OCL, "a = ['dep:ocl']\nb = ['dep:ocl']", "", &["a", "b"]),
        (OCL, "gpu = ['ocl']\ndefault = ['gpu']", "", &["gpu"]),
        (OCL, "gpu = ['ocl']", "#[cfg(feature  = \"ocl\")] mod a {}", &["ocl"]),
        (OCL, "default = ['ocl']", "", &["ocl"]),
        (
            "[dependencies]\nb = { package = 'cl3', version = '1', optional = true }\n",
            "",
            "",
            &["b"],
        ),
        (
            "[target.'cfg(unix)'.dependencies.cl-sys]\nversion = '1'\noptional = true\n",
            "gpu = ['dep:cl-sys']",
            "",
            &["gpu"],
        ),
        (
            "[dependencies]\nb = { workspace = true, optional = true }\n\
            [workspace.dependencies]\nb = { package = 'ocl-core', version = '1' }\n",
            "gpu = ['b/x']",
            "",
            &["gpu"],
        ),
        (
            "[dependencies]\nmy-cl = { version = '1', optional = true }\n",
            "gpu = ['dep:my-cl']",
            "",
            &["gpu"],
        ),
        ("[dependencies]\ngpus = '1'\n", "cl = ['gpus/opencl']\ncuda = ['gpus/cuda']", "", &["cl"]),
        ("[dependencies]\ngpus = '1'\n", "opencl = []", "", &["opencl"]),
        // OpenCL is always there, or nothing says when it is.
        (
            "[dependencies]\nocl = '1'\ncl-sys = { version = '1', optional = true }\n",
            "opencl = []",
            "",
            &[],
        ),
        ("[dependencies]\nclap = { version = '1', optional = true }\n", "", "", &[]),
    ];
    for (dependencies, listed, library, gate) in cases {
        let sandbox = Sandbox::new();
        sandbox.package("joined", &format!("{dependencies}[features]\n{listed}\n"), library);
        let mut expected = features(&sandbox);
        for feature in *gate {
            let entries = expected[feature].as_array_mut().unwrap();
            entries.extend([json!("dep:clcheck"), json!("dep:clcheck-build")]);
        }
        sandbox.run(&["init"]).exits(0);
        assert_eq!(features(&sandbox), expected, "{}", sandbox.read("Cargo.toml"));
        for code in ["build.rs", "tests/clcheck.rs"].map(|path| sandbox.read(path)) {
            assert_eq!(code.matches("feature = ").count(), gate.len(), "{code}");
            assert!(gate.iter().all(|name| code.contains(&format!("\"{name}\""))), "{code}");
        }
        sandbox.run(&["init"]).exits(0).says("nothing changed");
    }
}

#[test]
fn a_dependency_on_clcheck_stays_as_optional_as_it_was() {
    let source = format!("path = {:?}", repository().join("clcheck"));
    let ocl = "ocl = { version = '0.19', optional = true }";
    let sandbox = Sandbox::new();
    sandbox.package("kept", &format!("[dependencies]\n{ocl}\nclcheck = {{ {source} }}\n"), "");
    sandbox.run(&["init"]).exits(0);
    assert_eq!(features(&sandbox), json!({ "ocl": ["dep:ocl"] }));

    let sandbox = Sandbox::new();
    let manifest = format!("[dependencies]\nclcheck = {{ {source}, optional = true }}\n");
    sandbox.package("kept", &manifest, "").run(&["init"]).exits(0);
    assert_eq!(features(&sandbox), json!({ "clcheck": ["dep:clcheck", "dep:clcheck-build"] }));
    assert!(sandbox.read("build.rs").contains("#[cfg(feature = \"clcheck\")]"));
}

#[test]
fn a_list_of_features_keeps_its_layout() {
    for (before, after) in [
        ("[ 'ocl' ] # why", "[ 'ocl', \"dep:clcheck\", \"dep:clcheck-build\" ] # why"),
        (
            "[\n\t'ocl', # why\n]",
            "[\n\t'ocl', # why\n\t\"dep:clcheck\",\n\t\"dep:clcheck-build\",\n]",
        ),
        (
            "[\n  'ocl' # why\n]",
            "[\n  'ocl', # why\n  \"dep:clcheck\",\n  \"dep:clcheck-build\",\n]",
        ),
    ] {
        let sandbox = Sandbox::new();
        let manifest = format!(
            "[features]\ngpu = {before}\n[dependencies]\nocl = {{ version = '0.19', optional = true }}\n"
        );
        sandbox.package("tidy", &manifest, "").run(&["init"]).exits(0);
        let written = sandbox.read("Cargo.toml");
        assert!(written.contains(&format!("gpu = {after}\n")), "{written}");
    }
}
