//! A watched run names each setting, variable and flag that it leaves aside.

use crate::sandbox::{Ran, Sandbox};

fn application() -> Sandbox {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", r#"int main() { start(); build("kernel void k() {}", ""); }"#);
    sandbox
}

fn watch(sandbox: &Sandbox, flags: &[&str]) -> Ran {
    sandbox.run(&[&["exec", "--format", "json"], flags, &["--", "./app"]].concat()).exits(0)
}

#[test]
fn settings_without_effect_are_named() {
    let sandbox = application();
    let with = |settings: &str| {
        sandbox.package("ignoring", &format!("[package.metadata.clcheck]\n{settings}"), "")
    };
    let quiet = watch(with("lints = { plain-inline = 'allow' }"), &["--timeout", "300"]);
    assert!(quiet.list("notices").is_empty(), "{quiet:?}");
    watch(with("against = ['apple']\ndevices = ['gpu']\nrequire = 'all'\ntimeout = 100"), &[])
        .says("`against` has no effect on a watched run, which takes its profiles from `--as`")
        .says("`devices` and `require` have no effect")
        .says("`timeout` has no effect");
    watch(with("overrides.nvidia.add = ['cl_khr_fp16']"), &[])
        .says("`overrides.nvidia` has no effect");
    watch(with("no-devices = true"), &[]).says("`no-devices` has no effect");
    watch(with("[broken"), &[]).says("the settings in Cargo.toml do not apply");
}

#[test]
fn variables_and_flags_without_effect_are_named() {
    let sandbox = application().env("CLCHECK_AGAINST", "apple").env("CLCHECK_DEVICE", "gpu");
    watch(&sandbox, &["--all-features"])
        .says("`CLCHECK_AGAINST` has no effect")
        .says("`CLCHECK_DEVICE` has no effect")
        .says("`--all-features` has no effect");
}
