//! Settings, variables and flags, and which wins.

use crate::sandbox::{NOTHING, Ran, Sandbox};

const LIBRARY: &str = "const K: K = cl_kernel! { requires: [cl_khr_fp64], source: \"kernel void k(global double *v) {}\" };";

fn with_settings(sandbox: Sandbox, workspace: &str, package: &str, library: &str) -> Sandbox {
    sandbox.write("Cargo.toml", format!("[workspace]\nresolver = \"2\"\nmembers = [\"member\"]\n[workspace.metadata.clcheck]\n{workspace}"));
    sandbox
        .write(
            "member/Cargo.toml",
            format!("[package]\nname = \"member\"\n[package.metadata.clcheck]\n{package}"),
        )
        .write("member/src/lib.rs", library);
    sandbox
}

fn target_ids(ran: &Ran) -> Vec<String> {
    ran.list("targets").iter().map(|target| target["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn flags_beat_the_environment_then_the_package_then_the_workspace() {
    let workspace = "against = [\"nvidia-h200\"]";
    assert_eq!(
        target_ids(&with_settings(Sandbox::new(), workspace, "", LIBRARY).json(&[])),
        ["nvidia-h200"]
    );
    let sandbox = with_settings(
        Sandbox::new(),
        workspace,
        "against = [\"mine.toml\"]\nrequire-device = true",
        LIBRARY,
    );
    sandbox.write(
        "member/mine.toml",
        "format = 1\nname = \"mine\"\nversion = \"1.2\"\nextensions = [\"cl_khr_fp64\"]",
    );
    assert_eq!(target_ids(&sandbox.json(&[]).exits(2)), ["mine"]);
    let sandbox =
        sandbox.env("CLCHECK_AGAINST", "pocl-3.1, intel-hd-630").env("CLCHECK_REQUIRE_DEVICE", "0");
    assert_eq!(target_ids(&sandbox.json(&[]).exits(0)), ["pocl-3.1", "intel-hd-630"]);
    assert_eq!(target_ids(&sandbox.json(&["--against", "mali-g610"]).exits(1)), ["mali-g610"]);
}

#[test]
fn the_environment_selects_devices() {
    let sandbox = || {
        with_settings(
            Sandbox::with_drivers(&["pocl", "rusticl"]),
            "devices = [\"pocl\"]",
            "",
            LIBRARY,
        )
    };
    assert_eq!(sandbox().json(&[]).verdicts(), ["built"]);
    assert_eq!(sandbox().env("CLCHECK_DEVICE", "LLVMpipe").json(&[]).verdicts(), ["unsupported"]);
    assert_eq!(sandbox().env("CLCHECK_NO_DEVICES", "1").json(&[]).exits(0).verdicts(), [""]);
    sandbox().env("CLCHECK_NO_DEVICES", "maybe").run(&[]).exits(2).says("expected 1 or 0");
}

#[test]
fn a_mistake_is_an_error_at_its_place() {
    let mistakes = [
        ("require_device = true", "4:1", "did you mean `require-device`?"),
        ("require = \"al\"", "4:11", "did you mean `all`?"),
        ("timeout = -1", "4:11", "above 0"),
        ("against = [\"aple\"]", "4:12", "did you mean `apple`?"),
        ("against = 3", "4:11", "expected a string"),
        ("lints = { double-litteral = \"allow\" }", "4:11", "did you mean `double-literal`?"),
        ("overrides.x.limits.local_memroy = 1", "4:20", "did you mean `local_memory`?"),
    ];
    for (setting, place, advice) in mistakes {
        with_settings(Sandbox::new(), "", setting, LIBRARY)
            .run(&[])
            .exits(2)
            .says(&format!("member/Cargo.toml:{place}"))
            .says(advice);
    }
}

#[test]
fn overrides_correct_a_driver_that_misreports() {
    let sandbox = with_settings(
        Sandbox::with_drivers(&["pocl"]),
        "overrides.pocl = { remove = [\"__opencl_c_fp64\"] }",
        "",
        LIBRARY,
    );
    assert_eq!(sandbox.json(&[]).exits(1).verdicts(), ["unsupported"]);
    let library = "const K: K = cl_kernel! { requires: [cl_khr_fp64], source: \"kernel void k() { local double t[5000]; t[0] = 1; }\" };";
    let package = "against = \"apple-m4-pro\"\noverrides.m4 = { add = [\"cl_khr_fp64\"], limits = { local_memory = 40_000 } }";
    assert_eq!(
        with_settings(Sandbox::new(), "", package, library).json(&[]).exits(0).verdicts(),
        ["predicted"]
    );
}

#[test]
fn levels_come_from_allow_and_the_settings() {
    let check = |lints: &str, allow: &str, body: &str| {
        let library = format!(
            "const K: K = cl_kernel! {{ allow: [{allow}], source: \"kernel void k(global float *v) {{ {body} }}\" }};"
        );
        with_settings(
            Sandbox::new(),
            "against = [\"apple-m4-pro\"]",
            &format!("lints = {{ {lints} }}"),
            &library,
        )
        .json(&[])
    };
    check("double-literal = \"deny\"", "", "*v *= 0.5;").exits(1);
    assert_eq!(
        check("double-literal = \"deny\"", "double_literal", "*v *= 0.5;").exits(0).findings(),
        NOTHING
    );
    check("", "", "magic();").exits(1);
    check("", "", "__magic();").exits(2);
    assert_eq!(check("not-analysed = \"allow\"", "", "magic();").exits(0).verdicts(), ["unknown"]);
    let promise = check(
        "missing-capability = \"allow\"",
        "undeclared_requirement, missing_capability",
        "double d;",
    )
    .exits(1);
    assert_eq!(promise.list("findings")[0]["code"], "missing-capability");
}
