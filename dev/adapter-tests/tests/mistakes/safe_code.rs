//! What a crate with `forbid(unsafe_code)` can and cannot write.

use crate::{KERNEL, check, turn};

const LIBRARY: &str = r#"
#![forbid(unsafe_code)]
#![allow(dead_code, unused_imports)]
use clcheck::typed::*;
const SHADE: clcheck::KernelSource =
    clcheck::cl_kernel! { source: include_str!("shade.cl"), options: "-D REAL=float" };
clcheck::bindings!();
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
struct Own { at: [f32; 4], speed: [f32; 4], kinds: [u32; 4] }
clcheck::assert_layout!(Own, shade::Body { at, speed, kinds });
"#;

#[test]
fn bindings_and_layout_assertions_compile() {
    let _turn = turn();
    assert_eq!(check(LIBRARY, KERNEL), (true, String::new()));
}

#[test]
fn nothing_that_a_driver_trusts_can_be_claimed() {
    let arguments = r#"impl Arguments<shade::Only> for Own {
        const KERNEL: &str = "shade";
        const COUNT: u32 = 4;
        fn visit<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> { sink.value(0, &8u64) }
    }"#;
    let needs_unsafe = "requires an `unsafe impl`";
    let _turn = turn();
    for (claim, words) in [
        (arguments, needs_unsafe),
        ("impl Buffer<shade::Body> for ::ocl::Buffer<u8> {}", needs_unsafe),
        ("impl Fields for Own { const NAMES: &[&str] = &[]; }", needs_unsafe),
        ("clcheck::__plain!(impl[] Own);", "could not find `__plain`"),
        ("clcheck::__ocl_element!(impl[] Own);", "could not find `__ocl_element`"),
        ("__unsafe_impl! { impl Plain => Own => {} }", "no rules expected"),
        ("impl shade::sealed::Sealed for Own {}", "is private"),
    ] {
        let (passed, output) = check(&format!("{LIBRARY}{claim}"), KERNEL);
        assert!(!passed && output.contains(words), "{claim}: {output}");
    }
}
