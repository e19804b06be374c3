//! Faults that only a fake driver can be made to show. Its targets are Faulty, then Sound.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::sandbox::{FAKE_DRIVER, NOTHING, Ran, Sandbox};
use crate::{DOUBLE, PLAIN};

const FAILURES: [(&str, &str); 3] =
    [("crash", "driver-crash"), ("exit", "driver-crash"), ("hang", "driver-timeout")];

#[test]
#[cfg_attr(windows, ignore = "only Linux loads each driver alone")]
fn a_driver_that_fails_while_loading_costs_no_other() {
    for (fault, code) in FAILURES {
        let sandbox =
            Sandbox::with_drivers(&["rusticl"]).env("FAKE_FAULTS", &format!("{fault}-loading"));
        sandbox.write("vendors/fake.icd", FAKE_DRIVER.to_str().unwrap()).write("k.cl", PLAIN);
        let ran = sandbox.json(&["k.cl", "--timeout", "8"]).exits(0).says("fake.icd");
        assert_eq!(
            (ran.findings(), ran.verdicts()),
            (vec![format!("warning[{code}]")], vec!["built".into()])
        );
    }
}

#[test]
fn a_platform_that_fails_while_listed_costs_no_other() {
    for (fault, code) in FAILURES.into_iter().chain([("refuse", "driver-load")]) {
        let ran = Sandbox::with_fake_driver(&format!("{fault}-listing"))
            .write("k.cl", PLAIN)
            .json(&["k.cl", "--timeout", "2"])
            .exits(0);
        assert_eq!(
            (ran.findings(), ran.verdicts()),
            (vec![format!("warning[{code}]")], vec!["built".into()])
        );
    }
}

#[test]
fn a_failure_while_building_or_creating_names_device_and_program() {
    for ((fault, code), stage) in
        FAILURES.into_iter().flat_map(|failure| [(failure, "building"), (failure, "creating")])
    {
        let sandbox = Sandbox::with_fake_driver("");
        sandbox.write("bad.cl", format!("// {fault}-{stage}\n{PLAIN}")).write("good.cl", PLAIN);
        let ran =
            sandbox.json(&["bad.cl", "good.cl", "--device", "sound", "--timeout", "2"]).exits(1);
        let (words, place) = match stage {
            "building" => ("while building `bad.cl`", ""),
            _ => ("while creating the kernel `k`", " bad.cl:2:13"),
        };
        let ran = ran.says(words);
        assert_eq!(
            (ran.findings(), ran.verdicts()),
            (vec![format!("error[{code}]{place}")], vec!["failed".into(), "built".into()])
        );
        let finding = &ran.list("findings")[0];
        assert_eq!(
            (&finding["program"], &finding["targets"][0]),
            (&"bad.cl".into(), &"sound-device".into())
        );
        assert_eq!(
            std::fs::read_dir(sandbox.path("cache/clcheck")).unwrap().count(),
            1,
            "only the good build is cached"
        );
    }
}

#[test]
fn a_failure_before_the_driver_has_the_program_is_not_the_programs() {
    for (fault, _) in FAILURES {
        let ran = Sandbox::with_fake_driver(&format!("{fault}-preparing"))
            .write("k.cl", PLAIN)
            .json(&["k.cl", "--device", "faulty", "--timeout", "2"])
            .exits(2)
            .says("before it was given the program");
        assert_eq!(ran.verdicts(), ["unknown"]);
    }
}

#[test]
fn what_a_driver_prints_or_reads_harms_nothing() {
    let sandbox = Sandbox::with_fake_driver("noise-loading,noise-listing");
    let ran = sandbox
        .write("k.cl", format!("// noise-building noise-creating\n{PLAIN}"))
        .json(&["k.cl"])
        .exits(0);
    assert_eq!(
        (ran.verdicts(), ran.stderr.as_str(), ran.stdout.contains("NOISE")),
        (vec!["built built".into()], "", false)
    );
}

#[test]
fn failing_queries_and_odd_sizes_leave_values_unknown() {
    for fault in ["queries", "sizes"] {
        let sandbox = Sandbox::with_fake_driver(fault);
        let targets = sandbox.json(&["devices"]).exits(0).list("targets");
        assert_eq!(
            (&targets[0]["limits"], &targets[1]["limits"]["local_memory"]),
            (&serde_json::json!({}), &1024.into())
        );
        let large = sandbox
            .write("k.cl", "kernel void k() { local char t[99999]; t[0] = 1; }")
            .json(&["k.cl"])
            .exits(0);
        assert_eq!(large.verdicts(), ["built unsupported"]);
    }
}

#[test]
fn extension_names_are_compared_whole() {
    let ran = Sandbox::with_fake_driver("")
        .write("k.cl", DOUBLE)
        .json(&["k.cl", "--requires", "cl_khr_fp64"])
        .exits(1);
    assert_eq!(ran.verdicts(), ["unsupported unsupported"]);
}

#[test]
fn odd_strings_stay_text_and_the_audit_names_them() {
    let sandbox = Sandbox::with_fake_driver("strings");
    let listed = sandbox.run(&["devices"]).exits(0).says("caf\u{fffd}");
    assert!(
        !listed.stdout.contains('\x1b')
            && !listed.stdout.lines().any(|line| line.trim_start().starts_with("::"))
    );
    let findings = sandbox.json(&["devices", "--audit", "--device", "faulty"]).list("findings");
    let expected = [
        ("extension-string", "CL_DEVICE_EXTENSIONS", "does not end with a NUL"),
        ("extension-string", "CL_DEVICE_EXTENSIONS", "separators"),
        ("extension-string", "cl_khr_fp64", "more than once"),
        ("extension-string", "cl_khr_novel", "may be newer"),
        ("extension-string", "warp", "not of the form"),
        ("extension-string", "cles_khr_int64", "embedded"),
        ("query-mismatch", "cl_khr_fp64", "DOUBLE_FP_CONFIG"),
        ("below-minimum", "local_memory", "guarantees 32768"),
        ("platform-list", "cl_khr_gl_sharing", "not on each"),
    ];
    for (code, capability, words) in expected {
        let is_it = |finding: &serde_json::Value| {
            finding["code"] == code
                && finding["capability"] == capability
                && finding["message"].as_str().unwrap().contains(words)
        };
        assert!(findings.iter().any(is_it), "{code} {capability}: {findings:#?}");
    }
}

#[test]
fn a_device_without_a_compiler_or_a_context_never_looks_passed() {
    let without = |fault| {
        Sandbox::with_fake_driver(fault).write("k.cl", PLAIN).json(&["k.cl", "--device", "faulty"])
    };
    assert_eq!(
        without("no-compiler").exits(1).says("needs a compiler").verdicts(),
        ["unsupported"]
    );
    assert_eq!(
        without("no-context").exits(2).says("CL_DEVICE_NOT_AVAILABLE").verdicts(),
        ["unknown"]
    );
}

#[test]
fn a_huge_log_gives_a_short_answer() {
    let ran = Sandbox::with_fake_driver("")
        .write("k.cl", format!("{PLAIN}// huge-log"))
        .run(&["k.cl"])
        .exits(1)
        .says("k.cl:1:13");
    assert!(ran.stdout.len() < 4000 && !ran.stdout.contains('\x1b'), "{ran:?}");
}

#[test]
fn every_kernel_must_be_created_even_where_the_driver_cannot_list_them() {
    for faults in ["", "old"] {
        let sandbox = Sandbox::with_fake_driver(faults);
        assert_eq!(sandbox.write("k.cl", PLAIN).json(&["k.cl"]).exits(0).findings(), NOTHING);
        let ran = sandbox
            .write("k.cl", format!("{PLAIN}// no-kernel"))
            .json(&["k.cl"])
            .exits(1)
            .says("CL_INVALID_KERNEL_DEFINITION");
        assert_eq!(ran.findings(), ["error[build-failed] k.cl:1:13"]);
    }
}

#[test]
fn a_new_driver_version_misses_the_cache() {
    let sandbox = Sandbox::with_fake_driver("");
    let is_cached = |version| {
        sandbox
            .write("k.cl", PLAIN)
            .command(&["k.cl"])
            .env("FAKE_VERSION", version)
            .output()
            .unwrap()
            .stdout
            .windows(6)
            .any(|word| word == b"cached")
    };
    assert_eq!(["1", "1", "2"].map(is_cached), [false, true, false]);
}

pub fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match poll() {
            Some(value) => return value,
            None if Instant::now() > deadline => panic!("it never happened"),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn a_pause_does_not_count_towards_the_time_limit() {
    let pause = |stops_parent: bool, stops_worker: bool| {
        let sandbox = Sandbox::with_fake_driver("");
        sandbox.write("k.cl", format!("// wait-building\n{PLAIN}"));
        let parent = sandbox
            .command(&["k.cl", "--device", "sound", "--timeout", "3"])
            .env("FAKE_PID_FILE", sandbox.path("pid"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let worker: u32 =
            eventually(|| std::fs::read_to_string(sandbox.path("pid")).ok()?.parse().ok());
        let signal = |name: &str| {
            let chosen = [stops_parent.then_some(parent.id()), stops_worker.then_some(worker)];
            for id in chosen.into_iter().flatten() {
                let line = format!("kill {name} {id}");
                assert!(sandbox.program("bash").args(["-c", &line]).status().unwrap().success());
            }
        };
        signal("-STOP");
        std::thread::sleep(Duration::from_secs(4));
        signal("-CONT");
        std::fs::remove_file(sandbox.path("pid")).unwrap();
        Ran::from(parent.wait_with_output().unwrap()).exits(0).says("built on");
    };
    std::thread::scope(|scope| {
        for (parent, worker) in [(true, true), (true, false), (false, true)] {
            scope.spawn(move || pause(parent, worker));
        }
    });
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn no_worker_outlives_its_parent() {
    for signal in ["-INT", "-KILL"] {
        let sandbox = Sandbox::with_fake_driver("");
        sandbox.write("k.cl", format!("// hang-building\n{PLAIN}"));
        let mut parent = sandbox
            .command(&["k.cl", "--device", "sound"])
            .env("FAKE_PID_FILE", sandbox.path("pid"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let worker: u32 =
            eventually(|| std::fs::read_to_string(sandbox.path("pid")).ok()?.parse().ok());
        sandbox
            .program("bash")
            .args(["-c", &format!("kill {signal} {}", parent.id())])
            .status()
            .unwrap();
        parent.wait().unwrap();
        let is_running = || {
            std::fs::read_to_string(format!("/proc/{worker}/stat"))
                .is_ok_and(|stat| !stat.contains(") Z"))
        };
        eventually(|| (!is_running()).then_some(()));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs /dev/full")]
fn a_closed_pipe_is_no_panic_and_a_full_disk_is_no_success() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = sandbox.command(&["profiles"]).stdout(writer).output().unwrap();
    assert_eq!((closed.status.code(), closed.stderr), (Some(0), Vec::new()));
    let full = sandbox
        .command(&["profiles"])
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert_eq!(full.status.code(), Some(2));
}
