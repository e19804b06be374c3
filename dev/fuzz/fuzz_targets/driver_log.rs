//! Maps any build log onto a source with `#line` directives and wide characters.
#![no_main]

use std::sync::{Arc, LazyLock};

use clcheck_device::log::{Build, errors};
use clcheck_frontend::Outline;
use clcheck_judge::{Checker, Program};
use clcheck_profile::Profile;
use clcheck_program::{LintLevels, Unit, Version};

static PROGRAM: LazyLock<(Unit, Arc<Outline>)> = LazyLock::new(|| {
    let source = "/* é */ int a;\r\n#line 1\nint b; // 日本\n#line 4000000000 \"x.cl\"\nint c;\n#line 1\nint d";
    let unit = Program::new("fuzz", source).declaration().units().remove(0);
    let outline = Checker::new(&unit, &LintLevels::new())
        .judge(&Profile::baseline(Version::V1_2, false))
        .outline;
    (unit, outline)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (unit, outline) = &*PROGRAM;
    for honours_line in [false, true] {
        for error in errors(
            &String::from_utf8_lossy(bytes),
            Build { source: &unit.source, outline, honours_line },
        ) {
            assert!(error.place.is_none_or(|place| unit.source.as_str().contains(place.text())));
        }
    }
});
