//! Compiles the layer, for the library to embed: `cargo install` delivers only executables.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=layer");
    println!("cargo::rerun-if-changed=src/protocol");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let write = |name, text| std::fs::write(out.join(name), text).expect("OUT_DIR is writable");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        return write("layer.so", "");
    }

    // A package cannot read another package's files, so that crate hands over its own source.
    for (name, text) in clcheck_opencl::SOURCE_FILES {
        write(name, text);
    }
    compile(&out, "clcheck_opencl", "libclcheck_opencl.rlib", |rustc| {
        rustc.arg(out.join("lib.rs")).arg("--crate-type=rlib")
    });
    compile(&out, "clcheck_layer", "layer.so", |rustc| {
        rustc.args(["layer/lib.rs", "--crate-type=cdylib", "--extern=clcheck_opencl", "-L"]);
        // A driver's threads may still call the layer after a loader has closed it.
        rustc.arg(&out).arg("-Clink-arg=-Wl,-z,nodelete")
    });
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn compile(out: &Path, name: &str, file: &str, add: impl FnOnce(&mut Command) -> &mut Command) {
    let mut rustc = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC"));
    rustc.args(["--crate-name", name, "--edition=2024", "--cap-lints=allow"]);
    rustc.args(["--target", &variable("TARGET"), "-Cstrip=debuginfo"]);
    rustc.arg(format!("-Copt-level={}", variable("OPT_LEVEL")));
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg(OsString::from_iter(["-Clinker=".into(), linker]));
    }
    let status = add(&mut rustc).arg("-o").arg(out.join(file)).status();
    assert!(status.expect("rustc can be started").success(), "{name} could not be compiled");
}
