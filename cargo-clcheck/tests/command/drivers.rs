//! Real drivers' caches, crashes and absences, and agreement with the loader.

use crate::sandbox::{NOTHING, Ran, Sandbox};
use crate::workspaces::test_dependencies;
use crate::{DOUBLE, PLAIN};

/// The platforms of the targets in a JSON report.
fn platforms(ran: &Ran) -> Vec<String> {
    let id = |target: &serde_json::Value| target["id"].as_str().unwrap().to_owned();
    ran.list("targets").iter().map(|target| id(target).split('-').next().unwrap().into()).collect()
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, drivers do not see a worker's variables")]
fn no_driver_answers_from_a_stale_cache_of_its_own() {
    // Only the driver finds this header, in the current folder.
    let source = "#include \"h.h\"\nkernel void k(global int *v) { v[0] = N; }\n";
    for arguments in [&["src/k.cl"][..], &["src/k.cl", "--no-cache"]] {
        let sandbox = Sandbox::with_drivers(&["rusticl"]);
        sandbox.write("src/k.cl", source).write("h.h", "#define N 1\n");
        let verdicts = || sandbox.json(arguments).verdicts();
        assert_eq!(verdicts(), ["built"]);
        sandbox.write("h.h", "#define N missing\n");
        assert_eq!(verdicts(), ["failed"]);
        std::fs::remove_file(sandbox.path("h.h")).unwrap();
        assert_eq!(verdicts(), ["failed"]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, drivers do not see a test's variables")]
fn a_platform_that_has_lost_its_device_is_named_and_clover_is_not() {
    let run = |drivers| {
        let sandbox = Sandbox::with_drivers(drivers);
        sandbox.write("cache", "a file, not a folder").write("k.cl", PLAIN).run(&["k.cl"]).exits(0)
    };
    let beside_others = run(&["mesa", "pocl", "rusticl"])
        .says("note: the platform Portable Computing Language has no device")
        .says("XDG_CACHE_HOME");
    assert!(!beside_others.stdout.contains("Clover"), "{beside_others:?}");
    run(&["pocl"]).says("no OpenCL device").says("XDG_CACHE_HOME");
}

#[test]
#[cfg_attr(windows, ignore = "Wine turns a SIGSEGV in a Linux driver into a failed call")]
fn a_crash_while_a_kernel_is_created_names_the_kernel() {
    let source = "typedef struct { ulong limb[4]; } Wide;
kernel void seed(global Wide *out, uint n) {
    Wide table[3] = { (Wide){{3, 5, 7, 11}}, out[0], (Wide){{13, 17, 19, 23}} };
    out[get_global_id(0) + 1] = table[n % 3];
}
";
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let ran = sandbox.write("k.cl", source).json(&["k.cl"]).exits(1);
    let ran = ran.says("while creating the kernel `seed` (clCreateKernel)");
    assert_eq!(
        ran.findings(),
        ["error[driver-crash] k.cl:2:13", "warning[known-driver-bug] k.cl:3:23"]
    );
    // rusticl trips over it while it creates any kernel of the program.
    sandbox.write("k.cl", format!("{PLAIN}{source}")).run(&["k.cl"]).says("in another kernel");
}

#[test]
#[cfg_attr(windows, ignore = "needs clinfo")]
fn a_driver_that_the_loader_ignores_is_not_checked_and_the_audit_says_so() {
    // Only Khronos's loader reads this variable, and Debian's is ocl-icd.
    let sandbox =
        Sandbox::with_drivers(&["pocl"]).env("OCL_ICD_FILENAMES", "libRusticlOpenCL.so.1");
    let clinfo = Ran::from(sandbox.program("clinfo").arg("-l").output().unwrap());
    assert_eq!(clinfo.stdout.matches("Device #").count(), 1);
    assert_eq!(platforms(&sandbox.json(&["devices"]).exits(0)), ["pocl"]);
    sandbox.run(&["devices", "--audit"]).says("`libRusticlOpenCL.so.1` loads alone, but");
}

#[test]
#[cfg_attr(windows, ignore = "needs preloading")]
fn under_oclgrind_the_only_device_is_oclgrinds() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    let mut command = sandbox.write("k.cl", PLAIN).program("oclgrind");
    command.args([env!("CARGO_BIN_EXE_cargo-clcheck"), "clcheck", "k.cl", "--format", "json"]);
    let ran = Ran::from(command.output().unwrap()).exits(0);
    assert_eq!(ran.findings(), NOTHING);
    assert_eq!((platforms(&ran), ran.verdicts()), (vec!["oclgrind".into()], vec!["built".into()]));
}

#[test]
fn a_passing_assertion_says_where_its_program_is_unsupported() {
    let sandbox = Sandbox::with_drivers(&["pocl", "rusticl"]);
    let dependency = test_dependencies(&["test"]);
    let test = |name: &str, source: &str| {
        format!(
            "#[test] fn {name}() {{ clcheck::assert_ok(&clcheck::Program::new({name:?}, {source:?})); }}"
        )
    };
    sandbox.package("captured", &dependency, &(test("wide", DOUBLE) + &test("plain", PLAIN)));
    let ran = sandbox.cargo(&["test", "--lib"]).exits(0);
    let lines: Vec<&str> = ran.stderr.lines().filter(|line| line.starts_with("clcheck:")).collect();
    assert!(
        matches!(lines[..], [line] if line.contains("`wide` is unsupported on rusticl")),
        "{ran:?}"
    );
}
