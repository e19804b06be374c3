//! Build options: which are taken where, and what they do to the analysis.

use clcheck_program::options::{Origin, TABLE};

use crate::sandbox::{NOTHING, Ran, Sandbox};

const KERNEL: &str = "kernel void k(global int *v) { v[0] = 1; }";

fn predict(source: &str, options: &str, profile: &str) -> Ran {
    let (options, sandbox) = (format!("--options={options}"), Sandbox::new());
    sandbox.write("first.h", "#define N 4\n").write("k.cl", source);
    sandbox.json(&["k.cl", "--no-devices", "--against", profile, &options])
}

/// Each finding as `level[code]`.
fn codes(ran: &Ran) -> Vec<String> {
    ran.findings().iter().map(|finding| finding.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn a_slip_in_an_option_is_an_error_with_the_nearest_name() {
    for (option, meant) in [
        ("-cl-fast-relaxed-maths", "-cl-fast-relaxed-math"),
        ("-cl-sdt=CL2.0", "-cl-std=CL2.0"),
        ("DFOO=1", "-DFOO=1"),
        ("--cl-mad-enable", "-cl-mad-enable"),
        ("\u{2013}cl-mad-enable", "-cl-mad-enable"),
    ] {
        let ran = predict(KERNEL, option, "nvidia-h200").exits(1);
        assert_eq!(codes(&ran), ["error[build-option]"], "{option}");
        assert_eq!(ran.verdicts(), ["failed"]);
        ran.says(&format!("did you mean `{meant}`?"));
    }
}

#[test]
fn an_option_that_a_driver_may_refuse_leaves_the_verdict_open() {
    for (options, profile) in [
        ("--bogus", "nvidia-h200"),
        ("--bogus argument", "apple-m4-pro"),
        ("-DA='b c'", "apple-m4-pro"),
        ("-cl-nv-verbos", "nvidia-h200"),
        ("-cl-uniform-work-group-size", "baseline-1.2"),
        ("-cl-kernel-arg-info", "nvidia-310m"),
        ("-cl-intel-no-prera-scheduling", "mali-g610"),
        ("-O3", "pocl-3.1"),
        ("-create-library", "nvidia-h200"),
        ("-cl-std=cl1.2", "pocl-3.1"),
    ] {
        let ran = predict(KERNEL, options, profile).exits(2);
        assert_eq!(ran.verdicts(), ["unknown"], "{options}");
        assert!(codes(&ran).iter().all(|code| code == "warning[build-option]"), "{ran:?}");
    }
}

#[test]
fn a_vendors_option_passes_on_its_own_driver() {
    for (options, profile) in [
        ("-cl-nv-arch sm_90 -cl-nv-maxrregcount=32 -UFOO", "nvidia-h200"),
        ("-cl-intel-greater-than-4GB-buffer-required", "intel-hd-630"),
        ("-O3 -fno-bin-source", "amd-rx-570"),
        ("-cl-uniform-work-group-size -g", "baseline-3.0"),
    ] {
        assert_eq!(predict(KERNEL, options, profile).exits(0).findings(), NOTHING, "{options}");
    }
    let refused = predict(KERNEL, "-cl-uniform-work-group-size", "nvidia-h200").exits(1);
    assert_eq!(codes(&refused), ["error[build-option]"]);
}

#[test]
fn real_drivers_take_and_refuse_the_standard_options_as_predicted() {
    let is_plain = |name: &str| !["-D", "-I", "-cl-std="].contains(&name) && !name.contains("fp32");
    let standard = TABLE.iter().filter(|row| matches!(row.origin, Origin::Standard(_)));
    let names: Vec<_> = standard.map(|row| row.name).filter(|name| is_plain(name)).collect();
    for (driver, profile) in [("pocl", "pocl-3.1"), ("rusticl", "llvmpipe-22.3")] {
        let verdict = |name: &&str| predict(KERNEL, name, profile).verdicts() == ["predicted"];
        let (taken, refused): (Vec<&str>, Vec<&str>) = names.iter().copied().partition(verdict);
        let sandbox = Sandbox::with_drivers(&[driver]);
        let build = |options: &str| {
            sandbox
                .write("k.cl", KERNEL)
                .json(&["k.cl", &format!("--options={options}")])
                .verdicts()
        };
        assert_eq!(build(&taken.join(" ")), ["built"], "{driver}");
        assert!(!refused.is_empty());
        for option in refused.into_iter().chain(["-cl-fast-relaxed-maths"]) {
            assert_eq!(build(option), ["failed"], "{option} on {driver}");
        }
    }
}

#[test]
fn werror_makes_a_compilers_warning_fatal() {
    let warning = format!("#warning old\n{KERNEL}");
    let dropped = "kernel void k(const global int *v) { global int *p = v; *p = 1; }";
    let double = "kernel void k(global float *v) { v[0] *= 0.5; }";
    let rusticl = Sandbox::with_drivers(&["rusticl"]);
    for (source, elsewhere) in [(&*warning, "failed"), (dropped, "unknown"), (double, "unknown")] {
        assert_eq!(predict(source, "-Werror", "llvmpipe-22.3").exits(1).verdicts(), ["failed"]);
        let live = rusticl.write("k.cl", source).json(&["k.cl", "--options=-Werror"]);
        assert_eq!(live.verdicts(), ["failed"]);
        assert_eq!(predict(source, "-Werror", "apple-m4-pro").verdicts(), [elsewhere]);
        assert_eq!(predict(source, "-Werror -w", "llvmpipe-22.3").verdicts(), ["predicted"]);
        assert_eq!(predict(source, "", "llvmpipe-22.3").verdicts(), ["predicted"]);
    }
    predict(dropped, "-Werror", "apple-m4-pro").says("but apple-m4-pro may warn of that");
    assert_eq!(predict(double, "-Werror", "pocl-3.1").verdicts(), ["predicted"]);
}

#[test]
fn two_languages_are_both_judged() {
    let options = "-cl-std=CL1.2 -cl-std=CL1.1";
    let either = predict(KERNEL, options, "pocl-3.1").exits(0);
    assert_eq!(codes(&either), ["warning[build-option]"]);
    let only_first = predict(&format!("static void f(void) {{}}\n{KERNEL}"), options, "pocl-3.1");
    assert_eq!(only_first.exits(2).verdicts(), ["unknown"]);
}

#[test]
fn a_header_that_an_option_includes_is_read() {
    let source = "kernel void k(global int *v) { v[0] = N; }";
    assert_eq!(predict(source, "-include first.h", "llvmpipe-22.3").exits(0).findings(), NOTHING);
    let unread = predict(source, "-include opencl-c.h", "llvmpipe-22.3").exits(2);
    assert_eq!(codes(&unread), ["warning[not-analysed]"]);
}

#[test]
fn an_empty_program_builds_and_has_no_kernel() {
    assert_eq!(codes(&predict("", "", "nvidia-h200").exits(0)), ["warning[no-kernel]"]);
    let live = Sandbox::with_drivers(&["pocl"]).write("k.cl", "").json(&["k.cl"]).exits(0);
    assert_eq!(live.verdicts(), ["built"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_stand_in_builds_what_its_device_builds() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let source = r#"int main() {
        start();
        CHECK(build("kernel void k() {}", "-cl-std=CL1.1 -cl-std=CL1.2"));
        CHECK(build("kernel void k(global int *v) { *v = N; }", "-include first.h"));
        CHECK(build("", ""));
        return !build("kernel void k() {}", "-cl-mad-enabel");
    }"#;
    sandbox.write("first.h", "#define N 4\n").c_application("app", source);
    let ran = sandbox.run(&["exec", "--as", "llvmpipe-22.3", "--format", "json", "--", "./app"]);
    let errors: Vec<_> = codes(&ran).into_iter().filter(|code| code.starts_with("error")).collect();
    assert_eq!(errors, ["error[build-option]"], "{}", ran.stderr);
    assert!(!ran.stderr.contains("line "), "{}", ran.stderr);
}

#[test]
fn the_language_that_is_advised_works_on_the_target() {
    let generic =
        "void put(__generic int *p) { *p = 1; }\nkernel void k(global int *v) { put(v); }";
    let help = |profile| predict(generic, "", profile).list("findings")[0]["help"].to_string();
    assert!(help("apple-m4-pro").contains("no `-cl-std` gives apple-m4-pro that"));
    assert!(help("amd-rx-570").contains("use `-cl-std=CL2.0`"));
    assert_eq!(predict(generic, "-cl-std=CL2.0", "amd-rx-570").verdicts(), ["predicted"]);
}
