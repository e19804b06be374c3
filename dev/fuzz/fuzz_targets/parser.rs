//! Infers the needs of any text, and judges it. The first byte picks the language.
#![no_main]

use std::sync::LazyLock;

use clcheck_judge::{Checker, Program};
use clcheck_profile::{Profile, stored};
use clcheck_program::LintLevels;
use clcheck_text::limits::with_stack;

static TARGET: LazyLock<Profile> = LazyLock::new(|| stored::built_in("intel-hd-630").remove(0));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((first, source)) = bytes.split_first() else { return };
    let options = ["", "-cl-std=CL1.1", "-cl-std=CL3.0"][usize::from(*first) % 3];
    let program = Program::new("fuzz", String::from_utf8_lossy(source))
        .options(options)
        .requires(["cl_khr_fp16"]);
    with_stack(|| {
        let mut checker =
            Checker::new(&program.declaration().units()[0], &LintLevels::new()).with_flow_lints();
        let problems = checker.judge(&TARGET).problems.into_iter().chain(checker.needs().problems);
        for place in problems.filter_map(|problem| problem.site.place) {
            assert!(place.start() <= place.end());
        }
    });
});
