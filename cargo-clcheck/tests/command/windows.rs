//! What only Windows has. `scripts/test-windows` runs these under Wine.

use std::process::Stdio;

use crate::faults::eventually;
use crate::sandbox::{FAKE_DRIVER, Sandbox};
use crate::{DOUBLE, PLAIN};

const TYPO: &str = "// é\r\n#define A \\\r\n 1\r\nconstant int a = __absent;\r\n";

#[test]
fn every_spelling_of_a_path_finds_the_header_and_is_shown_plainly() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    sandbox
        .write("my dir/ké.cl", "#include \"..\\inc\\a.h\"\r\nkernel void k() {}\r\n")
        .write("inc/a.h", "#pragma once\r\n#include \"../INC/A.H\"\r\n#include <sub/b.h>\r\n")
        .write("more 日本/sub/b.h", TYPO);
    let verbatim = |path| sandbox.path(path).canonicalize().unwrap().display().to_string();
    let absolute = |path| verbatim(path).replace(r"\\?\", "");
    let header = absolute("more 日本/sub/b.h");
    for (file, folder, shown) in [
        (r"my dir\ké.cl".into(), r".\more 日本".into(), r"more 日本\sub\b.h"),
        (absolute("my dir/ké.cl"), absolute("more 日本").replace('\\', "/"), &header),
        (verbatim("my dir/ké.cl"), verbatim("more 日本"), &header),
    ] {
        let arguments = [&file, "--options", &format!("-I \"{folder}\"")];
        let ran = sandbox.json(&arguments).exits(1);
        assert_eq!(ran.findings(), [format!("error[build-failed] {shown}:4:18")]);
        assert_eq!(ran.verdicts(), ["failed failed"]);
        let human = sandbox.run(&arguments).exits(1);
        assert!(!human.stdout.contains(r"\\?\"), "{human:?}");
    }
}

#[test]
fn a_package_has_the_same_places_however_its_manifest_is_named() {
    let sandbox = Sandbox::new();
    let library = "const K: K = cl_kernel! { source: include_str!(r\"cl\\k.cl\") };\r\n";
    sandbox.package("spelled", "", library).write("src/cl/k.cl", DOUBLE);
    let verbatim = sandbox.path("Cargo.toml").canonicalize().unwrap();
    for manifest in [r".\Cargo.toml", verbatim.to_str().unwrap()] {
        let arguments = ["--manifest-path", manifest];
        assert_eq!(
            sandbox.json(&arguments).exits(1).findings(),
            ["error[undeclared-requirement] src/cl/k.cl:1:22"]
        );
        let human = sandbox.run(&arguments).exits(1);
        assert!(!(human.stdout + &human.stderr).contains(r"\\?\"));
    }
}

#[test]
fn a_file_outside_the_project_keeps_its_drive_in_sarif() {
    let (sandbox, outside) = (Sandbox::new(), Sandbox::new());
    let file = outside.write("k.cl", "kernel void k() { absent; }").path("k.cl");
    sandbox.run(&[file.to_str().unwrap(), "--format", "sarif"]).exits(1).says("\"file:///C:/");
}

#[test]
fn a_watched_run_is_refused_before_anything_runs() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.package("unwatched", "", "compile_error!();");
    for arguments in [&["test"][..], &["exec", "--", "cmd", "/c", "mkdir", "ran"]] {
        sandbox.run(arguments).exits(2).says("cannot be watched here").says("on Linux");
    }
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_real_crash_costs_only_its_own_result() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    sandbox
        .write("long.cl", "kernel void k(global ulong *v) { v[0] &= 1ULL; }")
        .write("plain.cl", PLAIN);
    let ran = sandbox.json(&["long.cl", "plain.cl"]).exits(1);
    assert_eq!(ran.verdicts(), ["built failed", "built built"]);
    assert!(ran.findings().contains(&"error[driver-crash] long.cl:1:42".into()));
}

#[test]
fn a_driver_that_fails_while_loading_is_reported() {
    for (fault, code) in [("crash", "driver-crash"), ("hang", "driver-timeout")] {
        let sandbox = Sandbox::with_fake_driver(&format!("{fault}-loading"));
        let ran =
            sandbox.write("k.cl", PLAIN).json(&["k.cl", "--timeout", "2", "--require-device"]);
        assert!(ran.exits(2).findings().contains(&format!("warning[{code}]")), "{fault}");
    }
}

#[test]
fn a_crash_is_named() {
    for (fault, words) in [("stray", "crashed (access violation)"), ("crash", "aborted")] {
        let sandbox = Sandbox::with_fake_driver("");
        sandbox.write("k.cl", format!("// {fault}-building\n{PLAIN}"));
        sandbox.run(&["k.cl", "--device", "sound"]).exits(1).says(words);
    }
}

/// The compiler here is a second clcheck, whose driver hangs too and says which process it is in.
#[test]
fn neither_a_worker_nor_its_compiler_outlives_a_killed_parent() {
    let (sandbox, program) = (Sandbox::new(), env!("CARGO_BIN_EXE_cargo-clcheck"));
    sandbox
        .write("k.cl", format!("// spawn-building hang-building\n{PLAIN}"))
        .write("compiler.cl", format!("// hang-building\n{PLAIN}"))
        .write(
            "compiler.cmd",
            "set CLCHECK_WORKER=\r\nset FAKE_PID_FILE=compiler.pid\r\n%1 compiler.cl --device sound",
        );
    let mut parent = sandbox
        .command(&["k.cl", "--device", "sound"])
        .env("OPENCL_DYLIB_PATH", &*FAKE_DRIVER)
        .env("FAKE_COMPILER", format!("cmd\n/c\ncompiler.cmd\n{program}"))
        .env("FAKE_PID_FILE", "worker.pid")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let ids = ["worker.pid", "compiler.pid"]
        .map(|file| eventually(|| std::fs::read_to_string(sandbox.path(file)).ok()?.parse().ok()));
    let running = || {
        let list = sandbox.program("wmic").args(["process", "get", "processid"]).output().unwrap();
        let list = String::from_utf8_lossy(&list.stdout).replace('\0', "");
        ids.map(|id: u32| list.split_whitespace().any(|word| word == id.to_string()))
    };
    assert_eq!(running(), [true; 2]);
    parent.kill().unwrap();
    parent.wait().unwrap();
    eventually(|| (running() == [false; 2]).then_some(()));
}
