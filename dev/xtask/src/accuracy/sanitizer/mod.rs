//! Checks the sanitizer on real kernels.

pub mod results;
pub mod seeded;
pub mod twins;

use clcheck_frontend::Typed;
use clcheck_frontend::tree::Function;
use clcheck_judge::Checker;
use clcheck_profile::Profile;
use serde_json::Value;

use super::inputs::Input;
use crate::corpus;

/// Maps each kernel that an input defines; none if it cannot be read.
fn with_kernels<T: Send>(
    input: &Input,
    profile: &Profile,
    visit: impl Fn(&Typed, &Function) -> T + Sync,
) -> Vec<T> {
    clcheck_text::limits::with_stack(|| {
        let mut checker =
            Checker::new(&corpus::unit(&input.source, &input.options), &Default::default());
        let all = checker.with_tree(profile, |program| {
            let kernels =
                program.tree.functions.iter().filter(|own| own.is_kernel && own.body.is_some());
            kernels.map(|kernel| visit(program, kernel)).collect()
        });
        all.unwrap_or_default()
    })
}

/// What the sanitizer has seen or left unchecked, from a report in JSON.
fn sightings(report: &[u8]) -> Vec<String> {
    let report: Value = serde_json::from_slice(report).unwrap_or_default();
    let is_own = |finding: &&Value| {
        finding["code"] == "not-analysed"
            || finding["notes"].to_string().contains("seen in a launch")
    };
    let text = |own: &Value| own.as_str().unwrap_or_default().to_owned();
    let describe = |own: &Value| {
        format!(
            "{}[{}] line {}: {}",
            text(&own["level"]),
            text(&own["code"]),
            own["line"],
            text(&own["message"])
        )
    };
    report["findings"].as_array().into_iter().flatten().filter(is_own).map(describe).collect()
}
