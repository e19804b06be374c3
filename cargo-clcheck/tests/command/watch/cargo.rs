//! What a build script saw in one run never reaches another.

use crate::sandbox::{Ran, Sandbox};

/// Gives the device's name. It is in the build script and in the package.
const DEVICE_NAME: &str = r#"
#[link(name = "OpenCL")]
unsafe extern "C" {
    fn clGetPlatformIDs(room: u32, out: &mut usize, count: usize) -> i32;
    fn clGetDeviceIDs(of: usize, kind: u64, room: u32, out: &mut usize, count: usize) -> i32;
    fn clGetDeviceInfo(of: usize, what: u32, room: usize, out: *mut u8, size: &mut usize) -> i32;
}
fn device_name(kind: u64) -> String {
    let (mut platform, mut device, mut name, mut size) = (0, 0, [0; 256], 1);
    unsafe {
        clGetPlatformIDs(1, &mut platform, 0);
        assert_eq!(clGetDeviceIDs(platform, kind, 1, &mut device, 0), 0);
        clGetDeviceInfo(device, 0x102B, 256, name.as_mut_ptr(), &mut size);
    }
    String::from_utf8_lossy(&name[..size - 1]).into()
}"#;

/// A package whose build script keeps the name of a device of this type, and whose executable and
/// test fail if the device is now another.
fn package(kind: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let script = format!(
        r#"fn main() {{
            println!("cargo::rerun-if-changed=build.rs");
            println!("cargo::rustc-env=BUILT_FOR={{}}", device_name({kind}));
        }}"#
    );
    let main = r#"#[cfg_attr(test, test)]
        fn main() {
            assert_eq!(env!("BUILT_FOR"), device_name(0xFFFF_FFFF));
            assert!(std::process::Command::new("./builds").status().unwrap().success());
        }"#;
    sandbox
        .write("Cargo.toml", "[package]\nname = \"stale\"\nedition = \"2024\"\n")
        .write("build.rs", script + DEVICE_NAME)
        .write("src/main.rs", main.to_owned() + DEVICE_NAME)
        .c_application("builds", r#"int main() { start(); build("kernel void k() {}", ""); }"#);
    let target = sandbox.path("target");
    sandbox.env("CARGO_TARGET_DIR", target.to_str().unwrap())
}

#[test]
fn runs_that_see_other_devices_share_no_build() {
    let sandbox = package("0xFFFF_FFFF");
    sandbox.run(&["test", "--as", "apple-m4-pro"]).exits(0);
    sandbox.cargo(&["test"]).exits(0);
    sandbox.run(&["test", "--sanitize"]).exits(0);
    sandbox.run(&["exec", "--as", "nvidia-h200", "--", "cargo", "test"]).exits(0);
    let again = sandbox.run(&["test", "--as", "apple-m4-pro"]).exits(0);
    assert!(!again.stderr.contains("Compiling"), "{again:?}");
}

#[test]
fn a_named_target_folder_is_not_shared_either() {
    let sandbox = package("0xFFFF_FFFF");
    sandbox.run(&["test", "--as", "apple-m4-pro", "--", "--target-dir", "out"]).exits(0);
    sandbox.run(&["test", "--as", "nvidia-h200", "--", "--target-dir=out"]).exits(0);
    assert!(!sandbox.path("out/debug").exists());
    sandbox.cargo(&["test", "--target-dir", "out"]).exits(0);
}

#[test]
fn a_script_finds_its_executable_in_the_usual_place() {
    let sandbox = package("0xFFFF_FFFF");
    let script = ["-c", r#"cargo build && "$CARGO_TARGET_DIR/debug/stale""#];
    let plain = || Ran::from(sandbox.program("sh").args(script).output().unwrap()).exits(0);
    plain();
    sandbox.run(&[&["exec", "--as", "apple-m4-pro", "--", "sh"], &script[..]].concat()).exits(0);
    plain();
}

#[test]
fn a_build_script_that_needs_a_gpu_builds_as_one() {
    package("4").run(&["test", "--as", "apple-m4-pro"]).exits(0).says("1 passed");
}
