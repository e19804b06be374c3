//! `--fix` does no harm.

use crate::sandbox::{Ran, Sandbox};

const DEAD_BRANCH: &str = "#ifndef cl_khr_int64_base_atomics\nglobal int flag = 0;\n#endif\n";

fn program(name: &str, requires: &str, source: &str, more: &str) -> String {
    format!(
        "const {name}: K = cl_kernel! {{ requires: [{requires}], source: {source:?}, {more} }};\n"
    )
}

#[test]
fn fix_keeps_a_requirement_that_changes_the_meaning() {
    let library = [
        program(
            "BRANCH",
            "cl_khr_int64_base_atomics",
            &format!("{DEAD_BRANCH}kernel void k() {{}}"),
            "",
        ),
        program(
            "SAMPLE",
            "cl_khr_fp64",
            "kernel void k(global T *v) { v[0] = 1; }",
            "sample_options: \"-DT=float\"",
        ),
        program(
            "HUGE",
            "cl_khr_fp64",
            "kernel void k(global float *v) { v[0] = v[1] * 1e300 / 1e299; }",
            "",
        ),
        program(
            "NAMED",
            "__opencl_c_fp64",
            "kernel void k(global int *v) { v[0] = 16777217.0; }",
            "",
        ),
        program("SIZE", "cl_khr_fp64", "kernel void k(global int *v) { v[0] = sizeof 0.5; }", ""),
        program(
            "VENDOR",
            "cl_khr_fp64",
            "#ifdef __NV_CL_C_VERSION\nconstant double d = 1;\n#endif\nkernel void k() {}",
            "",
        ),
        program(
            "PRAGMA",
            "cl_khr_fp16",
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k() {}",
            "",
        ),
    ]
    .concat();
    let sandbox = Sandbox::new();
    let idle =
        |requires| program("IDLE", requires, "kernel void k(global float *v) { v[0] = 0.5f; }", "");
    sandbox
        .package("meaning", "", &(library.clone() + &idle("cl_khr_fp64")))
        .run(&["--fix"])
        .exits(0);
    assert_eq!(sandbox.read("src/lib.rs"), library + &idle(""));
}

#[test]
fn fix_adds_nothing_that_rules_out_a_device_that_fits() {
    let source = "#ifndef cl_khr_fp16\nconstant double wide = 1;\n#endif\nkernel void k() {}";
    let (sandbox, library) = (Sandbox::new(), program("K", "", source, ""));
    sandbox.package("guarded", "", &library).run(&["--fix"]).says("cl_khr_fp64 would rule out");
    assert_eq!(sandbox.read("src/lib.rs"), library);
}

#[test]
#[cfg(unix)]
fn fix_keeps_the_owner_the_mode_and_symbolic_links() {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let sandbox = Sandbox::new();
    let library = |requires| program("K", requires, crate::PLAIN, "");
    sandbox.package("linked", "", "").write("kept/real.rs", library("cl_khr_fp64"));
    let real = sandbox.path("kept/real.rs");
    fs::remove_file(sandbox.path("src/lib.rs")).unwrap();
    symlink(&real, sandbox.path("src/lib.rs")).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away.
    if real.metadata().unwrap().uid() == 0 {
        chown(&real, Some(1234), Some(1234)).unwrap();
    }
    let identity = || real.metadata().map(|own| (own.uid(), own.gid(), own.mode())).unwrap();
    let before = identity();
    sandbox.run(&["--fix"]).exits(0);
    assert_eq!((identity(), sandbox.read("kept/real.rs")), (before, library("")));
    assert!(sandbox.path("src/lib.rs").is_symlink());
    assert_eq!(
        ["src", "kept"].map(|folder| fs::read_dir(sandbox.path(folder)).unwrap().count()),
        [1, 1]
    );
}

#[test]
fn fix_never_makes_the_result_worse() {
    const PIECES: [&str; 9] = [
        DEAD_BRANCH,
        "constant double d = 1;\n",
        "float huge(float x) { return x * 1e300 / 1e299; }\n",
        "#ifdef cl_khr_fp64\nconstant double guarded = 1;\n#endif\n",
        "#ifndef cl_khr_fp16\n#error no halves\n#endif\n",
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n",
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\nvoid add(global long *p) { atom_add(p, 1L); }\n",
        "typedef char sized[sizeof 0.5 == 8 ? 1 : -1];\n",
        "float plain(float x) { return x * 0.5f; }\n",
    ];
    const NAMES: [&str; 4] =
        ["cl_khr_fp64", "cl_khr_fp16", "cl_khr_int64_base_atomics", "cl_khr_3d_image_writes"];
    let mut random = fastrand::Rng::with_seed(11);
    let mut library = String::new();
    for index in 0..200 {
        let source: String = PIECES.into_iter().filter(|_| random.u8(..5) == 0).collect();
        let requires: Vec<&str> = NAMES.into_iter().filter(|_| random.bool()).collect();
        let std = ["", "std: \"CL3.0\""][random.usize(..2)];
        library +=
            &program(&format!("K{index}"), &requires.join(", "), &(source + crate::PLAIN), std);
    }
    let sandbox = Sandbox::new();
    sandbox.package("seeded", "", &library);
    let check = || (sandbox.json(&[]), sandbox.json(&["matrix", "--against", "devices"]));
    let ((before, matrix_before), fixed) = (check(), sandbox.run(&["--fix"]));
    let (after, matrix_after) = check();
    fixed.says("no longer requires").says("now requires");

    let errors = |ran: &Ran| -> Vec<_> {
        let errors = ran.list("findings").into_iter().filter(|finding| finding["level"] == "error");
        errors.map(|error| (error["program"].clone(), error["code"].clone())).collect()
    };
    let (old, new) = (errors(&before), errors(&after));
    assert!(new.len() < old.len());
    for error in new {
        assert!(old.contains(&error), "{error:?} is new in:\n{library}");
    }
    for (index, (old, new)) in
        matrix_before.verdicts().iter().zip(matrix_after.verdicts()).enumerate()
    {
        for (old, new) in old.split(' ').zip(new.split(' ')) {
            let is_worse = new != old && (old == "predicted" || new == "failed");
            assert!(!is_worse, "{old} became {new}: {}", library.lines().nth(index).unwrap());
        }
    }
}

#[test]
#[cfg(unix)]
fn a_fix_that_is_cut_short_leaves_the_old_file_and_claims_nothing() {
    let entry = "[[package.metadata.clcheck.programs]]\nname = \"k\"\n\
        requires = [\"cl_khr_fp64\"]\nfiles = [\"k.cl\"]\n";
    let sandbox = Sandbox::new();
    sandbox.package("cut", &(entry.to_owned() + &"# more\n".repeat(1000)), "");
    let before = sandbox.write("k.cl", crate::PLAIN).read("Cargo.toml");
    // The system ends a process with a signal once it writes past this limit.
    let script = ["-c", "ulimit -f 1; exec \"$0\" --fix", env!("CARGO_BIN_EXE_cargo-clcheck")];
    let ended = sandbox.program("sh").args(script).output().unwrap();
    assert_eq!((ended.status.code(), &*String::from_utf8_lossy(&ended.stderr)), (None, ""));
    assert_eq!(sandbox.read("Cargo.toml"), before);

    let reader = std::fs::File::open(sandbox.path("Cargo.toml")).unwrap();
    sandbox.run(&["--fix"]).exits(0).says("fixed Cargo.toml");
    assert_eq!(std::io::read_to_string(reader).unwrap(), before, "it was written in place");
}
