//! The failures that users have reported, each on its marked line.

use std::path::Path;

use clcheck_judge::Program;
use clcheck_profile::Profile;
use clcheck_program::Version;
use clcheck_report::Level;

use crate::{Finding, judge, needs_of, profile};

/// Each case, a target that shows it, and the finding.
const EXPECTED: &[(&str, &str, &str)] = &[
    ("bom-in-joined-source", "pocl-3.1", "error invalid-source"),
    ("builtin-name-clash", "baseline-2.0", "warning reserved-name"),
    ("c11-atomics", "baseline-3.0", "error missing-capability"),
    ("cl-std-20-on-30-device", "baseline-3.0", "error language-version"),
    ("cl-std-default", "baseline-2.0", "error language-version"),
    ("constant-table-size", "nvidia-h200", "error limit-exceeded"),
    ("correctly-rounded-option", "mali-g610", "error missing-capability"),
    ("embedded-int64", "videocore-4", "error missing-capability"),
    ("fp16-arithmetic", "pocl-3.1", "error missing-capability"),
    ("fp16-missing-pragma", "mali-g610", "error missing-pragma"),
    ("fp16-struct-member", "apple-m4-pro", "error missing-capability"),
    ("fp64-literal-ambiguous", "pocl-3.1", "error ambiguous-literal"),
    ("fp64-missing-pragma", "nvidia-h200", "warning missing-pragma"),
    ("fp64-pragma-only", "apple-m4-pro", "warning unguarded-pragma"),
    ("fp64-type", "apple-m4-pro", "error missing-capability"),
    ("generic-address-space", "pocl-3.1", "error missing-capability"),
    ("generic-array-parameter", "intel-hd-630", "error private-pointer"),
    ("image-read-write", "llvmpipe-22.3", "error missing-capability"),
    ("image-support", "baseline-3.0", "error missing-capability"),
    ("include-path", "pocl-3.1", "error missing-include"),
    ("inline-link", "nvidia-h200", "warning plain-inline"),
    ("inline-ptx", "pocl-3.1", "warning inline-assembly"),
    ("local-in-helper", "pocl-3.1", "error local-scope"),
    ("local-mem-size", "nvidia-gtx-1650", "error limit-exceeded"),
    ("long-long", "pocl-3.1", "warning long-long"),
    ("macro-defined-builtin-missing", "oclgrind-21.10", "warning unlisted-capability"),
    ("parameter-size", "pocl-3.1", "warning limit-exceeded"),
    ("reserved-word-cxx", "pocl-3.1", "warning reserved-name"),
    ("reserved-word-pipe", "baseline-2.0", "error reserved-name"),
    ("static-cl11", "pocl-3.1", "error language-version"),
    ("subgroups", "baseline-2.0", "error missing-capability"),
    ("subgroups-default-std", "mali-g610", "error language-version"),
    ("variadic-macro", "pocl-3.1", "warning variadic-macro"),
    ("vendor-build-option", "pocl-3.1", "error missing-capability"),
];

fn findings(text: &str, target: &Profile) -> Vec<Finding> {
    let options = text.lines().next().unwrap().trim_start_matches("// options:");
    let program = Program::new("case", text).options(options);
    crate::shown(&[judge(&program, target).problems, needs_of(&program).problems].concat())
}

#[test]
fn each_case_gives_its_finding_on_the_marked_line() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/cases");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    for path in files.filter(|path| path.is_file()) {
        let (name, text) =
            (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        if name.starts_with("ok-") {
            for id in [
                "baseline-1.2",
                "baseline-2.0",
                "baseline-3.0",
                "apple-m4-pro",
                "nvidia-h200",
                "mali-g610",
            ] {
                let found = findings(&text, &profile(id));
                assert!(
                    found.iter().all(|finding| finding.level < Level::Error),
                    "{name} on {id}: {found:?}"
                );
            }
            continue;
        }
        let (_, id, expected) = EXPECTED.iter().find(|(case, ..)| *case == name).expect(name);
        let mut target = profile(id);
        if *id == "oclgrind-21.10" {
            // What its compiler is seen to do; the command's tests ask the real one.
            target.set_macros(Version::V1_2, &[("cl_amd_media_ops".to_owned(), 1)].into());
        }
        let marked = text.lines().position(|line| line.contains("<-- here"));
        let is_it = |finding: &Finding| {
            let place = finding.site.place.as_ref().unwrap();
            let is_placed = marked
                .map_or(place.file().home() == clcheck_text::Home::Options, |index| {
                    place.start().line == index + 1
                });
            is_placed && format!("{} {}", finding.level.as_str(), finding.code) == *expected
        };
        let found = findings(&text, &target);
        assert!(found.iter().any(is_it), "{name}: {found:?}");
        checked += 1;
    }
    assert_eq!(checked, EXPECTED.len());
}
