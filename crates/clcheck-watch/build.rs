//! Compiles the layer, for the library to embed: `cargo install` delivers only executables.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=layer");
    println!("cargo::rerun-if-changed=src/protocol");
    let variable = |name| env::var(name).unwrap_or_default();
    let layer = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("layer.so");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        std::fs::write(&layer, []).expect("OUT_DIR can be written to");
        return;
    }

    let mut rustc = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC"));
    rustc.args(["layer/lib.rs", "--crate-name=clcheck_layer", "--crate-type=cdylib"]);
    rustc.args(["--edition=2024", "--cap-lints=allow", "--target", &variable("TARGET")]);
    rustc.args(["-Copt-level=2", "-Cstrip=debuginfo"]);
    // A driver's threads may still call the layer after a loader has closed it.
    rustc.arg("-Clink-arg=-Wl,-z,nodelete");
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        let mut option = OsString::from("-Clinker=");
        option.push(linker);
        rustc.arg(option);
    }
    let status = rustc.arg("-o").arg(&layer).status().expect("rustc can be started");
    assert!(status.success(), "the layer could not be compiled");
}
