//! The host's mistakes, made through both bindings on real drivers.

use serde_json::Value;

use super::app::BINDINGS;
use crate::sandbox::{NOTHING, Ran, Sandbox, repository};

const AS_APPLE: &[&str] = &["--as", "apple-m4-pro"];

/// The text of the line that a finding or a label is on.
fn line_of(placed: &Value) -> String {
    let file = placed["file"].as_str().unwrap_or_else(|| panic!("no place in {placed}"));
    let text = std::fs::read_to_string(repository().join("dev/watched-app").join(file))
        .or_else(|_| std::fs::read_to_string(repository().join(file)))
        .unwrap();
    text.lines().nth(placed["line"].as_u64().unwrap() as usize - 1).unwrap().to_owned()
}

/// The only finding, which must be placed in the file of this binding.
#[track_caller]
fn only_finding(ran: &Ran, binding: &str, code: &str) -> Value {
    let mut findings = ran.list("findings");
    // A driver may crash on the mistake, which is reported too.
    findings.retain(|finding| !finding["message"].as_str().unwrap().contains("was ended by SIG"));
    let [finding] = &findings[..] else { panic!("{}{}", ran.stdout, ran.stderr) };
    assert_eq!(finding["code"], code, "{finding}");
    let file = finding["file"].as_str().unwrap_or_default();
    assert!(file.ends_with(&format!("src/with_{binding}.rs")), "{finding}");
    finding.clone()
}

/// Each scenario gives one error, whose message has these words, through each binding.
#[track_caller]
fn assert_errors(driver: &str, flags: &[&str], code: &str, scenarios: &[(&str, &str)]) {
    let sandbox = Sandbox::with_drivers(&[driver]);
    for binding in BINDINGS {
        for (scenario, words) in scenarios {
            let ran = sandbox.play(flags, binding, &[scenario]).exits(1);
            let finding = only_finding(&ran, binding, code);
            assert_eq!(finding["level"], "error", "{finding}");
            assert!(finding["message"].as_str().unwrap().contains(words), "{finding}");
        }
    }
}

#[test]
fn near_misses_give_no_finding() {
    let scenarios = [
        "ok-fill",
        "ok-shown-kernel",
        "ok-long",
        "ok-required-group",
        "ok-group",
        "ok-local-memory",
        "ok-constant-buffer",
        "ok-image",
    ];
    for (driver, flags) in [("rusticl", &[][..]), ("pocl", AS_APPLE)] {
        let sandbox = Sandbox::with_drivers(&[driver]);
        for binding in BINDINGS {
            assert_eq!(sandbox.play(flags, binding, &scenarios).exits(0).findings(), NOTHING);
        }
    }
}

#[test]
fn an_unknown_kernel_gets_the_nearest_name_or_its_guard() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    for binding in BINDINGS {
        let ran = sandbox.play(&[], binding, &["misspelt-kernel"]).exits(1);
        let finding = only_finding(&ran, binding, "unknown-kernel");
        assert_eq!(finding["help"], "did you mean `scale`?");
        assert!(line_of(&finding).contains("scenario.kernel"), "{finding}");

        let ran = sandbox.play(&[], binding, &["hidden-kernel"]).exits(1);
        let finding = only_finding(&ran, binding, "unknown-kernel");
        assert_eq!(line_of(&finding["labels"][0]), "#ifdef WITH_SHIFT");
    }
}

#[test]
fn arguments_that_do_not_suit_are_errors() {
    let scenarios = [
        ("extra-argument", "has no argument 2"),
        ("unset-argument", "without argument 1"),
        ("long-for-int", "is a value of 8 bytes, but `value` takes a value of 4 bytes"),
        ("buffer-for-local", "is a buffer, but `scratch` takes a positive size"),
        ("local-for-buffer", "with no value, but `out` takes a buffer"),
        // The driver crashes on this one.
        ("buffer-for-image", "is a buffer, but `picture` takes a 2D image"),
    ];
    assert_errors("rusticl", &[], "argument-mismatch", &scenarios);
}

/// cogciprocate/ocl#120. The drivers here crash on it, and a stand-in refuses it.
#[test]
fn a_scalar_for_a_buffer_marks_the_parameter() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    for binding in BINDINGS {
        for flags in [&[][..], &["--as", "apple-uhd-630"]] {
            let ran = sandbox.play(flags, binding, &["scalar-for-buffer"]).exits(1);
            let finding = only_finding(&ran, binding, "argument-mismatch");
            assert_eq!(finding["level"], "error");
            assert!(line_of(&finding["labels"][0]).ends_with("// <-- here"), "{finding}");
        }
    }
}

#[test]
fn a_buffer_for_a_long_warns_and_is_not_refused() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    for binding in BINDINGS {
        let ran = sandbox.play(AS_APPLE, binding, &["buffer-for-long"]).exits(0);
        assert_eq!(only_finding(&ran, binding, "argument-mismatch")["level"], "warning");
    }
}

#[test]
fn launches_with_unsuitable_sizes_are_errors() {
    let scenarios = [
        ("uneven-groups", "of 64, which do not divide its global size of 100"),
        ("other-group-than-required", "of 32, but requires 16 x 1 x 1"),
    ];
    assert_errors("rusticl", &[], "invalid-launch", &scenarios);
}

#[test]
fn another_devices_limits_are_enforced() {
    let scenarios = [
        ("large-group", "512 work-items in a work-group"),
        ("much-local-memory", "needs 32772 bytes of local memory"),
        ("wide-image", "a width of 16385"),
    ];
    assert_errors("rusticl", AS_APPLE, "limit-exceeded", &scenarios);
    let scenarios = [("large-constant-buffer", "constant buffer of 65540 bytes")];
    assert_errors("rusticl", &["--as", "apple-uhd-630"], "limit-exceeded", &scenarios);
}

#[test]
fn the_real_devices_limits_are_explained() {
    assert_errors("pocl", &[], "limit-exceeded", &[("huge-buffer", "17592186044416 bytes")]);
}

#[test]
fn three_channels_are_no_image_format() {
    let scenarios = [("three-channels", "CL_RGB with CL_UNORM_INT8")];
    assert_errors("pocl", &[], "image-format", &scenarios);
    assert_errors("rusticl", AS_APPLE, "image-format", &scenarios);
}

#[test]
fn a_failure_without_a_finding_is_the_commands() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    for binding in BINDINGS {
        let ran = sandbox.play(&[], binding, &["ok-fill", "no-such-scenario"]).exits(1);
        assert_eq!(ran.findings(), ["error[command-failed]"]);
    }
}

/// `CL_DEVICE_SVM_CAPABILITIES` is what an application should ask first.
#[test]
fn shared_virtual_memory_needs_a_device_that_has_it() {
    let source = r#"int main() {
        start();
        return !clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0) || !build("kernel void k() {}", "");
    }"#;
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", source);
    let run = |flags: &[&str]| {
        sandbox.run(&[&["exec", "--format", "json"], flags, &["--", "./app"]].concat())
    };
    assert_eq!(run(&[]).exits(0).findings(), NOTHING);
    let findings = run(AS_APPLE).exits(1).findings();
    assert!(
        matches!(&findings[..], [only] if only.starts_with("error[api-version] app.c:3:")),
        "{findings:?}"
    );
}

/// The driver here takes empty launches, and is handed this one only without `--as`.
#[test]
fn a_refused_call_returns_the_specifications_code() {
    let source = r#"int main() {
        start();
        cl_kernel k = clCreateKernel(build("kernel void k(global int *v, float3 p) {}", ""), "k", NULL);
        size_t none = 0;
        cl_float3 p = {0};
        cl_mem null = NULL;
        printf("%d", clSetKernelArg(k, 0, sizeof null, &null));
        printf(" %d", clSetKernelArg(k, 0, sizeof null, NULL));
        printf(" %d", clSetKernelArg(k, 1, sizeof p, &p));
        printf(" %d;", clEnqueueNDRangeKernel(queue, k, 1, NULL, &none, NULL, 0, NULL, NULL));
        return clFinish(queue);
    }"#;
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", source);
    let run = |flags: &[&str]| {
        sandbox.run(&[&["exec", "--format", "json"], flags, &["--", "./app"]].concat())
    };
    assert_eq!(run(&[]).exits(0).says("0 0 0 0;").findings(), NOTHING);
    let findings = run(AS_APPLE).exits(0).says("0 0 0 -63;").findings();
    assert!(
        matches!(&findings[..], [only] if only.starts_with("warning[invalid-launch] app.c:10:")),
        "{findings:?}"
    );
}

/// The device's own compiler says how large each type is. That size passes, and no other.
#[test]
fn the_size_of_a_value_is_the_compilers() {
    let types = [
        "typedef char3 T;",
        "typedef ulong16 T;",
        "typedef enum { A, B } T;",
        "typedef enum { A = 1L << 40 } T;",
        "typedef enum __attribute__((packed)) { A, B } T;",
        "typedef union { char c[5]; short s; } T;",
        "typedef struct { char c; float3 v; short s[3]; } T;",
        "typedef struct __attribute__((packed)) { char c; long l; } T;",
        "typedef struct { char c; int i __attribute__((aligned(32))); } T;",
        "typedef struct { char c; } __attribute__((aligned(16))) T;",
        "typedef struct { char c; } T __attribute__((aligned(16)));",
        "typedef int T __attribute__((aligned(16)));",
        "_Pragma(\"pack(2)\") typedef struct { char c; long l; } T;",
        "typedef struct { struct { char c; int i; }; enum { A } e; uchar2 v[2][3]; } T;",
    ];
    let source = r#"int main(int count, char **types) {
        start();
        char text[999], value[256] = {1};
        cl_mem out = clCreateBuffer(context, 0, 4, NULL, NULL);
        for (int i = 2; i < count; i++) {
            sprintf(text, "%s kernel void size(global int *n) { *n = sizeof(T); } kernel void k%d(T v) {}", types[i], i);
            cl_program program = build(text, "");
            cl_kernel size = clCreateKernel(program, "size", NULL);
            int bytes;
            clSetKernelArg(size, 0, sizeof out, &out);
            clEnqueueTask(queue, size, 0, NULL, NULL);
            if (clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 4, &bytes, 0, NULL, NULL)) return 1;
            sprintf(text, "k%d", i);
            clSetKernelArg(clCreateKernel(program, text, NULL), 0, bytes + atoi(types[1]), value);
        }
    }"#;
    let sandbox = Sandbox::with_drivers(&["oclgrind"]);
    sandbox.c_application("app", source);
    let objections = |extra_bytes: &str| {
        let command = [&["exec", "--format", "json", "--", "./app", extra_bytes], &types[..]];
        let findings = sandbox.run(&command.concat()).exits(0).list("findings");
        let messages = findings.iter().map(|finding| finding["message"].as_str().unwrap());
        messages
            .filter(|message| message.contains("`v` takes"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    assert_eq!(objections("0"), NOTHING);
    let wrong = objections("1");
    assert_eq!(wrong.len(), types.len(), "{wrong:#?}");
}
