//! The Rust code of `docs/typed.md` is one crate, which needs a build script and so is no doctest.

use crate::{BUILD_SCRIPT, check, turn};

const MANUAL: &str = include_str!("../../../../docs/typed.md");

/// What the page takes from a crate of raw OpenCL bindings.
const RAW_BINDINGS: &str = r#"
#![allow(dead_code, non_camel_case_types)]
use std::ffi::c_void;
type cl_kernel = *mut c_void;
type cl_mem = *mut c_void;
unsafe extern "system" {
    fn clSetKernelArg(kernel: cl_kernel, index: u32, size: usize, value: *const c_void) -> i32;
    fn clSetKernelArgSVMPointer(kernel: cl_kernel, index: u32, address: *const c_void) -> i32;
}
"#;

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = MANUAL.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(language)?.split_once('\n')?.1)).collect()
}

fn library() -> String {
    RAW_BINDINGS.to_owned() + &blocks("rust")[1..].concat()
}

#[test]
fn its_code_compiles_without_a_warning() {
    assert!(BUILD_SCRIPT.ends_with(blocks("rust")[0]), "the first block is the build script");
    let _turn = turn();
    assert_eq!(check(&library(), ""), (true, String::new()));
}

#[test]
fn its_layout_error_is_real() {
    let [shown] = blocks("text")[..] else { panic!("the page shows one error") };
    let _turn = turn();
    let (passed, output) = check(&library().replace("[f32; 4]", "[f32; 3]"), "");
    assert!(!passed && output.contains(&shown.trim().replace('\n', " ")), "{output}");
}
