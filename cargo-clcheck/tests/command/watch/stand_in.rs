//! `--as`: a local driver stands in for another device.

use std::path::Path;

use clcheck_profile::{Profile, Support, stored};
use clcheck_program::names;

use crate::documents::{blocks, read};
use crate::sandbox::{Ran, Sandbox, repository};

/// Runs a command in the folder of an example, on PoCL.
fn in_example(name: &str, arguments: &[&str]) -> Ran {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let mut command = sandbox.command(arguments);
    // Both bindings are built there already, for runs on the machine as it is.
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("watched-app"));
    for profile in ["DEV", "TEST"] {
        command.env(format!("CARGO_PROFILE_{profile}_DEBUG"), "line-tables-only");
    }
    command.current_dir(repository().join("examples").join(name)).output().unwrap().into()
}

/// Where a text last stands in a file of the repository, as a finding gives it.
fn place_of(path: &str, text: &str) -> String {
    let file = std::fs::read_to_string(repository().join(path)).unwrap();
    let lines = (1..).zip(file.lines());
    let found = lines.filter_map(|(number, line)| Some((number, line.find(text)?)));
    let (line, at) = found.last().unwrap();
    format!("{path}:{line}:{}", at + 1)
}

fn errors(ran: &Ran) -> Vec<String> {
    ran.findings().into_iter().filter(|finding| finding.starts_with("error")).collect()
}

#[test]
fn an_example_that_assumes_too_much_fails_at_its_own_lines() {
    in_example("watched", &["test"]).exits(0).says("3 passed");
    let ran = in_example("watched", &["test", "--as", "apple-m4-pro", "--format", "json"]).exits(1);
    let source = "examples/watched/src/lib.rs";
    let mut found = errors(&ran);
    found.sort();
    assert_eq!(
        found,
        [
            format!("error[limit-exceeded] {}", place_of(source, "enq() }")),
            format!("error[missing-capability] {}", place_of(source, "double sum")),
        ]
    );
}

#[test]
fn the_readmes_watched_findings_are_real() {
    let readme = read("README.md");
    let ran = in_example("watched", &["test", "--as", "apple-m4-pro", "--sanitize"]).exits(1);
    blocks(&readme, "text")[0].split("\n\n").fold(ran, |ran, shown| ran.says(shown));
}

#[test]
fn an_example_with_fallbacks_takes_them_and_passes() {
    let shown = ["--", "--", "--nocapture"];
    in_example("watched-fallback", &[&["test"], &shown[..]].concat())
        .exits(0)
        .says("double, in work-groups of 512");
    in_example("watched-fallback", &[&["test", "--as", "apple-m4-pro"], &shown[..]].concat())
        .exits(0)
        .says("Apple M4 Pro: float, in work-groups of 256");
}

/// Prints what its kernel saw. Its argument is the build's options.
const GUARDS: &str = r##"
static const char *source =
    "kernel void k(global int *seen) {\n"
    "#ifdef cl_khr_fp64\n seen[0] = 1;\n#endif\n"
    "#ifdef __APPLE__\n seen[1] = 1;\n#endif\n"
    "#ifdef __IMAGE_SUPPORT__\n seen[2] = 1;\n#endif\n"
    "seen[3] = __OPENCL_VERSION__; seen[4] = __OPENCL_C_VERSION__;\n"
    "seen[5] = sizeof 0.5; seen[6] = __LINE__;\n"
    "float part, pair[2] = {1, 2.5f};\n"
    "seen[7] = 2 * fract(vload2(0, pair).y, &part);\n"
    "}\n";

int main(int count, char **arguments) {
    start();
    cl_program program = build(source, count > 1 ? arguments[1] : "");
    if (!program) return 1;
    int seen[8] = {0};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof seen, seen, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    if (clEnqueueTask(queue, kernel, 0, NULL, NULL)) return 2;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof seen, seen, 0, NULL, NULL);
    printf("fp64 %d, apple %d, images %d, version %d, language %d, literal %d, line %d, sum %d\n",
           seen[0], seen[1], seen[2], seen[3], seen[4], seen[5], seen[6], seen[7]);
}
"##;

#[test]
fn guards_take_the_branches_of_the_wanted_device() {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", GUARDS);
    let cases = [
        ("apple-m4-pro", "", "fp64 0, apple 1, images 1, version 120, language 120, literal 4"),
        ("baseline-3.0", "", "fp64 0, apple 0, images 0, version 300, language 120, literal 4"),
        ("baseline-2.0", "-cl-std=CL2.0", "images 0, version 200, language 200, literal 4"),
        ("nvidia-h200", "-cl-nv-verbose -cl-std=CL3.0", "version 300, language 300, literal 8"),
        ("nvidia-940m", "-Werror -D __APPLE__", "fp64 1, apple 1, images 1, version 120"),
        ("amd-rx-5500-xt-clover", "", "images 0, version 110, language 110"),
    ];
    for (id, options, seen) in cases {
        let ran = sandbox.run(&["exec", "--as", id, "--", "./app", options]);
        ran.exits(0).says(seen).says("line 12, sum 1");
    }
}

#[test]
fn every_local_driver_can_stand_in() {
    for driver in ["rusticl", "oclgrind"] {
        let sandbox = Sandbox::with_drivers(&[driver]);
        sandbox.c_application("app", GUARDS);
        for (id, options, seen) in [
            ("apple-m4-pro", "", "fp64 0, apple 1, images 1, version 120, language 120"),
            ("baseline-3.0", "-cl-std=CL3.0", "images 0, version 300, language 300"),
        ] {
            let ran = sandbox.run(&["exec", "--as", id, "--", "./app", options]);
            ran.exits(0).says(seen).says("line 12, sum 1");
        }
        // The prelude gives no warning. Whether Apple's compiler warns of `0.5` is another matter.
        let strict = sandbox.run(&["exec", "--as", "apple-m4-pro", "--", "./app", "-Werror"]);
        strict.says("line 12, sum 1");
    }
}

/// All that `wanted` knows and `seen` does not share.
fn differences(wanted: &Profile, seen: &Profile) -> Vec<String> {
    // No device lists the extensions of clang itself.
    let published = names::all().iter().map(|(name, _)| name.as_str());
    let capabilities = published.filter(|name| !name.starts_with("cl_clang_"));
    let mut differences: Vec<String> = capabilities
        .chain([names::CORRECTLY_ROUNDED])
        .filter(|name| ![Support::Unknown, seen.support(name)].contains(&wanted.support(name)))
        .map(str::to_owned)
        .collect();
    let has_images = wanted.support("__opencl_c_images") != Support::No;
    let limits = wanted.limits.iter().filter(|(limit, amount)| {
        let is_shown = **amount > 0 && (has_images || !limit.is_about_images());
        is_shown && seen.limits.get(limit) != Some(amount)
    });
    differences.extend(limits.map(|(limit, _)| limit.key().to_owned()));
    // clinfo leaves out some rows, such as those of a cache that the device lacks.
    let values = wanted.host.answers.iter().filter(|(query, _)| {
        let is_shown = has_images || !query.name.starts_with("IMAGE");
        is_shown && seen.host.get(*query).is_some_and(|own| Some(own) != wanted.host.get(*query))
    });
    differences.extend(values.map(|(query, _)| query.key()));
    let identity = |own: &Profile| {
        (own.name.clone(), own.version, own.known_languages(), own.embedded, own.address_bits)
    };
    let strings = |own: &Profile| {
        let names = [own.vendor.clone(), own.platform.clone(), own.driver.clone()];
        (names, own.types.clone(), own.extensions.clone())
    };
    if identity(wanted) != identity(seen)
        || (!wanted.is_baseline && strings(wanted) != strings(seen))
    {
        differences.push(format!("{:?} {:?}", identity(seen), strings(seen)));
    }
    differences
}

fn clinfo_as(sandbox: &Sandbox, name: &str) -> Profile {
    let ran = sandbox.run(&["exec", "--as", name, "--", "sh", "-c", "clinfo --raw > seen.txt"]);
    let mut seen = stored::read_profiles(&sandbox.read("seen.txt")).unwrap().profiles;
    assert_eq!(seen.len(), 1, "{ran:?}");
    seen.remove(0)
}

#[test]
fn clinfo_describes_the_wanted_device() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    let ids = "apple-m4-pro nvidia-h200 amd-rx-570 amd-raven-clover videocore-4 baseline-2.0";
    let mut faults = Vec::new();
    for wanted in ids.split(' ').flat_map(stored::built_in) {
        let differences = differences(&wanted, &clinfo_as(&sandbox, &wanted.id));
        faults.extend(differences.iter().map(|what| format!("{}: {what}", wanted.id)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_older_driver_answers_the_queries_of_a_later_version() {
    let sandbox = Sandbox::with_drivers(&["oclgrind"]);
    let wanted = stored::built_in("intel-hd-630").remove(0);
    assert_eq!(differences(&wanted, &clinfo_as(&sandbox, &wanted.id)), [""; 0]);
}

#[test]
fn queries_of_later_versions_and_absent_extensions_are_invalid() {
    let source = r#"int main() {
        start();
        cl_ulong answer;
        cl_device_info queries[] = {CL_DEVICE_SVM_CAPABILITIES, 0x1033, CL_DEVICE_DOUBLE_FP_CONFIG};
        for (int i = 0; i < 3; i++) printf("%d ", clGetDeviceInfo(device, queries[i], 8, &answer, 0));
        printf("config %d\n", (int)answer);
        return !build("kernel void k() {}", "");
    }"#;
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let ran =
        sandbox.c_application("app", source).run(&["exec", "--as", "apple-m1", "--", "./app"]);
    ran.exits(0).says("-30 -30 0 config 0");
}

#[test]
fn what_a_version_1_profile_lacks_is_said_and_not_enforced() {
    let text = include_str!("../../../../crates/clcheck-profile/tests/data/profile-v1.toml");
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let wanted = stored::read_profiles(text).unwrap().profiles.remove(0);
    assert_eq!(
        differences(&wanted, &clinfo_as(sandbox.write("old.toml", text), "old.toml")),
        [""; 0]
    );

    let source = r#"int main() {
        start();
        return !build("kernel void k() {}", "") || !clCreateBuffer(context, 0, 40 << 20, 0, 0);
    }"#;
    sandbox.c_application("app", source);
    let ran = sandbox.run(&["exec", "--as", "old.toml", "--", "./app"]).exits(0);
    ran.says("does not give its allocation sizes");
    let refused =
        sandbox.run(&["exec", "--as", "baseline-3.0", "--format", "json", "--", "./app"]).exits(1);
    assert!(errors(&refused)[0].starts_with("error[limit-exceeded]"), "{refused:?}");
}

#[test]
fn a_group_gives_one_run_for_each_device() {
    let source = r#"int main() {
        start();
        char name[200];
        clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
        fprintf(fopen("runs.txt", "a"), "%s\n", name);
        return !build("kernel void k() {}", "");
    }"#;
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", source).run(&["exec", "--as", "apple", "--", "./app"]).exits(0);
    let names: Vec<String> = stored::built_in("apple").into_iter().map(|own| own.name).collect();
    assert_eq!(sandbox.read("runs.txt").lines().collect::<Vec<_>>(), names);
}

#[test]
fn a_capability_that_the_stand_in_lacks_is_not_analysed_if_it_is_used() {
    let application = |kernel: &str| {
        let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{kernel}");
        format!("int main() {{ start(); return !build({source:?}, \"\"); }}")
    };
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    sandbox.c_application("app", &application("kernel void k(global half *h) { *h += *h; }"));
    let ran =
        sandbox.run(&["exec", "--as", "intel-hd-630", "--format", "json", "--", "./app"]).exits(2);
    assert!(ran.findings().iter().any(|own| own.starts_with("warning[not-analysed]")), "{ran:?}");

    let unused = r#"int main() { start(); return !build("kernel void k() {}", ""); }"#;
    let ran =
        sandbox.c_application("app", unused).run(&["exec", "--as", "intel-hd-630", "--", "./app"]);
    ran.exits(0).says("stands in for intel-hd-630, but cannot provide cl_khr_fp16");
}

#[test]
fn the_driver_that_covers_most_does_the_work() {
    let sandbox = Sandbox::with_drivers(&["oclgrind", "pocl", "rusticl"]);
    sandbox.c_application("app", r#"int main() { start(); build("kernel void k() {}", ""); }"#);
    for (id, driver) in [("nvidia-940m", "(PoCL"), ("llvmpipe-22.3", "(rusticl")] {
        let ran = sandbox.run(&["exec", "--as", id, "--", "./app"]).exits(0);
        let title = ran.stderr.lines().find(|line| line.contains("running as")).unwrap();
        assert!(title.contains(driver), "{title}");
    }
}
