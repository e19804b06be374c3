//! Typed calls while a kernel is being edited.

use crate::sandbox::Sandbox;
use crate::workspaces::dependencies;

const LIBRARY: &str = r#"
pub const K: clcheck::KernelSource = clcheck::cl_kernel! {
    source: include_str!("k.cl"),
    instances: { a: { options: "-D T=int" }, b: { options: "-D T=short" } },
};
pub mod kernels { clcheck::bindings!(); }
use clcheck::typed::Named;
use kernels::k::{Cfg, Form, Pair};
pub fn cfg(gain: f32, bias: f32) -> Cfg { Named::<Cfg> { gain, bias, mode: 0 }.into() }
pub fn pair<F: Form>(value: F::T) -> Pair<F> { Named::<Pair<F>> { tag: 1, value }.into() }
#[test]
fn fields_go_by_name() { assert_eq!((cfg(1.0, 2.0).gain, cfg(1.0, 2.0).bias), (1.0, 2.0)); }
"#;

#[test]
fn a_typo_in_a_body_is_one_error_and_a_changed_struct_never_passes_silently() {
    let sandbox = Sandbox::new();
    sandbox.package("typo", &dependencies(), LIBRARY);
    sandbox.write("build.rs", "fn main() { clcheck_build::Recorder::new().bindings().record(); }");
    let edit = |fields: &str, member: &str| {
        sandbox.write("src/k.cl", format!(
            "typedef struct {{ {fields} char mode; }} Cfg; typedef struct {{ char tag; T value; }} Pair;\n\
             kernel void k(global float *v, Cfg cfg) {{ v[0] = v[0] * cfg.gain + cfg.{member}; }}\n"
        ))
    };
    edit("float gain; float bias;", "bais");
    assert_eq!(
        sandbox.json(&["--no-devices"]).exits(1).findings(),
        ["error[invalid-code] src/k.cl:2:72"]
    );
    let for_editor = sandbox.run(&["--no-devices", "--format", "cargo-json"]);
    assert_eq!(for_editor.stdout.matches("\"compiler-message\"").count(), 1, "{for_editor:?}");
    assert_eq!(sandbox.cargo(&["check"]).exits(0).stderr.matches("bais").count(), 1);

    edit("float bias; float gain;", "bias").cargo(&["test", "--lib"]).exits(0).says("1 passed");
    edit("float gain; float bias; int added;", "bias")
        .cargo(&["check"])
        .exits(101)
        .says("missing field `added`");
}
