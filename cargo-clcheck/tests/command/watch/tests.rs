//! Findings name their tests, and are weighed by those tests' outcomes.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

const LIBRARY: &str = include_str!("planted/lib.txt");

/// It expects its refusal, and passes while other tests fail.
const EXPECTED: &str = "#[test] fn ok_refusal() { let p = pq(); let b = raw::<u8>(&p, 4);
    assert!(unsafe { core::enqueue_read_buffer(p.queue(), b.as_core(), true, 1, &mut [0u8; 4], None::<Event>, None::<&mut Event>) }.is_err()); }";

/// A package of tests with planted mistakes, whose builds last from one run to the next.
pub fn planted() -> Sandbox {
    let sandbox =
        Sandbox::with_drivers(&["pocl"]).env("CARGO_PROFILE_DEV_DEBUG", "line-tables-only");
    sandbox.package("planted", "[dependencies]\nocl = '0.19'", &format!("{LIBRARY}{EXPECTED}"));
    sandbox.write("src/k.cl", include_str!("planted/k.cl"));
    sandbox
}

/// Each finding as `TEST LEVEL[CODE]`, once the test's own lines are seen to be among its places.
pub fn by_test(ran: &Ran) -> Vec<String> {
    let describe = |finding: &Value| {
        let test = finding["test"].as_str().unwrap_or_else(|| panic!("{finding}"));
        let labels = finding["labels"].as_array().unwrap().iter().chain([finding]);
        let owner = |line: u64| {
            let above = format!("{LIBRARY}{EXPECTED}")
                .lines()
                .take(line as usize)
                .collect::<Vec<_>>()
                .join("\n");
            above.rsplit_once("#[test] fn ").is_some_and(|(_, rest)| rest.starts_with(test))
        };
        assert!(
            labels
                .filter(|own| own["file"] == "src/lib.rs")
                .any(|own| owner(own["line"].as_u64().unwrap())),
            "{finding}"
        );
        format!(
            "{} {}[{}]",
            test.split('_').next().unwrap(),
            finding["level"].as_str().unwrap(),
            finding["code"].as_str().unwrap()
        )
    };
    let mut found: Vec<_> = ran.list("findings").iter().map(describe).collect();
    found.sort();
    found
}

#[test]
fn planted_mistakes_are_found_in_their_tests_under_cargo_and_nextest() {
    let (sandbox, tests) = (planted(), ["ok_", "m01a", "m03", "m04", "m05", "m06"]);
    for runner in [&["test", "--lib", "--"][..], &["nextest", "run", "--no-fail-fast"]] {
        let ran = sandbox
            .run(&[&["exec", "--format", "json", "--", "cargo"], runner, &tests].concat())
            .exits(1);
        let mut found = by_test(&ran);
        // Whether freed memory has changed yet is the allocator's choice.
        found
            .iter_mut()
            .filter(|own| own.starts_with("m05b"))
            .for_each(|own| *own = own.replace("error", "warning"));
        let expected = [
            "m01a error[invalid-call]",
            "m03 warning[unsynchronised]",
            "m04 warning[unsynchronised]",
            "m05a warning[unsynchronised]",
            "m05b warning[unsynchronised]",
            "m06 warning[leak]",
            "ok warning[invalid-call]",
        ];
        assert_eq!(found, expected, "{runner:?}");
    }
}
