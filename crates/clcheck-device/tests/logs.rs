//! Real logs of five drivers for `logs/typo.cl`. NVIDIA's is from an H100 with driver 580.178.04.

use clcheck_device::log::{Build, errors, honours_line};
use clcheck_judge::{Checker, Program};
use clcheck_profile::stored;
use clcheck_program::LintLevels;

/// Each error as `line:column token`, with where it is spelt.
fn locate(source: &str, device: &str, log: &str) -> Vec<String> {
    let unit = Program::new("k", source).declaration().units().remove(0);
    let profile = stored::built_in(device).remove(0);
    let outline = Checker::new(&unit, &LintLevels::new()).judge(&profile).outline;
    let build =
        Build { source: &unit.source, outline: &outline, honours_line: honours_line(&profile) };
    let describe = |place: &clcheck_text::Place| {
        format!("{}:{} {}", place.start().line, place.start().column, place.text())
    };
    errors(log, build)
        .iter()
        .map(|error| {
            error
                .place
                .iter()
                .chain(&error.spelling)
                .map(describe)
                .collect::<Vec<_>>()
                .join(" from ")
        })
        .collect()
}

#[test]
fn every_drivers_log_maps_to_the_same_tokens() {
    let logs = [
        ("pocl-3.1", include_str!("logs/pocl.log")),
        ("llvmpipe-22.3", include_str!("logs/rusticl.log")),
        ("oclgrind-21.10", include_str!("logs/oclgrind.log")),
        ("intel-cpu-2026", include_str!("logs/intel.log")),
        ("nvidia-h200", include_str!("logs/nvidia.log")),
    ];
    for (device, log) in logs {
        let expected = ["4:24 missng", "5:12 GAIN from 2:19 missing_gain", "8:45 absent"];
        assert_eq!(locate(include_str!("logs/typo.cl"), device, log), expected, "{device}");
    }
}

#[test]
fn a_line_number_that_several_stretches_share_is_settled_by_the_token() {
    let source = "int aaa;\n#line 1\nint bbb;\n#line 1\nint ccc;\n";
    assert_eq!(locate(source, "llvmpipe-22.3", "input.cl:1:5: error: unknown 'bbb'"), ["3:5 bbb"]);
    assert_eq!(locate(source, "llvmpipe-22.3", "input.cl:1:5: error: something"), [""]);
    assert_eq!(locate(source, "oclgrind-21.10", "input.cl:5:5: error: something"), ["5:5 ccc"]);
}

#[test]
fn noise_and_foreign_positions_give_no_place() {
    let log = "Warning: Function k is a kernel, so overriding noinline attribute\n\
        input.cl:1:1: warning: an error: in a warning\n1 error generated.\n\
        ptxas error   : Entry function 'k' uses too much shared data\n\
        opencl-c.h:1:1: error: in the driver's header\ninput.cl:9:1: error: past the end";
    assert_eq!(locate("int a;", "nvidia-h200", log), ["", "", ""]);
}

/// This log was written after the form of AMD's older drivers, not captured from one.
#[test]
fn amds_older_form_gives_its_line_and_its_whole_message() {
    let log = include_str!("logs/amd-edg.log");
    let at = |line: &str, log: &str| {
        locate(&format!("kernel void k(global int *o)\n{{\n{line}\n}}\n"), "pocl-3.1", log)
    };
    assert_eq!(at("\to[0] = missing;", log), ["3:9 missing"]);
    assert_eq!(at("o[0] = missing;", &log.replace('\n', "\r\n")), ["3:8 missing"]);
    assert_eq!(at("  o[1] = OTHER;", log), ["3:3 o"]);
    assert_eq!(at("o[0] = missing;", &log.replace("error:", "catastrophic error:")).len(), 1);
    assert_eq!(at("o[0] = missing;", &log.replace("error:", "warning:")).len(), 0);

    let source = Program::new("k", "").declaration().units().remove(0).source;
    let build = Build { source: &source, outline: &Default::default(), honours_line: true };
    assert_eq!(errors(log, build)[0].message, "identifier \"missing\" is undefined");
}
