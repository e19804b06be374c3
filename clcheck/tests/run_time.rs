//! Checks in an application.

use clcheck::{Code, KernelSource, Profile, Program, cl_kernel};
use opencl3::device::{CL_DEVICE_TYPE_ALL, get_all_devices};

const SUM: KernelSource = cl_kernel! {
    source: "kernel void sum(global REAL *v) { v[0] += v[1]; }",
    variants: {
        double: { options: "-D REAL=double", requires: [cl_khr_fp64] },
        half: { options: "-D REAL=half", requires: [cl_khr_fp16] },
    },
};

fn built_in(id: &str) -> Profile {
    Profile::built_in(id).unwrap()
}

#[allow(unsafe_code)]
fn live(driver: &str) -> Profile {
    // Two threads must not be the first to call into one driver at the same time.
    static ALL: std::sync::LazyLock<Vec<Profile>> = std::sync::LazyLock::new(|| {
        // SAFETY: the ids have just come from the loader.
        get_all_devices(CL_DEVICE_TYPE_ALL)
            .unwrap()
            .into_iter()
            .map(|id| unsafe { Profile::query(id) }.unwrap())
            .collect()
    });
    ALL.iter()
        .find(|profile| profile.to_string().contains(driver))
        .unwrap_or_else(|| panic!("no {driver} device; run scripts/test"))
        .clone()
}

#[test]
fn a_spliced_type_is_named_with_its_device_and_line() {
    let program = Program::new("map", "// prelude\n")
        .part("map.cl", "\nkernel void map(global TYPE *v) {}".replace("TYPE", "double2"));
    program.check(&live("PoCL")).unwrap();
    let mismatch = program.check(&live("rusticl")).unwrap_err();
    assert_eq!(
        mismatch.to_string(),
        format!("`map` needs cl_khr_fp64, which {} lacks (at map.cl:2:24)", live("rusticl"))
    );
    assert_eq!(
        (mismatch.code(), mismatch.capability(), mismatch.line()),
        (Code::MissingCapability, Some("cl_khr_fp64"), Some(2))
    );
}

#[test]
fn select_takes_the_first_variant_that_fits() {
    assert_eq!(SUM.select(&live("PoCL")).unwrap().name(), Some("double"));
    assert_eq!(SUM.select(&built_in("mali-g610")).unwrap().name(), Some("half"));
    assert!(SUM.variant("double").unwrap().check(&built_in("mali-g610")).is_err());
    let text = SUM.check(&built_in("apple-m4-pro")).unwrap_err().to_string();
    assert!(
        text.starts_with("`SUM[double]` needs cl_khr_fp64")
            && text.contains("\n`SUM[half]` needs cl_khr_fp16"),
        "{text}"
    );
    assert!(text.contains("clcheck/tests/run_time.rs:7:37"), "{text}");
}

#[test]
fn nothing_is_refused_on_a_guess() {
    let apple = built_in("apple-m4-pro");
    let sampled = cl_kernel! { source: "#ifndef T\n#error\n#endif\nkernel void k(global T *v) {}", sample_options: "-D T=double" };
    sampled.check(&apple).unwrap();
    for source in [
        "kernel void k() { vendor_magic(); }",
        "#include \"on_the_users_disk.h\"\n",
        "kernel void k( {",
    ] {
        Program::new("k", source).check(&apple).unwrap();
    }
    let unreported = Profile::parse("format = 1\nname = \"x\"").unwrap().remove(0);
    assert_eq!(SUM.select(&unreported).unwrap().name(), Some("double"));
}

#[test]
#[allow(unsafe_code)]
fn a_null_device_is_an_error() {
    // SAFETY: null is allowed.
    assert!(
        unsafe { Profile::query(std::ptr::null_mut()) }
            .unwrap_err()
            .to_string()
            .contains("CL_INVALID_DEVICE")
    );
}

#[test]
fn assertions_fail_with_the_diagnostics() {
    let message =
        |check: fn()| *std::panic::catch_unwind(check).unwrap_err().downcast::<String>().unwrap();
    let typo = message(|| {
        clcheck::assert_ok(&cl_kernel! { name: "typo", source: "kernel void k() { absent = 1; }" })
    });
    assert!(
        typo.starts_with("clcheck fails `typo`")
            && typo.contains("error[invalid-code]")
            && typo.contains("^^^^^^"),
        "{typo}"
    );

    let wrong_way_round = message(|| {
        clcheck::assert_ok_with(|device| {
            Program::new(
                "pick",
                if device.supports("cl_khr_fp64") {
                    "kernel void k() { absent; }"
                } else {
                    "kernel void k() {}"
                },
            )
        });
    });
    assert!(
        wrong_way_round.contains("failed on pocl") && wrong_way_round.contains("built on rusticl"),
        "{wrong_way_round}"
    );
}

#[test]
fn many_programs_with_one_cause_fail_with_one_finding() {
    fn filled(number: usize, statement: &str) -> clcheck::Program {
        let padding = " ".repeat(number);
        let source = format!("kernel void k(global int *v) {{{padding} {statement}; }}");
        clcheck::Program::new("map", "").part("template.cl", source)
    }
    let message =
        |check: fn()| *std::panic::catch_unwind(check).unwrap_err().downcast::<String>().unwrap();
    clcheck::assert_all([filled(0, "*v = 1"), filled(1, "*v = 2")]);
    let text = message(|| {
        let statements = ["*v = absent", "*v = missing"];
        clcheck::assert_all((0..8).map(|number| filled(number, statements[number % 2])));
    });
    assert_eq!(text.matches("error[").count(), 2, "{text}");
    assert_eq!(text.matches("also in 3 other programs").count(), 2, "{text}");
    assert!(text.contains("map and 7 more  failed on"), "{text}");
    let none = message(|| clcheck::assert_all(Vec::<clcheck::Program>::new()));
    assert!(none.contains("was given no program"), "{none}");
}
