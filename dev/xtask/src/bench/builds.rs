//! What clcheck adds to a user's `cargo build`.

use std::path::Path;

use tempfile::TempDir;

use super::measure::{Goal, cargo, guarded_source, medians, row, wall_seconds};
use crate::{Result, repository, run};

/// A package outside the repository, with its dependencies downloaded and built once.
fn package(dependencies: &str, files: &[(&str, &str)]) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    std::fs::create_dir(folder.path().join("src"))?;
    std::fs::write(
        folder.path().join("Cargo.toml"),
        format!("[package]\nname = \"user\"\nedition = \"2024\"\n{dependencies}"),
    )?;
    std::fs::copy(repository().join("Cargo.lock"), folder.path().join("Cargo.lock"))?;
    for (path, text) in files {
        std::fs::write(folder.path().join(path), text)?;
    }
    let output = run(cargo(folder.path()).arg("build"))?;
    // A kernel that the helper skips or gives up on would be timed with less work done.
    let messages = String::from_utf8_lossy(&output.stderr);
    if messages.contains("warning: user@") {
        return Err(format!("the build helper objects to the kernel:\n{messages}").into());
    }
    Ok(folder)
}

fn with_clcheck(kernel: &str) -> Result<TempDir> {
    let (library, helper) = (repository().join("clcheck"), repository().join("clcheck-build"));
    let dependencies = format!(
        "[dependencies]\nclcheck = {{ path = {library:?} }}\n[build-dependencies]\nclcheck-build = {{ path = {helper:?} }}"
    );
    let main = r#"
        const K: clcheck::KernelSource = clcheck::cl_kernel! {
            source: include_str!("k.cl"),
            variants: {
                double: { options: "-DUSE_DOUBLE", requires: [cl_khr_fp64] },
                float: {},
            },
        };
        fn main() { println!("{}", K.source()); }
    "#;
    package(
        &dependencies,
        &[
            ("src/main.rs", main),
            ("src/k.cl", kernel),
            ("build.rs", "fn main() { clcheck_build::record(); }"),
        ],
    )
}

fn build(folder: &Path) -> Result<f64> {
    wall_seconds(cargo(folder).args(["build", "--offline"]))
}

pub fn cold() -> Result {
    let ours = with_clcheck(&guarded_source(100))?;
    let main =
        "#[derive(serde::Serialize, serde::Deserialize)]\npub struct S { a: u8 }\nfn main() {}";
    let serde = package(
        "[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }",
        &[("src/main.rs", main)],
    )?;
    let from_nothing = |folder: &Path| {
        std::fs::remove_dir_all(folder.join("target"))?;
        build(folder)
    };
    let times = medians(3, [&|| from_nothing(ours.path()), &|| from_nothing(serde.path())])?;
    row(
        "Cold debug build with the macro and the helper, against serde's derive",
        "s",
        times,
        Goal::AtMost(2.5),
    );
    Ok(())
}

pub fn rebuild() -> Result {
    let kernel = guarded_source(5000);
    let ours = with_clcheck(&kernel)?;
    let main = "const K: &str = include_str!(\"k.cl\");\nfn main() { println!(\"{K}\"); }";
    let plain = package("", &[("src/main.rs", main), ("src/k.cl", &kernel)])?;
    let after_edit = |folder: &Path| {
        std::fs::write(
            folder.join("src/k.cl"),
            format!("{kernel}constant uint EDIT = {}u;\n", fastrand::u32(..)),
        )?;
        build(folder)
    };
    let times = medians(21, [&|| after_edit(ours.path()), &|| after_edit(plain.path())])?;
    row(
        "Rebuild after editing a kernel of 5,000 lines with guards and two variants, against `include_str!`",
        "s",
        times,
        Goal::AtMost(2.0),
    );
    Ok(())
}
