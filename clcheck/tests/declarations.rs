//! What `cl_kernel!` expands to, and what it refuses.

use clcheck::{KernelSource, cl_kernel};

/// The macro must make of an expression what the compiler makes of it.
macro_rules! assert_same_as_rust {
    ($($source:expr),+) => { $(assert_eq!(cl_kernel! { source: $source }.source(), $source);)+ };
}

#[test]
fn every_literal_form_has_its_rust_value() {
    assert_same_as_rust!(
        "",
        "a\n\t\\ \" \' \x41 \u{1F600} é \0",
        "joined \
         lines",
        r"raw \n",
        r##"raw "# inside"##,
        concat!("#define N ", 0x1_0u8, ' ', -1.50f32, ' ', true, '\n', concat!(r"\",),),
        std::concat!(core::env!("CARGO_PKG_NAME"), ::std::include_str!("kernels/include/gain.h")),
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels/include/gain.h"))
    );
}

const SCALE: KernelSource = cl_kernel! {
    std: "CL1.2",
    options: "-D A=1",
    include_dirs: ["tests/kernels/include"],
    source: include_str!("kernels/scale.cl"),
    sample_options: "-D ONLY_IN_CHECKS",
    instances: { small: { options: "-D N=1" }, "x-large": {} },
    variants: {
        double: { std: "CL3.0", options: "-D REAL=double", requires: [cl_khr_fp64 | "cl_khr_brand_new"] },
        single: { options: "-D REAL=float" },
    },
};

#[test]
fn a_file_loses_its_mark_and_gains_its_headers() {
    const SOURCE: &str = SCALE.source();
    assert_eq!(
        SOURCE,
        "#define GAIN 2\n\r\nkernel void scale(global REAL *v) { v[0] *= GAIN; }\r\n"
    );
}

#[test]
fn cases_add_to_the_options_and_may_replace_the_language() {
    const DOUBLE: &str = SCALE.variant("double").unwrap().options();
    assert_eq!(
        (SCALE.options(), DOUBLE),
        ("-cl-std=CL1.2 -D A=1", "-D A=1 -cl-std=CL3.0 -D REAL=double")
    );
    assert_eq!(
        SCALE.instance("small").unwrap().variant("single").unwrap().options(),
        "-cl-std=CL1.2 -D A=1 -D N=1 -D REAL=float"
    );
    assert_eq!(
        SCALE.instances().iter().map(|instance| instance.name().unwrap()).collect::<Vec<_>>(),
        ["small", "x-large"]
    );
    assert_eq!((SCALE.variants().len(), SCALE.variant("half")), (2, None));
    assert_eq!(
        cl_kernel! { std: "CL2.0", options: "-cl-std=CL2.0", source: "" }.options(),
        "-cl-std=CL2.0"
    );
}

#[test]
fn mistakes_are_compile_errors_on_their_token() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
