//! What `cargo check` says about each mistake in a typed call.

mod manual;
mod safe_code;

use std::fs;
use std::path::Path;
use std::process::Command;

use rustix::fs::{FlockOperation, flock};

const APPLICATION: &str = include_str!("application.rs");
const BUILD_SCRIPT: &str = include_str!("../../build.rs");
const KERNEL: &str = include_str!("shade.cl");

/// All the tests share one package, so that its dependencies are checked once. The lock is a file,
/// because nextest gives each test a process.
fn turn() -> fs::File {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("typed-mistakes.lock");
    let lock = fs::File::create(path).unwrap();
    flock(&lock, FlockOperation::LockExclusive).unwrap();
    lock
}

/// Whether the package compiles with these two files, and what cargo says. Only changes are written.
fn check(application: &str, kernel: &str) -> (bool, String) {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let package = scratch.join("typed-mistakes");
    let write = |name: &str, text: &str| {
        if fs::read_to_string(package.join(name)).ok().as_deref() != Some(text) {
            fs::write(package.join(name), text).unwrap();
        }
    };
    let (library, helper) = (repository.join("clcheck"), repository.join("clcheck-build"));
    let manifest = format!(
        r#"package = {{ name = "typed-mistakes", edition = "2024" }}
        [workspace]
        [dependencies]
        clcheck = {{ path = {library:?}, features = ["check", "ocl", "opencl3"] }}
        ocl = "0.19"
        opencl3 = "0.12"
        [build-dependencies]
        clcheck-build = {{ path = {helper:?} }}"#
    );
    fs::create_dir_all(package.join("src")).unwrap();
    fs::copy(repository.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    write("Cargo.toml", &manifest);
    write("build.rs", BUILD_SCRIPT);
    write("src/lib.rs", application);
    write("src/shade.cl", kernel);

    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--quiet", "--color=never", "--message-format=short"])
        // The command's tests build the helper and the macro in this folder, with these settings.
        .env("CARGO_TARGET_DIR", scratch.join("packages"))
        .envs([("CARGO_PROFILE_DEV_DEBUG", "0"), ("CARGO_INCREMENTAL", "0")])
        .current_dir(&package)
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

/// Checks the right package, edits one file, and returns the next check's errors without places.
fn errors_after(old: &str, new: &str) -> String {
    let _turn = turn();
    assert_eq!(check(APPLICATION, KERNEL), (true, String::new()));
    assert_eq!(APPLICATION.matches(old).count() + KERNEL.matches(old).count(), 1, "{old}");
    let (passed, output) = check(&APPLICATION.replace(old, new), &KERNEL.replace(old, new));
    assert!(!passed, "the mistake compiles");
    let errors = output.lines().filter_map(|line| Some(line.split_once(": error")?.1));
    errors.collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_refused(old: &str, new: &str, words: &[&str]) {
    let errors = errors_after(old, new);
    let first = errors.lines().next().unwrap_or_default();
    assert!(words.iter().all(|words| first.contains(words)), "{errors}");
}

#[test]
fn a_wrong_element_type() {
    let words = ["the kernel takes a buffer of `f32` here, not `ocl::Buffer<i32>`"];
    assert_refused("ocl::Buffer<f32>", "ocl::Buffer<i32>", &words);
}

#[test]
fn a_float_buffer_for_the_double_variant() {
    let words = ["type mismatch resolving `<Double as Form>::Real == f32`"];
    assert_refused("memory::Buffer<f64>", "memory::Buffer<f32>", &words);
}

#[test]
fn a_scalar_for_a_buffer() {
    let words = ["the kernel takes a buffer of `f32` here, not `u64`"];
    assert_refused("out: &out", "out: &4u64", &words);
}

#[test]
fn a_float_for_an_integer() {
    assert_refused("stride: 4", "stride: 4.0", &["expected `u64`, found floating-point number"]);
}

#[test]
fn a_missing_argument() {
    assert_refused("stride: 4, ", "", &["missing field `stride`"]);
}

#[test]
fn an_extra_argument() {
    assert_refused("stride: 4", "stride: 4, gain: 2", &["has no field named `gain`"]);
}

#[test]
fn a_misspelt_argument() {
    assert_refused("stride: 4", "strides: 4", &["has no field named `strides`"]);
}

#[test]
fn a_renamed_kernel() {
    assert_refused("void shade", "void tint", &["unresolved import `kernels::shade::Shade`"]);
}

#[test]
fn a_parameter_added_to_the_kernel() {
    let parameters = "global const float *palette, ulong stride";
    assert_refused("ulong stride", parameters, &["missing field `palette`"]);
}

#[test]
fn the_wrong_variant() {
    let words = ["does not hold the arguments of a kernel of `", "Single>`", "Double`"];
    assert_refused("build::<Single>", "build::<Double>", &words);
}

#[test]
fn a_dropped_buffer() {
    let words = ["cannot move out of `out` because it is borrowed"];
    assert_refused("unsafe { kernel", "drop(out); unsafe { kernel", &words);
}

#[test]
fn an_own_struct_that_was_never_compared() {
    let words = ["`MyBody` is not known to have the layout of"];
    assert_refused(
        "clcheck::assert_layout!(MyBody, Body { at, speed, kinds });",
        "use Body as _;",
        &words,
    );
}

#[test]
fn an_own_struct_of_another_layout() {
    assert_refused("at: [f32; 4]", "at: [f32; 3]", &["`speed`", "12", "16"]);
}

#[test]
fn an_own_struct_with_a_float_for_an_enum() {
    assert_refused("kinds: [u32; 4]", "kinds: [f32; 4]", &["`kinds`", "f32", "enum"]);
}
